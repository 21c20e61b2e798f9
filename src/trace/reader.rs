//! Reads our own trace format, as far ahead as the cores need.

use std::collections::VecDeque;

use super::VERSION;
use super::blocks::Blocks;
use super::lines::{Lines, take_number};
use super::target::{read_phase, read_target, reconfigure};
use crate::Result;
use crate::error::{mistake, require};
use crate::program::{Action, Allocation, Arrays, CoreId, Cycle, NEVER, Queue, Site, Timer, Topology, WORD, intern};

/// Read for cores that cannot use them yet: 512 MiB.
const MOST_ITEMS_AHEAD: usize = 1 << 25;
/// Of the lines that declare blocks, arrays and launches, which stay in memory.
const MOST_DECLARED_BYTES: usize = 1 << 28;
/// Addresses, indices and cycles lie below this, so that no sum of them overflows.
const LIMIT: u64 = 1 << 48;
const LONGEST_WAIT: Cycle = 1 << 32;
/// Version 1 has no chunks of its own.
const BLOCKS_PER_CHUNK: u64 = 512;

/// What a core does next.
#[derive(Clone, Copy)]
pub enum Item {
    /// Runs a block. The operands of its steps follow.
    Block {
        number: u32,
        taken_to: Option<Site>,
    },
    Operand(u64),
    Wait(Cycle),
    /// Wakes a core, which had been given that many chunks when the trace was recorded.
    Wake {
        core: u32,
        chunks: u64,
    },
    /// The last step of a chunk.
    Last(Action, u64),
}

/// What has been read for one core.
#[derive(Clone, Default)]
struct Backlog {
    items: VecDeque<Item>,
    chunks: u64,
    /// In version 1: its blocks so far, and whether it has ended in this launch.
    blocks: u64,
    has_ended: bool,
}

pub struct Reader {
    pub lines: Lines,
    pub version: u32,
    pub target: Topology,
    pub blocks: Blocks,
    pub arrays: Arrays,
    declared_bytes: usize,
    /// By core.
    backlogs: Vec<Backlog>,
    items_ahead: usize,
    /// The core that the lines are about.
    core: Option<CoreId>,
    is_in_launch: bool,
}

impl Reader {
    /// `lines` stands at the signature.
    pub fn open(lines: Lines) -> Result<Self> {
        let mut reader = Self {
            lines,
            version: VERSION,
            target: Topology::NATIVE,
            blocks: Blocks::default(),
            arrays: Arrays::default(),
            declared_bytes: 0,
            backlogs: Vec::new(),
            items_ahead: 0,
            core: None,
            is_in_launch: false,
        };
        reader.read_header().map_err(|error| reader.lines.error(error))?;
        reader.advance()?;
        reader.read_target().map_err(|error| reader.lines.error(error))?;
        Ok(reader)
    }

    fn read_header(&mut self) -> Result<()> {
        let (_, version) = self.declaration()?;
        self.version = (1..=VERSION)
            .find(|known| known.to_string() == version)
            .ok_or_else(|| mistake!("this tilesim reads traces of version 1 to {VERSION}, not {version}"))?;
        Ok(())
    }

    fn read_target(&mut self) -> Result<()> {
        let (word, target) = self.declaration()?;
        require!(word == "target", "in tilesim's format, the target comes after the first line");
        read_target(&target).map(|target| self.target = target)
    }

