//! Turns a trace's blocks into steps, as an executor does with a program's.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{BlockRun, BlockTimer, BlockTiming, Branch, Chunk, CoreId, Executed, Needs, PipelineState};
use super::{Site, Step, TracedInstruction, Transfer};

/// Blocks that have been declared, and where each core's pipeline stands.
pub struct Lowering {
    timer: Box<dyn BlockTimer>,
    needs: Needs,
    blocks: Vec<DeclaredBlock>,
    states: Vec<PipelineState>,
}

struct DeclaredBlock {
    instructions: Arc<[TracedInstruction]>,
    /// Its timing from each state that it has met.
    timings: FxHashMap<PipelineState, BlockTiming>,
    /// Since they were last counted.
    runs: u64,
}

impl Lowering {
    /// For `cores` like the one that `timer` models.
    pub fn new(timer: Box<dyn BlockTimer>, cores: usize) -> Self {
        Self { needs: timer.needs(), timer, blocks: Vec::new(), states: vec![PipelineState::default(); cores] }
    }

    /// Those of its timer.
    pub fn needs(&self) -> Needs {
        self.needs
    }

    /// How many blocks have been declared.
    pub fn blocks(&self) -> usize {
        self.blocks.len()
    }

    /// Adds a block, and returns its number.
    pub fn declare(&mut self, instructions: impl Into<Arc<[TracedInstruction]>>) -> usize {
        self.blocks.push(DeclaredBlock { instructions: instructions.into(), timings: FxHashMap::default(), runs: 0 });
        self.blocks.len() - 1
    }

    /// Empties every pipeline, as the start of a run does.
    pub fn empty_pipelines(&mut self) {
        self.states.fill(PipelineState::default());
    }

    /// Appends one run of the block `number` by `core`, whose last instruction is a branch `taken_to` a site or not.
    ///
    /// `next_operand` is asked for the operand of each instruction that has an action.
    #[inline(always)]
    pub fn lower(
        &mut self,
        core: CoreId,
        number: usize,
        mut next_operand: impl FnMut() -> u64,
        taken_to: Option<Site>,
        chunk: &mut Chunk,
    ) {
        let (DeclaredBlock { instructions, timings, runs }, state) = (&mut self.blocks[number], &mut self.states[core]);
        let timing = timings.entry(*state).or_insert_with(|| {
            let operations: Vec<_> = instructions.iter().map(|instruction| instruction.operation.clone()).collect();
            self.timer.time(*state, &operations)
        });
        for (instruction, timing) in instructions.iter().zip(&timing.operations) {
            chunk.compute_cycles += timing.compute();
            chunk.l1_cycles += timing.l1;
            chunk.wait(timing.before);
            if let Some(action) = instruction.action {
                let step = Step::new(action, next_operand()).at(instruction.site);
                let step = instruction.size.map_or(step, |size| step.sized(size.into()));
                if self.needs.accesses || action.is_message() {
                    chunk.push_access(step.timed(timing), self.needs.line_size);
                }
            }
            chunk.wait(timing.after);
        }
        *state = timing.exits[usize::from(taken_to.is_some())];
        *runs += 1;

        if self.needs.branches
            && let Some(&TracedInstruction { site, transfer: Some(transfer), target, .. }) = instructions.last()
        {
            let transfer = if taken_to.is_some() { transfer } else { Transfer::NotTaken };
            chunk.branches.push(Branch::new(transfer, site, taken_to.or(target).unwrap_or(site), chunk.steps.len()));
        }
        if let Some(log) = &mut chunk.blocks {
            log.push(BlockRun { block: instructions.clone(), taken_to });
        }
    }

    /// What has been lowered since the last call.
    pub fn take_executed(&mut self) -> Executed {
        let mut executed = Executed::default();
        for block in self.blocks.iter_mut().filter(|block| block.runs > 0) {
            let runs = std::mem::take(&mut block.runs);
            for TracedInstruction { operation, size, .. } in &*block.instructions {
                executed.add(operation.class, size.unwrap_or(0).into(), runs);
            }
        }
        executed
    }
}
