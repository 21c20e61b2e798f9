//! Which lines the banks of one level hold. The data itself stays in the kernel's arrays.

use std::ops::Range;

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use super::divisor::Divisor;
use super::notes::{Notes, Place};
use super::{CacheConfig, Config, Mapping, Replacement};

/// An address divided by the line size.
pub type Line = u64;
const NO_LINE: Line = Line::MAX;

/// The bank and set that a line maps to in one cache, whether or not it is there. Both run through all caches.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Home {
    pub line: Line,
    pub cache: u16,
    pub bank: u16,
    first_slot: u32,
}

/// A line that has had to go.
#[derive(Clone, Copy)]
pub struct Victim {
    pub line: Line,
    pub is_dirty: bool,
    /// It was prefetched, and never used.
    pub is_unused: bool,
}

/// Several like caches, each with banks of sets of ways. A way of a set is a slot.
pub struct Tags {
    mapping: Mapping,
    replacement: Replacement,
    banks: Divisor,
    sets: Divisor,
    ways: usize,
    lines: Box<[Line]>,
    /// When each slot was last read, and when last written; 0 if it is clean.
    last_uses: Box<[[u64; 2]]>,
    arrivals: Box<[u64]>,
    unused: Box<[bool]>,
    /// Counts every use, and so orders them.
    clock: u64,
    random: Pcg64Mcg,
    pub notes: Notes,
}

impl Tags {
    pub fn new(config: &Config, cache: &CacheConfig, caches: usize, takes_notes: bool) -> Self {
        let lines = cache.capacity() / config.line_size;
        Self {
            mapping: cache.mapping,
            replacement: cache.replacement,
            banks: Divisor(cache.banks_per_cache() as u64),
            sets: Divisor((cache.bank_size / config.line_size / cache.ways) as u64),
            ways: cache.ways,
            lines: vec![NO_LINE; caches * lines].into(),
            last_uses: vec![[0; 2]; caches * lines].into(),
            arrivals: vec![0; caches * lines].into(),
            unused: vec![false; caches * lines].into(),
            clock: 0,
            random: Pcg64Mcg::seed_from_u64(config.replacement_seed),
            notes: Notes::new(if takes_notes { caches } else { 0 }, lines),
        }
    }

    #[inline(always)]
    pub fn home(&self, cache: usize, line: Line) -> Home {
        let (bank, set) = match self.mapping {
            Mapping::Interleaved => {
                let (row, bank) = self.banks.divide(line);
                (bank, self.sets.divide(row).1)
            }
            Mapping::Xor => {
                let (row, set) = self.sets.divide(line);
                (self.banks.divide(line ^ row).1, set)
            }
        };
        let bank = cache as u64 * self.banks.0 + bank;
        let first_slot = (bank * self.sets.0 + set) as u32 * self.ways as u32;
        Home { line, cache: cache as u16, bank: bank as u16, first_slot }
    }

    /// The slot that holds the line.
    #[inline(always)]
    pub fn find(&self, home: Home) -> Option<u32> {
        self.lines[self.set_of(home)].iter().position(|&line| line == home.line).map(|way| home.first_slot + way as u32)
    }

    /// Makes a slot the most recently used one.
    #[inline(always)]
    pub fn touch(&mut self, slot: u32, writes: bool) {
        self.clock += 1;
        self.last_uses[slot as usize][usize::from(writes)] = self.clock;
    }

    /// Uses a line that was found, and notes where it is. Returns whether that was the first use of a prefetched one.
    #[inline(always)]
    pub fn visit(&mut self, home: Home, slot: u32, writes: bool) -> bool {
        self.touch(slot, writes);
        self.notes.write(home, Place { slot, bank: home.bank });
        std::mem::take(&mut self.unused[slot as usize])
    }

    /// Where a cache that always hits says that a line is.
    pub fn pretend(&self, home: Home) -> u32 {
        home.first_slot
    }

    /// Puts a line in an empty slot of its set, or else in place of the one that the policy names.
    #[inline(always)]
    pub fn install(&mut self, home: Home, is_dirty: bool, is_unused: bool) -> Option<Victim> {
        let set = self.set_of(home);
        // An empty slot has 0 for all its times.
        let way = match self.replacement {
            Replacement::Lru => earliest(self.last_uses[set].iter().map(|&[read, written]| read.max(written))),
            Replacement::Fifo => earliest(self.arrivals[set].iter().copied()),
            Replacement::Random => (self.lines[set].iter().position(|&line| line == NO_LINE))
                .unwrap_or_else(|| self.random.random_range(0..self.ways as u32) as usize),
        };
        let slot = home.first_slot + way as u32;
        let victim = self.evict(home, slot);
        // A prefetched line gets no note, so that its first use is seen.
        if is_unused {
            self.touch(slot, is_dirty);
        } else {
            self.visit(home, slot, is_dirty);
        }
        let slot = slot as usize;
        (self.lines[slot], self.arrivals[slot], self.unused[slot]) = (home.line, self.clock, is_unused);
        victim
    }

    /// Marks a slot clean, and returns whether it was dirty.
    pub fn clean(&mut self, slot: u32) -> bool {
        let [read, written] = self.last_uses[slot as usize];
        self.last_uses[slot as usize] = [read.max(written), 0];
        written != 0
    }

    /// Empties a slot of the set of `home`.
    #[inline(always)]
    pub fn evict(&mut self, home: Home, slot: u32) -> Option<Victim> {
        let slot = slot as usize;
        let line = Some(std::mem::replace(&mut self.lines[slot], NO_LINE)).filter(|&line| line != NO_LINE)?;
        let [_, written] = std::mem::take(&mut self.last_uses[slot]);
        self.arrivals[slot] = 0;
        self.notes.erase(Home { line, ..home });
        Some(Victim { line, is_dirty: written != 0, is_unused: std::mem::take(&mut self.unused[slot]) })
    }

    /// Each dirty line, with its cache.
    pub fn dirty_lines(&self) -> Vec<(usize, Line)> {
        let per_cache = (self.banks.0 * self.sets.0) as usize * self.ways;
        let slots = self.lines.iter().zip(&self.last_uses).enumerate();
        slots
            .filter(|&(_, (&line, uses))| line != NO_LINE && uses[1] != 0)
            .map(|(slot, (&line, _))| (slot / per_cache, line))
            .collect()
    }

    /// Counts the prefetched lines that have not been used, and stops waiting for that.
    pub fn give_up_on_unused(&mut self) -> u64 {
        self.unused.iter_mut().map(|unused| u64::from(std::mem::take(unused))).sum()
    }

    #[inline(always)]
    fn set_of(&self, home: Home) -> Range<usize> {
        home.first_slot as usize..home.first_slot as usize + self.ways
    }
}

/// The position of the first of the smallest `times`.
#[inline(always)]
fn earliest(times: impl Iterator<Item = u64>) -> usize {
    // With the position in its low bits, the minimum needs no branch.
    times.enumerate().fold(u64::MAX, |least, (way, time)| least.min(time << u16::BITS | way as u64)) as u16 as usize
}
