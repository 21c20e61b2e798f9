//! Which lines the banks of one level hold. The data itself stays in the program's memory.

use std::ops::Range;

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use crate::machine::divisor::Divisor;
use crate::machine::{CacheConfig, Config, Mapping, Replacement};

/// An address divided by the line size.
pub type Line = u64;
const NO_LINE: Line = Line::MAX;

/// The bank and set that a line maps to in one cache, whether or not it is there. Both run through all caches.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SetIndex {
    pub line: Line,
    pub cache: u16,
    pub bank: u16,
    first_slot: u32,
}

/// The place of a [`Slot`] among all of its level.
pub type SlotId = u32;

/// A way of a set.
#[derive(Clone, Copy)]
pub struct Slot {
    pub line: Line,
    /// When it was last used, by the level's count of uses; 0 if it is empty.
    pub last_use: u64,
    /// When its line came.
    arrival: u64,
    pub bank: u16,
    /// Whether a load, and whether a store, leaves all but `last_use` as it is. Neither does for a prefetched line
    /// that has not been used, and a store does not for a clean one.
    pub is_settled: [bool; 2],
}

impl Slot {
    pub fn is_dirty(&self) -> bool {
        self.is_settled[1]
    }

    /// Whether its line was prefetched, and has not been used.
    pub fn is_unused(&self) -> bool {
        !self.is_settled[0]
    }
}

const EMPTY: Slot = Slot { line: NO_LINE, last_use: 0, arrival: 0, bank: 0, is_settled: [true, false] };

/// Several like caches, each with banks of sets of ways.
pub struct Tags {
    mapping: Mapping,
    replacement: Replacement,
    banks: Divisor,
    sets: Divisor,
    ways: usize,
    pub slots: Box<[Slot]>,
    /// Rises with every use, and so orders them.
    pub uses: u64,
    random: Pcg64Mcg,
}

impl Tags {
    pub fn new(config: &Config, cache: &CacheConfig, caches: usize) -> Self {
        Self {
            mapping: cache.mapping,
            replacement: cache.replacement,
            banks: Divisor(cache.banks_per_cache() as u64),
            sets: Divisor((cache.bank_size / config.line_size / cache.ways) as u64),
            ways: cache.ways,
            slots: vec![EMPTY; caches * cache.capacity() / config.line_size].into(),
            uses: 0,
            random: Pcg64Mcg::seed_from_u64(config.replacement_seed),
        }
    }

    /// The slots of one cache.
    pub fn slots_per_cache(&self) -> usize {
        (self.banks.0 * self.sets.0) as usize * self.ways
    }

    #[inline(always)]
    pub fn index(&self, cache: usize, line: Line) -> SetIndex {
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
        SetIndex { line, cache: cache as u16, bank: bank as u16, first_slot }
    }

    /// The slot that holds the line.
    #[inline(always)]
    pub fn find(&self, set: SetIndex) -> Option<SlotId> {
        let way = self.slots[self.ways_of(set)].iter().position(|slot| slot.line == set.line)?;
        Some(set.first_slot + way as u32)
    }

    /// Makes a slot the most recently used one. Returns whether that was the first use of a prefetched line.
    #[inline(always)]
    pub fn touch(&mut self, slot: SlotId, writes: bool) -> bool {
        self.uses += 1;
        let slot = &mut self.slots[slot as usize];
        let was_unused = slot.is_unused();
        (slot.last_use, slot.is_settled) = (self.uses, [true, slot.is_dirty() || writes]);
        was_unused
    }

    /// Puts a line in an empty slot of its set, or else in place of the one that the policy names, which it returns.
    #[inline(always)]
    pub fn install(&mut self, set: SetIndex, is_dirty: bool, is_unused: bool) -> (SlotId, Option<Slot>) {
        let ways = self.slots[self.ways_of(set)].iter();
        let way = match self.replacement {
            Replacement::Lru => earliest(ways.map(|slot| slot.last_use)),
            Replacement::Fifo => earliest(ways.map(|slot| slot.arrival)),
            Replacement::Random => (ways.clone().position(|slot| slot.line == NO_LINE))
                .unwrap_or_else(|| self.random.random_range(0..self.ways as u32) as usize),
        };
        self.uses += 1;
        let (slot, now) = (set.first_slot + way as u32, self.uses);
        let new =
            Slot { line: set.line, last_use: now, arrival: now, bank: set.bank, is_settled: [!is_unused, is_dirty] };
        (slot, self.replace(slot, new))
    }

    /// Marks a slot clean, and returns whether it was dirty.
    pub fn clean(&mut self, slot: SlotId) -> bool {
        std::mem::take(&mut self.slots[slot as usize].is_settled[1])
    }

    /// Empties a slot, and returns what it held.
    pub fn evict(&mut self, slot: SlotId) -> Option<Slot> {
        self.replace(slot, EMPTY)
    }

    /// Each dirty line, with its cache.
    pub fn dirty_lines(&self) -> Vec<(usize, Line)> {
        let dirty = self.slots.iter().enumerate().filter(|(_, slot)| slot.is_dirty());
        dirty.map(|(number, slot)| (number / self.slots_per_cache(), slot.line)).collect()
    }

    /// Counts the prefetched lines that have not been used, and stops waiting for that.
    pub fn give_up_on_unused(&mut self) -> u64 {
        self.slots.iter_mut().map(|slot| u64::from(!std::mem::replace(&mut slot.is_settled[0], true))).sum()
    }

    #[inline(always)]
    fn replace(&mut self, slot: SlotId, new: Slot) -> Option<Slot> {
        Some(std::mem::replace(&mut self.slots[slot as usize], new)).filter(|old| old.line != NO_LINE)
    }

    #[inline(always)]
    fn ways_of(&self, set: SetIndex) -> Range<usize> {
        set.first_slot as usize..set.first_slot as usize + self.ways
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
