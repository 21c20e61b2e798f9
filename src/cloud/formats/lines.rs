//! Numbered lines, whichever of LF, CRLF and CR ends them.

use std::io::BufRead;

use super::unreadable;
use crate::error::{mistake, require};
use crate::{Error, Result};

const LONGEST_LINE: usize = 1 << 20;

pub struct TextLines<R> {
    /// Binary data may follow the last line that was read.
    pub input: R,
    line: Vec<u8>,
    number: usize,
    has_end: bool,
}

impl<R: BufRead> TextLines<R> {
    pub fn new(input: R) -> Self {
        Self { input, line: Vec::new(), number: 0, has_end: true }
    }

    /// Moves to the next line that is neither blank nor a `#` comment. Returns `false` at the end of the file.
    pub fn advance(&mut self) -> Result<bool> {
        while self.advance_any()? {
            if !matches!(self.line.trim_ascii_start(), [] | [b'#', ..]) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Moves to the next line, whatever it holds.
    pub fn advance_any(&mut self) -> Result<bool> {
        self.line.clear();
        self.join_next()
    }

    /// Moves to the next line, which the file has promised as `what`.
    pub fn expect(&mut self, what: std::fmt::Arguments) -> Result<()> {
        require!(self.advance()?, "the file ends after line {}, before {what}", self.number);
        Ok(())
    }

    /// Appends the next line to this one.
    pub fn join_next(&mut self) -> Result<bool> {
        let before = self.line.len();
        self.has_end = false;
        while !self.has_end {
            let buffer = self.input.fill_buf().map_err(unreadable)?;
            if buffer.is_empty() {
                break;
            }
            let (length, end) =
                memchr::memchr2(b'\n', b'\r', buffer).map_or((buffer.len(), None), |at| (at, Some(buffer[at])));
            self.line.extend_from_slice(&buffer[..length]);
            require!(self.line.len() <= LONGEST_LINE, "line {} is longer than 1 MiB; is this text?", self.number + 1);
            self.has_end = end.is_some();
            self.input.consume(length + usize::from(self.has_end));
            if end == Some(b'\r') && self.input.fill_buf().map_err(unreadable)?.first() == Some(&b'\n') {
                self.input.consume(1);
            }
        }
        let found = self.has_end || self.line.len() > before;
        self.number += usize::from(found);
        Ok(found)
    }

    pub fn bytes(&self) -> &[u8] {
        &self.line
    }

    /// Whether a line end follows. The last line of a file that was cut short has none.
    pub fn has_end(&self) -> bool {
        self.has_end
    }

    /// The line's words, for a header.
    pub fn words(&self) -> Vec<String> {
        let text = String::from_utf8_lossy(&self.line);
        text.trim_start_matches('\u{feff}').split_whitespace().map(Into::into).collect()
    }

    pub fn number(&self) -> usize {
        self.number
    }

    /// Puts this line's number in front of an error.
    pub fn locate(&self, error: Error) -> Error {
        error.at(format_args!("line {}", self.number))
    }
}

/// A count in a header.
pub fn count(word: &str) -> Result<u64> {
    word.parse().map_err(|_| mistake!("`{}` is not a count", excerpt(word.as_bytes())))
}

/// The start of some text from a file, fit to be shown in a message. What would be invisible is escaped.
pub fn excerpt(text: &[u8]) -> String {
    let show = |c: char| match c {
        '\t' => " ".into(),
        ' '..='~' => c.to_string(),
        _ if c.is_ascii() => format!("\\x{:02x}", c as u8),
        _ => c.escape_debug().to_string(),
    };
    String::from_utf8_lossy(text).chars().take(40).map(show).collect()
}
