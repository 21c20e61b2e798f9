//! The two sides of a run: a source of steps, and a timer that asks for them.

use std::ops::Range;

use super::{
    Action, ArrayId, Arrays, BlockRun, BlockTimer, Branch, CoreId, Cycle, Executed, Extension, Mode, Site, Step,
    Topology, Wait,
};
use crate::Result;

/// A machine that times steps, or something that watches them on their way to one.
pub trait Timer {
    /// The cores that it offers.
    fn topology(&self) -> Topology;

    /// Its clock, which guest programs can read.
    fn clock_mhz(&self) -> u64;

    /// The instructions that its cores have beyond RISC-V's own.
    fn extension(&self) -> &'static Extension;

    /// The model of its cores. Where nothing `is_timed`, an instruction takes a cycle and memory none.
    fn block_timer(&self, is_timed: bool) -> Box<dyn BlockTimer>;

    /// Runs the cores until each has ended or waits for another, and counts that under `phase`; with none, nowhere.
    ///
    /// Returns the cores that wait at a queue or the barrier. They go on waiting in the next run.
    fn run(&mut self, phase: Option<&'static str>, source: &mut dyn Source) -> Result<Vec<(CoreId, Wait)>>;

    /// Empties the caches and gives their banks these modes, at the expense of `phase`.
    fn reconfigure(&mut self, phase: Option<&'static str>, l1: Mode, l2: Mode) -> Result<()>;
}

/// A program or a trace.
pub trait Source {
    /// Fills the empty `chunk` with the next steps of `core`, whose earlier ones were all served by the cycle `now`.
    ///
    /// The last step, and no other, is a [`Refill`](Action::Refill), a [`Sleep`](Action::Sleep) or an [`End`](Action::End).
    /// A step that [ends a chunk](Action::ends_chunk) comes just before it. Every core is asked at the start of a run.
    fn refill(&mut self, core: CoreId, now: Cycle, chunk: &mut Chunk) -> Result<()>;

    /// What the cores have run since the last call.
    fn take_executed(&mut self) -> Executed;

    /// The names of its data.
    fn arrays(&self) -> &Arrays;

    /// The program that it runs. A trace has none.
    fn program(&self) -> Option<&dyn Program> {
        None
    }
}

/// What the stale-read checker needs to know of a program, beyond its steps.
pub trait Program {
    /// Differs from one process to the next.
    fn id(&self) -> u64;

    /// Whether it runs a function on every core. Otherwise its threads all have one view of memory.
    fn is_launched(&self) -> bool;

    /// Such as `in main (gemm.c:12)`.
    fn describe_site(&self, site: Site) -> String;

    /// The global variable that holds `address`, and its bytes.
    fn global_at(&self, address: u64) -> Option<(String, Range<u64>)>;
}

/// `source`, whose refills go through `refill`, so that a timer can watch them on their way to another.
pub fn intercepted(
    source: &mut dyn Source,
    refill: impl FnMut(&mut dyn Source, CoreId, Cycle, &mut Chunk) -> Result<()>,
) -> impl Source {
    Intercepted(source, refill)
}

struct Intercepted<'a, F>(&'a mut dyn Source, F);

impl<F: FnMut(&mut dyn Source, CoreId, Cycle, &mut Chunk) -> Result<()>> Source for Intercepted<'_, F> {
    fn refill(&mut self, core: CoreId, now: Cycle, chunk: &mut Chunk) -> Result<()> {
        self.1(self.0, core, now, chunk)
    }

    fn take_executed(&mut self) -> Executed {
        self.0.take_executed()
    }

    fn arrays(&self) -> &Arrays {
        self.0.arrays()
    }

    fn program(&self) -> Option<&dyn Program> {
        self.0.program()
    }
}

/// Some steps of one core.
#[derive(Clone, Debug, Default)]
pub struct Chunk {
    /// In order. There are fewer than 2¹⁶.
    pub steps: Vec<Step>,
    /// The branches between them, if the timing [needs](super::Needs) those.
    pub branches: Vec<Branch>,
    /// The blocks that they come from. A source lists them only for a trace recorder, which lends it the list.
    pub blocks: Option<Vec<BlockRun>>,
    /// The cycles since the last step, which the next will take as its delay.
    pub delay: Cycle,
    /// Of all delays, the cycles in which the core computes.
    pub compute_cycles: Cycle,
    /// Of all delays, the cycles in which it waits for L1's hit latency.
    pub l1_cycles: Cycle,
    /// Cores that sleep or have ended, and are to go on now.
    pub wakes: Vec<CoreId>,
    /// The array of each of the first steps, which ran before the [names](Source::arrays) last changed.
    pub arrays: Vec<ArrayId>,
}

impl Chunk {
    /// Appends `step`, after the cycles that have gathered since the last.
    #[inline(always)]
    pub fn push(&mut self, step: Step) {
        self.steps.push(step.delayed(std::mem::take(&mut self.delay)));
    }

    /// The same, and for a load or a store that straddles lines of `line_size`, a second step for the rest.
    #[inline(always)]
    pub fn push_access(&mut self, step: Step, line_size: u64) {
        self.push(step);
        let end = step.operand.wrapping_add(step.size());
        let last_line = end.wrapping_sub(1) & !(line_size - 1);
        if last_line > step.operand && step.action().is_access() {
            let rest = if step.action().writes() { Action::RestOfStore } else { Action::RestOfLoad };
            self.push(Step::new(rest, last_line).at(step.site()).sized(end.wrapping_sub(last_line)));
        }
    }

    /// Adds `cycles` to the next step's delay, however many they are.
    #[inline(always)]
    pub fn wait(&mut self, cycles: Cycle) {
        self.delay += cycles;
        while self.delay > Step::LONGEST_DELAY {
            self.delay -= Step::LONGEST_DELAY;
            self.steps.push(Step::new(Action::Delay, 0).delayed(Step::LONGEST_DELAY));
        }
    }

    /// Empties it, and keeps its buffers.
    #[inline(always)]
    pub fn clear(&mut self) {
        self.steps.clear();
        self.branches.clear();
        self.wakes.clear();
        self.arrays.clear();
        (self.delay, self.compute_cycles, self.l1_cycles) = (0, 0, 0);
    }
}
