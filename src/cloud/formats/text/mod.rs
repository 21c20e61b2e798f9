//! Tables of text, as scanners, scripts and spreadsheets write them.

mod header;
mod layout;

use std::io::{BufRead, BufReader};

use header::Heading;
use layout::TextLayout;

use super::cells::{Cells, looks_like_number};
use super::lines::TextLines;
use super::{Contents, SequentialFile, check_count};
use crate::cloud::Request;
use crate::error::{mistake, require};
use crate::{Result, files};

/// Lines above the data that are searched for a header.
const HEADINGS_KEPT: usize = 8;
/// Enough for the holes with which a depth frame starts.
const MOST_BYTES_ABOVE_DATA: usize = 4 << 20;

/// A line that holds only a number says how many points follow. PTS files have one before each scan.
#[derive(Clone, Copy)]
struct StatedCount {
    line_number: usize,
    rows: usize,
}

/// A line above the first row of numbers, with its number.
type PreambleLine = (usize, Box<[u8]>);

pub fn read(input: SequentialFile, request: &Request) -> Result<Contents> {
    let mut lines = TextLines::new(BufReader::with_capacity(1 << 16, files::decoded(input)));
    let (layout, above) = find_data(&mut lines, request)?;
    let mut contents = Contents::new(format!("text, separated by {}", layout.separator_name));
    let mut promise = read_above(&above, &layout, &mut contents)?;
    let mut cells = Cells::default();
    loop {
        let rows = contents.rows.len();
        if promise.is_some_and(|promise| promise.rows == rows)
            && let Some(count) = lone_count(lines.bytes())
        {
            promise = Some(StatedCount {
                line_number: lines.number(),
                rows: check_count(count.saturating_add(rows as u64))?,
            });
        } else if request.drops_garbled_rows && lines.bytes().iter().any(|&byte| byte < b' ' && byte != b'\t') {
            contents.push_hole(&layout.fields)?;
        } else if is_empty(lines.bytes()) {
            cells.split(lines.bytes(), layout.separator);
            if layout.is_hole(&cells, lines.bytes()) {
                contents.push_hole(&layout.fields)?;
            }
        } else if !is_comment(lines.bytes()) {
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
        check_count(contents.rows.len() as u64).map_err(|error| lines.locate(error))?;
        if !lines.advance_any()? {
            break;
        }
    }
    layout.check_first_column(&contents.rows)?;
    match promise {
        Some(StatedCount { line_number, rows }) if rows != contents.rows.len() => Err(mistake!(
            "line {line_number}: this count promises {rows} points, but the file holds {}",
            contents.rows.len()
        )),
        _ => Ok(contents),
    }
}

fn read_row(
    lines: &TextLines<impl BufRead>,
    layout: &TextLayout,
    cells: &mut Cells,
    contents: &mut Contents,
) -> Result<()> {
    let line = lines.bytes();
    layout.check_row(cells, line, lines.has_end())?;
    if layout.is_hole(cells, line) {
        return contents.push_hole(&layout.fields);
    }
    contents.push(&layout.fields, |column| cells.number(line, column))
}

/// Stops on the first row of numbers, and returns the lines above it.
fn find_data(lines: &mut TextLines<impl BufRead>, request: &Request) -> Result<(TextLayout, Vec<PreambleLine>)> {
    let (mut above, mut headings, mut bytes) = (Vec::new(), Vec::new(), 0);
    while bytes <= MOST_BYTES_ABOVE_DATA && lines.advance_any()? {
        let (number, line) = (lines.number(), lines.bytes());
        bytes += line.len() + 1;
        if !is_empty(line)
            && !is_comment(line)
            && let Some(layout) = TextLayout::of(number, line, &headings, request)?
        {
            return Ok((layout, above));
        }
        if line.iter().any(u8::is_ascii_alphabetic) || header::numbers_columns_after_index(line) {
            headings.insert(0, Heading::new(number, line));
            headings.truncate(HEADINGS_KEPT);
        }
        if !line.is_empty() && !is_comment(line) {
            above.push((number, line.into()));
        }
    }
    Err(mistake!("there are no points: none of lines 1 to {} holds three numbers", lines.number().max(1)))
}

/// Finds the holes and the count above the first row of numbers. Other lines there are titles, unless a header is above.
fn read_above(above: &[PreambleLine], layout: &TextLayout, contents: &mut Contents) -> Result<Option<StatedCount>> {
    let (mut cells, mut promise) = (Cells::default(), None);
    // Empty rows are holes only within the table. Below a title they are spacing.
    let has_title = above.iter().any(|(_, line)| line.iter().any(u8::is_ascii_alphabetic));
    for (line_number, line) in above {
        let locate = |error: crate::Error| error.at(format_args!("line {line_number}"));
        let is_in_table = layout.header_line.map_or(!has_title, |header| *line_number > header);
        cells.split(line, layout.separator);
        if is_in_table && layout.is_hole(&cells, line) {
            contents.push_hole(&layout.fields)?;
        } else if let Some(count) = lone_count(line) {
            promise = Some(StatedCount { line_number: *line_number, rows: check_count(count).map_err(locate)? });
        } else if is_in_table && layout.fields.xyz.iter().any(|&column| is_value(cells.text(line, column))) {
            contents.push(&layout.fields, |column| cells.number(line, column)).map_err(locate)?;
        }
    }
    Ok(promise)
}

/// Whether a cell belongs to a row of data, be it a faulty one, and not to a row of units.
fn is_value(text: &[u8]) -> bool {
    looks_like_number(text)
        || text.starts_with(b"#")
        || [&b"n/a"[..], b"null", b"none"].contains(&&*text.to_ascii_lowercase())
}

/// 0x1A is the end-of-file mark of old Windows programs.
fn is_empty(line: &[u8]) -> bool {
    line.iter().all(|byte| b" \t,;|\"\x1a".contains(byte))
}

fn is_comment(line: &[u8]) -> bool {
    matches!(line.trim_ascii_start(), [b'#' | b'%', ..] | [b'/', b'/', ..]) && !starts_with_failed_formula(line)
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
