//! The keys of one cache level, and the shapes that they can describe.

use super::costs::COST;
use super::overrides::Overrides;
use super::values::{OrAuto, PartNames, SizeRange, is_auto};
use super::{MOST_CYCLES, USUAL_LINE_SIZE, sram};
use crate::Result;
use crate::error::mistake;
use crate::machine::{PrefetcherBuilder, Registered, ReplacementBuilder};
use crate::program::{Cycle, Mode};

const MOST_BANKS: usize = 1 << 16;
/// In one level, over all tiles: 512 MiB of 64-byte lines.
const MOST_LINES: usize = 1 << 23;

keys! {
    /// The `l1` or `l2` keys.
    #[derive(Copy)]
    pub struct CacheConfig(level: LevelLayout) {
        mode: Mode = "shared", &level.modes()[..], PAPER, "How the banks are used. Private ones belong to a GPE in L1, and a tile in L2.";
        banks: usize = "auto", OrAuto(1..=MOST_BANKS / level.copies), PAPER, "\"auto\" is one for each GPE of a tile in L1, and each tile in L2.";
        bank_size: usize = "4KiB", SizeRange(level.line_size..=MOST_LINES * level.line_size), PAPER, "Bytes, or a number with KiB or MiB." if has_shape;
        ways: usize = 4, 1..=1 << 16, ASSUMED, "Lines in a set." if has_shape && has_tags;
        mapping: Mapping = "interleaved", Mapping::NAMES, ASSUMED, "From a line to its bank and set.";
        replacement: Registered<ReplacementBuilder> = "lru", PartNames, ASSUMED, "Which line of a full set is evicted." if is_cache;
        ports: usize = 1, 1..=64, ASSUMED, "Requests that a bank serves at once.";
        mshrs: usize = 8, 1..=1 << 12, ASSUMED, "Misses under way, per bank. With all of them busy, it accepts nothing.";
        latency: Cycle = "auto", OrAuto(1..=MOST_CYCLES), CACTI, "Of a bank; \"auto\" is its access time, rounded up to whole cycles.";
        crossbar_latency: Cycle = 2 | 3, 0..=MOST_CYCLES, GEM5, "Added to a hit, unless the banks are private or scratchpads." if has_crossbar;
        read_cycles: Cycle = 1, 0..=MOST_CYCLES, GEM5, "How long a load, or in L2 a request for a line, holds a port.";
        write_cycles: Cycle = 2 | 5, 0..=MOST_CYCLES, GEM5, "How long a store, or in L2 a write-back of 64 bytes, holds it.";
        fill_cycles: Cycle = 5 | 2, 0..=MOST_CYCLES, GEM5, "How long an arriving line of 64 bytes holds the bank's return path.";
        prefetcher: Registered<PrefetcherBuilder> = "none", PartNames, ASSUMED, "What fetches lines before they are asked for." if is_cache;
        prefetch_degree: u64 = 2, 1..=64, ASSUMED, "Lines that it fetches ahead." if is_cache && has_prefetcher;
        prefetch_queue: usize = 32, 1..=1 << 10, GEM5, "Prefetches that can wait at a bank. A full queue drops its oldest." if is_cache && has_prefetcher;
        read_pj: f64 = "auto", OrAuto(COST), CACTI, "Energy to read 32 bits of a bank in L1, and 128 in L2." if has_banks;
        write_pj: f64 = "auto", OrAuto(COST), CACTI, "Energy to write them." if has_banks;
        leakage_mw: f64 = "auto", OrAuto(COST), CACTI, "Of a bank." if has_banks;
        area_mm2: f64 = "auto", OrAuto(COST), CACTI, "Of a bank." if has_banks;
    }
}

choices! {
    /// Where a line goes.
    Mapping {
        /// Line n is in bank `n % banks`, set `(n / banks) % sets`.
        Interleaved = "interleaved",
        /// Line n is in bank `(n ^ (n / sets)) % banks`, set `n % sets`.
        Xor = "xor",
    }
}

/// Where a level stands on the chip.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct LevelLayout {
    pub name: &'static str,
    /// How many of it the chip has.
    pub copies: usize,
    /// The GPEs or tiles that use each, and what to call one.
    pub users: usize,
    pub user: &'static str,
    /// Bits in one access to a bank.
    pub width: usize,
    pub line_size: usize,
}

impl LevelLayout {
    pub(super) fn l1(tiles: usize, gpes_per_tile: usize, line_size: usize) -> Self {
        Self { name: "l1", copies: tiles, users: gpes_per_tile, user: "GPE", width: 32, line_size }
    }

    pub(super) fn l2(tiles: usize, line_size: usize) -> Self {
        Self { name: "l2", copies: 1, users: tiles, user: "tile", width: 128, line_size }
    }

