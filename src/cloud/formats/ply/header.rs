//! A PLY file's header: its encoding, and its elements with their properties.

use crate::Result;
use crate::cloud::formats::SequentialFile;
use crate::cloud::formats::binary::Scalar;
use crate::cloud::formats::lines::{TextLines, count, excerpt};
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
pub enum Encoding {
    Text,
    LittleEndian,
    BigEndian,
}

pub const ENCODINGS: [(&str, Encoding); 3] = [
    ("ascii", Encoding::Text),
    ("binary_little_endian", Encoding::LittleEndian),
    ("binary_big_endian", Encoding::BigEndian),
];

pub struct Element {
    pub name: String,
    pub line_number: usize,
    pub count: u64,
    pub properties: Vec<Property>,
}

pub struct Property {
    pub name: String,
    pub scalar: Scalar,
    /// The type of a list's length.
    pub length: Option<Scalar>,
}

pub fn read_header(lines: &mut TextLines<SequentialFile>) -> Result<(Encoding, Vec<Element>)> {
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
