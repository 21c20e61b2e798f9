//! A source of steps that a test lists by hand.

use std::collections::{HashMap, VecDeque};

use tilesim::Result;
use tilesim::program::{Action, Allocation, Arrays, Chunk, Class, CoreId, Cycle, Executed, Lowering, Operation};
use tilesim::program::{Register, Site, Source, Step, Timer, TracedInstruction, Transfer, Wait};

/// Where the array `words` starts.
pub const WORDS: u64 = 1 << 30;

/// For each instruction: its class, the registers that it reads, and the one that it sets.
pub type Block = &'static [(Class, &'static [Register], Option<Register>)];

/// One run of a block.
#[derive(Clone, Copy)]
pub struct Line {
    pub block: Block,
    /// In place of the usual action of its class.
    pub action: Option<Action>,
    /// The bytes of an access.
    pub size: u8,
    /// That of its step, or 1 if it ends in a branch that is taken.
    pub operand: u64,
}

impl Line {
    pub fn of(block: Block, operand: u64) -> Self {
        Self { block, action: None, size: 4, operand }
    }

    /// An instruction that depends on nothing.
    pub fn step(action: Action, operand: u64) -> Self {
        let block: Block = match action {
            Action::Load | Action::Poll => &[(Class::Load, &[], None)],
            Action::Store => &[(Class::Store, &[], None)],
            Action::Atomic => &[(Class::Atomic, &[], None)],
            Action::Flush => &[(Class::Flush, &[], None)],
            Action::Invalidate => &[(Class::Invalidate, &[], None)],
            Action::CopyIn => &[(Class::CopyIn, &[], None)],
            Action::CopyOut => &[(Class::CopyOut, &[], None)],
            Action::Discard => &[(Class::Discard, &[], None)],
            Action::Push => &[(Class::Push, &[], None)],
            Action::Pop => &[(Class::Pop, &[], None)],
            Action::Barrier => &[(Class::Barrier, &[], None)],
            Action::SyncLoad | Action::SyncStore | Action::SyncAdd => &[(Class::Sync, &[], None)],
            _ => &[(Class::Int, &[], None)],
        };
        Self { action: Some(action).filter(|_| block[0].0 != Class::Int), ..Self::of(block, operand) }
    }

    /// An instruction that only takes its time.
    pub fn gap() -> Self {
        Self::step(Action::Delay, 0)
    }

    fn instructions(self, first_site: u64) -> Vec<TracedInstruction> {
        let instruction = |(&(class, reads, writes), site): (&(Class, &[Register], _), _)| {
            let operation = Operation { reads: reads.into(), writes, ..Operation::new(class) };
            let usual = TracedInstruction::new(Site::numbered(site), operation, Some(self.size));
            let transfer = (class == Class::Branch).then_some(Transfer::Taken);
            TracedInstruction { action: self.action.or(usual.action), transfer, ..usual }
        };
        self.block.iter().zip(first_site..).map(instruction).collect()
    }
}

struct Script {
    by_core: Vec<VecDeque<Line>>,
    lowering: Lowering,
    numbers: HashMap<(Block, Option<Action>, u8), usize>,
    arrays: Arrays,
}

/// Runs the lines of the first cores, and returns who is left waiting.
pub fn run_script(
    timer: &mut dyn Timer,
    phase: Option<&'static str>,
    by_core: &[Vec<Line>],
) -> Result<Vec<(CoreId, Wait)>> {
    let (cores, mut arrays) = (timer.topology().cores(), Arrays::default());
    arrays.insert(Allocation { name: "words", addresses: WORDS..2 * WORDS, first: 0, element_size: 4 });
    let by_core = (0..cores).map(|core| by_core.get(core).cloned().unwrap_or_default().into()).collect();
    let lowering = Lowering::new(timer.block_timer(phase.is_some()), cores);
    timer.run(phase, &mut Script { by_core, lowering, numbers: HashMap::new(), arrays })
}

impl Source for Script {
    fn refill(&mut self, core: CoreId, _: Cycle, chunk: &mut Chunk) -> Result<()> {
        let has_room = |chunk: &Chunk| {
            chunk.steps.len() < 512 && !chunk.steps.last().is_some_and(|step| step.action().ends_chunk())
        };
        while let Some(line) = self.by_core[core].pop_front_if(|_| has_room(chunk)) {
            let first_site = 16 * self.numbers.len() as u64;
            let number = self.numbers.entry((line.block, line.action, line.size));
            let number = *number.or_insert_with(|| self.lowering.declare(line.instructions(first_site)));
            let is_taken = line.operand == 1 && line.block.last().is_some_and(|last| last.0 == Class::Branch);
            self.lowering.lower(core, number, || line.operand, is_taken.then(Site::default), chunk);
        }
        chunk.push(Step::new(if has_room(chunk) { Action::End } else { Action::Refill }, 0));
        Ok(())
    }

    fn take_executed(&mut self) -> Executed {
        self.lowering.take_executed()
    }

    fn arrays(&self) -> &Arrays {
        &self.arrays
    }
}
