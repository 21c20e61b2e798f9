//! Runs a hart from block to block: cold blocks in the interpreter, and hot ones as translated code.

use rustc_hash::{FxHashMap, FxHashSet};

use super::block::{Block, BlockId, Timed};
use super::interpreter::Interpreter;
use super::translator::{Resume, Translator};
use super::{Fault, Hart, Instruction, Memory};
use crate::program::{BlockTimer, Chunk, Cycle, Executed, Needs, OperationTiming, PipelineState, Site};

/// With more blocks than this, all are forgotten.
const MOST_BLOCKS: usize = 1 << 20;
/// An indirect jump remembers this many targets.
const MOST_SUCCESSORS: usize = 6;

/// How code is run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Settings {
    pub translation: Translation,
    /// Float exceptions accrue. That is slower, and only matters to a program that reads them.
    pub tracks_flags: bool,
    /// There are other cores, so a load may be a poll.
    pub has_threads: bool,
    /// Every load and store is left to the caller.
    pub is_lockstep: bool,
    /// So are those at these sites, through which threads have been seen to wait for each other.
    pub ordered: [Option<Site>; 32],
}

/// Which code is translated to the host's. That changes its speed and nothing else.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Translation {
    /// None: all is interpreted.
    Never,
    /// That which has run often enough to repay the effort.
    #[default]
    Hot,
    /// All, before it first runs. This is for testing the translator.
    Always,
}

/// Why [`Executor::run`] returned.
pub enum Exit {
    /// The hart has run as many instructions as it was given.
    OutOfFuel,
    /// The hart stands at an instruction that the caller must perform. The chunk has its cycles, but for those after
    /// its step.
    Special { instruction: Instruction, timing: OperationTiming },
    /// The hart has jumped to a [watched](Executor::watch) address. The caller may look at it, and must then run it on.
    Watched,
}

/// What one instruction has cost, apart from stalls that depend on other cores or on misses.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct InstructionProfile {
    /// How often it has run.
    pub runs: u64,
    /// Its own cycles, and those of waiting for other instructions' results.
    pub compute_cycles: Cycle,
    /// The cycles of waiting for L1's hit latency.
    pub l1_cycles: Cycle,
}

impl std::ops::AddAssign for InstructionProfile {
    fn add_assign(&mut self, more: Self) {
        self.runs += more.runs;
        self.compute_cycles += more.compute_cycles;
        self.l1_cycles += more.l1_cycles;
    }
}

/// The decoded and translated code of one program, for one model of a core.
pub struct Executor {
    timer: Box<dyn BlockTimer>,
    pub needs: Needs,
    settings: Settings,
    blocks: Vec<Block>,
    /// By block: how often it has started.
    runs: Vec<u64>,
    /// By block: how many of those runs `executed` and `profile` hold.
    counted: Vec<u64>,
    by_start: FxHashMap<(u64, PipelineState), BlockId>,
    watched: FxHashSet<u64>,
    /// The last exit was for the watched block that runs next.
    has_reported: bool,
    translator: Translator,
    executed: Executed,
    profile: FxHashMap<u64, InstructionProfile>,
}

impl Executor {
    pub fn new(timer: Box<dyn BlockTimer>, settings: Settings) -> Self {
        Self {
            needs: timer.needs(),
            timer,
            settings,
            blocks: Vec::new(),
            runs: Vec::new(),
            counted: Vec::new(),
            by_start: FxHashMap::default(),
            watched: FxHashSet::default(),
            has_reported: false,
            translator: Translator::default(),
            executed: Executed::default(),
            profile: FxHashMap::default(),
        }
    }

    pub fn settings(&self) -> Settings {
        self.settings
    }

    /// Forgets all code, which may have changed, and goes on with `settings`.
    pub fn restart(&mut self, settings: Settings) {
        self.count_runs();
        (self.settings, self.translator) = (settings, Translator::default());
        (self.blocks, self.runs, self.counted, self.by_start) = Default::default();
    }

    /// Makes [`run`](Self::run) return whenever a block starts at `address`. That changes no step and no cycle.
    pub fn watch(&mut self, address: u64) {
        if self.watched.insert(address) {
            let mut is_translated = false;
            for (id, block) in (0..).zip(&mut self.blocks).filter(|(_, block)| block.address == address) {
                block.is_watched = true;
                is_translated |= self.translator.has(id);
            }
            if is_translated {
                self.restart(self.settings);
            }
        }
    }

