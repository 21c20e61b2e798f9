//! A machine's fixed description. Each key is declared once, on a line of `keys!`.

#[macro_use]
mod declare;

mod cache;
mod conditions;
mod core;
mod costs;
mod keys;
mod manual;
mod memory;
mod overrides;
mod sources;
mod sram;
mod unused;
pub(crate) mod values;

use std::cell::RefCell;
use std::sync::{Arc, LazyLock};

pub use self::core::{CoreConfig, CoreModel};
use cache::LevelLayout;
pub use cache::{CacheConfig, Mapping};
pub use costs::{AreaCosts, EnergyCosts};
use keys::{MachineKey, TableReader};
pub use memory::{MemoryConfig, MemoryKind};
use overrides::Overrides;
pub use sources::Provenance;
pub use unused::UnusedKey;
use values::{PowerOfTwo, SizeRange};

use crate::Result;
use crate::error::{mistake, require};
use crate::program::{Cycle, Mode};

/// The most GPEs on a chip.
pub const MOST_GPES: usize = 4096;
/// The line that the keys and the table of banks give their figures for.
pub const USUAL_LINE_SIZE: usize = 64;
const MOST_DRAM_CHANNELS: usize = 4096;
const MOST_CYCLES: Cycle = 100_000;

keys! {
    /// A machine with every key resolved and checked.
    pub struct Config(overrides: Arc<Overrides>) {
        clock_mhz: usize = 1000, 1..=100_000, HETSIM, "Of the whole chip, in MHz. The voltage follows it.";
        process_nm: usize = 40, 7..=130, ASSUMED, "Scales the estimates of energy and area, and no latency.";
        tiles: usize = 4, 1..=MOST_GPES, PAPER, "Each has one control core (LCP).";
        gpes_per_tile: usize = 16, 1..=MOST_GPES, PAPER, "Worker cores (GPEs) in a tile.";
        line_size: usize = 64, PowerOfTwo(SizeRange(2..=4096)), HETSIM, "Bytes in a cache line.";
        switch_cycles: Cycle = 10, 0..=MOST_CYCLES, ASSUMED, "What a change of mode takes, once the caches have been emptied.";
        replacement_seed: u64 = 1, 0..=u64::from(u32::MAX), ASSUMED, "Drives random replacement." if draws_victims;

        [core]: CoreConfig, "In order, and one instruction at a time.";
        [l1]: CacheConfig(LevelLayout::l1(tiles, gpes_per_tile, line_size)), "One per tile. Write-back and write-allocate.";
        [l2]: CacheConfig(LevelLayout::l2(tiles, line_size)), "One for the chip. Write-back, and not inclusive of L1.";
        [memory]: MemoryConfig, "Off the chip.";
        [queue]: QueueConfig, "A work queue and a status queue join each GPE to its LCP.";
        [sync]: SyncConfig, "The scratchpad that all tiles see, and that holds the barrier.";
        [energy]: EnergyCosts, "Unit costs at 1 GHz and 40 nm. The banks' own are under l1 and l2.";
        [area]: AreaCosts, "Unit costs at 1 GHz and 40 nm. The banks' own are under l1 and l2.";
    }

    /// The `queue` keys.
    #[derive(Copy)]
    pub struct QueueConfig {
        depth: usize = 4, 1..=1 << 20, HETSIM, "In 32-bit words.";
        latency: Cycle = 3, 0..=MOST_CYCLES, GEM5, "Of a push, or a pop that finds a word.";
        poll_cycles: Cycle = 6, 1..=MOST_CYCLES, GEM5, "Between two tries of a blocked core.";
    }

    /// The `sync` keys.
    #[derive(Copy)]
    pub struct SyncConfig {
        latency: Cycle = 7, 1..=MOST_CYCLES, ASSUMED, "Of an access; as far away as L2.";
        port_cycles: Cycle = 1, 0..=MOST_CYCLES, ASSUMED, "How long an access holds its one port.";
    }
}

/// Every key, listed by reading the default machine.
static KEYS: LazyLock<Vec<MachineKey>> = LazyLock::new(|| {
    let (listing, none) = (RefCell::default(), Arc::<Overrides>::default());
    Config::read(&TableReader::new(&none, Some(&listing)), none.clone()).expect("the defaults are valid");
    listing.into_inner()
});