    /// Follows the lines between two launches, and returns the phase of the next one if there is one.
    pub fn next_launch(&mut self, timer: &mut dyn Timer) -> Result<Option<Option<&'static str>>> {
        while self.is_in_launch {
            self.read_in_launch()?;
        }
        loop {
            self.advance()?;
            let (word, rest) = self.declaration().map_err(|error| self.lines.error(error))?;
            let followed = match word.as_str() {
                "launch" => {
                    self.backlogs.resize(self.target.cores(), Backlog::default());
                    self.backlogs.iter_mut().for_each(|backlog| backlog.has_ended = false);
                    (self.is_in_launch, self.core) = (true, None);
                    return read_phase(self.version, &rest).map(Some).map_err(|error| self.lines.error(error));
                }
                "finish" if self.lines.advance()? => Err(mistake!("in tilesim's format, nothing comes after `finish`")),
                "finish" => return Ok(None),
                "reconfigure" => {
                    reconfigure(self.version, &rest, self.target, timer).map(|target| self.target = target)
                }
                _ => self.declare(&word, &rest, "array, block, launch, reconfigure or finish comes here"),
            };
            followed.map_err(|error| self.lines.error(error))?;
        }
    }

    /// What `core` does next, unless the launch holds no more for it.
    #[inline(always)]
    pub fn next_item(&mut self, core: CoreId) -> Result<Option<Item>> {
        while self.backlogs[core].items.is_empty() && self.is_in_launch {
            self.read_in_launch()?;
        }
        Ok(self.backlogs[core].items.pop_front().inspect(|_| self.items_ahead -= 1))
    }

    /// The next operand of the block that `core` has just been given.
    #[inline(always)]
    pub fn next_operand(&mut self, core: CoreId) -> u64 {
        let Some(Item::Operand(operand)) = self.backlogs[core].items.pop_front() else {
            unreachable!("a block is read with all its operands")
        };
        self.items_ahead -= 1;
        operand
    }

    /// A core that has not run all that was read for it.
    pub fn unfinished_core(&self) -> Option<CoreId> {
        let has_work = |backlog: &Backlog| backlog.items.iter().any(|item| matches!(item, Item::Block { .. }));
        self.backlogs.iter().position(has_work)
    }

    fn read_in_launch(&mut self) -> Result<()> {
        self.advance()?;
        self.follow_line().map_err(|error| self.lines.error(error))
    }

    #[inline(always)]
    fn follow_line(&mut self) -> Result<()> {
        require!(
            self.items_ahead < MOST_ITEMS_AHEAD,
            "over {MOST_ITEMS_AHEAD} blocks and operands wait for their cores; list the cores in shorter turns"
        );
        let line = self.lines.line();
        if line[0].is_ascii_digit() {
            return self.read_block_run();
        }
        let (word, mut rest) = line.split_at(line.iter().position(u8::is_ascii_whitespace).unwrap_or(line.len()));
        let number = take_number(&mut rest, 10).filter(|_| rest.is_empty());
        let (is_alone, cores) = (word.len() == line.len(), self.target.cores());
        let core = || {
            let core = number.map(|core| core as usize).filter(|&core| core < cores);
            core.ok_or_else(|| mistake!("the target has the cores 0 to {}", cores - 1))
        };
        let cycles =
            |limit| number.filter(|&cycles| cycles < limit).ok_or_else(|| mistake!("it takes cycles below {limit}"));
        match (word, self.version) {
            (b"core", _) => self.core = Some(core()?),
            (b"end", 1) if is_alone => {
                let core = self.running_core()?;
                self.add(core, Item::Last(Action::End, 0));
                self.backlogs[core].has_ended = true;
                self.is_in_launch = !self.backlogs.iter().all(|backlog| backlog.has_ended);
            }
            (b"end", _) if is_alone => self.add(self.running_core()?, Item::Last(Action::End, 0)),
            (b"refill", 2..) if is_alone => self.add(self.running_core()?, Item::Last(Action::Refill, 0)),
            (b"sleep", 2..) => {
                let deadline = if is_alone { NEVER } else { cycles(LIMIT)? };
                self.add(self.running_core()?, Item::Last(Action::Sleep, deadline));
            }
            (b"wait", 2..) => self.add(self.running_core()?, Item::Wait(cycles(LONGEST_WAIT)?)),
            (b"wake", 2..) => {
                let other = core()?;
                self.add(self.running_core()?, Item::Wake { core: other as u32, chunks: self.backlogs[other].chunks });
            }
            (b"done", 2..) if is_alone => self.is_in_launch = false,
            _ => {
                let (word, rest) = self.declaration()?;
                self.declare(&word, &rest, "core, block, end or an operation comes here, until the launch is over")?;
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn read_block_run(&mut self) -> Result<()> {
        let (core, mut rest) = (self.running_core()?, self.lines.line());
        let misfit = || mistake!("in tilesim's format, an operation is a declared block's number and its operands");
        let number = take_number(&mut rest, 10).filter(|&number| number < self.blocks.all.len() as u64);
        let number = number.ok_or_else(misfit)? as u32;
        let (block, backlog) = (&self.blocks.all[number as usize], &mut self.backlogs[core]);
        let (last, place) = (block.instructions.last(), backlog.items.len());

        // Version 1 has one operand, from which a block's accesses go on word by word.
        let first =
            if self.version == 1 && !rest.is_empty() { take_number(&mut rest, 16).ok_or_else(misfit)? } else { 0 };
        backlog.items.push_back(Item::Block { number, taken_to: None });
        for (&action, offset) in block.actions.iter().zip((0..).step_by(WORD)) {
            let operand = if self.version == 1 {
                first.saturating_add(offset)
            } else {
                take_number(&mut rest, 16).ok_or_else(misfit)?
            };
            check_operand(self.target, core, action, operand)?;
            backlog.items.push_back(Item::Operand(operand));
        }
        let taken_to = match (self.version, rest.trim_ascii_start()) {
            (1, []) if block.actions.is_empty() && first == 1 => last.map(|last| last.site),
            (_, []) if first == 0 || !block.actions.is_empty() => None,
            (2.., [b'>']) => Some(last.and_then(|last| last.target).ok_or_else(misfit)?),
            (2.., [b'>', site @ ..]) => Some(Site::numbered(take_number(&mut &*site, 10).ok_or_else(misfit)?)),
            _ => return Err(misfit()),
        };
        backlog.items[place] = Item::Block { number, taken_to };
        self.items_ahead += 1 + block.actions.len();

        backlog.blocks += 1;
        let must_wait = block.actions.last().is_some_and(|action| action.ends_chunk());
        if self.version == 1 && (must_wait || backlog.blocks % BLOCKS_PER_CHUNK == 0) {
            self.add(core, Item::Last(Action::Refill, 0));
        }
        Ok(())
    }

    fn add(&mut self, core: CoreId, item: Item) {
        self.backlogs[core].items.push_back(item);
        self.backlogs[core].chunks += u64::from(matches!(item, Item::Last(..)));
        self.items_ahead += 1;
    }

    #[inline(always)]
    fn running_core(&self) -> Result<CoreId> {
        let core = self.core.filter(|&core| !self.backlogs[core].has_ended);
        core.ok_or_else(|| mistake!("name a core that has not ended first"))
    }

    /// Follows a line that may stand anywhere. For any other, it says what was `expected`.
    fn declare(&mut self, word: &str, text: &str, expected: &str) -> Result<()> {
        match word {
            "block" => self.blocks.declare(self.version, text),
            "array" => read_array(text).map(|array| self.arrays.insert(array)),
            "free" => take_addresses(&mut text.as_bytes()).map(|addresses| self.arrays.remove(addresses)),
            _ => Err(mistake!("in tilesim's format, {expected}")),
        }
    }

    /// The line's first word and the rest, for a line that leaves something in memory.
    fn declaration(&mut self) -> Result<(String, String)> {
        self.declared_bytes += self.lines.line().len();
        require!(self.declared_bytes <= MOST_DECLARED_BYTES, "a trace's declarations may take 256 MiB at most");
        let line = String::from_utf8_lossy(self.lines.line());
        let (word, rest) = line.split_once(char::is_whitespace).unwrap_or((&line, ""));
        Ok((word.into(), rest.trim().into()))
    }

    #[inline(always)]
    fn advance(&mut self) -> Result<()> {
        if self.lines.advance()? {
            Ok(())
        } else {
            Err(self.lines.error("the trace is cut short: tilesim's format ends with `finish`"))
        }
    }
}

#[inline(always)]
fn check_operand(target: Topology, core: CoreId, action: Action, operand: u64) -> Result<()> {
    let is_valid = match action {
        Action::Push | Action::Pop => {
            operand < 2 * target.gpes as u64 && {
                let (sender, receiver) = Queue(operand as usize).ends(target);
                core == if action == Action::Push { sender } else { receiver }
            }
        }
        Action::Barrier => core >= target.gpes && operand == 0,
        _ => operand < LIMIT,
    };
    require!(is_valid, "{} cannot run a {action:?} with this operand", target.name_of(core));
    Ok(())
}

fn take_addresses(text: &mut &[u8]) -> Result<std::ops::Range<u64>> {
    match [take_number(text, 16), take_number(text, 16)] {
        [Some(start), Some(end)] if start <= end && end <= LIMIT => Ok(start..end),
        _ => Err(mistake!("an array has a hexadecimal start and end, in that order and up to {LIMIT:x}")),
    }
}

fn read_array(text: &str) -> Result<Allocation> {
    let mut rest = text.as_bytes();
    let addresses = take_addresses(&mut rest)?;
    let [Some(first @ ..LIMIT), Some(element_size)] = [10, 10].map(|radix| take_number(&mut rest, radix)) else {
        return Err(mistake!("after its addresses, an array has its first index, an element's bytes and a name"));
    };
    let name = intern(text[text.len() - rest.len()..].trim());
    Ok(Allocation { name, addresses, first: first as usize, element_size: element_size.max(1) as usize })
}
