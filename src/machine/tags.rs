//! Which lines the banks of one level hold. The data itself stays in the kernel's arrays.

use super::config::{CacheConfig, Mapping};

/// An address divided by the line size.
pub type Line = u32;
const NO_LINE: Line = Line::MAX;

/// Where a line lies, in numbers that run through all caches of the level.
#[derive(Clone, Copy, Debug)]
pub struct Place {
    line: Line,
    slot: u32,
    pub bank: u32,
}

#[derive(Clone, Copy)]
struct Slot {
    last_use: u64,
    line: Line,
    dirty: bool,
}

const NOWHERE: Place = Place { line: NO_LINE, slot: 0, bank: 0 };
const EMPTY: Slot = Slot { last_use: 0, line: NO_LINE, dirty: false };

/// Several like caches, each with banks of sets of ways, replaced by LRU.
pub struct Tags {
    mapping: Mapping,
    banks: u32,
    sets: u32,
    ways: usize,
    slots: Box<[Slot]>,
    /// For each cache, a direct-mapped note of where lines were last found. It makes most hits one comparison, with no
    /// division, whatever the shape.
    notes: Box<[Place]>,
    notes_per_cache: usize,
    uses: u64,
}

impl Tags {
    pub fn new(config: &CacheConfig, line_size: usize, caches: usize) -> Self {
        let lines = config.banks * config.bank_size / line_size;
        let notes_per_cache = (4 * lines).next_power_of_two().min(1 << 16);
        Self {
            mapping: config.mapping,
            banks: config.banks as u32,
            sets: (lines / config.banks / config.ways) as u32,
            ways: config.ways,
            slots: vec![EMPTY; caches * lines].into(),
            notes: vec![NOWHERE; caches * notes_per_cache].into(),
            notes_per_cache,
            uses: 0,
        }
    }

    /// The place of `line`, if it was found recently and is still there.
    #[inline(always)]
    pub fn recall(&self, cache: usize, line: Line) -> Option<Place> {
        Some(self.notes[self.note(cache, line)]).filter(|place| place.line == line)
    }

    /// Where `line` belongs: its bank, and the first slot of its set.
    pub fn home(&self, cache: usize, line: Line) -> Home {
        let (bank, set) = self.mapping.locate(line, self.banks, self.sets);
        let bank = cache as u32 * self.banks + bank;
        Home { cache: cache as u32, line, bank, set: bank * self.sets + set }
    }

    pub fn find(&mut self, home: Home) -> Option<Place> {
        let slot = self.ways_of(home).find(|&slot| self.slots[slot].line == home.line)?;
        Some(self.write_note(home, slot))
    }

    /// Makes the line the most recently used one.
    #[inline(always)]
    pub fn touch(&mut self, place: Place, writes: bool) {
        self.uses += 1;
        let slot = &mut self.slots[place.slot as usize];
        slot.last_use = self.uses;
        slot.dirty |= writes;
    }

    /// Puts a line in place of its set's least recently used one, and returns that one if it was dirty.
    pub fn install(&mut self, home: Home, dirty: bool) -> Option<Line> {
        let slot = self.ways_of(home).min_by_key(|&slot| self.slots[slot].last_use).expect("a set has a way");
        let victim = self.evict(home, slot);
        self.slots[slot].line = home.line;
        let place = self.write_note(home, slot);
        self.touch(place, dirty);
        victim
    }

    /// Marks a line clean, or drops it unless `keep`. Returns it if it was dirty.
    pub fn flush(&mut self, home: Home, keep: bool) -> Option<Line> {
        let slot = self.find(home)?.slot as usize;
        if keep { std::mem::take(&mut self.slots[slot].dirty).then_some(home.line) } else { self.evict(home, slot) }
    }

    fn evict(&mut self, home: Home, slot: usize) -> Option<Line> {
        let Slot { line, dirty, .. } = std::mem::replace(&mut self.slots[slot], EMPTY);
        let note = &mut self.notes[self.note(home.cache as usize, line)];
        if note.line == line {
            *note = NOWHERE;
        }
        dirty.then_some(line)
    }

    fn write_note(&mut self, home: Home, slot: usize) -> Place {
        let place = Place { line: home.line, slot: slot as u32, bank: home.bank };
        self.notes[self.note(home.cache as usize, home.line)] = place;
        place
    }

    #[inline(always)]
    fn note(&self, cache: usize, line: Line) -> usize {
        cache * self.notes_per_cache + (line as usize & (self.notes_per_cache - 1))
    }

    fn ways_of(&self, home: Home) -> std::ops::Range<usize> {
        home.set as usize * self.ways..(home.set as usize + 1) * self.ways
    }
}

/// The bank and set that a line maps to in one cache, whether or not it is there.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Home {
    cache: u32,
    pub line: Line,
    pub bank: u32,
    set: u32,
}
