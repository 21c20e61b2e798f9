//! Turns a trace's blocks into steps.

use super::{Action, BlockTimer, BlockTiming, Branch, Chunk, Class, CoreId, Executed, Operation, PipelineState};
use super::{Site, Step, Transfer, WORD};

/// Blocks that have been declared, and where each core's pipeline stands.
pub struct Lowering {
    timer: Box<dyn BlockTimer>,
    logs_branches: bool,
    blocks: Vec<DeclaredBlock>,
    states: Vec<PipelineState>,
    sites: u64,
    executed: Executed,
}

struct DeclaredBlock {
    operations: Vec<Operation>,
    first_site: u64,
    /// Its timing from each state that it has met.
    timings: rustc_hash::FxHashMap<PipelineState, BlockTiming>,
}

impl Lowering {
    /// For `cores` like the one that `timer` models.
    pub fn new(timer: Box<dyn BlockTimer>, cores: usize) -> Self {
        let (logs_branches, states) = (timer.needs().branches, vec![PipelineState::default(); cores]);
        Self { timer, logs_branches, blocks: Vec::new(), states, sites: 0, executed: Executed::default() }
    }

    /// Adds a block, and returns its number.
    pub fn declare(&mut self, operations: Vec<Operation>) -> usize {
        let first_site = self.sites;
        self.sites += operations.len() as u64;
        self.blocks.push(DeclaredBlock { operations, first_site, timings: Default::default() });
        self.blocks.len() - 1
    }

    /// Appends one run of the block `number` by `core`.
    ///
    /// The `operand` is its queue, or the address of its first access, from which the others go on word by word. In a
    /// block that has neither, 1 says that its last branch is taken.
    pub fn lower(&mut self, core: CoreId, number: usize, mut operand: u64, chunk: &mut Chunk) {
        let DeclaredBlock { operations, first_site, timings } = &mut self.blocks[number];
        let state = &mut self.states[core];
        let timing = timings.entry(*state).or_insert_with(|| self.timer.time(*state, operations));
        let (first_step, mut site) = (chunk.steps.len(), Site::default());
        for ((operation, timing), place) in operations.iter().zip(&timing.operations).zip(*first_site..) {
            site = Site::numbered(place);
            self.executed.add(operation.class, WORD as u64, 1);
            chunk.compute_cycles += timing.compute();
            chunk.l1_cycles += timing.l1;
            chunk.wait(timing.before);
            if let Some(action) = action_of(operation.class) {
                chunk.push(Step::new(action, operand).at(site).overlapping(timing.overlaps));
                operand = operand.wrapping_add(WORD as u64);
            }
            chunk.wait(timing.after);
        }

        let has_steps = chunk.steps.len() > first_step;
        let is_taken = !has_steps && operand == 1;
        *state = timing.exits[usize::from(is_taken)];
        if self.logs_branches && !has_steps && operations.last().is_some_and(|last| last.class == Class::Branch) {
            let transfer = if is_taken { Transfer::Taken } else { Transfer::NotTaken };
            chunk.branches.push(Branch::new(transfer, site, site, chunk.steps.len()));
        }
    }

    /// What has been lowered since the last call.
    pub fn take_executed(&mut self) -> Executed {
        std::mem::take(&mut self.executed)
    }
}

fn action_of(class: Class) -> Option<Action> {
    Some(match class {
        Class::Load | Class::ExtraLoad => Action::Load,
        Class::Store | Class::ExtraStore => Action::Store,
        Class::RestOfLoad => Action::RestOfLoad,
        Class::RestOfStore => Action::RestOfStore,
        Class::Atomic => Action::Atomic,
        Class::Fence => Action::Fence,
        Class::Sync => Action::SyncLoad,
        Class::Push => Action::Push,
        Class::Pop => Action::Pop,
        Class::Barrier => Action::Barrier,
        Class::Flush => Action::Flush,
        Class::Invalidate => Action::Invalidate,
        Class::CopyIn => Action::CopyIn,
        Class::CopyOut => Action::CopyOut,
        Class::Discard => Action::Discard,
        _ => return None,
    })
}
