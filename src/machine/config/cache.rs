//! The keys of one cache level, and the shapes that they can describe.

use serde::Serialize;

use super::values::{count, number, size};
use super::{MOST_CYCLES, Settings, sram};
use crate::Result;
use crate::error::mistake;
use crate::machine::Cycle;
use crate::program::Mode;

const MOST_BANKS: usize = 1 << 16;
/// In one level, over all tiles: 512 MiB of 64-byte lines.
const MOST_LINES: usize = 1 << 23;

/// The `l1` or `l2` keys.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[allow(missing_docs)]
#[non_exhaustive]
pub struct CacheConfig {
    pub mode: Mode,
    pub banks: usize,
    pub bank_size: usize,
    pub ways: usize,
    pub mapping: Mapping,
    pub replacement: Replacement,
    pub ports: usize,
    pub mshrs: usize,
    pub latency: Cycle,
    pub crossbar_latency: Cycle,
    pub read_cycles: Cycle,
    pub write_cycles: Cycle,
    pub fill_cycles: Cycle,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub prefetcher: Option<Prefetcher>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub prefetch_degree: Option<u64>,
    pub read_pj: f64,
    pub write_pj: f64,
    pub leakage_mw: f64,
    pub area_mm2: f64,
    #[serde(skip)]
    pub(crate) level: Place,
    /// Whether the table of banks lacks this shape.
    #[serde(skip)]
    pub(crate) is_interpolated: bool,
}

choices! {
    /// Where a line goes.
    Mapping {
        /// Line n is in bank `n % banks`, set `(n / banks) % sets`.
        Interleaved = "interleaved",
        /// Line n is in bank `(n ^ (n / sets)) % banks`, set `n % sets`.
        Xor = "xor",
    }
    /// Which line of a full set has to go.
    Replacement {
        /// The one that was used longest ago.
        Lru = "lru",
        /// The one that arrived first.
        Fifo = "fifo",
        /// Any, by a seeded draw.
        Random = "random",
    }
    /// What fetches lines into L1 before they are asked for.
    Prefetcher {
        /// Nothing.
        None = "none",
        /// Fetches the lines after one that missed, and after a prefetched one on its first use.
        NextLine = "next-line",
        /// Follows each load or store instruction whose address has taken the same step twice.
        Stride = "stride",
    }
}

/// Where a level stands on the chip.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Place {
    pub name: &'static str,
    /// How many of it the chip has.
    pub copies: usize,
    /// The GPEs or tiles that use each, and what to call one.
    pub users: usize,
    pub user: &'static str,
    /// Bits in one access to a bank.
    pub width: usize,
}

impl CacheConfig {
    /// What a hit takes.
    pub fn hit_latency(&self) -> Cycle {
        self.latency + if self.mode.is_divided() { 0 } else { self.crossbar_latency }
    }

    /// The banks that one core or tile can reach.
    pub fn banks_per_cache(&self) -> usize {
        if self.mode.is_divided() { self.banks / self.level.users } else { self.banks }
    }

    /// The bytes that they hold.
    pub fn capacity(&self) -> usize {
        self.banks_per_cache() * self.bank_size
    }

    /// How many lines ahead `prefetcher` fetches here; 0 unless it is the one in use.
    pub(crate) fn degree_of(&self, prefetcher: Prefetcher) -> u64 {
        self.prefetch_degree.filter(|_| self.prefetcher == Some(prefetcher) && self.mode.is_cache()).unwrap_or(0)
    }

