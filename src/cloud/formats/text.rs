//! Tables of text, as scanners, scripts and spreadsheets write them.

use std::io::{BufRead, BufReader};

use super::cells::{Cells, Separator, looks_like_number};
use super::header::Heading;
use super::lines::Lines;
use super::{Contents, Fields, Input, check_count};
use crate::cloud::Request;
use crate::error::{mistake, require};
use crate::{Result, files};

/// In the order in which they are tried: a line with semicolons may have decimal commas, but not the reverse.
const SEPARATORS: [(Separator, &str); 5] = [
    (Separator::Byte(b';'), "semicolons"),
    (Separator::Byte(b','), "commas"),
    (Separator::Byte(b'\t'), "tabs"),
    (Separator::Byte(b'|'), "bars"),
    (Separator::Blanks, "spaces"),
];
/// Lines above the data that are searched for a header.
const HEADINGS_KEPT: usize = 8;
const MOST_LINES_ABOVE_DATA: usize = 10_000;

/// How the rows are laid out, as the first one shows.
struct Layout {
    separator: Separator,
    separator_name: &'static str,
    fields: Fields<usize>,
    width: usize,
}

/// A line that holds only a number says how many points follow. PTS files have one before each scan.
#[derive(Clone, Copy)]
struct Promise {
    line_number: usize,
    rows: usize,
}

pub fn read(input: Input, request: &Request) -> Result<Contents> {
    let mut lines = Lines::new(BufReader::with_capacity(1 << 16, files::decoded(input)));
    let (layout, mut promise) = find_data(&mut lines, request)?;
    let mut contents = Contents::new(format!("text, separated by {}", layout.separator_name));
    let mut cells = Cells::default();
    loop {
        let rows = contents.rows.len();
        if promise.is_some_and(|promise| promise.rows == rows)
            && let Some(count) = lone_count(lines.bytes())
        {
            promise =
                Some(Promise { line_number: lines.number(), rows: check_count(count.saturating_add(rows as u64))? });
        } else if request.drops_garbled_rows && lines.bytes().iter().any(|&byte| byte < b' ' && byte != b'\t') {
            contents.push(&layout.fields, |_| Ok(f64::NAN))?;
        } else if !is_filler(lines.bytes()) {
            // A quoted cell may hold a line end.
            let first_line = lines.number();
            while !cells.split(lines.bytes(), layout.separator) {
                require!(
                    lines.number() < first_line + 100 && lines.join_next()?,
                    "line {first_line}: a quote is never closed"
                );
            }
            read_row(&lines, &layout, &mut cells, &mut contents).map_err(|error| lines.locate(error))?;
        }
        if !lines.advance_any()? {
            break;
        }
    }
    match promise {
        Some(Promise { line_number, rows }) if rows != contents.rows.len() => Err(mistake!(
            "line {line_number}: this count promises {rows} points, but the file holds {}",
            contents.rows.len()
        )),
        _ => Ok(contents),
    }
}

fn read_row(lines: &Lines<impl BufRead>, layout: &Layout, cells: &mut Cells, contents: &mut Contents) -> Result<()> {
    let line = lines.bytes();
    check_count(contents.rows.len() as u64 + 1)?;
    // Between blanks a missing value shifts the others. Elsewhere a short row is whole, unless the file stops in it.
    require!(
        cells.len() >= layout.width || layout.separator != Separator::Blanks && lines.has_end(),
        "the first row has {} values, but this one has {}",
        layout.width,
        cells.len()
    );
    // pandas writes NaN as an empty cell.
    let is_hole = layout.fields.xyz.iter().all(|&column| column < cells.len() && cells.text(line, column).is_empty());
    contents.push(&layout.fields, |column| if is_hole { Ok(f64::NAN) } else { cells.number(line, column) })
}

/// Reads past titles, comments, a header and a count, and stops on the first row.
fn find_data(lines: &mut Lines<impl BufRead>, request: &Request) -> Result<(Layout, Option<Promise>)> {
    let (mut headings, mut promise) = (Vec::new(), None);
    while lines.advance_any()? && lines.number() <= MOST_LINES_ABOVE_DATA {
        let line = lines.bytes();
        if let Some(count) = lone_count(line) {
            promise = Some(Promise {
                line_number: lines.number(),
                rows: check_count(count).map_err(|error| lines.locate(error))?,
            });
        } else if let Some(layout) =
            layout_of(line, &headings[headings.len().saturating_sub(HEADINGS_KEPT)..], request)?
        {
            return Ok((layout, promise));
        } else if line.iter().any(u8::is_ascii_alphabetic) {
            headings.push(Heading::new(lines.number(), line));
        }
    }
    Err(mistake!("there are no points: none of lines 1 to {} holds three numbers", lines.number().max(1)))
}

/// Nothing if `line` is not a row. One with two numbers for coordinates is a row with a fault, never a title to skip.
fn layout_of(line: &[u8], headings: &[Heading], request: &Request) -> Result<Option<Layout>> {
    let mut best: Option<(usize, Layout)> = None;
    for (separator, separator_name) in SEPARATORS.into_iter().filter(|_| !is_filler(line)) {
        let mut cells = Cells::default();
        cells.split(line, separator);
        let numbers: Vec<usize> =
            (0..cells.len()).filter(|&column| looks_like_number(cells.text(line, column))).collect();
        if numbers.len() < 2 {
            continue;
        }
        let width = (0..cells.len()).rfind(|&column| !cells.text(line, column).is_empty()).map_or(0, |last| last + 1);
        let named = headings.iter().rev().find_map(|heading| {
            heading
                .fields(separator, width, request)
                .map_err(|error| error.at(format_args!("line {}", heading.line_number)))
                .transpose()
        });
        // A sheet may start with empty columns.
        let first = (0..width)
            .find(|&column| !cells.text(line, column).is_empty())
            .filter(|first| first + 3 <= width)
            .unwrap_or(0);
        let fields = named.transpose()?.unwrap_or(Fields::unnamed(width - first, request).map(|column| first + column));
        let score = fields.xyz.iter().filter(|column| numbers.contains(column)).count();
        if score > best.as_ref().map_or(1, |(best, _)| *best) {
            best = Some((score, Layout { separator, separator_name, fields, width }));
        }
        if score == 3 {
            break;
        }
    }
    Ok(best.map(|(_, layout)| layout))
}

/// A comment, or a row of empty cells. 0x1A is the end-of-file mark of old Windows programs.
fn is_filler(line: &[u8]) -> bool {
    matches!(line.trim_ascii_start(), [b'#' | b'%', ..] | [b'/', b'/', ..]) && !starts_with_failed_formula(line)
        || line.iter().all(|byte| b" \t,;|\"\x1a".contains(byte))
}

/// A spreadsheet's `#DIV/0!` or `#N/A` would pass for a comment, and its row would be lost.
fn starts_with_failed_formula(line: &[u8]) -> bool {
    let Some(end) = line.iter().position(|byte| b",;\t| ".contains(byte)) else { return false };
    let is_error = matches!(&line[..end], [b'#', b'A'..=b'Z', .., b'!' | b'?'] | [b'#', b'N', b'/', _] | b"#NV");
    is_error && matches!(line[end + 1..].trim_ascii_start(), [b'0'..=b'9' | b'-' | b'#', ..])
}

fn lone_count(line: &[u8]) -> Option<u64> {
    str::from_utf8(line).ok()?.trim_matches([' ', '\t', ',', ';', '"']).parse().ok()
}
