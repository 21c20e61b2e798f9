//! Finds x, y and z among the column names above a table of text.

use super::Fields;
use super::cells::{Cells, Separator};
use super::lines::excerpt;
use crate::Result;
use crate::cloud::Request;
use crate::error::{mistake, require};

const AXES: [(&str, &[&str]); 3] = [
    ("x", &["x", "easting", "east", "points0"]),
    ("y", &["y", "northing", "north", "points1"]),
    ("z", &["z", "elevation", "height", "altitude", "points2"]),
];

/// A line above the data, which may be a header or only a title.
pub struct Heading {
    pub line_number: usize,
    text: Vec<u8>,
    is_comment: bool,
}

impl Heading {
    pub fn new(line_number: usize, line: &[u8]) -> Self {
        let marks = line.iter().take_while(|byte| b"#/% ".contains(byte)).count();
        let text = &line[marks..];
        // As in `# columns: x y z`.
        let text = memchr::memmem::find(text, b": ").filter(|_| marks > 0).map_or(text, |colon| &text[colon + 2..]);
        Self { line_number, text: text.into(), is_comment: !line[..marks].trim_ascii().is_empty() }
    }

    /// The columns that it names for rows of `width` cells, or nothing if it is not their header.
    pub fn fields(&self, separator: Separator, width: usize, request: &Request) -> Result<Option<Fields<usize>>> {
        // A header is often typed with other separators than the data has.
        let splits = [separator, Separator::Byte(b','), Separator::Blanks].map(|separator| self.names(separator));
        let has_axes = |names: &&Vec<String>| {
            AXES.iter().filter(|(_, aliases)| !columns_named(names, aliases).is_empty()).count() >= 2
        };
        let is_table_row = separator != Separator::Blanks && !self.is_comment && splits[0].len() > 1;
        let Some(names) = splits.iter().filter(|names| names.len() > 1).find(has_axes) else {
            let is_full = splits[0].len() == width && splits[0].iter().skip(1).all(|name| !name.is_empty());
            require!(
                !(is_table_row && is_full && width > 3),
                "the header `{}` does not say which columns are the coordinates; name them x, y and z",
                excerpt(&self.text)
            );
            return Ok(None);
        };
        // A title that mentions x and y seldom has a word for each column.
        if names.len() != width && !(is_table_row && *names == splits[0]) {
            return Ok(None);
        }
        let column = |(axis, aliases): (&str, &[&str])| match columns_named(names, aliases)[..] {
            [column] => Ok(column),
            [] => Err(mistake!("the header `{}` has no column {axis}", excerpt(&self.text))),
            _ => Err(mistake!("the header `{}` has more than one column {axis}", excerpt(&self.text))),
        };
        let xyz = [column(AXES[0])?, column(AXES[1])?, column(AXES[2])?];
        require!(
            width <= names.len() || separator != Separator::Byte(b','),
            "the header has {} columns but the data has {width}; if it has decimal commas, separate it with semicolons",
            names.len()
        );
        Ok(Some(Fields::beside(xyz, &names.iter().map(String::as_str).collect::<Vec<_>>(), request)))
    }

    /// In lower case, without units in brackets.
    fn names(&self, separator: Separator) -> Vec<String> {
        let mut cells = Cells::default();
        cells.split(&self.text, separator);
        let names =
            (0..cells.len()).map(|column| String::from_utf8_lossy(cells.text(&self.text, column)).to_lowercase());
        let is_unit = |name: &String| separator == Separator::Blanks && name.starts_with(['(', '[']);
        names
            .filter(|name| !is_unit(name))
            .map(|name| name.split(['(', '[']).next().unwrap_or_default().trim().into())
            .collect()
    }
}

/// The columns whose whole name is the first alias that any has, or else those like `pos_x` and `x_m`.
fn columns_named(names: &[String], aliases: &[&str]) -> Vec<usize> {
    const NOT_PLACES: [&str; 6] = ["normal", "normals", "n", "velocity", "vel", "scalar"];
    let words = |column: &usize| names[*column].split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    let whole = |alias: &&str| (0..names.len()).filter(|column| words(column).collect::<String>() == *alias).collect();
    let partly = (0..names.len()).filter(|column| {
        words(column).count() <= 3
            && words(column).filter(|word| ["x", "y", "z"].contains(word)).count() == 1
            && words(column).any(|word| word == aliases[0])
            && !words(column).any(|word| NOT_PLACES.contains(&word))
    });
    aliases.iter().map(whole).find(|columns: &Vec<usize>| !columns.is_empty()).unwrap_or_else(|| partly.collect())
}
