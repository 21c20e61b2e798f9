//! PLY files, in text or either byte order. The vertices are the points.

mod header;

use std::io::Read;

use header::{ENCODINGS, Element, Encoding, read_header};

use super::cells::{Cells, Separator};
use super::lines::TextLines;
use super::{Contents, Fields, SequentialFile, binary, check_count};
use crate::Result;
use crate::cloud::Request;
use crate::error::{mistake, require};

/// What is kept of an element's records.
#[derive(Clone, Copy)]
enum Wanted {
    Points(Fields<usize>),
    /// `list` is the property that names a face's corners.
    Faces {
        list: usize,
        vertices: usize,
    },
    Nothing,
}

/// Reads every element, so that a file that was cut short is noticed wherever it ends.
pub fn read(input: SequentialFile, request: &Request) -> Result<Contents> {
    let mut lines = TextLines::new(input);
    let (encoding, elements) = read_header(&mut lines)?;
    let vertices = elements.iter().position(|element| element.name == "vertex");
    let vertices = vertices.ok_or_else(|| lines.locate(mistake!("the header has no vertex element")))?;
    let Element { line_number, count, properties, .. } = &elements[vertices];
    let names: Vec<&str> =
        properties.iter().map(|property| if property.length.is_none() { &*property.name } else { "(list)" }).collect();
    let fields = check_count(*count)
        .and(Fields::find(&names, request))
        .map_err(|error| error.at(format_args!("line {line_number}")))?;

    let mut contents = Contents::new(format!("PLY, {}", ENCODINGS[encoding as usize].0));
    for (i, element) in elements.iter().enumerate().filter(|(_, element)| !element.properties.is_empty()) {
        let corners = element.properties.iter().position(|property| property.name.starts_with("vertex_ind"));
        let wanted = match corners.filter(|_| element.name == "face" && request.surface_points.is_some()) {
            Some(list) => Wanted::Faces { list, vertices: *count as usize },
            None if i == vertices => Wanted::Points(fields),
            None => Wanted::Nothing,
        };
        if encoding == Encoding::Text {
            element.read_text(&mut lines, wanted, &mut contents)?;
        } else {
            element
                .read_binary(&mut lines.input, wanted, &mut contents)
                .map_err(|error| error.at(format_args!("element {}", element.name)))?;
        }
    }
    require!(
        encoding != Encoding::Text || !lines.advance()?,
        "line {}: there is more than the header states",
        lines.number()
    );
    Ok(contents)
}

impl Element {
    fn read_text(&self, lines: &mut TextLines<SequentialFile>, wanted: Wanted, contents: &mut Contents) -> Result<()> {
        // Where each property starts, and then where the last ends.
        let (mut cells, mut columns) = (Cells::default(), vec![0; self.properties.len() + 1]);
        for record in 1..=self.count {
            lines.expect(format_args!("{} {record} of {}", self.name, self.count))?;
            let line = lines.bytes();
            cells.split(line, Separator::Blanks);
            let mut read = || {
                for (i, property) in self.properties.iter().enumerate() {
                    let is_list = property.length.is_some() && columns[i] < cells.len();
                    let items = if is_list { cells.number(line, columns[i])? as u32 } else { 0 };
                    columns[i + 1] = columns[i] + 1 + items as usize;
                }
                let (name, width) = (&self.name, columns[self.properties.len()]);
                require!(cells.len() >= width, "this {name} needs {width} values, but the line has {}", cells.len());
                match wanted {
                    Wanted::Points(fields) => contents.push(&fields, |property| cells.number(line, columns[property])),
                    Wanted::Faces { list, vertices } => {
                        let corners = (columns[list] + 1..columns[list + 1]).map(|column| cells.number(line, column));
                        contents.push_face(&corners.collect::<Result<Vec<_>>>()?, vertices)
                    }
                    Wanted::Nothing => Ok(()),
                }
            };
            read().map_err(|error| lines.locate(error))?;
        }
        Ok(())
    }

    fn read_binary(&self, input: &mut SequentialFile, wanted: Wanted, contents: &mut Contents) -> Result<()> {
        let offset = |property: usize| self.properties[..property].iter().map(|property| property.scalar.size).sum();
        if let Wanted::Points(fields) = wanted
            && self.properties.iter().all(|property| property.length.is_none())
        {
            let columns = fields.map(|property| (self.properties[property].scalar, offset(property)));
            return binary::read_records(input, self.count as usize, offset(self.properties.len()), columns, contents);
        }
        let mut values = vec![Vec::new(); self.properties.len()];
        for record in 1..=self.count {
            let mut next = |scalar: binary::Scalar| {
                let mut bytes = [0; 8];
                let read = input.read_exact(&mut bytes[..scalar.size]).map(|()| scalar.decode(&bytes));
                read.map_err(|_| mistake!("the file ends in record {record} of {}", self.count))
            };
            for (property, values) in self.properties.iter().zip(&mut values) {
                values.clear();
                for _ in 0..property.length.map_or(Ok(1.0), &mut next)? as u32 {
                    values.push(next(property.scalar)?);
                }
            }
            match wanted {
                Wanted::Points(fields) => contents.push(&fields, |property| Ok(values[property][0]))?,
                Wanted::Faces { list, vertices } => contents
                    .push_face(&values[list], vertices)
                    .map_err(|error| error.at(format_args!("record {record}")))?,
                Wanted::Nothing => {}
            }
        }
        Ok(())
    }
}
