//! The simulated many-core. `docs/machine.md` describes what it models.
//!
//! A launch flows one way: a kernel's operations are priced into steps (`pricing`), carried in chunks (`feed`), and
//! interleaved by cycle (`timing`) against the caches and memory (`hierarchy`).

mod agenda;
mod calendar;
mod config;
mod counters;
mod feed;
mod hierarchy;
mod level;
mod memory;
mod port;
mod pricing;
mod tags;
mod timing;

pub use config::{CacheConfig, Config, CoreConfig, MOST_GPES, Mapping, MemoryConfig, Mode, QueueConfig, SyncConfig};
pub use counters::{CacheCounts, Cause, Counts, MemoryCounts, Phase, Stalls};

use crate::Result;
use crate::error::require;
use crate::program::{Execution, Target, Timer};
use feed::{Feed, Inline, Producer, Remote, Supplier};
use hierarchy::Hierarchy;
use timing::Timing;

/// A time or a duration, in cycles of the machine's one clock.
pub type Cycle = u64;
const NEVER: Cycle = Cycle::MAX;

/// A machine that starts with cold caches, and times the kernels that a [`Device`](crate::program::Device) launches.
pub struct Machine<'a> {
    config: &'a Config,
    target: Target,
    hierarchy: Hierarchy,
    now: Cycle,
    phases: Vec<Phase>,
    two_threads: bool,
}

impl<'a> Machine<'a> {
    /// Uses the first `gpes` GPEs of the chip, tile by tile.
    pub fn new(config: &'a Config, gpes: usize) -> Result<Self> {
        let Config { tiles, gpes_per_tile, line_size, .. } = *config;
        let all = config.gpes();
        require!(
            (1..=all).contains(&gpes),
            "cannot use {gpes} GPEs: the machine has {all} (tiles = {tiles}, gpes_per_tile = {gpes_per_tile}); \
             ask for 1 to {all}, or set those keys"
        );
        let target = Target { gpes, gpes_per_tile, line_size, ..Target::NATIVE };
        // A thread of the pool is one of several that are busy already.
        let two_threads = rayon::current_thread_index().is_none() && rayon::current_num_threads() > 1;
        Ok(Self {
            config,
            target,
            hierarchy: Hierarchy::new(config, target.tiles()),
            now: 0,
            phases: Vec::new(),
            two_threads,
        })
    }

    /// What has been timed so far.
    pub fn phases(&self) -> &[Phase] {
        &self.phases
    }

    /// Times a launch. Its futures stay on this thread, so where there is a second one the timing moves there.
    fn run(&mut self, producer: &mut Producer, execution: &mut dyn Execution) -> Result<(Cycle, Vec<Stalls>)> {
        let Self { config, target, now, two_threads, .. } = *self;
        let hierarchy = &mut self.hierarchy;
        let mut time = move |supplier: &mut dyn Supplier| {
            Timing::new(config, target, hierarchy, Feed::new(supplier, target.cores())).run(now)
        };
        if !two_threads {
            return time(&mut Inline { producer, execution, order: Vec::new() });
        }
        std::thread::scope(|scope| {
            let (orders, incoming) = crossbeam::channel::bounded(1);
            let (outgoing, filled) = crossbeam::channel::bounded(1);
            let timing = scope.spawn(move || time(&mut Remote { orders, filled }));
            for order in incoming {
                // Timing ends without waiting for its last order.
                outgoing.send(producer.fill(order, execution)).ok();
            }
            timing.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        })
    }
}

impl Timer for Machine<'_> {
    fn target(&self) -> Target {
        self.target
    }

    fn reconfigure(&mut self, _: &'static str, _: crate::program::Mode, _: crate::program::Mode) -> Result<()> {
        Err(crate::error::mistake!("the caches have one mode only"))
    }

    fn time(
        &mut self,
        crate::program::Launch { phase: name, .. }: crate::program::Launch,
        execution: &mut dyn Execution,
    ) -> Result<()> {
        let mut producer = Producer::new(self.config, self.target.cores());
        let (end, stalls) = self.run(&mut producer, execution)?;
        let mut launch = Phase { name, counts: self.hierarchy.take_counts(), stalls };
        launch.counts.cycles = end - std::mem::replace(&mut self.now, end);
        for (tally, stalls) in producer.tallies.iter().zip(&mut launch.stalls) {
            launch.counts.instructions += tally.instructions;
            launch.counts.l1.accesses += tally.accesses;
            stalls[Cause::Compute] = tally.compute;
        }
        match self.phases.last_mut() {
            Some(phase) if phase.name == name => *phase += &launch,
            _ => self.phases.push(launch),
        }
        Ok(())
    }
}
