//! What a sweep remembers of a machine. A whole [`Config`] for each of many points would not fit in memory.

use std::collections::{HashMap, HashSet};

use rayon::prelude::*;

use super::options::PointOptions;
use super::store::{TaskKey, TaskResult};
use crate::Result;
use crate::error::require;
use crate::machine::Config;

#[derive(Clone)]
pub struct Chip {
    /// Of every resolved key.
    pub(super) key: TaskKey,
    pub(super) gpes: usize,
    pub(super) interpolated_levels: Vec<&'static str>,
    pub(super) clock_mhz: usize,
}

impl Chip {
    /// That of each of `points`, or why it cannot exist. Each distinct one is resolved once.
    pub(super) fn of_each(points: &[PointOptions]) -> Vec<TaskResult<Self>> {
        let distinct: HashSet<_> = points.iter().map(|options| (&options.hw, &options.changes)).collect();
        let resolve = |(hw, changes): (&String, &Vec<String>)| {
            let config = Config::load(hw, changes).map_err(|error| error.to_string().replace("--set ", ""))?;
            Ok(Self {
                key: key_of(&config),
                gpes: config.gpes(),
                interpolated_levels: config.interpolated_levels(),
                clock_mhz: config.clock_mhz,
            })
        };
        let chips: HashMap<_, _> = distinct.into_par_iter().map(|machine| (machine, resolve(machine))).collect();
        points.iter().map(|options| chips[&(&options.hw, &options.changes)].clone()).collect()
    }

    /// Refuses a `config` that `hw` did not stand for when the sweep began.
    pub(super) fn check_unchanged(&self, hw: &str, config: &Config) -> Result<()> {
        require!(key_of(config) == self.key, "{hw} changed during the sweep; run it again");
        Ok(())
    }

    /// As [`Config::seconds`], for a mean too.
    pub fn seconds(&self, cycles: f64) -> f64 {
        cycles / (self.clock_mhz as f64 * 1e6)
    }
}

/// A machine holds only the name of its DRAM standard, whose file may change.
fn key_of(config: &Config) -> TaskKey {
    TaskKey::of(&(config, config.memory.dram()))
}
