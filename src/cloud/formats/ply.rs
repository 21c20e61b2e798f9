//! PLY files, in text or either byte order. The vertices are the points.

use std::io::Read;

use super::binary::{self, Scalar};
use super::cells::{Cells, Separator};
use super::lines::{Lines, count, excerpt};
use super::{Contents, Fields, Input, check_count};
use crate::Result;
use crate::error::{choose, mistake, require};

const TYPES: [([&str; 2], &str, u64); 10] = [
    (["char", "int8"], "i", 1),
    (["uchar", "uint8"], "u", 1),
    (["short", "int16"], "i", 2),
    (["ushort", "uint16"], "u", 2),
    (["int", "int32"], "i", 4),
    (["uint", "uint32"], "u", 4),
    (["long", "int64"], "i", 8),
    (["ulong", "uint64"], "u", 8),
    (["float", "float32"], "f", 4),
    (["double", "float64"], "f", 8),
];

#[derive(Clone, Copy, PartialEq)]
enum Encoding {
    Text,
    LittleEndian,
    BigEndian,
}

const ENCODINGS: [(&str, Encoding); 3] = [
    ("ascii", Encoding::Text),
    ("binary_little_endian", Encoding::LittleEndian),
    ("binary_big_endian", Encoding::BigEndian),
];

struct Element {
    name: String,
    line_number: usize,
    count: u64,
    properties: Vec<Property>,
}

struct Property {
    name: String,
    scalar: Scalar,
    /// The type of a list's length.
    length: Option<Scalar>,
}

/// Reads every element, so that a file that was cut short is noticed wherever it ends.
pub fn read(input: Input) -> Result<Contents> {
    let mut lines = Lines::new(input);
    let (encoding, elements) = read_header(&mut lines)?;
    let vertices = elements.iter().position(|element| element.name == "vertex");
    let vertices = vertices.ok_or_else(|| lines.locate(mistake!("the header has no vertex element")))?;
    let Element { line_number, count, properties, .. } = &elements[vertices];
    let names: Vec<&str> =
        properties.iter().map(|property| if property.length.is_none() { &*property.name } else { "(list)" }).collect();
    let fields =
        check_count(*count).and(Fields::find(&names)).map_err(|error| error.at(format_args!("line {line_number}")))?;

    let mut contents = Contents::new(format!("PLY, {}", ENCODINGS[encoding as usize].0));
    for (i, element) in elements.iter().enumerate().filter(|(_, element)| !element.properties.is_empty()) {
        let wanted = (i == vertices).then_some(fields);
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

fn read_header(lines: &mut Lines<Input>) -> Result<(Encoding, Vec<Element>)> {
    const MOST_LINES: usize = 100_000;
    lines.advance()?;
    require!(lines.words().concat().eq_ignore_ascii_case("ply"), "line 1: a PLY file starts with `ply`");
    let (mut encoding, mut elements) = (None, Vec::<Element>::new());
    while lines.number() < MOST_LINES {
        lines.expect(format_args!("end_header"))?;
        let words: Vec<String> = lines.words().iter().map(|word| word.to_lowercase()).collect();
        let scalar = |name: &str| {
            let found = TYPES.iter().find(|(names, ..)| names.contains(&name));
            let (_, kind, size) =
                found.ok_or_else(|| lines.locate(mistake!("`{}` is not a PLY type", excerpt(name.as_bytes()))))?;
            Scalar::new(kind, *size, encoding == Some(Encoding::BigEndian))
        };
        match (&words.iter().map(String::as_str).collect::<Vec<_>>()[..], elements.last_mut()) {
            (["comment" | "obj_info", ..], _) => {}
            (["format", name, ..], None) => {
                encoding = Some(choose("format", name, &ENCODINGS).map_err(|error| lines.locate(error))?)
            }
            (["element", name, number], _) => {
                let count = count(number).map_err(|error| lines.locate(error))?;
                elements.push(Element {
                    name: excerpt(name.as_bytes()),
                    line_number: lines.number(),
                    count,
                    properties: Vec::new(),
                });
            }
            (["property", "list", length, kind, name], Some(element)) => {
                element.properties.push(Property {
                    name: name.to_string(),
                    scalar: scalar(kind)?,
                    length: Some(scalar(length)?),
                });
            }
            (["property", kind, name @ ..], Some(element)) => {
                element.properties.push(Property { name: name.join(" "), scalar: scalar(kind)?, length: None });
            }
            (["end_header"], _) => {
                return Ok((encoding.ok_or_else(|| lines.locate(mistake!("the header has no format")))?, elements));
            }
            _ => {
                return Err(lines.locate(mistake!("`{}` does not belong here in a PLY header", excerpt(lines.bytes()))));
            }
        }
    }
    Err(lines.locate(mistake!("the header does not end")))
}

impl Element {
    fn read_text(
        &self,
        lines: &mut Lines<Input>,
        wanted: Option<Fields<usize>>,
        contents: &mut Contents,
    ) -> Result<()> {
        let (mut cells, mut columns) = (Cells::default(), vec![0; self.properties.len()]);
        for record in 1..=self.count {
            lines.expect(format_args!("{} {record} of {}", self.name, self.count))?;
            let line = lines.bytes();
            cells.split(line, Separator::Blanks);
            let mut read = || {
                let mut width = 0;
                for (property, column) in self.properties.iter().zip(&mut columns) {
                    *column = width;
                    let items = if property.length.is_some() && width < cells.len() {
                        cells.number(line, width)? as u32
                    } else {
                        0
                    };
                    width += 1 + items as usize;
                }
                require!(
                    cells.len() >= width,
                    "this {} needs {width} values, but the line has {}",
                    self.name,
                    cells.len()
                );
                wanted.map_or(Ok(()), |fields| contents.push(fields, |property| cells.number(line, columns[property])))
            };
            read().map_err(|error| lines.locate(error))?;
        }
        Ok(())
    }

    fn read_binary(&self, input: &mut Input, wanted: Option<Fields<usize>>, contents: &mut Contents) -> Result<()> {
        let offset = |property: usize| self.properties[..property].iter().map(|property| property.scalar.size).sum();
        if let Some(fields) = wanted.filter(|_| self.properties.iter().all(|property| property.length.is_none())) {
            let columns = fields.map(|property| (self.properties[property].scalar, offset(property)));
            return binary::read_records(input, self.count as usize, offset(self.properties.len()), columns, contents);
        }
        let mut values = vec![0.0; self.properties.len()];
        for record in 1..=self.count {
            let ends = || mistake!("the file ends in record {record} of {}", self.count);
            for (property, value) in self.properties.iter().zip(&mut values) {
                let (first, mut bytes) = (property.length.unwrap_or(property.scalar), [0; 8]);
                input.read_exact(&mut bytes[..first.size]).map_err(|_| ends())?;
                *value = first.decode(&bytes);
                if property.length.is_some() {
                    let items = u64::from(*value as u32) * property.scalar.size as u64;
                    let skipped = std::io::copy(&mut input.by_ref().take(items), &mut std::io::sink());
                    skipped.ok().filter(|&skipped| skipped == items).ok_or_else(ends)?;
                }
            }
            wanted.map_or(Ok(()), |fields| contents.push(fields, |property| Ok(values[property])))?;
        }
        Ok(())
    }
}
