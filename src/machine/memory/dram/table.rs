//! Reads a DRAM standard from its table: one that is built in, or a user's file.

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use indexmap::IndexMap;
use serde_json::{Map, Value};

use super::{PagePolicy, Picoseconds, Standard};
use crate::document::{Entry, entries};
use crate::error::{choose, mistake, require, unknown};
use crate::machine::values::{count, number, size};
use crate::{Result, files};

macro_rules! tables {
    ($($name:literal),*) => { &[$(($name, include_str!(concat!("../../../../hw_configs/dram/", $name, ".toml")))),*] };
}

const MOST_FILES: usize = 16;
const PAGE_POLICIES: [(&str, PagePolicy); 2] =
    [("open-adaptive", PagePolicy::OpenAdaptive), ("close-adaptive", PagePolicy::CloseAdaptive)];

impl Standard {
    /// Each built-in standard's name and table. The first lists every key, with its meaning.
    pub const BUILT_IN: &[(&str, &str)] = tables!["ddr4-2400", "hbm", "hbm2", "lpddr3-1600"];

    /// `name` is a built-in standard or a TOML file.
    pub fn load(name: &str) -> Result<Self> {
        let mut table = Table { name, entries: IndexMap::new(), files: Vec::new(), values: Map::new() };
        table.add(name, Path::new(""))?;
        let standard = table.read()?;
        table.check(&standard)?;
        Ok(standard)
    }
}

struct Table<'a> {
    name: &'a str,
    /// By key, the most recently set last.
    entries: IndexMap<String, Entry>,
    files: Vec<PathBuf>,
    /// Those that have been read.
    values: Map<String, Value>,
}

