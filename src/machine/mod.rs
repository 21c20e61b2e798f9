//! The simulated many-core. `docs/machine.md` describes what it models.
//!
//! A launch flows one way: a kernel's operations are priced into steps (`pricing`), carried in chunks (`feed`), and
//! interleaved by cycle (`timing`) against the caches and memory (`hierarchy`).

mod activity;
mod agenda;
mod calendar;
mod config;
mod counters;
mod divisor;
mod estimate;
mod feed;
mod hierarchy;
mod level;
mod memory;
mod observers;
mod port;
mod pricing;
mod recording;
mod step;
mod timing;

pub use config::{
    CacheConfig, Config, CoreConfig, CoreModel, Costs, MOST_GPES, Mapping, MemoryConfig, Prefetcher, QueueConfig,
    Replacement, SyncConfig,
};
pub use counters::{Activity, CacheCounts, Cause, Counts, MemoryCounts, Phase, Prefetches, Stalls};
pub use estimate::{Estimate, Item, Source};
pub use observers::{ArrayCounts, ArrayRecord, LevelRecord, Observations, Timeline};
pub(crate) use recording::{Recording, Terms};

use crate::Result;
use crate::error::require;
use crate::program::{Class, Execution, Launch, Mode, Target, Timer};
use agenda::Agenda;
use feed::{Feed, Producer, Supplier};
use hierarchy::Hierarchy;
use observers::Observers;
use pricing::Pricer;
use timing::{Timed, Timing};

/// A time or a duration, in cycles of the machine's one clock.
pub type Cycle = u64;
const NEVER: Cycle = Cycle::MAX;

/// A machine that starts with cold caches, and times the kernels that a [`Device`](crate::program::Device) launches.
pub struct Machine {
    /// With the modes that it is in now.
    config: Config,
    /// With the modes so far that need the most hardware.
    chip: Config,
    target: Target,
    hierarchy: Hierarchy,
    observers: Option<Observers>,
    recording: Option<Recording>,
    now: Cycle,
    phases: Vec<Phase>,
}

impl Machine {
    /// Uses the first `gpes` GPEs of the chip, tile by tile.
    pub fn new(config: &Config, gpes: usize) -> Result<Self> {
        Self::build(config, gpes, false)
    }

    /// The same with its observers on, which takes a few times longer.
    pub fn observed(config: &Config, gpes: usize) -> Result<Self> {
        Self::build(config, gpes, true)
    }

    fn build(config: &Config, gpes: usize, is_observed: bool) -> Result<Self> {
        let (Config { tiles, gpes_per_tile, .. }, all) = (config, config.gpes());
        require!(
            (1..=all).contains(&gpes),
            "cannot use {gpes} GPEs: the machine has {all} (tiles = {tiles}, gpes_per_tile = {gpes_per_tile}); \
             ask for 1 to {all}, or set those keys"
        );
        let target = target_of(config, gpes);
        let hierarchy = Hierarchy::new(config, target, [(); 2].map(|()| is_observed.then(Box::default)));
        let observers = is_observed.then(|| Observers::new(target.cores()));
        Ok(Self {
            config: config.clone(),
            chip: config.clone(),
            target,
            hierarchy,
            observers,
            recording: None,
            now: 0,
            phases: Vec::new(),
        })
    }

    /// What has been timed so far.
    pub fn phases(&self) -> &[Phase] {
        &self.phases
    }

    /// What to estimate area and energy from: a chip that ever shares its L1 has the crossbar and the tags all along.
    pub fn chip(&self) -> &Config {
        &self.chip
    }

    /// What its observers have seen so far, if they are on.
    pub fn observations(&self) -> Option<Observations> {
        let (l1, l2) = (self.hierarchy.l1.watch.as_ref()?, self.hierarchy.l2.watch.as_ref()?);
        Some(self.observers.as_ref()?.report(l1, l2, self.now))
    }

