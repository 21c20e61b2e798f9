//! Reads our own trace format, as far ahead as the cores need.

use std::{cell::RefCell, collections::VecDeque};

use super::lines::{Lines, take_number};
use super::{VERSION, blocks};
use crate::error::{mistake, require};
use crate::program::legacy::{
    self, Allocation, Block, Class, CoreId, Launch, Mode, NEAR_ADDRESSES, Op, Queue, Timer, Topology,
};
use crate::{Progress, Result};

/// Read for cores that cannot run them yet: 256 MiB.
const MOST_OPS_AHEAD: usize = 1 << 24;
/// Of the lines that declare blocks, arrays and launches, which stay in memory.
const MOST_DECLARED_BYTES: usize = 1 << 24;
const HIGHEST_ADDRESS: u64 = NEAR_ADDRESSES / 2;

pub struct Playback {
    lines: Lines,
    pub target: Topology,
    blocks: Vec<&'static Block>,
    declared_bytes: usize,
    /// By core: what has been read for it, and whether its end has.
    ahead: Vec<(VecDeque<Op>, bool)>,
    ops_ahead: usize,
    /// The core that the lines are about.
    core: Option<CoreId>,
}

impl Playback {
    /// `lines` stands at the signature.
    pub fn open(lines: Lines) -> Result<Self> {
        let mut playback = Self {
            lines,
            target: Topology::NATIVE,
            blocks: Vec::new(),
            declared_bytes: 0,
            ahead: Vec::new(),
            ops_ahead: 0,
            core: None,
        };
        let (_, version) = playback.declaration()?;
        if version != VERSION.to_string() {
            return Err(playback
                .lines
                .error(format_args!("this tilesim reads traces of version {VERSION}, not {version}")));
        }
        playback.advance()?;
        let target = match playback.declaration()? {
            ("target", target) => read_target(target),
            _ => Err(mistake!("in tilesim's format, the target comes after the first line")),
        };
        playback.target = target.map_err(|error| playback.lines.error(error))?;
        Ok(playback)
    }

    pub fn replay(mut self, timer: &mut dyn Timer, progress: &dyn Progress) -> Result<()> {
        timer.target().check_for_kernels()?;
        check_fit(self.target, timer.target()).map_err(|error| self.lines.error(error))?;
        let mut arrays = Vec::new();
        while let Some(phase) = self.next_launch(timer, &mut arrays)? {
            (self.ahead, self.core) = (vec![(VecDeque::new(), false); self.target.cores()], None);
            let (playback, failure) = (RefCell::new(&mut self), RefCell::new(Ok(())));
            let timed = legacy::replay(timer, Launch { phase, arrays: &arrays }, |core| {
                let mut playback = playback.borrow_mut();
                while playback.ahead[core].0.is_empty() && !playback.ahead[core].1 && failure.borrow().is_ok() {
                    *failure.borrow_mut() = playback.read_in_launch(progress);
                }
                playback.ahead[core].0.pop_front().inspect(|_| playback.ops_ahead -= 1)
            });
            // A faulty line ends every core, and so is the cause of any deadlock.
            failure.into_inner().and(timed)?;
        }
        match self.lines.advance()? {
            true => Err(self.lines.error("in tilesim's format, nothing comes after `finish`")),
            false => Ok(()),
        }
    }