    /// Runs `hart` while there is `fuel`, of which each instruction takes one. The last block may overdraw it.
    pub fn run(
        &mut self,
        hart: &mut Hart,
        memory: &mut Memory,
        chunk: &mut Chunk,
        fuel: &mut i64,
    ) -> Result<Exit, Fault> {
        if self.blocks.len() > MOST_BLOCKS {
            self.restart(self.settings);
        }
        let (given, mut cycles) = (*fuel, 0);
        let mut id = self.block_at(hart.pc, hart.pipeline, memory);
        // Only the interpreter lists its blocks for a trace.
        let translates = chunk.blocks.is_none();
        let exit = loop {
            if self.settings.translation == Translation::Always && !self.translator.has(id) {
                self.translate(id, memory);
            }
            let block = &self.blocks[id as usize];
            if *fuel <= 0 {
                (hart.pc, hart.pipeline) = (block.address, block.state);
                break Exit::OutOfFuel;
            }
            if block.is_watched && !std::mem::take(&mut self.has_reported) {
                (hart.pc, hart.pipeline, self.has_reported) = (block.address, block.state, true);
                break Exit::Watched;
            }
            let resume = translates
                .then(|| self.translator.run(id, hart, memory, chunk, &mut self.runs, fuel, &mut cycles))
                .flatten()
                .unwrap_or_else(|| {
                    self.runs[id as usize] += 1;
                    *fuel -= block.instructions.len() as i64;
                    cycles += block.cycles;
                    Resume::Inside(id, 0)
                });
            id = match resume {
                Resume::At(next) => next,
                Resume::AfterJump(from) => self.successor(from, hart.pc, true, memory),
                Resume::Inside(..) if block.is_special => {
                    let &Timed { instruction, pc, timing, .. } = block.last();
                    (hart.pc, hart.pipeline) = (pc, block.exits[0]);
                    chunk.delay += timing.before;
                    block.log(chunk, None);
                    break Exit::Special { instruction, timing };
                }
                Resume::Inside(from, first) => {
                    let mut interpreter =
                        Interpreter { hart, memory, tracks_flags: self.settings.tracks_flags, accessed: None };
                    let is_taken = interpreter.run(&self.blocks[from as usize], first, self.needs, chunk)?;
                    self.blocks[from as usize].log(chunk, is_taken.then_some(hart.pc));
                    let next = self.successor(from, hart.pc, is_taken, memory);
                    if translates
                        && self.settings.translation == Translation::Hot
                        && self.translator.is_due(from, &self.blocks)
                    {
                        self.translate(from, memory);
                    }
                    next
                }
            };
        };
        hart.retired += (given - *fuel) as u64;
        chunk.compute_cycles += Cycle::from(cycles as u32);
        chunk.l1_cycles += cycles >> 32;
        Ok(exit)
    }

    /// What has run since the last call.
    pub fn take_executed(&mut self) -> Executed {
        self.count_runs();
        std::mem::take(&mut self.executed)
    }

    /// What each instruction has cost since the last call, by its address.
    pub fn take_profile(&mut self) -> FxHashMap<u64, InstructionProfile> {
        self.count_runs();
        std::mem::take(&mut self.profile)
    }

    /// Goes on as if nothing had run.
    pub fn forget_counts(&mut self) {
        self.counted.clone_from(&self.runs);
        (self.executed, self.profile) = Default::default();
    }

    fn count_runs(&mut self) {
        for ((block, &runs), counted) in self.blocks.iter().zip(&self.runs).zip(&mut self.counted) {
            let runs = runs - std::mem::replace(counted, runs);
            for Timed { instruction, pc, timing, .. } in block.instructions.iter().filter(|_| runs > 0) {
                self.executed.add(instruction.class(), instruction.access_size().unwrap_or(0), runs);
                *self.profile.entry(*pc).or_default() +=
                    InstructionProfile { runs, compute_cycles: runs * timing.compute(), l1_cycles: runs * timing.l1 };
            }
        }
    }

    #[inline(always)]
    fn block_at(&mut self, pc: u64, state: PipelineState, memory: &mut Memory) -> BlockId {
        self.by_start.get(&(pc, state)).copied().unwrap_or_else(|| self.add_block(pc, state, memory))
    }

    #[cold]
    fn add_block(&mut self, pc: u64, state: PipelineState, memory: &mut Memory) -> BlockId {
        let id = self.blocks.len() as BlockId;
        let block = Block::read(memory, pc, state, &mut *self.timer, self.settings);
        self.blocks.push(Block { is_watched: self.watched.contains(&pc), ..block });
        self.runs.push(0);
        self.counted.push(0);
        self.by_start.insert((pc, state), id);
        id
    }

    /// The block at `pc` that follows `from`.
    #[inline(always)]
    fn successor(&mut self, from: BlockId, pc: u64, is_taken: bool, memory: &mut Memory) -> BlockId {
        let block = &self.blocks[from as usize];
        if let Some(known) = block.successor(pc, is_taken) {
            return known;
        }
        let next = self.block_at(pc, block.exits[usize::from(is_taken)], memory);
        let successors = &mut self.blocks[from as usize].successors;
        if successors.len() < MOST_SUCCESSORS {
            successors.push((pc, is_taken, next));
        }
        next
    }

    #[cold]
    fn translate(&mut self, root: BlockId, memory: &mut Memory) {
        let Some(region) = self.translator.choose_region(root, &self.blocks, &self.runs, self.settings.translation)
        else {
            return;
        };
        // Translated code knows its way out of each branch, even one that has never been taken.
        for &id in &region {
            for (target, is_taken) in self.blocks[id as usize].fixed_targets().into_iter().zip([false, true]) {
                if let Some(pc) = target {
                    self.successor(id, pc, is_taken, memory);
                }
            }
        }
        self.translator.translate(&region, &self.blocks, self.needs, self.settings.tracks_flags);
    }
}