impl Config {
    /// The preset that commands use unless told otherwise.
    pub const DEFAULT: &str = overrides::PRESETS[0].0;

    /// A preset or a TOML file, with `KEY=VALUE` changes on top.
    pub fn load(name: &str, changes: &[impl AsRef<str>]) -> Result<Self> {
        Self::resolve(Overrides::load(name, &KEYS)?, changes)
    }

    /// The same with more `KEY=VALUE` changes on top.
    pub fn with(&self, changes: &[impl AsRef<str>]) -> Result<Self> {
        Self::resolve(Overrides::clone(&self.overrides), changes)
    }

    /// The file that it was loaded from, and those that it extends or names.
    pub fn files(&self) -> &[std::path::PathBuf] {
        &self.overrides.files
    }

    /// The name of every key.
    pub fn keys() -> Vec<String> {
        KEYS.iter().map(|key| key.name.clone()).collect()
    }

    /// The same banks, used in other modes.
    pub(super) fn in_modes(&self, l1: Mode, l2: Mode) -> Result<Self> {
        let mut config = self.clone();
        for (cache, mode) in [(&mut config.l1, l1), (&mut config.l2, l2)] {
            let can_be = |mode: Mode| match mode {
                Mode::Scratchpad | Mode::Coherent => cache.level.name == "l1",
                _ => mode.is_cache(),
            };
            require!(
                mode == cache.mode || can_be(mode) && can_be(cache.mode),
                "{} cannot change from {} to {mode}: banks change between shared, private and, in L1, coherent and scratchpad",
                cache.level.name,
                cache.mode
            );
            cache.mode = mode;
            cache.check_shape(&self.overrides)?;
        }
        config.check_modes().map(|()| config)
    }

    fn check_modes(&self) -> Result<()> {
        require!(
            (self.l1.mode, self.l2.mode) != (Mode::Coherent, Mode::Private),
            "coherent L1s snoop on the crossbar of one L2, and private L2s would keep stale lines below them; \
             the nearest valid is l2.mode = \"shared\" or l1.mode = \"private\""
        );
        Ok(())
    }

    /// The chip that would be built for these modes alone. A cache's banks have tags, and a scratchpad's do not.
    pub(super) fn built_for(&self, l1: Mode, l2: Mode) -> Result<Self> {
        Self::resolve(Overrides::clone(&self.overrides), &[format!("l1.mode={l1}"), format!("l2.mode={l2}")])
    }

    /// GPEs on the chip.
    pub fn gpes(&self) -> usize {
        self.tiles * self.gpes_per_tile
    }

    /// How long `cycles` take.
    pub fn seconds(&self, cycles: Cycle) -> f64 {
        cycles as f64 / (self.clock_mhz as f64 * 1e6)
    }

    fn resolve(mut overrides: Overrides, changes: &[impl AsRef<str>]) -> Result<Self> {
        changes.iter().try_for_each(|change| overrides.set(change.as_ref()))?;
        let overrides = Arc::new(overrides);
        let mut config = Self::read(&TableReader::new(&overrides, None), overrides.clone())?;
        let Self { tiles, gpes_per_tile, clock_mhz, .. } = config;
        if config.gpes() > MOST_GPES {
            let error = mistake!(
                "{tiles} tiles of {gpes_per_tile} GPEs are past the limit of {MOST_GPES} GPEs; \
                 the nearest valid are tiles = {} or gpes_per_tile = {}",
                MOST_GPES / gpes_per_tile,
                MOST_GPES / tiles
            );
            return Err(overrides.blame(&["tiles", "gpes_per_tile"], error));
        }
        config.check_modes().map_err(|error| overrides.blame(&["l1.mode", "l2.mode"], error))?;
        for cache in [&mut config.l1, &mut config.l2] {
            cache.fill_in(&overrides, clock_mhz, config.area.port_growth);
            cache.check_shape(&overrides)?;
        }
        if config.memory.dram().is_some() && config.memory.channels > MOST_DRAM_CHANNELS {
            let error = mistake!("DRAM may have {MOST_DRAM_CHANNELS} channels at most, not {}", config.memory.channels);
            return Err(overrides.blame(&["memory.model", "memory.channels"], error));
        }
        for file in config.memory.dram().iter().flat_map(|standard| &standard.files) {
            Arc::make_mut(&mut config.overrides).files.push(file.clone());
        }
        Ok(config)
    }
}
