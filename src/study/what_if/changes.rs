//! The changes to a machine that are worth a rerun: each resource doubled, and each prefetcher switched on.

use serde_json::Value;

use crate::machine::{CacheConfig, Cause, Config, CoreModel};
use crate::program::Mode;
use crate::study::Measurement;

const PREFETCHERS: [&str; 2] = ["next-line", "stride"];

/// One change to a job's machine.
#[derive(Clone, Debug, Default)]
pub struct Change {
    /// As `KEY=VALUE`.
    pub setting: Option<String>,
    /// The GPEs to use, if they are more than before.
    pub gpes: Option<usize>,
}

impl Change {
    /// The options that make it, for a job that was given `all` GPEs of its chip or not.
    pub fn options(&self, all: bool) -> String {
        let setting = self.setting.iter().map(|setting| format!("--set {setting}"));
        let gpes = self.gpes.filter(|_| !all).map(|gpes| format!("--gpes {gpes}"));
        setting.chain(gpes).collect::<Vec<_>>().join(" ")
    }
}

/// The ways to give a job twice its GPEs: those that the chip has to spare, or else larger tiles or more of them.
pub fn more_gpes(Measurement { machine, gpes, .. }: &Measurement) -> Vec<Change> {
    let with = |setting| Change { setting, gpes: Some(2 * gpes) };
    if 2 * gpes <= machine.gpes() {
        return vec![with(None)];
    }
    ["gpes_per_tile", "tiles"].map(|key| with(doubled(machine, key))).into()
}

/// The other changes, for a job that has cost this. A part that it never used is left alone.
pub fn more_of_the_rest(Measurement { machine, total, .. }: &Measurement) -> Vec<Change> {
    let (counts, mut settings) = (&total.counts, Vec::new());
    for (level, cache, accesses) in [("l1", &machine.l1, counts.l1.accesses), ("l2", &machine.l2, counts.l2.accesses)] {
        if accesses > 0 {
            settings.extend(of_level(machine, level, cache));
        }
    }
    if machine.core.model == CoreModel::Pipelined && counts.l1.accesses > 0 {
        settings.extend(["core.outstanding", "core.store_buffer"].into_iter().filter_map(|key| doubled(machine, key)));
    }
    let keys = [
        ("line_size", counts.l1.misses),
        ("memory.channels", counts.memory.reads + counts.memory.writes),
        (
            "memory.channel_gb_s",
            if machine.memory.dram().is_some() { 0 } else { counts.memory.reads + counts.memory.writes },
        ),
        ("queue.depth", total.gpe_stalls[Cause::Queue]),
    ];
    settings.extend(keys.into_iter().filter(|&(_, uses)| uses > 0).filter_map(|(key, _)| doubled(machine, key)));
    settings.into_iter().map(|setting| Change { setting: Some(setting), gpes: None }).collect()
}

fn of_level(machine: &Config, level: &str, cache: &CacheConfig) -> Vec<String> {
    let (is_cache, prefetches) = (cache.mode.is_cache(), cache.prefetcher.name() != "none");
    let keys = [
        ("banks", true),
        ("bank_size", cache.mode.has_banks()),
        ("ways", is_cache),
        ("ports", true),
        ("mshrs", cache.mode != Mode::Perfect),
        ("prefetch_degree", is_cache && prefetches),
    ];
    let keys = keys.into_iter().filter(|&(_, applies)| applies).map(|(key, _)| format!("{level}.{key}"));
    let others = PREFETCHERS.into_iter().filter(|&name| is_cache && name != cache.prefetcher.name());
    keys.filter_map(|key| doubled(machine, &key))
        .chain(others.map(|name| format!("{level}.prefetcher={name}")))
        .collect()
}

/// The setting that doubles `key`, unless the machine has none of that resource.
fn doubled(machine: &Config, key: &str) -> Option<String> {
    let keys = serde_json::to_value(machine).expect("a machine is a table");
    let value = 2.0 * keys.pointer(&format!("/{}", key.replace('.', "/"))).and_then(Value::as_f64)?;
    let in_kib = key.ends_with("bank_size") && value % 1024.0 == 0.0;
    (value > 0.0).then(|| if in_kib { format!("{key}={}KiB", value / 1024.0) } else { format!("{key}={value}") })
}
