//! A machine explains itself.

use super::keys::{self, Key};
use super::settings::PRESETS;
use super::{CacheConfig, Config};
use crate::machine::Source;

impl Config {
    /// Each preset's name, and a sentence on it.
    pub fn presets() -> impl Iterator<Item = (&'static str, &'static str)> {
        PRESETS.iter().map(|&(name, text)| (name, text.lines().next().unwrap_or_default().trim_start_matches("# ")))
    }

    /// A machine file that sets every key as this machine does, each with its unit, default and source.
    pub fn explained(&self) -> String {
        let as_toml = |value: &str| match value.parse::<f64>() {
            Ok(number) => number.to_string(),
            Err(_) => toml::Value::from(value).to_string(),
        };
        keys::explained(|key| self.changed(key).map(as_toml))
    }

    /// Every key with its default, source and meaning, as a Markdown table.
    pub fn key_table() -> String {
        let row = |Key { name, default, source, meaning }: &Key| {
            format!("| `{name}` | `{default}` | {source} | {meaning} |\n")
        };
        format!("| Key | Default | Source | Meaning |\n|---|---|---|---|\n{}", keys::all().map(row).collect::<String>())
    }

    /// Where the value of the key `name` comes from.
    pub(in crate::machine) fn source_of(&self, name: &str) -> Source {
        let key = keys::all().find(|key| key.name == name).expect("the first preset lists every key");
        if self.changed(key).is_some() {
            return Source { text: self.settings.latest(&[name]).place.clone(), is_assumed: true };
        }
        let is_interpolated = |cache: &CacheConfig| cache.is_interpolated && name.starts_with(cache.level.name);
        let remark = if [self.l1, self.l2].iter().any(is_interpolated) { ", interpolated" } else { "" };
        Source { text: format!("{}{remark}", keys::source_in_full(key.source)), is_assumed: key.source == "assumed" }
    }

    /// The levels that take a figure from the table of banks, though it lacks their shape.
    pub fn interpolated_levels(&self) -> Vec<&'static str> {
        let uses_table = |level: &str| {
            keys::all().any(|key| key.source == "cacti" && key.name.starts_with(level) && self.changed(key).is_none())
        };
        let levels = [self.l1, self.l2].into_iter().filter(|cache| cache.is_interpolated && cache.mode.has_banks());
        levels.map(|cache| cache.level.name).filter(|level| uses_table(level)).collect()
    }

    fn changed(&self, key: &Key) -> Option<&str> {
        let value = &self.settings.latest(&[&key.name]).value;
        Some(value.as_str()).filter(|value| !value.eq_ignore_ascii_case(key.default.trim_matches('"')))
    }
}
