//! The cells of a line of text, and the numbers in them.

use std::io::BufRead;
use std::ops::Range;

use super::lines::{TextLines, excerpt};
use super::{Contents, Fields};
use crate::Result;
use crate::error::{mistake, require};

/// Any run of spaces and tabs, or one byte.
#[derive(Clone, Copy, PartialEq)]
pub enum Separator {
    Blanks,
    Byte(u8),
}

/// Splits lines. It is kept from line to line, for its buffer and for what it has seen.
#[derive(Default)]
pub struct Cells {
    spans: Vec<Range<usize>>,
    has_seen_point: bool,
    has_seen_comma: bool,
}

impl Cells {
    /// Finds the cells of `line`, less their quotes and padding. Returns `false` if a quote is left open.
    pub fn split(&mut self, line: &[u8], separator: Separator) -> bool {
        let separates = |byte: u8| match separator {
            Separator::Blanks => byte.is_ascii_whitespace(),
            Separator::Byte(separator) => byte == separator,
        };
        let pads = |byte: u8| byte.is_ascii_whitespace() && (separator == Separator::Blanks || !separates(byte));
        let skip = |from: usize, skipped: &dyn Fn(u8) -> bool| {
            from + line[from..].iter().take_while(|&&byte| skipped(byte)).count()
        };
        self.spans.clear();
        let mut at = 0;
        while at <= line.len() {
            at = skip(at, &pads);
            if at == line.len() && separator == Separator::Blanks {
                break;
            }
            let (start, quoted) = (at, line.get(at) == Some(&b'"'));
            // A doubled quote inside a cell closes and opens again.
            while line.get(at) == Some(&b'"') {
                let Some(length) = memchr::memchr(b'"', &line[at + 1..]) else { return false };
                at += length + 2;
            }
            at = skip(at, &|byte| !separates(byte));
            let end = start + line[start..at].trim_ascii_end().len();
            self.spans.push(if quoted && line[end - 1] == b'"' { start + 1..end - 1 } else { start..end });
            at += 1;
        }
        true
    }

    pub fn len(&self) -> usize {
        self.spans.len()
    }

    /// The cells up to the last that is not empty.
    pub fn width(&self, line: &[u8]) -> usize {
        (0..self.len()).rfind(|&column| !self.text(line, column).is_empty()).map_or(0, |last| last + 1)
    }

    /// Empty for a cell past the last.
    pub fn text<'a>(&self, line: &'a [u8], column: usize) -> &'a [u8] {
        self.spans.get(column).map_or(&[], |span| line[span.clone()].trim_ascii())
    }

    pub fn is_quoted(&self, line: &[u8], column: usize) -> bool {
        self.spans.get(column).is_some_and(|span| line[..span.start].ends_with(b"\""))
    }

    /// The cell's number, with a decimal point or a decimal comma, so long as the file keeps to one of them.
    pub fn number(&mut self, line: &[u8], column: usize) -> Result<f64> {
        let text = self.text(line, column);
        let value = match fast_float2::parse(text) {
            Ok(value) => {
                self.has_seen_point = self.has_seen_point || text.contains(&b'.');
                value
            }
            Err(_) if is_not_finite(text) => f64::NAN,
            Err(_) => {
                let with_point: Vec<u8> = text.iter().map(|&byte| if byte == b',' { b'.' } else { byte }).collect();
                require!(!text.is_empty(), "column {} is missing, and a point needs x, y and z", column + 1);
                let value = fast_float2::parse(with_point).map_err(|_| {
                    let advice = if looks_like_number(text) { "; save it without thousands separators" } else { "" };
                    mistake!("`{}` in column {} is not a number{advice}", excerpt(text), column + 1)
                })?;
                self.has_seen_comma = true;
                value
            }
        };
        require!(
            !(self.has_seen_point && self.has_seen_comma),
            "`{}` is ambiguous, as the numbers have both points and commas; save them without thousands separators",
            excerpt(text)
        );
        Ok(value)
    }
}

/// Whether it is a number, however its digits are grouped and whatever marks its decimals.
pub fn looks_like_number(text: &[u8]) -> bool {
    let digits = String::from_utf8_lossy(text).replace([',', '.', '\'', '\u{a0}', '\u{202f}'], "");
    fast_float2::parse::<f64, _>(digits).is_ok() || is_not_finite(text)
}

/// R's `NA`, and what Microsoft's C libraries print: `-nan(ind)`, or in older ones `1.#QNAN`, `-1.#IND` and `1.#INF`.
fn is_not_finite(text: &[u8]) -> bool {
    let unsigned = text.strip_prefix(b"-").unwrap_or(text).to_ascii_lowercase();
    text == b"NA" || matches!(unsigned[..], [b'1', b'.' | b',', b'#', ..] | [b'n', b'a', b'n', b'(', .., b')'])
}

/// Reads the `count` records that a header has promised, one to a line, with `width` values or more.
pub fn read_records(
    lines: &mut TextLines<impl BufRead>,
    count: usize,
    width: usize,
    fields: Fields<usize>,
    contents: &mut Contents,
) -> Result<()> {
    let mut cells = Cells::default();
    for record in 1..=count {
        lines.expect(format_args!("point {record} of {count}"))?;
        let line = lines.bytes();
        cells.split(line, Separator::Blanks);
        let mut read = || {
            require!(cells.len() >= width, "a point has {width} values, but this line has {}", cells.len());
            contents.push(&fields, |column| cells.number(line, column))
        };
        read().map_err(|error| lines.locate(error))?;
    }
    Ok(())
}