    /// Runs the cores of one launch from `start` on, with the steps that `supplier` gives.
    fn interleave(
        config: &Config,
        target: Target,
        hierarchy: &mut Hierarchy,
        timeline: Option<&mut Timeline>,
        start: Cycle,
        supplier: &mut dyn Supplier,
    ) -> Result<Timed> {
        hierarchy.agenda = Agenda::new(target.cores(), start);
        let feed = Feed::new(supplier, target.cores(), hierarchy.agenda.calendar.last_seat() + 1);
        Timing::new(config, target, hierarchy, timeline, feed).run(start)
    }

    /// Counts all that has happened up to `end` under `name`.
    fn account(&mut self, name: &'static str, timed: Timed, executed: [u64; Class::COUNT]) {
        let Timed { end, mut stalls, second_misses } = timed;
        let mut counts = self.hierarchy.take_counts();
        counts.cycles = end - std::mem::replace(&mut self.now, end);
        counts.missed_references = counts.l1.misses + counts.l1.merged - second_misses;
        counts.complete(executed, &self.config);
        // The loop for hits counts nothing by core. What it leaves over is its waiting for ports.
        stalls.iter_mut().for_each(|stalls| stalls[Cause::BankConflict] = counts.cycles - stalls.total());
        let launch = Phase { name, counts, stalls };
        match self.phases.last_mut() {
            Some(phase) if phase.name == name => *phase += &launch,
            _ => self.phases.push(launch),
        }
    }
}

impl Timer for Machine {
    fn target(&self) -> Target {
        self.target
    }

    fn time(&mut self, launch: Launch, execution: &mut dyn Execution) -> Result<()> {
        let Self { config, target, hierarchy, observers, now, .. } = self;
        let (cores, array_numbers) =
            (target.cores(), observers.as_mut().map(|observers| observers.number_arrays(launch)));
        let mut producer = Producer::new(Pricer::new(config, cores, launch, array_numbers), cores);
        producer.tape = self.recording.as_ref().map(Recording::blank_tape);
        let timeline = observers.as_mut().map(|observers| &mut observers.timeline);
        let timed = producer
            .serve(execution, |supplier| Self::interleave(config, *target, hierarchy, timeline, *now, supplier))?;
        let (tape, totals) = producer.finish();
        self.account(launch.phase, timed.with(&totals), totals.executed);
        self.recording =
            self.recording.take().zip(tape).map(|(recording, tape)| recording.with(launch.phase, tape, totals));
        Ok(())
    }

    fn reconfigure(&mut self, phase: &'static str, l1: Mode, l2: Mode) -> Result<()> {
        let (config, cores) = (self.config.in_modes(l1, l2)?, self.target.cores());
        self.hierarchy.agenda = Agenda::new(cores, self.now);
        let end = self.hierarchy.drain(self.now) + config.switch_cycles;
        let mut stalls = Stalls::default();
        stalls[Cause::Memory] = end - self.now;
        if let Some(observers) = &mut self.observers {
            (0..cores).for_each(|core| observers.timeline.record(core, self.now..end, Cause::Memory));
        }
        self.account(phase, Timed { end, stalls: vec![stalls; cores], second_misses: 0 }, [0; _]);

        self.recording = None;
        let chip = config.built_for(l1, l2)?;
        if chip.area_mm2() > self.chip.area_mm2() {
            self.chip = chip;
        }
        self.target = target_of(&config, self.target.gpes);
        let watches = [self.hierarchy.l1.watch.take(), self.hierarchy.l2.watch.take()];
        (self.hierarchy, self.config) = (Hierarchy::new(&config, self.target, watches), config);
        Ok(())
    }
}

fn target_of(config: &Config, gpes: usize) -> Target {
    let Config { gpes_per_tile, line_size, l1, l2, .. } = *config;
    let scratchpad_size = if l1.mode == Mode::Scratchpad { l1.capacity() } else { 0 };
    Target { gpes, gpes_per_tile, line_size, l1: l1.mode, l2: l2.mode, scratchpad_size }
}
