//! Tells true sharing from false: would a coherence miss also happen if each byte were a line of its own?

use rustc_hash::FxHashMap;
use serde::Serialize;

use crate::machine::lookup::{Line, SetIndex};
use crate::program::{ArrayId, Step};

/// Why a line had to be asked for again.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sharing {
    /// The cores pass these very bytes to each other.
    True,
    /// They use different bytes that happen to lie in one line.
    False,
}

/// A line that has had coherence misses.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct SharedLine {
    /// Of its first byte.
    pub address: u64,
    /// The array of its latest coherence miss.
    pub array: &'static str,
    /// The L1s that have used it.
    pub caches: usize,
    /// Its misses by true sharing.
    pub true_sharing: u64,
    /// Those by false sharing.
    pub false_sharing: u64,
}

#[derive(Default)]
pub struct SharingWatch {
    line_size: u64,
    /// By line: a record for each cache that has used it, in the order of the caches.
    copies: FxHashMap<Line, Vec<CopyRecord>>,
    /// By line: its misses of each kind, its array, and the caches that had used it by then.
    misses: FxHashMap<Line, ([u64; 2], ArrayId, usize)>,
}

/// A mask has a bit for each byte, or for each 64th of a longer line.
#[derive(Clone, Copy, Default)]
struct CopyRecord {
    cache: u16,
    /// It was taken away, or given up for an upgrade.
    is_lost: bool,
    /// What this cache has accessed since another last wrote it.
    used: u64,
    /// What others have written since this cache last fetched the line.
    stale: u64,
}

impl SharingWatch {
    /// Goes on with empty caches.
    pub fn restart(&mut self, line_size: usize) {
        self.line_size = line_size as u64;
        self.copies.clear();
    }

    pub fn lose(&mut self, set: SetIndex) {
        let (copies, own) = self.copies_of(set);
        copies[own].is_lost = true;
    }

    /// Follows an access. If it `misses` a line that was lost to another cache, returns why.
    pub fn access(&mut self, set: SetIndex, step: Step, misses: bool) -> Option<Sharing> {
        let (bytes, writes) = (self.mask_of(step), step.action().writes());
        let (copies, own) = self.copies_of(set);
        let mut is_true = copies[own].stale & bytes != 0;
        if writes {
            for other in copies.iter_mut().filter(|copy| copy.cache != set.cache) {
                is_true |= other.used & bytes != 0;
                (other.used, other.stale) = (other.used & !bytes, other.stale | bytes);
            }
        }
        let own = &mut copies[own];
        own.used |= bytes;
        // A prefetch may have brought the line back.
        let was_lost = std::mem::take(&mut own.is_lost);
        if misses || was_lost {
            own.stale = 0;
        }
        (misses && was_lost).then_some(if is_true { Sharing::True } else { Sharing::False })
    }

    pub fn count(&mut self, line: Line, array: ArrayId, sharing: Sharing) {
        let (misses, its_array, caches) = self.misses.entry(line).or_default();
        misses[sharing as usize] += 1;
        (*its_array, *caches) = (array, self.copies[&line].len());
    }

    /// The lines with coherence misses, those with the most first.
    pub fn lines(&self, name_of: impl Fn(ArrayId) -> &'static str) -> Vec<SharedLine> {
        let lines = self.misses.iter().map(|(line, &([true_sharing, false_sharing], array, caches))| SharedLine {
            address: line * self.line_size,
            array: name_of(array),
            caches,
            true_sharing,
            false_sharing,
        });
        let mut lines: Vec<_> = lines.collect();
        lines.sort_by_key(|line| (std::cmp::Reverse(line.true_sharing + line.false_sharing), line.address));
        lines
    }

    /// The records of a line, and the place of the one for the cache of `set`.
    fn copies_of(&mut self, set: SetIndex) -> (&mut [CopyRecord], usize) {
        let copies = self.copies.entry(set.line).or_default();
        let own = copies.binary_search_by_key(&set.cache, |copy| copy.cache).unwrap_or_else(|place| {
            copies.insert(place, CopyRecord { cache: set.cache, ..CopyRecord::default() });
            place
        });
        (copies, own)
    }

    fn mask_of(&self, step: Step) -> u64 {
        let (start, part) = (step.operand % self.line_size, self.line_size.div_ceil(64));
        let (first, last) = (start / part, ((start + step.size()).min(self.line_size) - 1) / part);
        u64::MAX >> (63 - (last - first)) << first
    }
}
