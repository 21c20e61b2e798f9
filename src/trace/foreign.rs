//! Other tools' traces, as operations. Each file runs on a GPE of its own.

use std::{cell::RefCell, collections::VecDeque};

use super::lines::Lines;
use super::records::{Format, Kind, Record};
use crate::program::{self, Block, Launch, Op, Timer, blocks};
use crate::{Progress, Result};

/// More than any instruction moves.
const LARGEST_ACCESS: u64 = 1 << 16;
const OPS_PER_READ: usize = 256;

blocks! {
    INSTRUCTION { Int }
    LOAD { Load }
    STORE { Store }
    EXTRA_LOAD { ExtraLoad }
    EXTRA_STORE { ExtraStore }
    REST_OF_LOAD { RestOfLoad }
    REST_OF_STORE { RestOfStore }
    FLUSH { Flush }
    INVALIDATE { Invalidate }
}

pub struct Foreign {
    lines: Lines,
    pub format: Format,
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
    program::replay(timer, Launch { phase: "replay", arrays: &[] }, |core| {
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
    pub fn open(lines: Lines) -> Result<Self> {
        let Some(format) = Format::of(lines.line()) else {
            let likely = Format::nearest_to(lines.line());
            let (name, shape) = (likely.name(), likely.shape());
            return Err(
                lines.error(format_args!("not a line of any trace format. The likeliest is {name}, which has {shape}"))
            );
        };
        Ok(Self {
            lines,
            format,
            has_ended: false,
            lists_instructions: false,
            is_instruction_open: false,
            ops: VecDeque::new(),
        })
    }

    fn read_some(&mut self, line_size: u64) -> Result<()> {
        while self.ops.len() < OPS_PER_READ && !self.has_ended {
            let record = self.format.parse(self.lines.line()).ok_or_else(|| self.misfit())?;
            match record.kind {
                Kind::Nothing => {}
                Kind::Instruction => {
                    self.close_instruction();
                    (self.lists_instructions, self.is_instruction_open) = (true, true);
                }
                _ => self.access(&record, line_size)?,
            }
            self.has_ended = !self.lines.advance()?;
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
        let mut add = |first: &'static Block, rest: &'static Block| {
            self.ops.push_back(Op { block: first, operand: address });
            let shift = line_size.trailing_zeros();
            for line in (address >> shift) + 1..(last >> shift) + 1 {
                self.ops.push_back(Op { block: rest, operand: line << shift });
            }
        };
        match kind {
            Kind::Flush => add(&FLUSH, &FLUSH),
            Kind::Invalidate => add(&INVALIDATE, &INVALIDATE),
            Kind::Store => add(if is_own_instruction { &STORE } else { &EXTRA_STORE }, &REST_OF_STORE),
            _ => add(if is_own_instruction { &LOAD } else { &EXTRA_LOAD }, &REST_OF_LOAD),
        }
        if kind == Kind::Modify {
            add(&EXTRA_STORE, &REST_OF_STORE);
        }
        Ok(())
    }

    #[cold]
    fn misfit(&self) -> crate::Error {
        let (name, shape) = (self.format.name(), self.format.shape());
        match Format::of(self.lines.line()) {
            Some(other) => {
                self.lines.error(format_args!("this looks like {}, but the file began as {name}", other.name()))
            }
            None => self.lines.error(format_args!("the file is likely {name}, whose lines have {shape}")),
        }
    }
}