    /// Follows the lines between two launches, and returns the phase of the next one.
    fn next_launch(&mut self, timer: &mut dyn Timer, arrays: &mut Vec<Allocation>) -> Result<Option<&'static str>> {
        loop {
            self.advance()?;
            let (word, rest) = self.declaration()?;
            let followed = match word {
                "launch" => return Ok(Some(rest)),
                "finish" => return Ok(None),
                "block" => self.declare_block(rest),
                "array" => read_array(rest, arrays.last()).map(|array| arrays.push(array)),
                "reconfigure" => reconfigure(rest, self.target, timer).map(|target| self.target = target),
                _ => Err(mistake!("in tilesim's format, array, block, launch, reconfigure or finish comes here")),
            };
            followed.map_err(|error| self.lines.error(error))?;
        }
    }

    #[inline(always)]
    fn read_in_launch(&mut self, progress: &dyn Progress) -> Result<()> {
        self.advance()?;
        let followed = match self.lines.line() {
            [b'0'..=b'9', ..] => self.read_op(),
            b"end" => self.running_core().map(|core| self.ahead[core].1 = true),
            line if line.starts_with(b"core") => {
                let cores = self.target.cores();
                self.lines.report(progress);
                self.core = take_number(&mut &line[4..], 10).map(|core| core as usize).filter(|&core| core < cores);
                self.core.map(drop).ok_or_else(|| mistake!("the target has the cores 0 to {}", cores - 1))
            }
            _ => match self.declaration()? {
                ("block", rest) => self.declare_block(rest),
                _ => Err(mistake!(
                    "in tilesim's format, core, block, end or an operation comes here, until every core has ended"
                )),
            },
        };
        followed.map_err(|error| self.lines.error(error))
    }

    #[inline(always)]
    fn read_op(&mut self) -> Result<()> {
        let (core, mut rest) = (self.running_core()?, self.lines.line());
        let block = take_number(&mut rest, 10).and_then(|number| self.blocks.get(number as usize));
        let operand = if rest.is_empty() { Some(0) } else { take_number(&mut rest, 16).filter(|_| rest.is_empty()) };
        let (Some(&block), Some(operand)) = (block, operand) else {
            return Err(mistake!(
                "in tilesim's format, an operation is a declared block's number and a hexadecimal operand"
            ));
        };
        let is_valid = match block.effect() {
            None => operand <= 1,
            Some(class @ (Class::Push | Class::Pop)) => {
                operand < 2 * self.target.gpes as u64 && {
                    let (sender, receiver) = Queue(operand as usize).ends(self.target);
                    core == if class == Class::Push { sender } else { receiver }
                }
            }
            Some(Class::Barrier) => core >= self.target.gpes && operand == 0,
            Some(Class::Sync | Class::Discard) => operand == 0,
            Some(_) => operand < HIGHEST_ADDRESS,
        };
        require!(is_valid, "{} cannot run {} with this operand", self.target.name_of(core), block.name());
        require!(
            self.ops_ahead < MOST_OPS_AHEAD,
            "over {MOST_OPS_AHEAD} operations wait for their cores; list the cores in shorter turns"
        );
        self.ahead[core].0.push_back(Op { block, operand });
        self.ops_ahead += 1;
        Ok(())
    }

    #[inline(always)]
    fn running_core(&self) -> Result<CoreId> {
        self.core.filter(|&core| !self.ahead[core].1).ok_or_else(|| mistake!("name a core that has not ended first"))
    }

    fn declare_block(&mut self, text: &'static str) -> Result<()> {
        let (number, block) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
        require!(
            number.parse() == Ok(self.blocks.len()),
            "blocks are numbered in order, and {} is next",
            self.blocks.len()
        );
        blocks::read(block).map(|block| self.blocks.push(block))
    }

    /// The line's first word and the rest, kept for as long as the program runs.
    fn declaration(&mut self) -> Result<(&'static str, &'static str)> {
        self.declared_bytes += self.lines.line().len();
        if self.declared_bytes > MOST_DECLARED_BYTES {
            return Err(self.lines.error("a trace's declarations may take 16 MiB at most"));
        }
        let line: &'static str = String::from_utf8_lossy(self.lines.line()).into_owned().leak();
        Ok(line.split_once(char::is_whitespace).map_or((line, ""), |(word, rest)| (word, rest.trim())))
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

fn read_target(json: &str) -> Result<Topology> {
    let target: Topology = serde_json::from_str(json).map_err(|cause| mistake!("not a target: {cause}"))?;
    require!(target.gpes > 0 && target.gpes_per_tile > 0, "a target has at least one GPE");
    Ok(target)
}

fn read_array(text: &'static str, previous: Option<&Allocation>) -> Result<Allocation> {
    let mut rest = text.as_bytes();
    let [Some(start), Some(end), Some(first), Some(element_size)] =
        [16, 16, 10, 10].map(|radix| take_number(&mut rest, radix))
    else {
        return Err(mistake!(
            "an array has a hexadecimal start and end, its first index, an element's bytes and a name"
        ));
    };
    let free = previous.map_or(0, |previous| previous.addresses.end);
    require!(
        free <= start && start <= end && end <= HIGHEST_ADDRESS,
        "arrays follow each other, below {HIGHEST_ADDRESS:x}"
    );
    let name = text[text.len() - rest.len()..].trim();
    Ok(Allocation { name, addresses: start..end, first: first as usize, element_size: element_size.max(1) as usize })
}

/// Repeats the change from the recorded target `before`, and returns the new one. A level that it left alone keeps its mode.
fn reconfigure(text: &'static str, before: Topology, timer: &mut dyn Timer) -> Result<Topology> {
    let (target, phase) = text.split_at(text.find('}').map_or(0, |end| end + 1));
    let (after, offered) = (read_target(target)?, timer.target());
    let next_mode = |level, from: Mode, to: Mode, here: Mode| {
        require!(
            from == to || from == here,
            "it changes {level}.mode from {from} to {to}, and this machine's is {here}; set that key, or record it again"
        );
        Ok(if from == to { here } else { to })
    };
    let (l1, l2) =
        (next_mode("l1", before.l1, after.l1, offered.l1)?, next_mode("l2", before.l2, after.l2, offered.l2)?);
    timer.reconfigure(phase.trim(), l1, l2)?;
    check_fit(after, timer.target()).map(|()| after)
}

/// A kernel's flushes and copies depend on its target, so on another a replay would time work that it would not do.
fn check_fit(recorded: Topology, offered: Topology) -> Result<()> {
    let shape = |target: Topology| (target.gpes, target.gpes_per_tile.min(target.gpes));
    let fits = shape(recorded) == shape(offered)
        && (recorded.is_coherent() && offered.is_coherent()
            || (recorded.l1, recorded.l2, recorded.line_size) == (offered.l1, offered.l2, offered.line_size)
                && recorded.scratchpad_size == offered.scratchpad_size);
    let describe = |Topology { gpes_per_tile, line_size, l1, l2, scratchpad_size, .. }| {
        let size = if scratchpad_size > 0 { format!(" of {scratchpad_size} bytes") } else { String::new() };
        format!("gpes_per_tile = {gpes_per_tile}, line_size = {line_size}, l1.mode = {l1}{size} and l2.mode = {l2}")
    };
    require!(
        fits,
        "its queues, flushes and copies are for a machine with {}, and this one has {}; set those keys, or record it again",
        describe(recorded),
        describe(offered)
    );
    Ok(())
}