    pub(super) fn resolve(settings: &Settings, level: Place, line_size: usize, clock_mhz: usize) -> Result<Self> {
        let (key, is_l1) = (|name: &str| format!("{}.{name}", level.name), level.name == "l1");
        let modes: Vec<_> = Mode::NAMES.into_iter().filter(|&(_, mode)| is_l1 || mode != Mode::Scratchpad).collect();
        let mode = settings.choice(&key("mode"), &modes)?;
        let bank_size = settings.get(&key("bank_size"), |text| size(text, line_size..=MOST_LINES * line_size))?;
        let (ways, ports) = (settings.count(&key("ways"), 1 << 16)?, settings.count(&key("ports"), 64)?);

        let ([access_ns, read_pj, write_pj, leakage_mw, area_mm2], is_listed) =
            sram::look_up(bank_size, if mode == Mode::Scratchpad { 0 } else { ways }, level.width);
        let growth = 1.0 + settings.cost("area.port_growth")? * (ports - 1) as f64;
        let cost = |name, auto: f64| settings.or_auto(&key(name), auto * growth, |text| number(text, 0.0..=1e9));
        let access_cycles = (access_ns * clock_mhz as f64 / 1000.0).ceil() as usize;

        let cache = Self {
            mode,
            banks: settings.or_auto(&key("banks"), level.users, |text| count(text, 1..=MOST_BANKS / level.copies))?,
            bank_size,
            ways,
            mapping: settings.choice(&key("mapping"), Mapping::NAMES)?,
            replacement: settings.choice(&key("replacement"), Replacement::NAMES)?,
            ports,
            mshrs: settings.count(&key("mshrs"), 1 << 12)?,
            latency: settings.or_auto(&key("latency"), access_cycles, |text| count(text, 1..=MOST_CYCLES))? as Cycle,
            crossbar_latency: settings.cycles(&key("crossbar_latency"), 0)?,
            read_cycles: settings.cycles(&key("read_cycles"), 0)?,
            write_cycles: settings.cycles(&key("write_cycles"), 0)?,
            fill_cycles: settings.cycles(&key("fill_cycles"), 0)?,
            prefetcher: is_l1.then(|| settings.choice("l1.prefetcher", Prefetcher::NAMES)).transpose()?,
            prefetch_degree: is_l1.then(|| settings.count("l1.prefetch_degree", 64).map(|n| n as u64)).transpose()?,
            read_pj: cost("read_pj", read_pj)?,
            write_pj: cost("write_pj", write_pj)?,
            leakage_mw: cost("leakage_mw", leakage_mw)?,
            area_mm2: cost("area_mm2", area_mm2)?,
            level,
            is_interpolated: !is_listed || line_size != sram::LINE_SIZE || ports > 1,
        };
        cache.check_shape(settings, line_size).map(|()| cache)
    }

    pub(super) fn check_shape(&self, settings: &Settings, line_size: usize) -> Result<()> {
        let Self { mode, banks, bank_size, ways, level: Place { name: level, copies, users, user, .. }, .. } = *self;
        let (set_size, lines) = (ways * line_size, bank_size / line_size);
        let blame = |names: &[&str], others: &[&str], error| {
            let keys: Vec<String> = names.iter().map(|name| format!("{level}.{name}")).collect();
            Err(settings
                .blame(&keys.iter().map(String::as_str).chain(others.iter().copied()).collect::<Vec<_>>(), error))
        };
        if bank_size % set_size != 0 {
            let nearest_size = ((bank_size + set_size / 2) / set_size).max(1) * set_size;
            let divisors = (1..=lines).filter(|divisor| bank_size % (divisor * line_size) == 0);
            let or_ways =
                divisors.min_by_key(|divisor| divisor.abs_diff(ways)).map(|ways| format!(" or {level}.ways = {ways}"));
            let error = mistake!(
                "{level}.bank_size of {bank_size} bytes is not a whole number of sets of {ways} ways of {line_size} bytes; \
                 the nearest valid is {level}.bank_size = {nearest_size}{}",
                or_ways.unwrap_or_default()
            );
            return blame(&["bank_size", "ways"], &["line_size"], error);
        }
        if copies * banks * lines > MOST_LINES {
            let error = mistake!(
                "{} banks of {bank_size} bytes are past the limit of {MOST_LINES} lines in a level; \
                 the nearest valid is {level}.bank_size = {}",
                copies * banks,
                MOST_LINES / (copies * banks * ways) * set_size
            );
            return blame(&["bank_size", "banks"], &["line_size"], error);
        }
        if mode.is_divided() && banks % users != 0 {
            let error = mistake!(
                "in the mode {mode}, each {user} needs as many banks as the next, and {banks} do not divide by {users}; \
                 the nearest valid is {level}.banks = {}",
                ((banks + users / 2) / users).max(1) * users
            );
            return blame(&["mode", "banks"], &[], error);
        }
        if self.mapping == Mapping::Xor && bank_size == set_size && self.banks_per_cache() > 1 {
            let error = mistake!(
                "with a single set, the xor mapping would put every line in bank 0; \
                 the nearest valid is {level}.mapping = \"interleaved\" or {level}.bank_size = {}",
                2 * set_size
            );
            return blame(&["bank_size", "ways", "mapping"], &["line_size"], error);
        }
        Ok(())
    }
}
