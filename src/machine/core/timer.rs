//! Gives blocks their cycles, for each model of a core.

use std::hash::BuildHasher;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::pipeline::Pipeline;
use crate::machine::{Config, CoreConfig, CoreModel};
use crate::program::{BlockTimer, BlockTiming, Class, Cycle, Needs, Operation, OperationTiming, PipelineState};

/// Times blocks for the core of one machine.
pub struct CoreTimer {
    core: CoreConfig,
    hit_latency: Cycle,
    line_size: u64,
    /// By [`PipelineState`].
    pipelines: IndexSet<Pipeline, FxBuildHasher>,
}

impl CoreTimer {
    pub fn new(config: &Config) -> Self {
        let (core, hit_latency, line_size) = (config.core, config.l1.hit_latency(), config.line_size as u64);
        Self { core, hit_latency, line_size, pipelines: IndexSet::from_iter([Pipeline::default()]) }
    }

    /// A simple core overlaps nothing.
    fn time_simple(&self, operation: &Operation) -> OperationTiming {
        let (core, class) = (self.core, operation.class);
        let own = if class.is_instruction() { core.instruction_cycles } else { 0 };
        let own = core.extension.instruction(class).map_or(own, |custom| own.max(custom.latency));
        let before = own + if operation.is_misaligned { core.split_fetch_cycles } else { 0 };
        let l1 = if class.uses_l1() { self.hit_latency } else { 0 };
        let after = if class == Class::Spill { core.spill_latency } else { l1 };
        OperationTiming { before, after, l1, ..OperationTiming::default() }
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
        let mut pipeline = self.pipelines[state.0 as usize].clone();
        let operations =
            operations.iter().map(|operation| pipeline.run(operation, &self.core, self.hit_latency)).collect();
        let exit = |is_taken| {
            PipelineState(self.pipelines.insert_full(pipeline.for_next_block(is_taken, &self.core)).0 as u32)
        };
        BlockTiming { operations, exits: [false, true].map(exit) }
    }

    fn needs(&self) -> Needs {
        let Self { core, hit_latency, line_size, .. } = *self;
        Needs {
            accesses: true,
            branches: core.model == CoreModel::Pipelined,
            line_size,
            longest_instruction: 2 * (core.instruction_cycles + hit_latency) + 1000,
            fingerprint: FxBuildHasher.hash_one((core, hit_latency)),
        }
    }
}

/// A core that takes a cycle for each instruction, and none for memory.
pub struct Untimed;

impl BlockTimer for Untimed {
    fn time(&mut self, state: PipelineState, operations: &[Operation]) -> BlockTiming {
        let timing = OperationTiming { before: 1, ..OperationTiming::default() };
        BlockTiming { operations: vec![timing; operations.len()], exits: [state; 2] }
    }

    fn needs(&self) -> Needs {
        Needs { accesses: false, branches: false, line_size: 1, longest_instruction: 1, fingerprint: 0 }
    }
}
