//! The two core models: when each instruction of a block issues, if every access hits.

use std::hash::BuildHasher;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use crate::machine::{Config, CoreConfig, CoreModel};
use crate::program::{
    BlockTimer, BlockTiming, Class, Cycle, Needs, Operation, OperationTiming, PipelineState, Register,
};

/// A block waits at its end for any result that is further off than this, so that the states between blocks stay few.
const HORIZON: Cycle = 32;

/// Times blocks for the core of one machine.
pub struct CoreTimer {
    core: CoreConfig,
    hit_latency: Cycle,
    line_size: u64,
    /// By [`PipelineState`].
    scoreboards: IndexSet<Scoreboard, FxBuildHasher>,
}

/// What a pipeline is still busy with, in cycles from now. A simple core's is always empty.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct Scoreboard {
    results: Vec<PendingResult>,
    next_access: Cycle,
    /// After a taken branch.
    next_instruction: Cycle,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct PendingResult {
    register: Register,
    ready: Cycle,
    is_loaded: bool,
}

impl CoreTimer {
    pub fn new(config: &Config) -> Self {
        let (core, hit_latency, line_size) = (config.core, config.l1.hit_latency(), config.line_size as u64);
        Self { core, hit_latency, line_size, scoreboards: IndexSet::from_iter([Scoreboard::default()]) }
    }

    fn time_simple(&self, operation: &Operation) -> OperationTiming {
        let (core, class) = (self.core, operation.class);
        let own = if class.is_instruction() { core.instruction_cycles } else { 0 };
        let before = own + if operation.is_misaligned { core.split_fetch_cycles } else { 0 };
        let l1 = if uses_l1(class) { self.hit_latency } else { 0 };
        OperationTiming {
            before,
            after: if class == Class::Spill { core.spill_latency } else { l1 },
            l1,
            overlaps: false,
        }
    }

    fn time_pipelined(&self, scoreboard: &mut Scoreboard, operation: &Operation) -> OperationTiming {
        let (core, class) = (self.core, operation.class);
        let uses_port = uses_l1(class) || class == Class::Spill;
        let bubble = scoreboard.next_instruction;
        scoreboard.advance(bubble);

        let is_input = |result: &&PendingResult| class == Class::Fence || operation.reads.contains(&result.register);
        let inputs = scoreboard.results.iter().filter(is_input).map(|result| (result.ready, result.is_loaded));
        let (wait, is_for_l1) = inputs.fold((if uses_port { scoreboard.next_access } else { 0 }, true), Ord::max);
        let own = if class.is_instruction() { core.instruction_cycles } else { 0 };
        scoreboard.advance(wait + own);

        let left_of = |latency: Cycle| latency.saturating_sub(core.instruction_cycles);
        if uses_port {
            scoreboard.next_access = left_of(core.access_interval);
        }
        let is_loaded = matches!(class, Class::Load | Class::Atomic);
        let ready = match class {
            _ if is_loaded => self.hit_latency + core.load_use_penalty,
            Class::Pop | Class::Sync => core.load_use_penalty,
            Class::FloatAdd | Class::FloatMul | Class::FloatMulAdd | Class::FloatCompare | Class::FloatMove => {
                left_of(core.float_latency)
            }
            Class::FloatDiv | Class::FloatSqrt | Class::IntDiv => left_of(core.divide_latency),
            Class::IntMul => left_of(core.multiply_latency),
            _ => 0,
        };
        if let Some(register) = operation.writes {
            scoreboard.results.retain(|result| result.register != register);
            scoreboard.results.extend((ready > 0).then_some(PendingResult { register, ready, is_loaded }));
        }
        OperationTiming { before: bubble + wait + own, after: 0, l1: if is_for_l1 { wait } else { 0 }, overlaps: false }
    }

    fn state_of(&mut self, scoreboard: Scoreboard) -> PipelineState {
        PipelineState(self.scoreboards.insert_full(scoreboard).0 as u32)
    }
}

impl BlockTimer for CoreTimer {
    fn time(&mut self, state: PipelineState, operations: &[Operation]) -> BlockTiming {
        if self.core.model == CoreModel::Simple {
            return BlockTiming {
                operations: operations.iter().map(|operation| self.time_simple(operation)).collect(),
                exits: [state; 2],
            };
        }
        let mut scoreboard = self.scoreboards[state.0 as usize].clone();
        let mut operations: Vec<_> =
            operations.iter().map(|operation| self.time_pipelined(&mut scoreboard, operation)).collect();
        let results = scoreboard.results.iter().map(|result| (result.ready, result.is_loaded));
        let (furthest, is_for_l1) = results.fold((scoreboard.next_access, true), Ord::max);
        if let Some(last) = operations.last_mut().filter(|_| furthest > HORIZON) {
            last.after = furthest - HORIZON;
            last.l1 += if is_for_l1 { last.after } else { 0 };
            scoreboard.advance(last.after);
        }
        let taken = Scoreboard { next_instruction: self.core.taken_penalty, ..scoreboard.clone() };
        BlockTiming { operations, exits: [self.state_of(scoreboard), self.state_of(taken)] }
    }

    fn needs(&self) -> Needs {
        let fingerprint = FxBuildHasher.hash_one((self.core, self.hit_latency));
        Needs {
            accesses: true,
            branches: self.core.model == CoreModel::Pipelined,
            line_size: self.line_size,
            fingerprint,
        }
    }
}

impl Scoreboard {
    fn advance(&mut self, cycles: Cycle) {
        self.next_access = self.next_access.saturating_sub(cycles);
        self.next_instruction = self.next_instruction.saturating_sub(cycles);
        self.results.retain(|result| result.ready > cycles);
        self.results.iter_mut().for_each(|result| result.ready -= cycles);
    }
}

fn uses_l1(class: Class) -> bool {
    use Class::*;
    matches!(
        class,
        Load | Store
            | Atomic
            | ExtraLoad
            | ExtraStore
            | RestOfLoad
            | RestOfStore
            | Flush
            | Invalidate
            | CopyIn
            | CopyOut
    )
}

/// A core that takes a cycle for each instruction, and none for memory.
pub struct Untimed;

impl BlockTimer for Untimed {
    fn time(&mut self, state: PipelineState, operations: &[Operation]) -> BlockTiming {
        let timing = OperationTiming { before: 1, ..OperationTiming::default() };
        BlockTiming { operations: vec![timing; operations.len()], exits: [state; 2] }
    }

    fn needs(&self) -> Needs {
        Needs { accesses: false, branches: false, line_size: 1, fingerprint: 0 }
    }
}
