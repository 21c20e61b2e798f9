//! The simulated many-core. `docs/machine.md` describes what it models.
//!
//! `core` gives each basic block its fixed cycles. The `engine` interleaves the cores' steps by cycle, and sends their
//! accesses through the `hierarchy` of `cache` levels and `memory`.

mod cache;
mod config;
mod core;
mod counters;
mod divisor;
mod engine;
mod hierarchy;
mod lookup;
pub mod memory;
mod observers;
mod port;
mod power;
mod registry;

pub use cache::Slot;
pub use cache::prefetch::{Demand, Found, PrefetchSetup, Prefetcher};
pub use cache::replacement::{Replacement, ReplacementSetup};
pub(crate) use config::values;
pub use config::{
    AreaCosts, CacheConfig, Config, CoreConfig, CoreModel, EnergyCosts, MOST_GPES, Mapping, MemoryConfig, MemoryKind,
    Provenance, QueueConfig, SyncConfig, UnusedKey,
};
pub use counters::{Activity, CacheCounts, Cause, CoherenceCounts, Counts, MemoryCounts, Phase, Prefetches, Stalls};
pub use observers::{ArrayCounts, ArrayRecord, LevelRecord, Observations, SharedLine, SiteCounts, Timeline};
pub use power::{CostItem, Estimate, FASTEST_ESTIMATED_MHZ};
pub use registry::{MemoryBuilder, Part, PrefetcherBuilder, REGISTRY, Registered, Registry, ReplacementBuilder};

use self::core::{CoreTimer, Untimed};
use crate::Result;
use crate::error::require;
pub use crate::program::Cycle;
use crate::program::{self, BlockTimer, CoreId, Executed, Mode, Timer, Topology, Wait};
use engine::{Engine, Outcome};
use hierarchy::Hierarchy;
use observers::Observers;

/// A machine that starts with cold caches, and times the programs and traces that it is given.
pub struct Machine {
    /// With the modes that it is in now.
    config: Config,
    /// With the modes so far that need the most hardware.
    chip: Config,
    /// Those that it has changed to, for L1 and L2.
    later_modes: Vec<(Mode, Mode)>,
    hierarchy: Hierarchy,
    engine: Engine,
    observers: Option<Observers>,
    is_timed: bool,
    /// The cycles that have been timed, and those that have not.
    now: Cycle,
    untimed_cycles: Cycle,
    phases: Vec<Phase>,
}

impl Machine {
    /// Uses the first `gpes` GPEs of the chip, tile by tile.
    pub fn new(config: &Config, gpes: usize) -> Result<Self> {
        Self::build(config, gpes, false)
    }

    /// The same with its observers on, which takes a few times as long.
    pub fn observed(config: &Config, gpes: usize) -> Result<Self> {
        Self::build(config, gpes, true)
    }

    /// The same machine with none of the engine's shortcuts. That changes no result, and is for testing that it does not.
    pub fn without_shortcuts(self) -> Self {
        Self { engine: Engine::new(&self.hierarchy, false), ..self }
    }

    /// The same cores with no timing: an instruction takes a cycle and memory none, and nothing is counted.
    pub fn untimed(config: &Config, gpes: usize) -> Result<Self> {
        Ok(Self { is_timed: false, ..Self::new(config, gpes)? })
    }

    fn build(config: &Config, gpes: usize, is_observed: bool) -> Result<Self> {
        let (Config { tiles, gpes_per_tile, .. }, all) = (config, config.gpes());
        require!(
            (1..=all).contains(&gpes),
            "cannot use {gpes} GPEs: the machine has {all} (tiles = {tiles}, gpes_per_tile = {gpes_per_tile}); \
             ask for 1 to {all}, or set those keys"
        );
        let topology = topology_of(config, gpes);
        let hierarchy = Hierarchy::new(config, topology, [(); 2].map(|()| is_observed.then(Box::default)));
        Ok(Self {
            config: config.clone(),
            chip: config.clone(),
            later_modes: Vec::new(),
            engine: Engine::new(&hierarchy, true),
            hierarchy,
            observers: is_observed.then(|| Observers::new(topology.cores())),
            is_timed: true,
            now: 0,
            untimed_cycles: 0,
            phases: Vec::new(),
        })
    }

    /// What to estimate area and energy from: a chip that ever shares its L1 has the crossbar and the tags all along.
    pub fn chip(&self) -> &Config {
        &self.chip
    }

