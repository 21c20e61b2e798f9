//! Which lines the banks of one level hold. The data itself stays in the program's memory.

use std::ops::Range;

use super::replacement::{Replacement, ReplacementSetup};
use crate::machine::divisor::Divisor;
use crate::machine::lookup::{Line, SetIndex, SlotId};
use crate::machine::{CacheConfig, Config, Mapping};

const NO_LINE: Line = Line::MAX;

/// A way of a set, and the line in it.
#[derive(Clone, Copy, Debug)]
pub struct Slot {
    pub(crate) line: Line,
    pub(crate) last_use: u64,
    arrival: u64,
    pub(crate) bank: u16,
    /// Whether a load, and whether a store, leaves all but `last_use` as it is. Neither does for a prefetched line
    /// that has not been used, and a store does not for one that is clean or shared.
    pub(crate) is_settled: [bool; 2],
    is_dirty: bool,
    is_shared: bool,
}

impl Slot {
    /// Its line's address, divided by the line size.
    pub fn line(&self) -> u64 {
        self.line
    }

    /// When its line was last used, by the level's count of uses.
    pub fn last_use(&self) -> u64 {
        self.last_use
    }

    /// When its line came, by the same count.
    pub fn arrival(&self) -> u64 {
        self.arrival
    }

    /// Whether its line would have to be written back.
    pub fn is_dirty(&self) -> bool {
        self.is_dirty
    }

    /// Whether another coherent L1 may have its line, so that a store must ask first.
    pub fn is_shared(&self) -> bool {
        self.is_shared
    }

    /// Whether its line was prefetched, and has not been used.
    pub fn is_unused(&self) -> bool {
        !self.is_settled[0]
    }
}

const EMPTY: Slot = Slot {
    line: NO_LINE,
    last_use: 0,
    arrival: 0,
    bank: 0,
    is_settled: [true, false],
    is_dirty: false,
    is_shared: false,
};

/// A level's replacement policy, told of slots by their sets and ways.
pub struct Policy {
    replacement: Box<dyn Replacement>,
    pub needs_notice: bool,
    ways: Divisor,
}

impl Policy {
    #[inline(always)]
    pub fn on_hit(&mut self, slot: SlotId) {
        if self.needs_notice {
            let (set, way) = self.ways.divide(slot.into());
            self.replacement.on_hit(set as usize, way as usize);
        }
    }

    /// The way for a new line among `ways`, which start at `first_slot`.
    #[inline(always)]
    fn place(&mut self, first_slot: SlotId, ways: &[Slot]) -> usize {
        let set = self.ways.divide(first_slot.into()).0 as usize;
        let empty = ways.iter().position(|slot| slot.line == NO_LINE);
        let way = empty.unwrap_or_else(|| self.replacement.victim(set, ways));
        assert!(way < ways.len(), "the replacement policy chose way {way} of {}", ways.len());
        if self.needs_notice {
            self.replacement.on_fill(set, way);
        }
        way
    }
}

/// Several like caches, each with banks of sets of ways.
pub struct Tags {
    mapping: Mapping,
    pub policy: Policy,
    banks: Divisor,
    sets: Divisor,
    ways: usize,
    pub slots: Box<[Slot]>,
    /// Rises with every use, and so orders them.
    pub uses: u64,
}

impl Tags {
    pub fn new(config: &Config, cache: &CacheConfig, caches: usize) -> Self {
        let (slots, ways) = (caches * cache.capacity() / config.line_size, cache.ways);
        let replacement =
            (cache.replacement)(&ReplacementSetup { sets: slots / ways, ways, seed: config.replacement_seed });
        Self {
            mapping: cache.mapping,
            policy: Policy { needs_notice: replacement.needs_notice(), replacement, ways: Divisor(ways as u64) },
            banks: Divisor(cache.banks_per_cache() as u64),
            sets: Divisor((cache.bank_size / config.line_size / cache.ways) as u64),
            ways,
            slots: vec![EMPTY; slots].into(),
            uses: 0,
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
        self.policy.on_hit(slot);
        let slot = &mut self.slots[slot as usize];
        let was_unused = slot.is_unused();
        slot.is_dirty |= writes;
        (slot.last_use, slot.is_settled) = (self.uses, [true, slot.is_dirty && !slot.is_shared]);
        was_unused
    }

    /// Puts a line in an empty slot of its set, or else in place of the one that the policy names, which it returns.
    #[inline(always)]
    pub fn install(&mut self, set: SetIndex, is_dirty: bool, is_unused: bool) -> (SlotId, Option<Slot>) {
        let way = self.policy.place(set.first_slot, &self.slots[self.ways_of(set)]);
        self.uses += 1;
        let (slot, now) = (set.first_slot + way as u32, self.uses);
        let new = Slot {
            line: set.line,
            last_use: now,
            arrival: now,
            bank: set.bank,
            is_settled: [!is_unused, is_dirty],
            is_dirty,
            is_shared: false,
        };
        (slot, self.replace(slot, new))
    }

    /// Marks a slot clean, and returns whether it was dirty.
    pub fn clean(&mut self, slot: SlotId) -> bool {
        let slot = &mut self.slots[slot as usize];
        slot.is_settled[1] = false;
        std::mem::take(&mut slot.is_dirty)
    }

    /// Takes away the right to write a slot's line.
    pub fn share(&mut self, slot: SlotId) {
        let slot = &mut self.slots[slot as usize];
        (slot.is_shared, slot.is_settled[1]) = (true, false);
    }

    /// Empties a slot, and returns what it held.
    pub fn evict(&mut self, slot: SlotId) -> Option<Slot> {
        self.replace(slot, EMPTY)
    }

    /// Each slot that holds a line, with its cache.
    pub fn contents(&self) -> impl Iterator<Item = (usize, Slot)> {
        let full = self.slots.iter().enumerate().filter(|(_, slot)| slot.line != NO_LINE);
        full.map(|(number, &slot)| (number / self.slots_per_cache(), slot))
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
