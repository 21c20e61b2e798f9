//! For each cache, a direct-mapped note of where lines were last found.
//!
//! It makes most hits one comparison, with no division, whatever the cache's shape. It changes no result.

use super::tags::Home;

#[derive(Clone, Copy, Debug)]
pub struct Place {
    pub slot: u32,
    pub bank: u16,
}

/// Only lines whose high half is 0 are noted.
#[derive(Clone, Copy)]
#[repr(align(16))]
struct Note {
    line: u64,
    place: Place,
}

const BLANK: Note = Note { line: u64::MAX, place: Place { slot: 0, bank: 0 } };

pub struct Notes {
    notes: Box<[Note]>,
    per_cache: usize,
}

/// One cache's part of the notes.
#[derive(Clone, Copy)]
pub struct Page(usize);

impl Page {
    /// Lies past the end, where nothing is found.
    pub const NONE: Self = Self(usize::MAX / 2);
}

impl Notes {
    pub fn new(caches: usize, lines_per_cache: usize) -> Self {
        const MOST_NOTES: usize = 1 << 20;
        let per_cache = (4 * lines_per_cache).min(MOST_NOTES / caches.max(16)).next_power_of_two();
        Self { notes: vec![BLANK; caches * per_cache].into(), per_cache }
    }

    pub fn page(&self, cache: usize) -> Page {
        Page(cache * self.per_cache)
    }

    /// The place of `line`, if it was used recently and is still there.
    #[inline(always)]
    pub fn recall(&self, page: Page, line: u32) -> Option<Place> {
        let note = self.notes.get(page.0 + (line as usize & (self.per_cache - 1)))?;
        (note.line == u64::from(line)).then_some(note.place)
    }

    #[inline(always)]
    pub fn write(&mut self, home: Home, place: Place) {
        if let Some(note) = self.note_of(home) {
            *note = Note { line: home.line, place };
        }
    }

    #[inline(always)]
    pub fn erase(&mut self, home: Home) {
        if let Some(note) = self.note_of(home).filter(|note| note.line == home.line) {
            *note = BLANK;
        }
    }

    #[inline(always)]
    fn note_of(&mut self, home: Home) -> Option<&mut Note> {
        self.notes.get_mut(usize::from(home.cache) * self.per_cache + (home.line as usize & (self.per_cache - 1)))
    }
}
