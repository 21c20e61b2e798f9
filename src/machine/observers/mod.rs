//! The reasons behind a machine's numbers. Observers change no result, and cost nothing unless they are asked for.

mod level;
mod stack;
mod timeline;

pub use level::ArrayCounts;
pub(super) use level::LevelWatch;
use serde::Serialize;
pub use timeline::Timeline;

use crate::program::Launch;

/// What the observers of a [`Machine`](super::Machine) saw.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Observations {
    /// In the order of their first launch.
    pub arrays: Vec<ArrayRecord>,
    /// All L1s.
    pub l1: LevelRecord,
    /// All L2s.
    pub l2: LevelRecord,
    /// Each core's waits over time.
    #[serde(skip)]
    pub timeline: Timeline,
}

/// All arrays of one name.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ArrayRecord {
    /// As the kernel named them, or `other` for what lies outside any.
    pub name: &'static str,
    /// Their size.
    pub bytes: u64,
    /// Their accesses at L1.
    pub l1: ArrayCounts,
    /// Requests for their lines at L2.
    pub l2: ArrayCounts,
}

/// One level, over all its caches.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct LevelRecord {
    /// Accesses and write-backs, by bank.
    pub bank_loads: Vec<u64>,
    /// Entry n holds the misses that fully associative LRU caches of n lines would have. Larger ones have the last.
    #[serde(skip)]
    misses_by_lines: Vec<u64>,
    /// Whether lines were invalidated, or the caches emptied.
    pub was_emptied: bool,
}

impl LevelRecord {
    fn of(watch: &LevelWatch) -> Self {
        let mut misses_by_lines = vec![watch.arrays.iter().map(ArrayCounts::accesses).sum()];
        watch
            .distances
            .iter()
            .enumerate()
            .for_each(|(lines, hits)| misses_by_lines.push(misses_by_lines[lines] - hits));
        Self { bank_loads: watch.banks.clone(), misses_by_lines, was_emptied: watch.was_emptied }
    }

    /// The misses that the same accesses would have, were each cache fully associative, LRU, and `lines` long.
    pub fn misses_with(&self, lines: usize) -> u64 {
        self.misses_by_lines[lines.min(self.lines_needed())]
    }

    /// The fewest lines with which only compulsory misses are left.
    pub fn lines_needed(&self) -> usize {
        self.misses_by_lines.len() - 1
    }
}

/// The observers that do not sit in a level.
pub(super) struct Observers {
    pub timeline: Timeline,
    /// Each array's name and bytes, by its number.
    arrays: Vec<(&'static str, u64)>,
}

impl Observers {
    pub fn new(cores: usize) -> Self {
        Self { timeline: Timeline::new(cores), arrays: vec![("other", 0)] }
    }

    /// The array's number for each of the launch's allocations. Names past the last number count as `other`.
    pub fn number_arrays(&mut self, launch: Launch) -> Vec<u8> {
        self.arrays.iter_mut().for_each(|(_, bytes)| *bytes = 0);
        let number = |allocation: &crate::program::Allocation| {
            let known = self.arrays.iter().position(|&(name, _)| name == allocation.name);
            let number = u8::try_from(known.unwrap_or(self.arrays.len())).unwrap_or(0);
            if usize::from(number) == self.arrays.len() {
                self.arrays.push((allocation.name, 0));
            }
            self.arrays[usize::from(number)].1 += allocation.addresses.end - allocation.addresses.start;
            number
        };
        launch.arrays.iter().map(number).collect()
    }

    pub fn report(&self, l1: &LevelWatch, l2: &LevelWatch, end: super::Cycle) -> Observations {
        let counts = l1.arrays.iter().zip(&l2.arrays);
        let arrays =
            self.arrays.iter().zip(counts).map(|(&(name, bytes), (&l1, &l2))| ArrayRecord { name, bytes, l1, l2 });
        let mut timeline = self.timeline.clone();
        timeline.reach(end);
        timeline.end = end;
        let arrays = arrays.filter(|array| array.l1.accesses() + array.l2.accesses() > 0).collect();
        Observations { arrays, l1: LevelRecord::of(l1), l2: LevelRecord::of(l2), timeline }
    }
}
