//! Writes chunks as lines of our own trace format.

use std::io::{self, Write};
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::program::{Action, Allocation, Arrays, BlockRun, Chunk, CoreId, NEVER, Step, TracedInstruction};

type Block = Arc<[TracedInstruction]>;

pub struct Writer<W> {
    pub out: W,
    /// Blocks that have been declared, by their instructions.
    numbers: FxHashMap<Vec<TracedInstruction>, u64>,
    /// The same by their addresses, which is faster. Holding a block keeps its address from being used again.
    by_address: FxHashMap<usize, (Block, u64)>,
    /// The arrays that have been declared, and their version then.
    arrays: FxHashSet<Allocation>,
    arrays_version: Option<u64>,
    /// Whether loads and stores have steps in this launch.
    has_accesses: bool,
    line: Vec<u8>,
}

impl<W: Write> Writer<W> {
    pub fn new(out: W) -> Self {
        let (numbers, by_address, arrays, line) = Default::default();
        Self { out, numbers, by_address, arrays, arrays_version: None, has_accesses: true, line }
    }

    pub fn launch(&mut self, phase: Option<&str>, has_accesses: bool) -> io::Result<()> {
        (self.arrays_version, self.has_accesses) = (None, has_accesses);
        self.by_address.clear();
        writeln!(self.out, "launch {}", serde_json::to_string(&phase)?)
    }

    /// Writes how `arrays` differ from those so far.
    pub fn arrays(&mut self, arrays: &Arrays) -> io::Result<()> {
        if self.arrays_version.replace(arrays.version()) == Some(arrays.version()) {
            return Ok(());
        }
        let is_gone = |old: &Allocation| arrays.find(old.addresses.start) != Some(old);
        let mut gone: Vec<_> =
            self.arrays.extract_if(is_gone).map(|old| (old.addresses.start, old.addresses.end)).collect();
        gone.sort_unstable();
        gone.iter().try_for_each(|(start, end)| writeln!(self.out, "free {start:x} {end:x}"))?;

        // Reports list arrays in the order in which they were named.
        let mut new: Vec<_> = arrays.iter().filter(|&array| self.arrays.insert(array.clone())).collect();
        new.sort_by_key(|array| arrays.locate(array.addresses.start).0);
        new.iter().try_for_each(|Allocation { name, addresses, first, element_size }| {
            writeln!(self.out, "array {:x} {:x} {first} {element_size} {name}", addresses.start, addresses.end)
        })
    }

    /// Writes a `chunk` that `runs` have filled.
    pub fn chunk(&mut self, core: CoreId, runs: &[BlockRun], chunk: &Chunk) -> io::Result<()> {
        writeln!(self.out, "core {core}")?;
        let (mut rest, mut steps) = (chunk.steps.iter().copied(), Vec::new());
        for run in runs {
            steps.clear();
            for action in run.block.iter().filter_map(|instruction| instruction.action) {
                // Lowering makes the steps for long delays and for straddled lines anew.
                let is_own = |step: &Step| match step.action() {
                    Action::Delay | Action::RestOfLoad | Action::RestOfStore => step.action() == action,
                    _ => true,
                };
                let step = if self.has_accesses || action.is_message() { rest.find(is_own) } else { None };
                steps.push(step.unwrap_or(Step::new(action, 0)));
            }
            self.block_run(run, &steps)?;
        }
        if runs.is_empty() && chunk.compute_cycles > 0 {
            writeln!(self.out, "wait {}", chunk.compute_cycles)?;
        }
        chunk.wakes.iter().try_for_each(|other| writeln!(self.out, "wake {other}"))?;
        match chunk.steps.last().map(|last| (last.action(), last.operand)) {
            Some((Action::Sleep, NEVER)) => writeln!(self.out, "sleep"),
            Some((Action::Sleep, deadline)) => writeln!(self.out, "sleep {deadline}"),
            Some((Action::End, _)) => writeln!(self.out, "end"),
            _ => writeln!(self.out, "refill"),
        }
    }

    fn block_run(&mut self, BlockRun { block, taken_to }: &BlockRun, steps: &[Step]) -> io::Result<()> {
        let number = self.number_of(block, steps)?;
        self.line.clear();
        push_number::<10>(&mut self.line, number);
        for step in steps {
            self.line.push(b' ');
            push_number::<16>(&mut self.line, step.operand);
        }
        if let Some(site) = taken_to {
            self.line.extend(b" >");
            if block.last().is_none_or(|last| last.target != *taken_to) {
                push_number::<10>(&mut self.line, site.index() as u64);
            }
        }
        self.line.push(b'\n');
        self.out.write_all(&self.line)
    }

    /// Declares a block when it is first used, with the actions of its `steps`.
    fn number_of(&mut self, block: &Block, steps: &[Step]) -> io::Result<u64> {
        let address = Arc::as_ptr(block).addr();
        if let Some(&(_, number)) = self.by_address.get(&address) {
            return Ok(number);
        }
        let (mut instructions, next) = (block.to_vec(), self.numbers.len() as u64);
        let actions = instructions.iter_mut().filter_map(|instruction| instruction.action.as_mut());
        actions.zip(steps).for_each(|(action, step)| *action = step.action());
        if !self.numbers.contains_key(&instructions) {
            writeln!(self.out, "block {next} {}", serde_json::to_string(&instructions)?)?;
        }
        let number = *self.numbers.entry(instructions).or_insert(next);
        self.by_address.insert(address, (block.clone(), number));
        Ok(number)
    }
}

/// By hand, since `write!` would take most of a run's time.
fn push_number<const RADIX: u64>(line: &mut Vec<u8>, mut value: u64) {
    let start = line.len();
    loop {
        line.push(b"0123456789abcdef"[(value % RADIX) as usize]);
        value /= RADIX;
        if value == 0 {
            return line[start..].reverse();
        }
    }
}
