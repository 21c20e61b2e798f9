//! The unit costs under `energy` and `area`.

use serde::{Serialize, Serializer};

use super::{Settings, keys};
use crate::Result;

/// The `energy` or `area` keys, in the order of the preset.
#[derive(Clone, Debug, PartialEq)]
pub struct Costs(Vec<(String, f64)>);

impl Costs {
    pub(super) fn resolve(settings: &Settings, table: &str) -> Result<Self> {
        let cost = |key: &keys::Key| {
            let name = key.name.strip_prefix(table)?.strip_prefix('.')?;
            Some(settings.cost(&key.name).map(|cost| (name.to_string(), cost)))
        };
        keys::all().filter_map(cost).collect::<Result<_>>().map(Self)
    }

    /// The value of a key, named without its table.
    pub fn get(&self, name: &str) -> Option<f64> {
        self.0.iter().find(|(key, _)| key == name).map(|&(_, cost)| cost)
    }
}

impl Serialize for Costs {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(name, cost)| (name, cost)))
    }
}
