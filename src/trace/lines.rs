//! A trace's lines, streamed, and the numbers in them.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use std::{cell::Cell, fmt::Display, ops::Range, rc::Rc};

use crate::error::mistake;
use crate::{Error, Progress, Result, files};

/// Valgrind repeats the command line in one.
const LONGEST_LINE: usize = 1 << 20;
const CHUNK: u64 = 1 << 15;

pub struct Lines {
    path: PathBuf,
    text: Box<dyn Read>,
    buffer: Vec<u8>,
    /// The current line, and where the next starts.
    line: Range<usize>,
    next: usize,
    number: u64,
    /// One of Valgrind's messages, which start as `==123==` does, has been skipped.
    pub is_from_valgrind: bool,
    /// Of the file, before unpacking.
    bytes_read: Rc<Cell<u64>>,
    bytes: u64,
}

struct Counted(File, Rc<Cell<u64>>);

impl Read for Counted {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer).inspect(|&count| self.1.update(|read| read + count as u64))
    }
}

impl Lines {
    pub fn open(path: &Path) -> Result<Self> {
        const GZIP: [u8; 2] = [0x1f, 0x8b];
        let open = || {
            let (file, bytes_read) = (File::open(path)?, Rc::default());
            let bytes = file.metadata()?.len();
            let mut file = BufReader::new(Counted(file, Rc::clone(&bytes_read)));
            let text: Box<dyn Read> = match file.fill_buf()?.starts_with(&GZIP) {
                true => Box::new(files::decoded(flate2::bufread::MultiGzDecoder::new(file))),
                false => Box::new(files::decoded(file)),
            };
            Ok(Self {
                path: path.into(),
                text,
                buffer: Vec::new(),
                line: 0..0,
                next: 0,
                number: 0,
                is_from_valgrind: false,
                bytes_read,
                bytes,
            })
        };
        open().map_err(|cause| Error::reading(path, cause))
    }

    /// Moves to the next line that is not empty, a comment or one of Valgrind's messages. Returns whether there is one.
    #[inline(always)]
    pub fn advance(&mut self) -> Result<bool> {
        loop {
            // Lines are short, so a plain search is the fastest.
            let Some(length) = self.buffer[self.next..].iter().position(|&byte| byte == b'\n' || byte == b'\r') else {
                if self.refill()? {
                    continue;
                }
                return Ok(false);
            };
            let end = self.next + length;
            let ends_in_crlf = self.buffer[end] == b'\r' && self.buffer.get(end + 1) == Some(&b'\n');
            (self.line, self.next, self.number) =
                (self.next..end, end + 1 + usize::from(ends_in_crlf), self.number + 1);
            if !matches!(self.line(), [] | [b'#', ..] | [b'=', b'=', ..] | [b'-', b'-', ..] | [b'*', b'*', ..]) {
                return Ok(true);
            }
            self.is_from_valgrind |= matches!(self.line(), [b'=', b'=', b'0'..=b'9', ..]);
        }
    }

    #[inline(always)]
    pub fn line(&self) -> &[u8] {
        self.buffer[self.line.clone()].trim_ascii()
    }

    /// Returns whether there is more to read.
    #[cold]
    fn refill(&mut self) -> Result<bool> {
        self.buffer.drain(..std::mem::take(&mut self.next));
        self.line = 0..0;
        let failed = |lines: &Self, cause: &dyn Display| {
            mistake!("{}, line {}: {cause}", lines.path.display(), lines.number + 1)
        };
        if self.buffer.len() > LONGEST_LINE {
            return Err(failed(self, &"it is over 1 MiB long, so this is no trace in text"));
        }
        let mut read = |count| {
            let read = self.text.by_ref().take(count).read_to_end(&mut self.buffer)?;
            io::Result::Ok((read, self.buffer.ends_with(b"\r")))
        };
        // A chunk must not end between the two bytes of a line end.
        let outcome =
            read(CHUNK).and_then(|(count, is_split)| if is_split { read(1).map(|_| count) } else { Ok(count) });
        let count = outcome.map_err(|cause| failed(self, &format_args!("cannot read on: {cause}")))?;
        if count == 0 && !self.buffer.is_empty() {
            self.buffer.push(b'\n');
        }
        Ok(!self.buffer.is_empty())
    }

    /// An error about the current line.
    #[cold]
    pub fn error(&self, cause: impl Display) -> Error {
        let shown: String =
            String::from_utf8_lossy(self.line()).chars().take(60).flat_map(char::escape_debug).collect();
        let shown = if shown.is_empty() { shown } else { format!(" (`{shown}`)") };
        mistake!("{}, line {}{shown}: {cause}", self.path.display(), self.number)
    }

    pub fn report(&self, progress: &dyn Progress) {
        progress.update("replay", (self.bytes_read.get() >> 10) as usize, (self.bytes >> 10) as usize);
    }
}

/// Takes the number at the start of `text`, which must end at a space, a comma or the end.
#[inline(always)]
pub fn take_number(text: &mut &[u8], radix: u32) -> Option<u64> {
    let digits = match text.trim_ascii_start() {
        [b'0', b'x' | b'X', digits @ ..] if radix == 16 => digits,
        digits => digits,
    };
    let (mut value, mut rest) = (0_u64, digits);
    while let Some(digit) = rest.first().and_then(|&byte| char::from(byte).to_digit(radix)) {
        (value, rest) = (value.checked_mul(radix.into())?.checked_add(digit.into())?, &rest[1..]);
    }
    *text = rest;
    (rest.len() < digits.len() && matches!(rest.first(), None | Some(b' ' | b'\t' | b','))).then_some(value)
}
