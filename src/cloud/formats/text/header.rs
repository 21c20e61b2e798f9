//! Finds x, y and z among the column names above a table of text, for certain or not at all.

use super::layout::{FirstRow, SEPARATORS};
use crate::Result;
use crate::cloud::Request;
use crate::cloud::formats::Fields;
use crate::cloud::formats::cells::{Cells, Separator, looks_like_number};
use crate::cloud::formats::lines::excerpt;
use crate::error::{mistake, require};

pub const NAME_THEM: &str = "give the file a header with one name for each column, and x, y and z among them";

const AXES: [(&str, &[&str]); 3] = [
    ("x", &["x", "easting", "east", "points0"]),
    ("y", &["y", "northing", "north", "points1"]),
    ("z", &["z", "elevation", "height", "altitude", "points2"]),
];
/// Two of these in a line tell a header from a title.
const COLUMN_NAMES: &str = "id index name t time timestamp lon long longitude lat latitude e n h alt elev \
                            x y z easting northing elevation height altitude intensity";
const UNITS: [&str; 9] = ["", "m", "cm", "mm", "km", "ft", "in", "metres", "meters"];

/// A line above the data, which may be a header or only a title.
pub struct Heading {
    line_number: usize,
    text: Vec<u8>,
    is_comment: bool,
}

/// What a heading says of the rows below it.
pub struct TextHeader {
    pub line_number: usize,
    pub fields: Fields<usize>,
    pub columns: usize,
    /// The columns before the first that it names.
    pub unnamed: usize,
    has_axes: bool,
    /// Whether it shares a separator with the rows, and so shows which one they have.
    pub is_table_row: bool,
}

impl TextHeader {
    /// The first of `headings` that names the axes, or else the first that fits the rows.
    pub fn find(headings: &[Heading], row: FirstRow, request: &Request) -> Result<Option<Self>> {
        let mut fitting = None;
        for heading in headings {
            match heading.header(row, request) {
                Ok(Some(header)) if header.has_axes => return Ok(Some(header)),
                Ok(header) => fitting = fitting.or(header),
                Err(error) if fitting.is_none() => return Err(error),
                Err(_) => {}
            }
        }
        Ok(fitting)
    }
}

impl Heading {
    pub fn new(line_number: usize, line: &[u8]) -> Self {
        let marks = line.iter().take_while(|byte| b"#/% ".contains(byte)).count();
        let text = &line[marks..];
        // As in `# columns: x y z`.
        let text = memchr::memmem::find(text, b": ").filter(|_| marks > 0).map_or(text, |colon| &text[colon + 2..]);
        Self { line_number, text: text.into(), is_comment: !line[..marks].trim_ascii().is_empty() }
    }

    /// Nothing if this is a title, and an error if it is a header that leaves the coordinates in doubt.
    fn header(&self, row: FirstRow, request: &Request) -> Result<Option<TextHeader>> {
        // A header is often typed with other separators than the data has.
        let splits = [row.separator].into_iter().chain(SEPARATORS.map(|(separator, _)| separator));
        let with_axes = splits.map(|separator| (separator, self.names(separator))).find(|(_, names)| {
            names.len() > 1 && AXES.iter().filter(|(_, aliases)| !columns_named(names, aliases).is_empty()).count() >= 2
        });
        let header = match with_axes {
            Some((separator, names)) => self.with_axes(&names, separator, row, request),
            None => self.without_axes(row, request),
        };
        header.map_err(|error| error.at(format_args!("line {}", self.line_number)))
    }

    fn with_axes(
        &self,
        names: &[String],
        separator: Separator,
        row: FirstRow,
        request: &Request,
    ) -> Result<Option<TextHeader>> {
        let is_table_row = separator == row.separator && separator != Separator::Blanks && !self.is_comment;
        let first = if names.len() == row.width || is_table_row && names.len() > row.width {
            0
        } else if names.len() + row.leading == row.width {
            // R gives the column of row names no name.
            row.leading
        } else {
            return self.check_misfit(names, row).map(|()| None);
        };
        let column = |(axis, aliases): (&str, &[&str])| match columns_named(names, aliases)[..] {
            [column] => Ok(column),
            [] => Err(mistake!("the header `{}` has no column {axis}", excerpt(&self.text))),
            _ => Err(mistake!("the header `{}` has more than one column {axis}", excerpt(&self.text))),
        };
        let xyz = [column(AXES[0])?, column(AXES[1])?, column(AXES[2])?];
        let fields = Fields::beside(xyz, &names.iter().map(String::as_str).collect::<Vec<_>>(), request);
        let (fields, columns) = (fields.map(|column| first + column), first + names.len());
        Ok(Some(TextHeader {
            line_number: self.line_number,
            fields,
            columns,
            unnamed: first,
            has_axes: true,
            is_table_row,
        }))
    }

