//! Which lines the banks of one level hold. The data itself stays in the kernel's arrays.

use std::ops::Range;

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use super::notes::{Notes, Place};
use crate::machine::divisor::Divisor;
use crate::machine::{CacheConfig, Config, Mapping, Replacement};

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

/// A way of a set. An empty one has 0 for all its times.
#[derive(Clone, Copy)]
pub struct Slot {
    line: Line,
    /// When it was last read, and when last written; 0 if it is clean.
    pub last_uses: [u64; 2],
    /// Twice the time at which its line came, plus 1 if that was prefetched and has not been used.
    arrival: u64,
}

const EMPTY: Slot = Slot { line: NO_LINE, last_uses: [0; 2], arrival: 0 };

impl Slot {
    fn take_unused(&mut self) -> bool {
        let is_unused = self.arrival % 2 == 1;
        self.arrival &= !1;
        is_unused
    }
}

/// Several like caches, each with banks of sets of ways.
pub struct Tags {
    mapping: Mapping,
    replacement: Replacement,
    banks: Divisor,
    sets: Divisor,
    ways: usize,
    slots: Box<[Slot]>,
    /// Rises with every use, and so orders them.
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
            slots: vec![EMPTY; caches * lines].into(),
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
        self.slots[self.set_of(home)]
            .iter()
            .position(|slot| slot.line == home.line)
            .map(|way| home.first_slot + way as u32)
    }

    /// Makes a slot the most recently used one.
    #[inline(always)]
    pub fn touch(&mut self, slot: u32, writes: bool) {
        self.clock += 1;
        self.slots[slot as usize].last_uses[usize::from(writes)] = self.clock;
    }

    /// What a run of hits needs: the notes, the slots and the clock.
    #[inline(always)]
    pub fn for_hits(&mut self) -> (&Notes, &mut [Slot], &mut u64) {
        (&self.notes, &mut self.slots, &mut self.clock)
    }

    /// Uses a line that was found, and notes where it is. Returns whether that was the first use of a prefetched one.
    #[inline(always)]
    pub fn visit(&mut self, home: Home, slot: u32, writes: bool) -> bool {
        self.touch(slot, writes);
        self.notes.write(home, Place { slot, bank: home.bank });
        self.slots[slot as usize].take_unused()
    }

    /// Where a cache that always hits says that a line is.
    pub fn pretend(&self, home: Home) -> u32 {
        home.first_slot
    }

    /// Puts a line in an empty slot of its set, or else in place of the one that the policy names.
    #[inline(always)]
    pub fn install(&mut self, home: Home, is_dirty: bool, is_unused: bool) -> Option<Victim> {
        let set = self.slots[self.set_of(home)].iter();
        let way = match self.replacement {
            Replacement::Lru => earliest(set.map(|slot| slot.last_uses[0].max(slot.last_uses[1]))),
            Replacement::Fifo => earliest(set.map(|slot| slot.arrival)),
            Replacement::Random => (set.clone().position(|slot| slot.line == NO_LINE))
                .unwrap_or_else(|| self.random.random_range(0..self.ways as u32) as usize),
        };
        self.clock += 1;
        let (slot, now) = (home.first_slot + way as u32, self.clock);
        let new = Slot {
            line: home.line,
            last_uses: [now, now * u64::from(is_dirty)],
            arrival: 2 * now + u64::from(is_unused),
        };
        let victim = self.replace(home, slot, new);
        // A prefetched line gets no note, so that its first use is seen.
        if !is_unused {
            self.notes.write(home, Place { slot, bank: home.bank });
        }
        victim
    }

    /// Marks a slot clean, and returns whether it was dirty.
    pub fn clean(&mut self, slot: u32) -> bool {
        let last_uses = &mut self.slots[slot as usize].last_uses;
        let [read, written] = *last_uses;
        *last_uses = [read.max(written), 0];
        written != 0
    }

    /// Empties a slot of the set of `home`.
    pub fn evict(&mut self, home: Home, slot: u32) -> Option<Victim> {
        self.replace(home, slot, EMPTY)
    }

    /// Each dirty line, with its cache.
    pub fn dirty_lines(&self) -> Vec<(usize, Line)> {
        let per_cache = (self.banks.0 * self.sets.0) as usize * self.ways;
        let dirty = self.slots.iter().enumerate().filter(|(_, slot)| slot.line != NO_LINE && slot.last_uses[1] != 0);
        dirty.map(|(number, slot)| (number / per_cache, slot.line)).collect()
    }

    /// Counts the prefetched lines that have not been used, and stops waiting for that.
    pub fn give_up_on_unused(&mut self) -> u64 {
        self.slots.iter_mut().map(|slot| u64::from(slot.take_unused())).sum()
    }

    #[inline(always)]
    fn replace(&mut self, home: Home, slot: u32, new: Slot) -> Option<Victim> {
        let mut old = Some(std::mem::replace(&mut self.slots[slot as usize], new)).filter(|old| old.line != NO_LINE)?;
        self.notes.erase(Home { line: old.line, ..home });
        Some(Victim { line: old.line, is_dirty: old.last_uses[1] != 0, is_unused: old.take_unused() })
    }

    #[inline(always)]
    fn set_of(&self, home: Home) -> Range<usize> {
        home.first_slot as usize..home.first_slot as usize + self.ways
    }
}

/// The position of the first of the smallest `times`.
#[inline(always)]
fn earliest(times: impl Iterator<Item = u64>) -> usize {
    let (mut first, mut least) = (0, u64::MAX);
    for (way, time) in times.enumerate() {
        first = std::hint::select_unpredictable(time < least, way, first);
        least = least.min(time);
    }
    first
}