impl Table<'_> {
    /// Adds a standard's keys, on top of those of the one that it extends.
    fn add(&mut self, name: &str, folder: &Path) -> Result<()> {
        let path = folder.join(name);
        let layer = match choose("DRAM standard", name, Standard::BUILT_IN) {
            Ok(text) => entries(text, &format!("standard {name}"))?,
            Err(error) if path.extension().is_none() && !path.exists() => return Err(error),
            Err(_) => {
                require!(self.files.len() < MOST_FILES, "{}: the files extend each other in a circle", path.display());
                self.files.push(path.clone());
                entries(&files::read_text(&path)?, &path.display().to_string())?
            }
        };
        let find = |key: &str| layer.iter().find(|entry| entry.key == key);
        if let Some(entry) = find("version").filter(|entry| entry.values != ["1"]) {
            let (place, version) = (&entry.place, entry.values.join(", "));
            return Err(mistake!("{place}: this tilesim reads DRAM standards of version 1, not {version}"));
        }
        if let Some(extends) = find("extends") {
            let is_outermost = self.files.len() == 1;
            self.add(&extends.one(|name| Ok(name.to_string()))?, path.parent().unwrap_or(folder))
                .map_err(|error| if is_outermost { error.at(&extends.place) } else { error })?;
        }
        // New energies do not have the source of those that they replace.
        if layer.iter().any(|entry| entry.key.ends_with("_pj")) {
            self.entries.shift_remove("energy_source");
        }
        let known = entries(Standard::BUILT_IN[0].1, "")?;
        for entry in layer.into_iter().filter(|entry| entry.key != "extends") {
            if known.iter().all(|known| known.key != entry.key) {
                return Err(unknown("key", &entry.key, known.iter().map(|known| known.key.as_str())).at(entry.place));
            }
            self.entries.shift_remove(&entry.key);
            self.entries.insert(entry.key.clone(), entry);
        }
        Ok(())
    }

    fn read(&mut self) -> Result<Standard> {
        Ok(Standard {
            ranks: self.count("ranks", 1..=8)?,
            banks: self.count("banks", 1..=64)?,
            bank_groups: self.count("bank_groups", 1..=64)?,
            row_size: self.get("row_size", |text| size(text, 1..=1 << 20))?,
            burst_size: self.get("burst_size", |text| size(text, 4..=4096))?,
            t_burst: self.time("t_burst_ns", 0.001)?,
            t_ccd_l: self.time("t_ccd_l_ns", 0.001)?,
            t_rcd: self.time("t_rcd_ns", 0.0)?,
            t_rcd_wr: self.time("t_rcd_wr_ns", 0.0)?,
            t_cl: self.time("t_cl_ns", 0.0)?,
            t_cwl: self.time("t_cwl_ns", 0.0)?,
            t_rp: self.time("t_rp_ns", 0.0)?,
            t_ras: self.time("t_ras_ns", 0.0)?,
            t_rrd: self.time("t_rrd_ns", 0.0)?,
            t_rrd_l: self.time("t_rrd_l_ns", 0.0)?,
            t_faw: self.time("t_faw_ns", 0.0)?,
            t_wr: self.time("t_wr_ns", 0.0)?,
            t_rtp: self.time("t_rtp_ns", 0.0)?,
            t_wtr: self.time("t_wtr_ns", 0.0)?,
            t_wtr_l: self.time("t_wtr_l_ns", 0.0)?,
            t_rtw: self.time("t_rtw_ns", 0.0)?,
            t_cs: self.time("t_cs_ns", 0.0)?,
            t_rfc: self.time("t_rfc_ns", 0.0)?,
            t_refi: self.time("t_refi_ns", 0.001)?,
            frontend: self.time("frontend_ns", 0.0)?,
            backend: self.time("backend_ns", 0.0)?,
            read_queue: self.count("read_queue", 1..=1024)?,
            write_queue: self.count("write_queue", 1..=1024)?,
            write_high_percent: self.count("write_high_percent", 0..=99)?,
            write_low_percent: self.count("write_low_percent", 0..=99)?,
            bursts_per_turn: self.count("bursts_per_turn", 1..=1024)?,
            page_policy: self.choice("page_policy", &PAGE_POLICIES)?,
            bursts_per_activation: self.count("bursts_per_activation", 1..=1 << 20)?,
            bit_pj: self.get("bit_pj", |text| number(text, 0.0..=1e9))?,
            activation_pj: self.get("activation_pj", |text| number(text, 0.0..=1e9))?,
            energy_source: self.entries.get("energy_source").map(|entry| entry.values.join(", ")),
            files: self.files.clone(),
            table: std::mem::take(&mut self.values),
        })
    }

    fn check(&self, standard: &Standard) -> Result<()> {
        let &Standard { banks, bank_groups, row_size, burst_size, .. } = standard;
        self.require(banks % bank_groups == 0, ["banks", "be a multiple of", "bank_groups"])?;
        self.require(row_size % burst_size == 0, ["row_size", "be a multiple of", "burst_size"])?;
        for (long, short, [long_key, short_key]) in [
            (standard.t_ccd_l, standard.t_burst, ["t_ccd_l_ns", "t_burst_ns"]),
            (standard.t_rrd_l, standard.t_rrd, ["t_rrd_l_ns", "t_rrd_ns"]),
            (standard.t_wtr_l, standard.t_wtr, ["t_wtr_l_ns", "t_wtr_ns"]),
        ] {
            self.require(long >= short, [long_key, "be at least", short_key])?;
        }
        let is_ordered = standard.write_high_percent >= standard.write_low_percent;
        self.require(is_ordered, ["write_high_percent", "be at least", "write_low_percent"])?;

        // Otherwise the work that one refresh waits for could last until the next.
        let times = standard.table.iter().filter(|(key, _)| key.starts_with("t_") && *key != "t_refi_ns");
        let least_ns = 2.0 * times.filter_map(|(_, time)| time.as_f64()).sum::<f64>();
        require!(
            standard.t_refi as f64 >= 1000.0 * least_ns,
            "{}: t_refi_ns leaves no time between refreshes; it must be twice all other timings together, {} or more",
            self.entries["t_refi_ns"].place,
            least_ns.ceil()
        );
        Ok(())
    }

    /// Blames two keys that do not fit together on the one that was set last.
    fn require(&self, holds: bool, [first, relation, second]: [&str; 3]) -> Result<()> {
        let [one, other] = [first, second].map(|key| self.entries[key].values.concat());
        let last = self.entries.values().rfind(|entry| entry.key == first || entry.key == second);
        let place = last.map_or(self.name, |entry| &entry.place);
        require!(holds, "{place}: {first} ({one}) must {relation} {second} ({other})");
        Ok(())
    }

    fn get<T: Clone + Into<Value>>(&mut self, key: &str, parse: impl FnMut(&str) -> Result<T>) -> Result<T> {
        let missing = || mistake!("{}: {key} is missing; set it, or start with extends = \"ddr4-2400\"", self.name);
        let value = self.entries.get(key).ok_or_else(missing)?.one(parse)?;
        self.values.insert(key.into(), value.clone().into());
        Ok(value)
    }

    fn count(&mut self, key: &str, range: RangeInclusive<usize>) -> Result<usize> {
        self.get(key, |text| count(text, range.clone()))
    }

    fn time(&mut self, key: &str, least_ns: f64) -> Result<Picoseconds> {
        Ok((1000.0 * self.get(key, |text| number(text, least_ns..=1e9))?).round() as Picoseconds)
    }

    fn choice<T: Copy>(&mut self, key: &str, choices: &[(&str, T)]) -> Result<T> {
        let word = self.get(key, |text| Ok(text.to_lowercase().replace('_', "-")))?;
        self.entries[key].one(|_| choose("value", &word, choices))
    }
}
