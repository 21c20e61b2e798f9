//! The keys of one cache level, and the shapes that they can describe.

use serde::Serialize;

use super::Settings;
use super::values::{count, size};
use crate::Result;
use crate::error::{choose, mistake};
use crate::machine::Cycle;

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
    pub mshrs: usize,
    pub latency: Cycle,
    pub read_cycles: Cycle,
    pub write_cycles: Cycle,
    pub fill_cycles: Cycle,
}

/// Who uses a level's banks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Mode {
    /// A crossbar joins every requester to every bank.
    Shared,
}

/// Where a line goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Mapping {
    /// Line n is in bank `n % banks`, set `(n / banks) % sets`.
    Interleaved,
    /// Line n is in bank `(n ^ (n / sets)) % banks`, set `n % sets`.
    Xor,
}

impl Mapping {
    /// The bank and the set of `line`.
    pub(crate) fn locate(self, line: u32, banks: u32, sets: u32) -> (u32, u32) {
        match self {
            Self::Interleaved => (line % banks, line / banks % sets),
            Self::Xor => ((line ^ (line / sets)) % banks, line % sets),
        }
    }
}

impl CacheConfig {
    /// The chip has `copies` of this cache, and `auto_banks` is what `banks = "auto"` stands for.
    pub(super) fn resolve(
        settings: &Settings,
        level: &str,
        line_size: usize,
        copies: usize,
        auto_banks: usize,
    ) -> Result<Self> {
        let key = |name: &str| format!("{level}.{name}");
        let mappings = [("interleaved", Mapping::Interleaved), ("xor", Mapping::Xor)];
        let cache = Self {
            mode: settings.get(&key("mode"), |text| choose("mode", text, &[("shared", Mode::Shared)]))?,
            banks: settings.get(&key("banks"), |text| {
                if text.eq_ignore_ascii_case("auto") { Ok(auto_banks) } else { count(text, 1..=MOST_BANKS / copies) }
            })?,
            bank_size: settings.get(&key("bank_size"), |text| size(text, line_size..=MOST_LINES * line_size))?,
            ways: settings.count(&key("ways"), 1 << 16)?,
            mapping: settings.get(&key("mapping"), |text| choose("mapping", text, &mappings))?,
            mshrs: settings.count(&key("mshrs"), 1 << 12)?,
            latency: settings.cycles(&key("latency"), 1)?,
            read_cycles: settings.cycles(&key("read_cycles"), 0)?,
            write_cycles: settings.cycles(&key("write_cycles"), 0)?,
            fill_cycles: settings.cycles(&key("fill_cycles"), 0)?,
        };

        let Self { banks, bank_size, ways, .. } = cache;
        let (set_size, lines) = (ways * line_size, bank_size / line_size);
        let blame = |names: &[&str], error| {
            let keys: Vec<String> = names.iter().map(|name| key(name)).chain(["line_size".into()]).collect();
            Err(settings.blame(&keys.iter().map(String::as_str).collect::<Vec<_>>(), error))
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
            return blame(&["bank_size", "ways"], error);
        }
        if copies * banks * lines > MOST_LINES {
            let error = mistake!(
                "{} banks of {bank_size} bytes are past the limit of {MOST_LINES} lines in a level; \
                 the nearest valid is {level}.bank_size = {}",
                copies * banks,
                MOST_LINES / (copies * banks * ways) * set_size
            );
            return blame(&["bank_size", "banks"], error);
        }
        if cache.mapping == Mapping::Xor && bank_size == set_size && banks > 1 {
            let error = mistake!(
                "with a single set, the xor mapping would put every line in bank 0; \
                 the nearest valid is {level}.mapping = \"interleaved\" or {level}.bank_size = {}",
                2 * set_size
            );
            return blame(&["bank_size", "ways", "mapping"], error);
        }
        Ok(cache)
    }
}
