//! How a table's rows are laid out, as its first row and the lines above it show.

use super::header::{Heading, NAME_THEM, TextHeader, counts_from_zero, numbers_columns_after_index};
use crate::Result;
use crate::cloud::Request;
use crate::cloud::formats::Fields;
use crate::cloud::formats::cells::{Cells, Separator, looks_like_number};
use crate::cloud::formats::lines::excerpt;
use crate::error::require;

/// In the order in which they are tried: a line with semicolons may have decimal commas, but not the reverse.
pub const SEPARATORS: [(Separator, &str); 5] = [
    (Separator::Byte(b';'), "semicolons"),
    (Separator::Byte(b','), "commas"),
    (Separator::Byte(b'\t'), "tabs"),
    (Separator::Byte(b'|'), "bars"),
    (Separator::Blanks, "spaces"),
];

const SUMMARIES: [&str; 4] = ["total", "sum", "mean", "average"];

/// The shape of the first row, which a header has to fit.
#[derive(Clone, Copy)]
pub struct FirstRow {
    pub separator: Separator,
    /// Up to its last cell that is not empty.
    pub width: usize,
    /// The cells before its numbers: a sheet's empty columns, and a name.
    pub leading: usize,
    pub starts_empty: bool,
}

pub struct TextLayout {
    pub separator: Separator,
    pub separator_name: &'static str,
    pub fields: Fields<usize>,
    /// The line that says where the coordinates are, if one does.
    pub header_line: Option<usize>,
    first_row: FirstRow,
    /// The header's or the first row's, whichever has more.
    columns: usize,
}

impl FirstRow {
    fn of(cells: &Cells, line: &[u8], separator: Separator) -> Self {
        let width = cells.width(line);
        let first = (0..width).find(|&column| !cells.text(line, column).is_empty()).unwrap_or(0);
        let leading = first + usize::from(is_name(cells, line, first));
        Self { separator, width, leading: if leading + 3 <= width { leading } else { 0 }, starts_empty: first > 0 }
    }
}

/// A word, or a row's number in the quotes that R puts around it alone.
fn is_name(cells: &Cells, line: &[u8], column: usize) -> bool {
    let text = cells.text(line, column);
    let is_word = !looks_like_number(text) && String::from_utf8_lossy(text).contains(char::is_alphabetic);
    is_word
        || cells.is_quoted(line, column) && !cells.is_quoted(line, column + 1) && text.iter().all(u8::is_ascii_digit)
}

impl TextLayout {
    /// Nothing if `line` is not a row. One with two numbers for coordinates is a row with a fault, never a title to skip.
    ///
    /// `headings` are the lines above it, nearest first.
    pub fn of(line_number: usize, line: &[u8], headings: &[Heading], request: &Request) -> Result<Option<Self>> {
        let (mut cells, mut best): (_, Option<(usize, Self)>) = (Cells::default(), None);
        for (separator, separator_name) in SEPARATORS {
            cells.split(line, separator);
            let is_number = |column: &usize| looks_like_number(cells.text(line, *column));
            let numbers = (0..cells.len()).filter(is_number).count();
            if numbers < 2 {
                continue;
            }
            let row = FirstRow::of(&cells, line, separator);
            let header = match TextHeader::find(headings, row, request) {
                // This may be the wrong separator, which no header would fit.
                Err(_) if numbers < 3 => None,
                header => header?,
            };
            let is_settled = header.as_ref().is_some_and(|header| header.is_table_row);
            let row = FirstRow { leading: header.as_ref().map_or(row.leading, |header| header.unnamed), ..row };
            let (fields, header_line, columns) = match header {
                Some(header) => (header.fields, Some(header.line_number), header.columns.max(row.width)),
                None if numbers_columns_after_index(line) => return Ok(None),
                None => (Fields::unnamed_from(row.leading, row.width, request), None, row.width),
            };
            require!(
                header_line.is_some() || !counts_from_zero((row.leading..row.width).map(|i| cells.text(line, i))),
                "line {line_number}: `{}` is ambiguous: it may be a point, or the column numbers that pandas writes. \
                 Put a header x, y and z above it, or in its place",
                excerpt(line)
            );
            let score = fields.xyz.iter().filter(|column| is_number(column)).count();
            if score > best.as_ref().map_or(1, |(best, _)| *best) {
                best = Some((score, Self { separator, separator_name, fields, header_line, first_row: row, columns }));
            }
            if score == 3 || score == 2 && is_settled {
                break;
            }
        }
        Ok(best.map(|(_, layout)| layout))
    }

    /// pandas writes NaN as an empty cell.
    pub fn is_hole(&self, cells: &Cells, line: &[u8]) -> bool {
        self.fields.xyz.iter().all(|&column| column < cells.len() && cells.text(line, column).is_empty())
    }

    /// Refuses a row whose coordinates may be in other columns than the first row's.
    pub fn check_row(&self, cells: &Cells, line: &[u8], has_end: bool) -> Result<()> {
        let FirstRow { separator, width, leading, .. } = self.first_row;
        // Between blanks a missing value shifts the others. Elsewhere a short row is whole, unless the file stops in it.
        let is_short = cells.len() < width && (separator == Separator::Blanks || !has_end);
        // A separator within a name shifts them too, if the coordinates come after it.
        let is_long = self.fields.xyz.iter().any(|&column| column > 2)
            && (self.columns..cells.len()).any(|column| !cells.text(line, column).is_empty());
        require!(!is_short && !is_long, "the first row has {width} values, but this one has {}", cells.len());
        let name = cells.text(line, 0);
        require!(
            !SUMMARIES.iter().any(|word| name.eq_ignore_ascii_case(word.as_bytes())),
            "`{}` starts a row that sums up the others, and not a point; remove it",
            excerpt(name)
        );
        for column in 0..leading {
            require!(
                !looks_like_number(cells.text(line, column)) || is_name(cells, line, column),
                "column {} has a number here and none in the first row, so it may or may not be x; {NAME_THEM}",
                column + 1
            );
        }
        Ok(())
    }

    /// Without a header the first three columns are the coordinates, but not if the first one numbers the rows.
    pub fn check_first_column(&self, rows: &[[f64; 3]]) -> Result<()> {
        let has_choice = self.header_line.is_none() && self.first_row.width - self.first_row.leading > 3;
        let counts_rows = || {
            rows.len() >= 3
                && rows.windows(2).all(|pair| pair[0][0].fract() == 0.0 && pair[1][0] == pair[0][0] + 1.0)
                && rows.as_flattened().iter().any(|value| value.fract() != 0.0)
        };
        require!(
            !(has_choice && counts_rows()),
            "column {} counts the rows, so it may be an id and not x; {NAME_THEM}",
            self.fields.xyz[0] + 1
        );
        Ok(())
    }
}
