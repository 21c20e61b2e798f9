//! Other tools' traces, as steps. Each file runs on a GPE of its own.

use std::collections::VecDeque;

use super::lines::Lines;
use super::records::{Format, Kind, Record, shows_hexadecimal};
use crate::program::{Action, Arrays, Chunk, Class, CoreId, Cycle, Executed, Lowering, Operation, Site, Source};
use crate::program::{Step, Timer, TracedInstruction, WORD};
use crate::{Error, Progress, Result};

/// More than any instruction moves.
const LARGEST_ACCESS: u64 = 1 << 16;
/// A chunk ends with the line that brings it to this many, so that an access is never parted from its rest.
const OPERATIONS_PER_CHUNK: usize = 512;
/// A plain trace must show within so many addresses that they are hexadecimal.
const ADDRESSES_TO_SHOW_RADIX: usize = 10_000;
const MIXED_OUTPUT: &str =
    "the program's output is mixed in with lackey's trace; record it again with valgrind's --log-file=FILE";

/// A foreign trace has a block for each of these classes, with that one operation.
const CLASSES: [Class; 11] = {
    use Class::*;
    [Int, Load, Store, ExtraLoad, ExtraStore, RestOfLoad, RestOfStore, WordOfLoad, WordOfStore, Flush, Invalidate]
};
/// One access may touch more lines than a chunk has room for.
const MOST_STEPS: usize = 1 << 15;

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
    /// Those that have been read and not lowered, each with its address.
    operations: VecDeque<(Class, u64)>,
}

struct Playback<'a> {
    /// By GPE.
    traces: Vec<Foreign>,
    lowering: Lowering,
    /// The number of each class's block.
    blocks: [usize; Class::COUNT],
    line_size: u64,
    arrays: Arrays,
    progress: &'a dyn Progress,
}

pub fn replay(traces: Vec<Foreign>, timer: &mut dyn Timer, progress: &dyn Progress) -> Result<()> {
    let (topology, mut blocks) = (timer.topology(), [0; Class::COUNT]);
    let mut lowering = Lowering::new(timer.block_timer(true), topology.cores());
    for (class, site) in CLASSES.into_iter().zip(0..) {
        // Accesses are split by line and by word as they are read. With the size of a byte, none is split again.
        let instruction = TracedInstruction::new(Site::numbered(site), Operation::new(class), Some(1));
        blocks[class as usize] = lowering.declare([instruction]);
    }
    let (line_size, arrays) = (topology.line_size as u64, Arrays::default());
    timer.run(Some("replay"), &mut Playback { traces, lowering, blocks, line_size, arrays, progress }).map(drop)
}

impl Source for Playback<'_> {
    fn refill(&mut self, core: CoreId, _: Cycle, chunk: &mut Chunk) -> Result<()> {
        let mut last = Action::End;
        if let Some(trace) = self.traces.get_mut(core) {
            trace.read_some(self.line_size)?;
            while let Some((class, address)) = trace.operations.pop_front_if(|_| chunk.steps.len() < MOST_STEPS) {
                self.lowering.lower(core, self.blocks[class as usize], || address, None, chunk);
            }
            // The file does not say what depends on what, so nothing may go past a miss.
            chunk.steps.iter_mut().for_each(|step| *step = step.overlapping(false).with_slack(0));
            if !trace.has_ended || !trace.operations.is_empty() {
                last = Action::Refill;
            }
            if core == 0 {
                trace.lines.report(self.progress);
            }
        }
        chunk.push(Step::new(last, 0));
        Ok(())
    }

    fn take_executed(&mut self) -> Executed {
        self.lowering.take_executed()
    }

    fn arrays(&self) -> &Arrays {
        &self.arrays
    }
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
            operations: VecDeque::new(),
        })
    }

    fn read_some(&mut self, line_size: u64) -> Result<()> {
        while self.operations.len() < OPERATIONS_PER_CHUNK && !self.has_ended {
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
            self.operations.push_back((Class::Int, 0));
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
        let mut add = |first: Class, rest: Class, word: Option<Class>| {
            let shift = line_size.trailing_zeros();
            for line in address >> shift..(last >> shift) + 1 {
                let (start, end) = (address.max(line << shift), last.min((line << shift) + (line_size - 1)));
                self.operations.push_back((if start == address { first } else { rest }, start));
                if let Some(class) = word {
                    (start / WORD as u64..end / WORD as u64).for_each(|_| self.operations.push_back((class, 0)));
                }
            }
        };
        match kind {
            Kind::Flush => add(Class::Flush, Class::Flush, None),
            Kind::Invalidate => add(Class::Invalidate, Class::Invalidate, None),
            Kind::Store => add(
                if is_own_instruction { Class::Store } else { Class::ExtraStore },
                Class::RestOfStore,
                Some(Class::WordOfStore),
            ),
            _ => add(
                if is_own_instruction { Class::Load } else { Class::ExtraLoad },
                Class::RestOfLoad,
                Some(Class::WordOfLoad),
            ),
        }
        if kind == Kind::Modify {
            add(Class::ExtraStore, Class::RestOfStore, Some(Class::WordOfStore));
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
