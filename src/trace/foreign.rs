//! Other tools' traces, as operations. Each file runs on a GPE of its own.

use std::{cell::RefCell, collections::VecDeque};

use super::lines::Lines;
use super::records::{Format, Kind, Record, shows_hexadecimal};
use crate::program::legacy::{self, Block, Launch, Op, Timer, WORD, blocks};
use crate::{Error, Progress, Result};

/// More than any instruction moves.
const LARGEST_ACCESS: u64 = 1 << 16;
const OPS_PER_READ: usize = 256;
/// A plain trace must show within so many addresses that they are hexadecimal.
const ADDRESSES_TO_SHOW_RADIX: usize = 10_000;
const MIXED_OUTPUT: &str =
    "the program's output is mixed in with lackey's trace; record it again with valgrind's --log-file=FILE";

blocks! {
    INSTRUCTION { Int }
    LOAD { Load }
    STORE { Store }
    EXTRA_LOAD { ExtraLoad }
    EXTRA_STORE { ExtraStore }
    REST_OF_LOAD { RestOfLoad }
    REST_OF_STORE { RestOfStore }
    WORD_OF_LOAD { WordOfLoad }
    WORD_OF_STORE { WordOfStore }
    FLUSH { Flush }
    INVALIDATE { Invalidate }
}

pub struct Foreign {
    lines: Lines,
    pub format: Format,
    radix: u32,
    /// While the radix is not known: how many addresses have been read.
    ambiguous_addresses: Option<usize>,
    has_ended: bool,
    /// Where a trace lists no instructions, each access is one.
    lists_instructions: bool,
    /// The last instruction has made no access yet.
    is_instruction_open: bool,
    ops: VecDeque<Op>,
}

pub fn replay(traces: Vec<Foreign>, timer: &mut dyn Timer, progress: &dyn Progress) -> Result<()> {
    let line_size = timer.target().line_size as u64;
    let (traces, failure) = (RefCell::new(traces), RefCell::new(Ok(())));
    legacy::replay(timer, Launch { phase: "replay", arrays: &[] }, |core| {
        let mut traces = traces.borrow_mut();
        let trace = traces.get_mut(core)?;
        if trace.ops.is_empty() && failure.borrow().is_ok() {
            *failure.borrow_mut() = trace.read_some(line_size);
            if core == 0 {
                trace.lines.report(progress);
            }
        }
        trace.ops.pop_front()
    })?;
    failure.into_inner()
}

impl Foreign {
    /// `lines` stands at the first line, which decides the format.
    pub fn open(lines: Lines, given_radix: Option<u32>) -> Result<Self> {
        let radix = given_radix.unwrap_or(16);
        let Some(format) = Format::of(lines.line(), radix) else {
            if let Some(error) = likely_mistake(&lines, radix) {
                return Err(error);
            }
            let likely = Format::nearest_to(lines.line());
            let (name, shape) = (likely.name(), likely.shape());
            return Err(
                lines.error(format_args!("not a line of any trace format. The likeliest is {name}, which has {shape}"))
            );
        };
        Ok(Self {
            lines,
            format,
            radix,
            ambiguous_addresses: (format == Format::Plain && given_radix.is_none()).then_some(0),
            has_ended: false,
            lists_instructions: false,
            is_instruction_open: false,
            ops: VecDeque::new(),
        })
    }

    fn read_some(&mut self, line_size: u64) -> Result<()> {
        while self.ops.len() < OPS_PER_READ && !self.has_ended {
            let record = self.format.parse(self.lines.line(), self.radix).ok_or_else(|| self.misfit())?;
            self.ambiguous_addresses =
                self.ambiguous_addresses.filter(|_| !shows_hexadecimal(self.lines.line())).map(|count| count + 1);
            match record.kind {
                Kind::Nothing => {}
                Kind::Instruction => {
                    self.close_instruction();
                    (self.lists_instructions, self.is_instruction_open) = (true, true);
                }
                _ => self.access(&record, line_size)?,
            }
            self.has_ended = !self.lines.advance()?;
            if self.ambiguous_addresses.is_some_and(|count| self.has_ended || count == ADDRESSES_TO_SHOW_RADIX) {
                return Err(self.lines.error(
                    "no address so far has 0x or a letter, so they may be hexadecimal or decimal; say which with --radix 16 or --radix 10",
                ));
            }
        }
        if self.has_ended {
            self.close_instruction();
        }
        Ok(())
    }

    fn close_instruction(&mut self) {
        if std::mem::take(&mut self.is_instruction_open) {
            self.ops.push_back(Op { block: &INSTRUCTION, operand: 0 });
        }
    }

    #[inline(always)]
    fn access(&mut self, &Record { kind, address, size }: &Record, line_size: u64) -> Result<()> {
        let Some(last) = address.checked_add(size.wrapping_sub(1)).filter(|_| (1..=LARGEST_ACCESS).contains(&size))
        else {
            let name = self.format.name();
            return Err(self.lines.error(format_args!(
                "read as {name}, it has {size} bytes; an access has 1 to {LARGEST_ACCESS}, which must lie below 2^64"
            )));
        };
        let is_own_instruction = std::mem::take(&mut self.is_instruction_open) || !self.lists_instructions;
        // One operation for each line that it touches, and one for each word there after the first.
        let mut add = |first: &'static Block, rest: &'static Block, word: Option<&'static Block>| {
            let shift = line_size.trailing_zeros();
            for line in address >> shift..(last >> shift) + 1 {
                let (start, end) = (address.max(line << shift), last.min((line << shift) + (line_size - 1)));
                self.ops.push_back(Op { block: if start == address { first } else { rest }, operand: start });
                if let Some(block) = word {
                    (start / WORD as u64..end / WORD as u64).for_each(|_| self.ops.push_back(Op { block, operand: 0 }));
                }
            }
        };
        match kind {
            Kind::Flush => add(&FLUSH, &FLUSH, None),
            Kind::Invalidate => add(&INVALIDATE, &INVALIDATE, None),
            Kind::Store => {
                add(if is_own_instruction { &STORE } else { &EXTRA_STORE }, &REST_OF_STORE, Some(&WORD_OF_STORE))
            }
            _ => add(if is_own_instruction { &LOAD } else { &EXTRA_LOAD }, &REST_OF_LOAD, Some(&WORD_OF_LOAD)),
        }
        if kind == Kind::Modify {
            add(&EXTRA_STORE, &REST_OF_STORE, Some(&WORD_OF_STORE));
        }
        Ok(())
    }

    #[cold]
    fn misfit(&self) -> Error {
        if let Some(error) = likely_mistake(&self.lines, self.radix) {
            return error;
        }
        let (name, shape) = (self.format.name(), self.format.shape());
        match Format::of(self.lines.line(), self.radix) {
            Some(other) => {
                self.lines.error(format_args!("this looks like {}, but the file began as {name}", other.name()))
            }
            None if self.format == Format::Lackey => self
                .lines
                .error(format_args!("the file is likely {name}, whose lines have {shape}. Perhaps {MIXED_OUTPUT}")),
            None => self.lines.error(format_args!("the file is likely {name}, whose lines have {shape}")),
        }
    }
}

/// Why the current line cannot be read, where the file or the radix tells.
fn likely_mistake(lines: &Lines, radix: u32) -> Option<Error> {
    if Format::of(lines.line(), radix).is_none() && Format::of(lines.line(), 16).is_some() {
        return Some(lines.error("its address is hexadecimal, but --radix is 10"));
    }
    lines
        .is_from_valgrind
        .then(|| lines.error(format_args!("lackey writes no such line. It is cut short, or {MIXED_OUTPUT}")))
}
