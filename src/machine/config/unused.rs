//! Finds the keys that the user has changed to no effect.

use serde::Serialize;

use super::keys::MachineKey;
use super::overrides::{Origin, Overrides};
use super::{Config, KEYS};
use crate::Result;
use crate::error::mistake;
use crate::program::Mode;

/// A key that was changed, and does nothing in the machine's modes.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct UnusedKey {
    /// Its name.
    pub key: String,
    /// Where it was changed.
    pub place: String,
    /// The setting that is in its way.
    pub cause: String,
    #[serde(skip)]
    is_in_file: bool,
}

impl UnusedKey {
    /// What the user should know.
    pub fn message(&self) -> String {
        format!("{} does nothing while {}", self.key, self.cause)
    }

    /// Refuses a change by `--set`. One in a file is allowed, since a file describes a chip for all its modes.
    pub fn check(&self) -> Result<()> {
        let error = || mistake!("{}: {}; leave it out, or change that too", self.place, self.message());
        if self.is_in_file { Ok(()) } else { Err(error()) }
    }
}

impl Config {
    /// Those that do nothing in its own modes, nor in any of the `later_modes` of L1 and L2.
    pub fn unused_keys(&self, later_modes: &[(Mode, Mode)]) -> Vec<UnusedKey> {
        let later: Vec<_> = later_modes.iter().filter_map(|&(l1, l2)| self.in_modes(l1, l2).ok()).collect();
        let unused = |key: &MachineKey| {
            let setting = self.overrides.latest(&[&key.name]).filter(|setting| setting.origin != Origin::Preset)?;
            let cause = self.check_conditions(key).err()?;
            let is_unused = later.iter().all(|config| config.check_conditions(key).is_err()) && self.is_changed(key);
            let is_in_file = setting.origin == Origin::File;
            is_unused.then(|| UnusedKey { key: key.name.clone(), place: setting.place.clone(), cause, is_in_file })
        };
        KEYS.iter().filter_map(unused).collect()
    }

    fn check_conditions(&self, key: &MachineKey) -> Result<(), String> {
        let level = if key.name.starts_with("l2.") { &self.l2 } else { &self.l1 };
        key.conditions.iter().try_for_each(|condition| condition(self, level))
    }

    /// Whether the key differs both from its default and from what it was before, however each is written.
    fn is_changed(&self, key: &MachineKey) -> bool {
        let at_default = Self::resolve(Overrides::clone(&self.overrides), &[format!("{}={}", key.name, key.default)]);
        let as_before = Self::resolve(self.overrides.without_latest(&key.name), &[""; 0]);
        let values = |config: &Self| serde_json::to_value(config).ok();
        [at_default, as_before].iter().flatten().all(|other| values(other) != values(self))
    }
}