    /// A line that mentions axes, and has not a name for each column, may pass only if it agrees with the first three.
    fn check_misfit(&self, names: &[String], row: FirstRow) -> Result<()> {
        let places: Vec<usize> = AXES.iter().filter_map(|(_, aliases)| columns_named(names, aliases).pop()).collect();
        let has_one_choice = row.width - row.leading <= 3 && places.is_sorted();
        let starts_with_axes = places == [0, 1, 2] && (self.is_comment || names.len() > row.width);
        let advice = match row.separator {
            Separator::Byte(b',') if row.width > names.len() => {
                ". If it has decimal commas, separate it with semicolons"
            }
            _ => "",
        };
        require!(
            has_one_choice || starts_with_axes || self.has_numbers(),
            "the header `{}` has {} names but the data has {} columns; {NAME_THEM}{advice}",
            excerpt(&self.text),
            names.len(),
            row.width
        );
        Ok(())
    }

    /// Other names than x, y and z will do where there are three columns to choose from.
    fn without_axes(&self, row: FirstRow, request: &Request) -> Result<Option<TextHeader>> {
        let names = self.names(row.separator);
        let named = names.iter().rposition(|name| !name.is_empty()).map_or(0, |last| last + 1);
        if names.iter().filter(|name| UNITS.contains(&name.as_str())).count() >= 3 + row.leading {
            return Ok(None);
        }
        // pandas and R leave the first name empty, above the index.
        let has_index = row.width > 3 && names.first().is_some_and(String::is_empty);
        let first = row.leading.max(has_index.into());
        let fits = !self.is_comment && [named, named + row.leading].contains(&row.width);
        if numbers_columns_after_index(&self.text) {
            require!(
                fits && first == 1 && !row.starts_empty,
                "`{}` is ambiguous: it may be a point, or the column numbers that pandas writes; {NAME_THEM}",
                excerpt(&self.text)
            );
        } else {
            let is_name = |word: &&String| COLUMN_NAMES.split(' ').any(|name| name == *word);
            let words = self.words();
            let is_header = fits && (row.separator != Separator::Blanks || !self.has_numbers())
                || words.iter().filter(is_name).count() >= 2 && !self.has_numbers();
            require!(
                !is_header || row.width - first <= 3,
                "the header `{}` does not say which columns are the coordinates; name them x, y and z",
                excerpt(&self.text)
            );
        }
        let fields = Fields::unnamed_from(first, row.width, request);
        let is_table_row = fits && row.separator != Separator::Blanks;
        let (line_number, columns) = (self.line_number, row.width);
        Ok(is_table_row.then_some(TextHeader {
            line_number,
            fields,
            columns,
            unnamed: row.leading,
            has_axes: false,
            is_table_row,
        }))
    }

    fn words(&self) -> Vec<String> {
        let text = String::from_utf8_lossy(&self.text).to_lowercase();
        text.split([' ', '\t', ',', ';', '|', '"', '=']).map(Into::into).collect()
    }

    /// As a title or a note has, such as `offset x = 3, y = 4`.
    fn has_numbers(&self) -> bool {
        self.words().iter().any(|word| looks_like_number(word.as_bytes()))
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

/// Whether the cells are 0, 1, 2 and so on, which are pandas' names for the columns of an array.
pub fn counts_from_zero<'a>(cells: impl ExactSizeIterator<Item = &'a [u8]>) -> bool {
    cells.len() >= 3 && cells.enumerate().all(|(number, text)| text == number.to_string().as_bytes())
}

/// Whether the line is like `,0,1,2`.
pub fn numbers_columns_after_index(line: &[u8]) -> bool {
    let mut cells = Cells::default();
    SEPARATORS.into_iter().any(|(separator, _)| {
        cells.split(line, separator);
        cells.text(line, 0).is_empty()
            && counts_from_zero((1..cells.width(line)).map(|column| cells.text(line, column)))
    })
}
