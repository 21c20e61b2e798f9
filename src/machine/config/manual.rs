//! Describes a machine and its keys to the user.

use std::fmt::Write;

use super::keys::MachineKey;
use super::overrides::PRESETS;
use super::sources::{ASSUMED, CACTI, Provenance};
use super::{CacheConfig, Config, KEYS};

impl Config {
    /// Each preset's name, and a sentence on it.
    pub fn presets() -> impl Iterator<Item = (&'static str, &'static str)> {
        PRESETS.iter().map(|&(name, text)| (name, text.lines().next().unwrap_or_default().trim_start_matches("# ")))
    }

    /// A machine file that sets every key as this machine does, each with its unit, default and source.
    pub fn explained(&self) -> String {
        let mut text = String::from(
            "# Latencies are in cycles unless their names say otherwise. The source of each default is in brackets:\n",
        );
        let sources: indexmap::IndexMap<_, _> = KEYS.iter().map(|key| (key.source.tag, key.source.text)).collect();
        for (tag, source) in sources {
            _ = writeln!(text, "#   {:10} {source}", format!("[{tag}]"));
        }
        text += "version = 1\n";
        let mut last_table = "";
        for key @ MachineKey { default, values, meaning, source, .. } in KEYS.iter() {
            let ((table, name), tag) = (key.name.rsplit_once('.').unwrap_or(("", &key.name)), source.tag);
            if std::mem::replace(&mut last_table, table) != table {
                _ = write!(text, "\n\n{:27} # {}", format!("[{table}]"), key.table_meaning);
            }
            let (value, comment) = match self.changed(key) {
                Some(value) => (as_toml(value), format!("{meaning} Takes {values}. The default is {default} [{tag}].")),
                None => (default.to_string(), format!("[{tag}] {meaning} Takes {values}.")),
            };
            _ = write!(text, "\n{:27} # {comment}", format!("{name} = {value}"));
        }
        text
    }

    /// Every key with its default, values, source and meaning, as a Markdown table.
    pub fn key_table() -> String {
        let row = |MachineKey { name, default, values, source, meaning, .. }: &MachineKey| {
            format!("| `{name}` | `{default}` | {values} | {} | {meaning} |\n", source.tag)
        };
        let rows: String = KEYS.iter().map(row).collect();
        format!("| Key | Default | Values | Source | Meaning |\n|---|---|---|---|---|\n{rows}")
    }

    /// Where the value of the key `name` comes from.
    pub(in crate::machine) fn provenance(&self, name: &str) -> Provenance {
        // A registered part's own costs are named after the key that selects it.
        let is_named =
            |key: &&MachineKey| name == key.name || name.rsplit_once('.').is_some_and(|(part, _)| part == key.name);
        let key = KEYS.iter().find(is_named).expect("the key is declared");
        if self.changed(key).is_some() {
            return Provenance { text: self.overrides.place(&[&key.name]).into(), is_assumed: true };
        }
        let is_interpolated = |cache: &CacheConfig| cache.is_interpolated() && name.starts_with(cache.level.name);
        let remark = if [&self.l1, &self.l2].into_iter().any(is_interpolated) { ", interpolated" } else { "" };
        Provenance { text: format!("{}{remark}", key.source.text), is_assumed: *key.source == ASSUMED }
    }

    /// The levels that take a figure from the table of banks, though it lacks their shape.
    pub fn interpolated_levels(&self) -> Vec<&'static str> {
        let uses_table = |level: &str| {
            KEYS.iter().any(|key| *key.source == CACTI && key.name.starts_with(level) && self.changed(key).is_none())
        };
        let levels = [&self.l1, &self.l2].into_iter().filter(|cache| cache.is_interpolated() && cache.mode.has_banks());
        levels.map(|cache| cache.level.name).filter(|level| uses_table(level)).collect()
    }

    fn changed(&self, key: &MachineKey) -> Option<&str> {
        self.overrides.value(&key.name).filter(|value| !key.is_default(value))
    }
}

fn as_toml(value: &str) -> String {
    value.parse::<f64>().map_or_else(|_| toml::Value::from(value).to_string(), |number| number.to_string())
}
