//! Watches one cache level: who hits, why the others miss, and which banks they ask.

use super::Origin;
use super::sharing::{Sharing, SharingWatch};
use super::sites::SiteTable;
use super::stack::Stack;
use crate::machine::CacheConfig;
use crate::machine::counters::counts;
use crate::machine::lookup::{Line, Lookup, SetIndex};
use crate::program::{Mode, Step};

counts! {
    /// The accesses at one level to an array, or by some code.
    ArrayCounts {
        /// They found their line.
        hits: u64,
        /// Their line was on its way.
        merged: u64,
        /// Misses that no cache would have avoided: first uses, and uses after an invalidation or outside a scratchpad.
        compulsory: u64,
        /// Other misses that a fully associative LRU cache of the same size has too.
        capacity: u64,
        /// Misses that it does not have, unless they are for sharing.
        conflict: u64,
        /// Those of a coherent L1 that had lost the line, or could not write it, because another uses the same bytes.
        true_sharing: u64,
        /// The same, because another uses other bytes of the line.
        false_sharing: u64,
    }
}

impl ArrayCounts {
    /// Of all classes.
    pub fn misses(&self) -> u64 {
        self.compulsory + self.capacity + self.conflict + self.coherence()
    }

    /// The misses for sharing, true or false.
    pub fn coherence(&self) -> u64 {
        self.true_sharing + self.false_sharing
    }

    /// Hits, merged and misses.
    pub fn accesses(&self) -> u64 {
        self.hits + self.merged + self.misses()
    }
}

#[derive(Default)]
pub struct LevelWatch {
    /// By the array's number.
    pub arrays: Vec<ArrayCounts>,
    pub sites: SiteTable<ArrayCounts>,
    /// Accesses and write-backs, by bank.
    pub banks: Vec<u64>,
    /// How many accesses had each stack distance.
    pub distances: Vec<u64>,
    /// Whether lines were dropped other than by replacement.
    pub was_emptied: bool,
    pub sharing: SharingWatch,
    is_coherent: bool,
    /// By cache.
    stacks: Vec<Stack>,
    /// By bank.
    caches: Vec<u16>,
    /// Lines in one cache; none where the level keeps no lines of its own accord.
    capacity: Option<usize>,
}

impl LevelWatch {
    /// Goes on with empty caches of this kind.
    pub fn restarted(mut self: Box<Self>, caches: usize, config: &CacheConfig, line_size: usize) -> Box<Self> {
        self.was_emptied |= !self.stacks.is_empty();
        self.stacks = vec![Stack::default(); caches];
        self.caches =
            (0..caches * config.banks_per_cache()).map(|bank| (bank / config.banks_per_cache()) as u16).collect();
        self.banks.resize(self.banks.len().max(caches * config.banks_per_cache()), 0);
        self.sharing.restart(line_size);
        self.is_coherent = config.mode == Mode::Coherent;
        self.capacity = config.mode.is_cache().then_some(config.capacity() / line_size);
        self
    }

    pub fn access(&mut self, set: SetIndex, origin: Origin, step: Option<Step>, lookup: Lookup) {
        let distance = self.touch(set.bank, set.line).zip(self.capacity);
        // A line that would have been evicted anyway is no fault of sharing.
        let would_fit = distance.is_some_and(|(distance, capacity)| distance < capacity);
        let sharing = (step.filter(|_| self.is_coherent))
            .and_then(|step| self.sharing.access(set, step, matches!(lookup, Lookup::Miss)))
            .filter(|_| would_fit);
        sharing.into_iter().for_each(|sharing| self.sharing.count(set.line, origin.array, sharing));
        self.count(origin, |counts| match (lookup, distance) {
            (Lookup::Hit(_), _) => &mut counts.hits,
            (Lookup::Merged, _) => &mut counts.merged,
            (Lookup::Miss, _) if sharing == Some(Sharing::True) => &mut counts.true_sharing,
            (Lookup::Miss, _) if sharing == Some(Sharing::False) => &mut counts.false_sharing,
            (Lookup::Miss, None) => &mut counts.compulsory,
            (Lookup::Miss, _) if !would_fit => &mut counts.capacity,
            (Lookup::Miss, _) => &mut counts.conflict,
        });
    }

    /// The same for a hit by the engine's shortcut.
    #[inline(always)]
    pub fn hit(&mut self, bank: u16, line: Line, origin: Origin) {
        self.touch(bank, line);
        self.count(origin, |counts| &mut counts.hits);
    }

    /// Returns the stack distance of an access, unless its line is new.
    #[inline(always)]
    fn touch(&mut self, bank: u16, line: Line) -> Option<usize> {
        self.banks[usize::from(bank)] += 1;
        let distance = self.stacks[usize::from(self.caches[usize::from(bank)])].touch(line)?;
        *grown(&mut self.distances, distance) += 1;
        Some(distance)
    }

    #[inline(always)]
    fn count(&mut self, origin: Origin, counter: impl Fn(&mut ArrayCounts) -> &mut u64) {
        *counter(grown(&mut self.arrays, origin.array.into())) += 1;
        *counter(&mut self.sites[origin.site]) += 1;
    }

    pub fn write_back(&mut self, set: SetIndex) {
        self.stacks[usize::from(set.cache)].touch(set.line);
        self.banks[usize::from(set.bank)] += 1;
    }

    pub fn invalidate(&mut self, set: SetIndex) {
        self.was_emptied = true;
        self.stacks[usize::from(set.cache)].forget(set.line);
    }
}

/// The element at `index`, for which `values` grows if it must.
#[inline(always)]
fn grown<T: Clone + Default>(values: &mut Vec<T>, index: usize) -> &mut T {
    if index >= values.len() {
        std::hint::cold_path();
        values.resize(index + 1, T::default());
    }
    &mut values[index]
}
