//! The snoop filter: which L1s hold or await each line. With it a request costs the same however many L1s there are.

use std::collections::hash_map::Entry;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::machine::cache::Line;

#[derive(Default)]
pub struct SnoopFilter(FxHashMap<Line, Holders>);

/// The caches that hold or await one line.
#[derive(Default)]
pub struct Holders {
    /// The one that may have changed it: its copy is modified, owned or exclusive.
    pub owner: Option<u16>,
    pub sharers: FxHashSet<u16>,
}

impl SnoopFilter {
    /// The caller must leave the line with a holder.
    #[inline]
    pub fn holders(&mut self, line: Line) -> &mut Holders {
        self.0.entry(line).or_default()
    }

    #[inline]
    pub fn remove(&mut self, line: Line, cache: u16) {
        if let Entry::Occupied(mut holders) = self.0.entry(line) {
            holders.get_mut().remove(cache);
            if holders.get().count() == 0 {
                holders.remove();
            }
        }
    }
}

impl Holders {
    #[inline]
    pub fn count(&self) -> usize {
        usize::from(self.owner.is_some()) + self.sharers.len()
    }

    /// Returns whether `cache` was one.
    #[inline]
    pub fn remove(&mut self, cache: u16) -> bool {
        self.owner.take_if(|owner| *owner == cache).is_some() || !self.sharers.is_empty() && self.sharers.remove(&cache)
    }
}