    /// Those that it can be in.
    fn modes(&self) -> Vec<(&'static str, Mode)> {
        Mode::NAMES
            .into_iter()
            .filter(|&(_, mode)| self.name == "l1" || !matches!(mode, Mode::Scratchpad | Mode::Coherent))
            .collect()
    }
}

impl CacheConfig {
    /// What a hit takes.
    pub fn hit_latency(&self) -> Cycle {
        let crossbar = if self.mode.is_divided() { 0 } else { self.crossbar_latency };
        if self.level.name == "l1" {
            return self.latency + crossbar;
        }
        // L2 answers with a line, of which it sends `width` bits in a cycle.
        let cycles_for = |bytes: usize| (8 * bytes).div_ceil(self.level.width) as Cycle;
        self.latency + (crossbar + cycles_for(self.level.line_size)).saturating_sub(cycles_for(USUAL_LINE_SIZE))
    }

    /// How long a read and a write hold a port. In L2 a write brings a line.
    pub(crate) fn port_cycles(&self) -> [Cycle; 2] {
        [
            self.read_cycles,
            if self.level.name == "l1" { self.write_cycles } else { self.line_cycles(self.write_cycles) },
        ]
    }

    /// How long a line holds a path that one of 64 bytes holds for `cycles`. Of several, the first carries the address.
    pub(crate) fn line_cycles(&self, cycles: Cycle) -> Cycle {
        let address = Cycle::from(cycles > 1);
        address + ((cycles - address) * self.level.line_size as Cycle).div_ceil(USUAL_LINE_SIZE as Cycle)
    }

    /// The banks that one core or tile can reach.
    pub fn banks_per_cache(&self) -> usize {
        if self.mode.is_divided() { self.banks / self.level.users } else { self.banks }
    }

    /// The caches on the chip, each with so many banks.
    pub fn caches(&self) -> usize {
        self.level.copies * self.banks / self.banks_per_cache()
    }

    /// The bytes that one of them holds.
    pub fn capacity(&self) -> usize {
        self.banks_per_cache() * self.bank_size
    }

    /// A bank's figures, and whether the table of banks has its shape.
    fn look_up(&self) -> (sram::Figures, bool) {
        let (bytes, ways) = match self.mode {
            Mode::Scratchpad => (self.bank_size, 0),
            // Without banks, it keeps the latency of a small one.
            Mode::Off => (4096, 4),
            _ => (self.bank_size, self.ways),
        };
        sram::look_up(bytes, ways, self.level.width)
    }

    /// Whether the table of banks lacks this shape.
    pub(super) fn is_interpolated(&self) -> bool {
        !self.look_up().1 || self.level.line_size != USUAL_LINE_SIZE || self.ports > 1
    }

    /// Works out the keys that are "auto".
    pub(super) fn fill_in(&mut self, overrides: &Overrides, clock_mhz: usize, port_growth: f64) {
        let level = self.level;
        let is_left = |name: &str| overrides.value(&format!("{}.{name}", level.name)).is_none_or(is_auto);
        let [access_ns, read_pj, write_pj, leakage_mw, area_mm2] = self.look_up().0;
        if is_left("banks") {
            self.banks = level.users;
        }
        if is_left("latency") {
            self.latency = (access_ns * clock_mhz as f64 / 1000.0).ceil() as Cycle;
        }
        // We assume a tag of 4 bytes for each line.
        let with_tags =
            |line_size: usize| if self.mode == Mode::Scratchpad { 1.0 } else { 1.0 + 4.0 / line_size as f64 };
        let cells = with_tags(level.line_size) / with_tags(USUAL_LINE_SIZE);
        let growth = 1.0 + port_growth * (self.ports - 1) as f64;
        for (name, cost, of_one_port) in [
            ("read_pj", &mut self.read_pj, read_pj),
            ("write_pj", &mut self.write_pj, write_pj),
            ("leakage_mw", &mut self.leakage_mw, leakage_mw * cells),
            ("area_mm2", &mut self.area_mm2, area_mm2 * cells),
        ] {
            if is_left(name) {
                *cost = of_one_port * growth;
            }
        }
    }

    pub(super) fn check_shape(&self, overrides: &Overrides) -> Result<()> {
        let Self { mode, banks, bank_size, ways, .. } = *self;
        let LevelLayout { name: level, copies, users, user, line_size, .. } = self.level;
        let (set_size, lines) = (ways * line_size, bank_size / line_size);
        let blame = |names: &[&str], others: &[&str], error| {
            let keys: Vec<String> = names.iter().map(|name| format!("{level}.{name}")).collect();
            Err(overrides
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
            return blame(&["mode", "banks"], &["tiles", "gpes_per_tile"], error);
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
