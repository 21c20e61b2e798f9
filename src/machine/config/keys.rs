//! Reads the keys that `keys!` declares, and lists them.

use std::cell::RefCell;

use super::conditions::Condition;
use super::overrides::Overrides;
use super::sources::Citation;
use super::values::Values;
use crate::Result;

/// What a key's declaration says.
#[derive(Debug)]
pub struct MachineKey {
    /// With its table in front, as in `l1.ways`.
    pub name: String,
    /// As TOML.
    pub default: &'static str,
    /// Those that it takes on the default machine, in words.
    pub values: String,
    pub source: &'static Citation,
    pub meaning: &'static str,
    pub conditions: &'static [Condition],
    pub table_meaning: &'static str,
}

impl MachineKey {
    pub fn is_default(&self, value: &str) -> bool {
        value.eq_ignore_ascii_case(self.default.trim_matches('"'))
    }
}

/// Reads the keys of one table.
pub struct TableReader<'a> {
    overrides: &'a Overrides,
    /// As in `l1.`; empty at the top of a file.
    prefix: String,
    meaning: &'static str,
    /// Where to note each key that is read, if anywhere.
    listing: Option<&'a RefCell<Vec<MachineKey>>>,
}

impl<'a> TableReader<'a> {
    pub fn new(overrides: &'a Overrides, listing: Option<&'a RefCell<Vec<MachineKey>>>) -> Self {
        Self { overrides, prefix: String::new(), meaning: "", listing }
    }

    pub fn inner(&self, name: &str, meaning: &'static str) -> Self {
        Self { prefix: format!("{}{name}.", self.prefix), meaning, ..*self }
    }

    pub fn read<T>(
        &self,
        name: &str,
        defaults: &[&'static str],
        values: impl Values<T>,
        source: &'static Citation,
        meaning: &'static str,
        conditions: &'static [Condition],
    ) -> Result<T> {
        let name = format!("{}{name}", self.prefix);
        let default = if self.prefix == "l2." { defaults[defaults.len() - 1] } else { defaults[0] };
        let text = self.overrides.value(&name).unwrap_or(default.trim_matches('"'));
        let value = values.parse(text).map_err(|error| self.overrides.blame(&[&name], error.at(&name)));
        if let Some(listing) = self.listing {
            let (values, table_meaning) = (values.describe(), self.meaning);
            listing.borrow_mut().push(MachineKey { name, default, values, source, meaning, conditions, table_meaning });
        }
        value
    }
}
