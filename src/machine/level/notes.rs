//! A direct-mapped note of where lines were last found.
//!
//! It makes most hits one comparison, with no division, whatever the caches' shape. It changes no result.

use super::tags::Home;

#[derive(Clone, Copy, Debug)]
pub struct Place {
    pub slot: u32,
    pub bank: u16,
}

#[derive(Clone, Copy)]
#[repr(align(16))]
struct Note {
    key: u64,
    place: Place,
}

const BLANK: Note = Note { key: u64::MAX, place: Place { slot: 0, bank: 0 } };

/// Only lines whose high half is 0 are noted.
pub struct Notes {
    /// A power of two of them.
    notes: Box<[Note]>,
    /// From one cache's keys to the next one's. It moves them along the table, and its high bits keep them apart.
    spacing: u64,
    /// Lines from this one on are not noted.
    limit: u64,
}

/// What one cache adds to a line to make its key.
#[derive(Clone, Copy)]
pub struct Page(u64);

impl Page {
    /// Nothing is found there.
    pub const NONE: Self = Self(1 << 62);
}

impl Notes {
    pub fn new(caches: usize, lines_per_cache: usize) -> Self {
        const MOST_NOTES: usize = 1 << 18;
        let count = (4 * caches * lines_per_cache).next_power_of_two().min(MOST_NOTES);
        let (spacing, limit) =
            count.checked_div(caches).map_or((0, 0), |each| ((1 << 40) + each as u64, 1 << u32::BITS));
        Self { notes: vec![BLANK; count].into(), spacing, limit }
    }

    #[inline(always)]
    pub fn page(&self, cache: usize) -> Page {
        Page(cache as u64 * self.spacing)
    }

    /// Gives the place of a line, if it was used recently and is still there.
    #[inline(always)]
    pub fn reader(&self) -> impl Fn(Page, u64) -> Option<Place> {
        let notes = &self.notes[..];
        assert!(!notes.is_empty());
        #[inline(always)]
        move |page, line| {
            let key = page.0 + line;
            let note = &notes[key as usize & (notes.len() - 1)];
            (note.key == key).then_some(note.place)
        }
    }

    #[inline(always)]
    pub fn write(&mut self, home: Home, place: Place) {
        if let Some((key, note)) = self.note_of(home) {
            *note = Note { key, place };
        }
    }

    #[inline(always)]
    pub fn erase(&mut self, home: Home) {
        if let Some((_, note)) = self.note_of(home).filter(|(key, note)| note.key == *key) {
            *note = BLANK;
        }
    }

    #[inline(always)]
    fn note_of(&mut self, home: Home) -> Option<(u64, &mut Note)> {
        let key = self.page(home.cache.into()).0 + home.line;
        (home.line < self.limit).then(|| (key, &mut self.notes[key as usize & (self.notes.len() - 1)]))
    }
}
