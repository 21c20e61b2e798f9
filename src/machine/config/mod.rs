//! A machine's fixed description. `hw_configs/transmuter.toml` explains each key and holds its default.

mod cache;
mod settings;
mod values;

use serde::Serialize;

pub use cache::{CacheConfig, Mapping, Mode};
use settings::Settings;
use values::{count, number, size};

use super::Cycle;
use crate::Result;
use crate::error::{mistake, require};

/// The most GPEs on a chip.
pub const MOST_GPES: usize = 4096;
const MOST_CYCLES: usize = 100_000;

/// A machine with every key resolved and checked.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[allow(missing_docs)]
#[non_exhaustive]
pub struct Config {
    pub clock_mhz: usize,
    pub tiles: usize,
    pub gpes_per_tile: usize,
    pub line_size: usize,
    pub core: CoreConfig,
    pub l1: CacheConfig,
    pub l2: CacheConfig,
    pub memory: MemoryConfig,
    pub queue: QueueConfig,
    pub sync: SyncConfig,
}

/// The `core` keys.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[allow(missing_docs)]
#[non_exhaustive]
pub struct CoreConfig {
    pub instruction_cycles: Cycle,
    pub spill_latency: Cycle,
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
        Self::resolve(&settings)
    }

    /// GPEs on the chip.
    pub fn gpes(&self) -> usize {
        self.tiles * self.gpes_per_tile
    }

    /// How long `cycles` take.
    pub fn seconds(&self, cycles: Cycle) -> f64 {
        cycles as f64 / (self.clock_mhz as f64 * 1e6)
    }

    fn resolve(settings: &Settings) -> Result<Self> {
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
            let bytes = size(text, 16..=4096)?;
            require!(
                bytes.is_power_of_two(),
                "{bytes} is not a power of two; the nearest valid is {}",
                1 << (bytes * 4 / 3).ilog2()
            );
            Ok(bytes)
        })?;
        Ok(Self {
            clock_mhz: settings.count("clock_mhz", 100_000)?,
            tiles,
            gpes_per_tile,
            line_size,
            core: CoreConfig {
                instruction_cycles: settings.cycles("core.instruction_cycles", 1)?,
                spill_latency: settings.cycles("core.spill_latency", 0)?,
            },
            l1: CacheConfig::resolve(settings, "l1", line_size, tiles, gpes_per_tile)?,
            l2: CacheConfig::resolve(settings, "l2", line_size, 1, tiles)?,
            memory: MemoryConfig {
                latency_ns: settings.get("memory.latency_ns", |text| number(text, 0.0..=1e6))?,
                link_latency: settings.cycles("memory.link_latency", 0)?,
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
        })
    }
}

impl Settings {
    fn count(&self, key: &str, most: usize) -> Result<usize> {
        self.get(key, |text| count(text, 1..=most))
    }

    fn cycles(&self, key: &str, least: usize) -> Result<Cycle> {
        Ok(self.get(key, |text| count(text, least..=MOST_CYCLES))? as Cycle)
    }
}
