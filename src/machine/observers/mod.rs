//! The reasons behind a machine's numbers. Observers change no result, and cost nothing unless they are asked for.

mod level;
mod sites;
mod stack;
mod timeline;

use std::collections::BTreeMap;
use std::ops::Range;

pub use level::ArrayCounts;
pub(super) use level::LevelWatch;
use serde::Serialize;
pub use sites::SiteCounts;
use sites::Sites;
pub use timeline::Timeline;

use super::{Cause, Cycle};
use crate::program::{ArrayId, Arrays, CoreId, Site, Step};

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
    /// Each instruction's stalls and misses.
    #[serde(skip)]
    pub sites: BTreeMap<Site, SiteCounts>,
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
    pub sites: Sites,
    /// Each array's name and bytes, by its number.
    arrays: Vec<(&'static str, u64)>,
    /// By site, modulo their number: the array that it used last, where that lies, and the version of the names then.
    last_arrays: Box<[(ArrayId, Range<u64>, u64); 256]>,
}

impl Observers {
    pub fn new(cores: usize) -> Self {
        let last_arrays = Box::new([const { (0, 0..0, 0) }; _]);
        Self { timeline: Timeline::new(cores), sites: Sites::default(), arrays: Vec::new(), last_arrays }
    }

    /// The array that a step touches. An instruction mostly stays in one, which saves the search.
    #[inline(always)]
    pub fn array_of(&mut self, step: Step, arrays: &Arrays) -> ArrayId {
        let (array, addresses, version) = &mut self.last_arrays[step.site().index() % 256];
        if *version != arrays.version() || !addresses.contains(&step.operand) {
            ((*array, *addresses), *version) = (arrays.locate(step.operand), arrays.version());
        }
        *array
    }

    /// Notes that `core` has waited at the instruction at `site`. An idle core is at none.
    pub fn stall(&mut self, core: CoreId, site: Site, cycles: Range<Cycle>, cause: Cause) {
        if cause != Cause::Idle {
            self.sites.of(site).stalls[cause] += cycles.end - cycles.start;
        }
        self.timeline.record(core, cycles, cause);
    }

    /// Takes the names of the arrays at the end of a run. Those of earlier runs keep their numbers.
    pub fn name_arrays(&mut self, arrays: &Arrays) {
        self.arrays = arrays.names().collect();
    }

    pub fn report(&self, l1: &LevelWatch, l2: &LevelWatch, end: Cycle) -> Observations {
        let record = |(number, &(name, bytes))| {
            let [l1, l2] = [l1, l2].map(|level| level.arrays.get::<usize>(number).copied().unwrap_or_default());
            ArrayRecord { name, bytes, l1, l2 }
        };
        let arrays =
            self.arrays.iter().enumerate().map(record).filter(|array| array.l1.accesses() + array.l2.accesses() > 0);
        let mut timeline = self.timeline.clone();
        timeline.reach(end);
        timeline.end = end;
        let sites = self.sites.0.iter().map(|(&site, &counts)| (site, counts)).collect();
        Observations { arrays: arrays.collect(), l1: LevelRecord::of(l1), l2: LevelRecord::of(l2), timeline, sites }
    }
}
