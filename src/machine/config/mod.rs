//! A machine's fixed description. `hw_configs/transmuter.toml` explains each key and holds its default.

/// Declares keys whose value is one of a few words.
macro_rules! choices {
    ($($(#[$doc:meta])* $name:ident { $($(#[$choice_doc:meta])* $choice:ident = $word:literal,)* })*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize)]
        #[non_exhaustive]
        pub enum $name { $($(#[$choice_doc])* #[serde(rename = $word)] $choice,)* }

        impl $name {
            pub(super) const NAMES: &[(&str, Self)] = &[$(($word, Self::$choice)),*];
        }
    )*};
}

mod cache;
mod costs;
mod keys;
mod manual;
mod settings;
mod sram;
pub(crate) mod values;

use std::sync::Arc;

use serde::Serialize;

use cache::Place;
pub use cache::{CacheConfig, Mapping, Prefetcher, Replacement};
pub use costs::Costs;
use settings::Settings;
use values::{count, number, size};

use super::Cycle;
use crate::Result;
use crate::error::{choose, mistake, require};
use crate::program::Mode;

/// The most GPEs on a chip.
pub const MOST_GPES: usize = 4096;
const MOST_CYCLES: usize = 100_000;
const MOST_PIPELINE_CYCLES: usize = 100;

/// A machine with every key resolved and checked.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[allow(missing_docs)]
#[non_exhaustive]
pub struct Config {
    pub clock_mhz: usize,
    pub tiles: usize,
    pub gpes_per_tile: usize,
    pub line_size: usize,
    pub switch_cycles: Cycle,
    pub replacement_seed: u64,
    pub core: CoreConfig,
    pub l1: CacheConfig,
    pub l2: CacheConfig,
    pub memory: MemoryConfig,
    pub queue: QueueConfig,
    pub sync: SyncConfig,
    pub energy: Costs,
    pub area: Costs,
    #[serde(skip)]
    settings: Arc<Settings>,
}

/// The `core` keys.
#[derive(Clone, Copy, Debug, PartialEq, Hash, Serialize)]
#[allow(missing_docs)]
#[non_exhaustive]
pub struct CoreConfig {
    pub model: CoreModel,
    pub instruction_cycles: Cycle,
    pub split_fetch_cycles: Cycle,
    pub spill_latency: Cycle,
    pub float_latency: Cycle,
    pub multiply_latency: Cycle,
    pub divide_latency: Cycle,
    pub load_use_penalty: Cycle,
    pub access_interval: Cycle,
    pub taken_penalty: Cycle,
    pub mispredict_penalty: Cycle,
}

choices! {
    /// How a core overlaps its instructions.
    CoreModel {
        /// Not at all: it waits for each access, and has no other hazard.
        Simple = "simple",
        /// It goes on until an instruction needs a result that is not ready.
        Pipelined = "pipelined",
    }
}

/// The `memory` keys.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[allow(missing_docs)]
#[non_exhaustive]
pub struct MemoryConfig {
    pub latency_ns: f64,
    pub link_latency: Cycle,
    pub channels: usize,
    pub channel_gb_s: f64,
}

/// The `queue` keys.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[allow(missing_docs)]
#[non_exhaustive]
pub struct QueueConfig {
    pub depth: usize,
    pub latency: Cycle,
    pub poll_cycles: Cycle,
}

/// The `sync` keys.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[allow(missing_docs)]
#[non_exhaustive]
pub struct SyncConfig {
    pub latency: Cycle,
    pub port_cycles: Cycle,
}

impl Config {
    /// The preset that commands use unless told otherwise.
    pub const DEFAULT: &str = settings::PRESETS[0].0;

    /// A preset or a TOML file, with `KEY=VALUE` changes on top.
    pub fn load(name: &str, changes: &[impl AsRef<str>]) -> Result<Self> {
        let mut settings = Settings::load(name)?;
        changes.iter().try_for_each(|change| settings.set(change.as_ref()))?;
        Self::resolve(Arc::new(settings))
    }

    /// The file that it was loaded from, and those that it extends.
    pub fn files(&self) -> &[std::path::PathBuf] {
        &self.settings.files
    }

    /// The name of every key.
    pub fn keys() -> Vec<String> {
        keys::all().map(|key| key.name.clone()).collect()
    }

    /// The same banks, used in other modes.
    pub(super) fn in_modes(&self, l1: Mode, l2: Mode) -> Result<Self> {
        let mut config = self.clone();
        for (cache, mode) in [(&mut config.l1, l1), (&mut config.l2, l2)] {
            let can_be = |mode: Mode| mode.is_cache() || (mode, cache.level.name) == (Mode::Scratchpad, "l1");
            require!(
                mode == cache.mode || can_be(mode) && can_be(cache.mode),
                "{} cannot change from {} to {mode}: banks change between shared, private and, in L1, scratchpad",
                cache.level.name,
                cache.mode
            );
            cache.mode = mode;
            cache.check_shape(&self.settings, self.line_size)?;
        }
        Ok(config)
    }

    /// The chip that would be built for these modes alone. A cache's banks have tags, and a scratchpad's do not.
    pub(super) fn built_for(&self, l1: Mode, l2: Mode) -> Result<Self> {
        let mut settings = Settings::clone(&self.settings);
        [format!("l1.mode={l1}"), format!("l2.mode={l2}")].iter().try_for_each(|change| settings.set(change))?;
        Self::resolve(Arc::new(settings))
    }

    /// GPEs on the chip.
    pub fn gpes(&self) -> usize {
        self.tiles * self.gpes_per_tile
    }

    /// How long `cycles` take.
    pub fn seconds(&self, cycles: Cycle) -> f64 {
        cycles as f64 / (self.clock_mhz as f64 * 1e6)
    }

    fn resolve(shared: Arc<Settings>) -> Result<Self> {
        let settings = &*shared;
        let (tiles, gpes_per_tile) = (settings.count("tiles", MOST_GPES)?, settings.count("gpes_per_tile", MOST_GPES)?);
        if tiles * gpes_per_tile > MOST_GPES {
            let error = mistake!(
                "{tiles} tiles of {gpes_per_tile} GPEs are past the limit of {MOST_GPES} GPEs; \
                 the nearest valid are tiles = {} or gpes_per_tile = {}",
                MOST_GPES / gpes_per_tile,
                MOST_GPES / tiles
            );
            return Err(settings.blame(&["tiles", "gpes_per_tile"], error));
        }
        let line_size = settings.get("line_size", |text| {
            let bytes = size(text, 2..=4096)?;
            require!(
                bytes.is_power_of_two(),
                "{bytes} is not a power of two; the nearest valid is {}",
                1 << (bytes * 4 / 3).ilog2()
            );
            Ok(bytes)
        })?;
        let clock_mhz = settings.count("clock_mhz", 100_000)?;
        let l1 = Place { name: "l1", copies: tiles, users: gpes_per_tile, user: "GPE", width: 32 };
        let l2 = Place { name: "l2", copies: 1, users: tiles, user: "tile", width: 128 };
        let stages = |key, least| settings.get(key, |text| Ok(count(text, least..=MOST_PIPELINE_CYCLES)? as Cycle));
        Ok(Self {
            clock_mhz,
            tiles,
            gpes_per_tile,
            line_size,
            switch_cycles: settings.cycles("switch_cycles", 0)?,
            replacement_seed: settings.get("replacement_seed", |text| count(text, 0..=u32::MAX as usize))? as u64,
            core: CoreConfig {
                model: settings.choice("core.model", CoreModel::NAMES)?,
                instruction_cycles: settings.cycles("core.instruction_cycles", 1)?,
                split_fetch_cycles: stages("core.split_fetch_cycles", 0)?,
                spill_latency: settings.cycles("core.spill_latency", 0)?,
                float_latency: stages("core.float_latency", 1)?,
                multiply_latency: stages("core.multiply_latency", 1)?,
                divide_latency: stages("core.divide_latency", 1)?,
                load_use_penalty: stages("core.load_use_penalty", 0)?,
                access_interval: stages("core.access_interval", 1)?,
                taken_penalty: stages("core.taken_penalty", 0)?,
                mispredict_penalty: stages("core.mispredict_penalty", 0)?,
            },
            l1: CacheConfig::resolve(settings, l1, line_size, clock_mhz)?,
            l2: CacheConfig::resolve(settings, l2, line_size, clock_mhz)?,
            memory: MemoryConfig {
                latency_ns: settings.get("memory.latency_ns", |text| number(text, 0.0..=1e6))?,
                link_latency: settings.cycles("memory.link_latency", 1)?,
                channels: settings.count("memory.channels", 1 << 16)?,
                channel_gb_s: settings.get("memory.channel_gb_s", |text| number(text, 0.01..=1e6))?,
            },
            queue: QueueConfig {
                depth: settings.count("queue.depth", 1 << 20)?,
                latency: settings.cycles("queue.latency", 0)?,
                poll_cycles: settings.cycles("queue.poll_cycles", 1)?,
            },
            sync: SyncConfig {
                latency: settings.cycles("sync.latency", 1)?,
                port_cycles: settings.cycles("sync.port_cycles", 0)?,
            },
            energy: Costs::resolve(settings, "energy")?,
            area: Costs::resolve(settings, "area")?,
            settings: shared.clone(),
        })
    }
}

impl Settings {
    fn count(&self, key: &str, most: usize) -> Result<usize> {
        self.get(key, |text| count(text, 1..=most))
    }

    fn cost(&self, key: &str) -> Result<f64> {
        self.get(key, |text| number(text, 0.0..=1e9))
    }

    fn choice<T: Copy>(&self, key: &str, choices: &[(&str, T)]) -> Result<T> {
        self.get(key, |text| choose("value", &text.replace('_', "-"), choices))
    }

    fn or_auto<T>(&self, key: &str, auto: T, parse: impl FnOnce(&str) -> Result<T>) -> Result<T> {
        self.get(key, |text| if text.eq_ignore_ascii_case("auto") { Ok(auto) } else { parse(text) })
    }

    fn cycles(&self, key: &str, least: usize) -> Result<Cycle> {
        Ok(self.get(key, |text| count(text, least..=MOST_CYCLES))? as Cycle)
    }
}
