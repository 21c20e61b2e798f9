//! Lets a machine time declared blocks.

use std::collections::VecDeque;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{Block, Execution, Launch, Op, OpSink, deadlock};
use crate::Result;
use crate::program::{
    self, Action, Arrays, Chunk, Class, CoreId, Cycle, Executed, Lowering, Mode, Operation, Site, Source, Step,
    Topology, TracedInstruction, Transfer,
};

const OPS_PER_CHUNK: usize = 512;

impl super::Timer for dyn program::Timer + '_ {
    fn target(&self) -> Topology {
        self.topology()
    }

    fn time(&mut self, launch: Launch, execution: &mut dyn Execution) -> Result<()> {
        let (topology, mut arrays) = (self.topology(), Arrays::default());
        launch.arrays.iter().for_each(|array| arrays.insert(array.clone()));
        let mut source = Declared {
            execution,
            ahead: Ahead(vec![(VecDeque::new(), false); topology.cores()]),
            lowering: Lowering::new(self.block_timer(true), topology.cores()),
            numbers: FxHashMap::default(),
            registers: IndexSet::default(),
            arrays,
            sites: 0,
        };
        let waits = self.run(Some(launch.phase), &mut source)?;
        if waits.is_empty() { Ok(()) } else { Err(deadlock(topology, waits.into_iter())) }
    }

    fn reconfigure(&mut self, phase: &'static str, l1: Mode, l2: Mode) -> Result<()> {
        program::Timer::reconfigure(self, Some(phase), l1, l2)
    }
}

struct Declared<'a> {
    execution: &'a mut dyn Execution,
    ahead: Ahead,
    lowering: Lowering,
    /// By the block's address.
    numbers: FxHashMap<usize, usize>,
    registers: IndexSet<&'static str, FxBuildHasher>,
    arrays: Arrays,
    sites: u64,
}

/// By core: its operations that have not been timed, and whether it has ended.
struct Ahead(Vec<(VecDeque<Op>, bool)>);

impl OpSink for Ahead {
    fn wants(&self, core: CoreId) -> bool {
        self.0[core].0.len() < 2 * OPS_PER_CHUNK
    }

    fn take(&mut self, core: CoreId, ops: &[Op], ended: bool) {
        self.0[core].0.extend(ops);
        self.0[core].1 = ended;
    }
}

impl Declared<'_> {
    fn number_of(&mut self, block: &'static Block) -> usize {
        *self.numbers.entry(std::ptr::from_ref(block).addr()).or_insert_with(|| {
            let mut register = |name| self.registers.insert_full(name).0 as u16;
            let operation = |instruction: &super::Instruction| Operation {
                reads: instruction.reads.iter().map(|name| register(name)).collect(),
                writes: Some(instruction.writes).filter(|name| !name.is_empty()).map(&mut register),
                ..Operation::new(instruction.class)
            };
            let traced = |(operation, site)| TracedInstruction::new(Site::numbered(site), operation, Some(4));
            let mut all: Vec<_> = block.instructions().map(operation).zip(self.sites..).map(traced).collect();
            self.sites += all.len() as u64;
            if let Some(last) =
                all.last_mut().filter(|last| block.effect().is_none() && last.operation.class == Class::Branch)
            {
                (last.transfer, last.target) = (Some(Transfer::Taken), Some(Site::default()));
            }
            self.lowering.declare(all)
        })
    }
}

impl Source for Declared<'_> {
    fn refill(&mut self, core: CoreId, _: Cycle, chunk: &mut Chunk) -> Result<()> {
        while self.ahead.0[core].0.is_empty() && !self.ahead.0[core].1 {
            self.execution.advance(&mut self.ahead);
        }
        let mut count = 0;
        while let Some(Op { block, operand }) = self.ahead.0[core].0.pop_front_if(|op| {
            let continues = op.block.effect().is_some_and(|class| !class.is_instruction());
            chunk.steps.len().max(count) < if continues { 1 << 15 } else { OPS_PER_CHUNK }
        }) {
            let number = self.number_of(block);
            let taken_to = (block.effect().is_none() && operand == 1).then_some(Site::default());
            let mut operands = (operand..).step_by(4);
            self.lowering.lower(core, number, || operands.next().unwrap_or(0), taken_to, chunk);
            count += 1;
            if matches!(block.effect(), Some(Class::Pop | Class::Barrier | Class::Sync)) {
                chunk.push(Step::new(Action::Refill, 0));
                return Ok(());
            }
        }
        let (left, has_ended) = &self.ahead.0[core];
        chunk.push(Step::new(if left.is_empty() && *has_ended { Action::End } else { Action::Refill }, 0));
        Ok(())
    }

    fn take_executed(&mut self) -> Executed {
        self.lowering.take_executed()
    }

    fn arrays(&self) -> &Arrays {
        &self.arrays
    }
}
