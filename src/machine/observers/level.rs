//! Watches one cache level: who hits, why the others miss, and which banks they ask.

use super::stack::Stack;
use crate::machine::CacheConfig;
use crate::machine::cache::{Lookup, SetIndex};
use crate::machine::counters::counts;
use crate::program::ArrayId;

counts! {
    /// One array's accesses at one level.
    ArrayCounts {
        /// They found their line.
        hits: u64,
        /// Their line was on its way.
        merged: u64,
        /// Misses that no cache would have avoided: first uses, and uses after an invalidation or outside a scratchpad.
        compulsory: u64,
        /// Other misses that a fully associative LRU cache of the same size has too.
        capacity: u64,
        /// Misses that it does not have.
        conflict: u64,
    }
}

impl ArrayCounts {
    /// Of all three classes.
    pub fn misses(&self) -> u64 {
        self.compulsory + self.capacity + self.conflict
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
    /// Accesses and write-backs, by bank.
    pub banks: Vec<u64>,
    /// How many accesses had each stack distance.
    pub distances: Vec<u64>,
    /// Whether lines were dropped other than by replacement.
    pub was_emptied: bool,
    stacks: Vec<Stack>,
    /// Lines in one cache; none where the level keeps no lines of its own accord.
    capacity: Option<usize>,
}

impl LevelWatch {
    /// Goes on with empty caches of this kind.
    pub fn restarted(mut self: Box<Self>, caches: usize, config: &CacheConfig, line_size: usize) -> Box<Self> {
        self.was_emptied |= !self.stacks.is_empty();
        self.stacks = vec![Stack::default(); caches];
        self.banks.resize(self.banks.len().max(caches * config.banks_per_cache()), 0);
        self.capacity = config.mode.is_cache().then_some(config.capacity() / line_size);
        self
    }

    pub fn access(&mut self, set: SetIndex, array: ArrayId, lookup: Lookup) {
        let distance = self.stacks[usize::from(set.cache)].touch(set.line);
        if let Some(distance) = distance {
            self.distances.resize(self.distances.len().max(distance + 1), 0);
            self.distances[distance] += 1;
        }
        self.banks[usize::from(set.bank)] += 1;
        self.arrays.resize(self.arrays.len().max(usize::from(array) + 1), ArrayCounts::default());
        let counts = &mut self.arrays[usize::from(array)];
        *match (lookup, distance.zip(self.capacity)) {
            (Lookup::Hit(_), _) => &mut counts.hits,
            (Lookup::Merged, _) => &mut counts.merged,
            (Lookup::Miss, None) => &mut counts.compulsory,
            (Lookup::Miss, Some((distance, capacity))) if distance >= capacity => &mut counts.capacity,
            (Lookup::Miss, _) => &mut counts.conflict,
        } += 1;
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