    /// The modes of L1 and L2 that it has changed to so far.
    pub fn later_modes(&self) -> &[(Mode, Mode)] {
        &self.later_modes
    }

    /// What has been timed so far.
    pub fn phases(&self) -> &[Phase] {
        &self.phases
    }

    /// Each slot of an L1 that holds a line now, with that L1's number.
    pub fn l1_contents(&self) -> impl Iterator<Item = (usize, Slot)> {
        self.hierarchy.l1.tags.contents()
    }

    /// What its observers have seen so far, if they are on.
    pub fn observations(&self) -> Option<Observations> {
        let (l1, l2) = (self.hierarchy.l1.watch.as_ref()?, self.hierarchy.l2.watch.as_ref()?);
        Some(self.observers.as_ref()?.report(l1, l2, self.now))
    }

    /// Counts all that has happened up to the end of `outcome` under `phase`, or else nowhere.
    fn account(&mut self, phase: Option<&'static str>, outcome: Outcome, executed: &Executed) -> Vec<(CoreId, Wait)> {
        let Outcome { end, stalls, missed_references, waits } = outcome;
        let mut counts = Counts { cycles: end - self.now, missed_references, ..self.hierarchy.take_counts() };
        let Some(name) = phase else {
            self.untimed_cycles += counts.cycles;
            return waits;
        };
        self.now = end;
        counts.complete(executed, &self.config);
        let part = Phase { name, counts, stalls };
        match self.phases.iter_mut().find(|phase| phase.name == name) {
            Some(phase) => *phase += &part,
            None => self.phases.push(part),
        }
        waits
    }
}

impl Timer for Machine {
    fn topology(&self) -> Topology {
        self.hierarchy.topology
    }

    fn clock_mhz(&self) -> u64 {
        self.config.clock_mhz as u64
    }

    fn extension(&self) -> &'static crate::program::Extension {
        self.config.core.extension.part()
    }

    fn block_timer(&self, is_timed: bool) -> Box<dyn BlockTimer> {
        if is_timed && self.is_timed { Box::new(CoreTimer::new(&self.config)) } else { Box::new(Untimed) }
    }

    fn run(&mut self, phase: Option<&'static str>, source: &mut dyn program::Source) -> Result<Vec<(CoreId, Wait)>> {
        let phase = phase.filter(|_| self.is_timed);
        let mut observers = self.observers.as_mut().filter(|_| phase.is_some());
        let outcome = self.engine.run(
            &self.config,
            &mut self.hierarchy,
            observers.as_deref_mut(),
            source,
            self.now,
            self.untimed_cycles,
        )?;
        if let Some(observers) = observers {
            observers.name_arrays(source.arrays());
        }
        Ok(self.account(phase, outcome, &source.take_executed()))
    }

    fn reconfigure(&mut self, phase: Option<&'static str>, l1: Mode, l2: Mode) -> Result<()> {
        let (config, topology, phase) =
            (self.config.in_modes(l1, l2)?, self.topology(), phase.filter(|_| self.is_timed));
        let end = self.hierarchy.drain(self.now) + config.switch_cycles;
        let mut stalls = Stalls::default();
        stalls[Cause::Memory] = end - self.now;
        if let Some(observers) = self.observers.as_mut().filter(|_| phase.is_some()) {
            observers.empty_caches(self.now..end);
        }
        let outcome = Outcome { end, stalls: vec![stalls; topology.cores()], missed_references: 0, waits: Vec::new() };
        self.account(phase, outcome, &Executed::default());

        if !self.later_modes.contains(&(l1, l2)) {
            self.later_modes.push((l1, l2));
        }
        let chip = config.built_for(l1, l2)?;
        if chip.is_larger_than(&self.chip) {
            self.chip = chip;
        }
        let watches = [self.hierarchy.l1.watch.take(), self.hierarchy.l2.watch.take()];
        (self.hierarchy, self.config) = (Hierarchy::new(&config, topology_of(&config, topology.gpes), watches), config);
        self.engine.connect(&self.hierarchy);
        Ok(())
    }
}

fn topology_of(config: &Config, gpes: usize) -> Topology {
    let Config { gpes_per_tile, line_size, l1, l2, .. } = *config;
    let scratchpad_size = if l1.mode == Mode::Scratchpad { l1.capacity() } else { 0 };
    Topology { gpes, gpes_per_tile, line_size, l1: l1.mode, l2: l2.mode, scratchpad_size }
}
