//! A radix sort on one core.

use crate::{Core, Span};

/// Few enough buckets that the lines being filled stay in L1.
const DIGIT_BITS: u32 = 6;
const DIGITS: usize = 1 << DIGIT_BITS;

/// A number to sort by and a position, in one word. Sort keys compare by number, and then by position.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct SortKey(u64);

impl SortKey {
    /// Comes after all others.
    pub const LAST: Self = Self(u64::MAX);

    /// The key of what lies at `position`.
    pub fn new(number: u32, position: usize) -> Self {
        Self(u64::from(number) << 32 | position as u64)
    }

    /// What it is sorted by.
    pub fn number(self) -> u32 {
        (self.0 >> 32) as u32
    }

    /// What it stands for.
    pub fn position(self) -> usize {
        self.0 as u32 as usize
    }
}

/// The length of the buffer that sorting `count` keys needs.
pub fn buffer_len(count: usize) -> usize {
    2 * count + DIGITS
}

/// Sorts the first `count` keys of `buffer`, whose numbers have that many `bits`. The rest of it is working space.
pub fn radix_sort<'a>(core: &Core, buffer: &'a mut [SortKey], count: usize, bits: u32) -> &'a [SortKey] {
    let (mut keys, rest) = buffer.split_at_mut(count);
    if count < DIGITS / 2 {
        keys.sort_unstable();
        return keys;
    }
    let (mut spare, rest) = rest.split_at_mut(count);
    let counts = &mut rest[..DIGITS];
    let _copies = core.copy_in_what_fits([Span::written(counts), Span::written(keys), Span::written(spare)]);
    for shift in (0..bits).step_by(DIGIT_BITS as usize) {
        let digit = |key: SortKey| (key.number() >> shift) as usize % DIGITS;
        counts.fill(SortKey(0));
        for &key in &*keys {
            counts[digit(key)].0 += 1;
        }
        let mut start = 0;
        for SortKey(count) in &mut *counts {
            (*count, start) = (start, start + *count);
        }
        for &key in &*keys {
            let SortKey(place) = &mut counts[digit(key)];
            spare[*place as usize] = key;
            *place += 1;
        }
        (keys, spare) = (spare, keys);
    }
    keys
}
