//! The reasons behind a machine's numbers. Observers change no result, and cost nothing unless they are asked for.

mod level;
mod sharing;
mod sites;
mod stack;
mod timeline;

use std::collections::BTreeMap;
use std::ops::Range;

pub use level::ArrayCounts;
pub(super) use level::LevelWatch;
use serde::Serialize;
pub use sharing::SharedLine;
pub use sites::SiteCounts;
use sites::SiteTable;
pub use timeline::Timeline;

use super::{Cause, Cycle, Stalls};
use crate::program::{ArrayId, Arrays, Chunk, CoreId, Locator, Site, Step};

/// What the observers of a [`Machine`](super::Machine) saw.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Observations {
    /// Those that were used, in the order in which they got their names.
    pub arrays: Vec<ArrayRecord>,
    /// All L1s.
    pub l1: LevelRecord,
    /// All L2s.
    pub l2: LevelRecord,
    /// The lines that have had coherence misses, those with the most first.
    pub shared_lines: Vec<SharedLine>,
    /// Each core's waits over time.
    #[serde(skip)]
    pub timeline: Timeline,
    /// Each instruction's stalls and misses.
    #[serde(skip)]
    pub sites: BTreeMap<Site, SiteCounts>,
    /// The cycles, over all cores, of waiting while the caches were emptied. They belong to no instruction.
    #[serde(skip)]
    pub emptying_cycles: Cycle,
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
    /// The cycles that cores have waited for its MSHRs.
    pub mshr_cycles: Cycle,
    /// Entry n holds the misses that fully associative LRU caches of n lines would have. Larger ones have the last.
    #[serde(skip)]
    misses_by_lines: Vec<u64>,
    /// Whether lines were invalidated, or the caches emptied.
    pub was_emptied: bool,
}

impl LevelRecord {
    fn of(watch: &LevelWatch, mshr_cycles: Cycle) -> Self {
        let mut misses_by_lines = vec![watch.arrays.iter().map(ArrayCounts::accesses).sum()];
        watch
            .distances
            .iter()
            .enumerate()
            .for_each(|(lines, hits)| misses_by_lines.push(misses_by_lines[lines] - hits));
        Self { bank_loads: watch.banks.clone(), mshr_cycles, misses_by_lines, was_emptied: watch.was_emptied }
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

/// What an access is counted under.
#[derive(Clone, Copy, Debug, Default)]
pub struct Origin {
    pub site: Site,
    pub array: ArrayId,
}

/// The observers that do not sit in a level.
pub(super) struct Observers {
    timeline: Timeline,
    pub stalls: SiteTable<Stalls>,
    /// Of the cores' cycles under [`Cause::Mshr`], those at L1 and those at L2.
    pub mshr_cycles: [Cycle; 2],
    emptying_cycles: Cycle,
    /// Each array's name and bytes, by its number.
    arrays: Vec<(&'static str, u64)>,
    /// By core: the array of each step in its chunk.
    step_arrays: Vec<Vec<ArrayId>>,
    locator: Locator,
}

impl Observers {
    pub fn new(cores: usize) -> Self {
        Self {
            timeline: Timeline::new(cores),
            stalls: SiteTable::default(),
            mshr_cycles: [0; 2],
            emptying_cycles: 0,
            arrays: Vec::new(),
            step_arrays: vec![Vec::new(); cores],
            locator: Locator::default(),
        }
    }

    /// Looks up what the steps of a new chunk touch. The names may have changed by the time that they are taken.
    pub fn find_arrays(&mut self, core: CoreId, chunk: &mut Chunk, arrays: &Arrays) {
        self.locator.locate_steps(chunk, arrays);
        std::mem::swap(&mut self.step_arrays[core], &mut chunk.arrays);
    }

    /// That of the `step` at `place` in the chunk of `core`.
    #[inline(always)]
    pub fn origin(&self, core: CoreId, place: usize, step: Step) -> Origin {
        Origin { site: step.site(), array: self.step_arrays[core].get(place).copied().unwrap_or(0) }
    }

    /// Notes that `core` has waited at the instruction at `site`. An idle core is at none.
    #[inline(always)]
    pub fn stall(&mut self, core: CoreId, site: Site, cycles: Range<Cycle>, cause: Cause) {
        if cause != Cause::Idle {
            self.stalls[site][cause] += cycles.end - cycles.start;
        }
        self.timeline.record(core, cycles, cause);
    }

    /// Notes that all cores have waited while the caches were emptied.
    pub fn empty_caches(&mut self, cycles: Range<Cycle>) {
        for core in 0..self.step_arrays.len() {
            self.emptying_cycles += cycles.end - cycles.start;
            self.timeline.record(core, cycles.clone(), Cause::Memory);
        }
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
        let counts = |site| (site, SiteCounts { stalls: self.stalls[site], l1: l1.sites[site], l2: l2.sites[site] });
        Observations {
            arrays: arrays.collect(),
            l1: LevelRecord::of(l1, self.mshr_cycles[0]),
            l2: LevelRecord::of(l2, self.mshr_cycles[1]),
            shared_lines: l1
                .sharing
                .lines(|array| self.arrays.get(usize::from(array)).map_or("other", |array| array.0)),
            timeline,
            sites: self.stalls.sites().chain(l1.sites.sites()).chain(l2.sites.sites()).map(counts).collect(),
            emptying_cycles: self.emptying_cycles,
        }
    }
}
