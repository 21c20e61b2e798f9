//! Which core acts next: the earliest, and of those the one with the lowest number.
//!
//! Each cycle has a seat for every core, and a seat is one bit in a ring of words. Reading the bits in order gives the
//! cores in order, with no comparison between them.

use std::{cmp::Reverse, collections::BinaryHeap};

use super::{Cycle, NEVER};
use crate::program::CoreId;

/// How far ahead the ring reaches, at least. Later bookings wait in a heap.
const CYCLES_IN_RING: usize = 128;
const WORD_BITS: u64 = u64::BITS as u64;

pub struct Calendar {
    cores: u64,
    /// The number of the word being read, counted from cycle 0, and its bits that are still to come.
    word: u64,
    bits: u64,
    ring: Box<[Page]>,
    distant: BinaryHeap<Reverse<u64>>,
    first_distant_word: u64,
}

#[derive(Clone)]
struct Page {
    bits: u64,
    /// Who holds each seat, which saves a division.
    cores: [u16; WORD_BITS as usize],
}

impl Calendar {
    pub fn new(cores: usize) -> Self {
        let pages = (cores * CYCLES_IN_RING).div_ceil(WORD_BITS as usize).next_power_of_two();
        let ring = vec![Page { bits: 0, cores: [0; _] }; pages].into();
        Self { cores: cores as u64, word: 0, bits: 0, ring, distant: BinaryHeap::new(), first_distant_word: NEVER }
    }

    /// `cycle` must not lie before the last one that was taken, or that was given as a limit.
    #[inline(always)]
    pub fn book(&mut self, core: CoreId, cycle: Cycle) {
        let seat = cycle * self.cores + core as u64;
        let (word, bit) = (seat / WORD_BITS, seat % WORD_BITS);
        let ahead = word - self.word;
        if ahead >= self.ring.len() as u64 {
            return self.book_distant(seat);
        }
        let page = &mut self.ring[word as usize & (self.ring.len() - 1)];
        page.cores[bit as usize] = core as u16;
        if ahead == 0 {
            std::hint::cold_path();
            self.bits |= 1 << bit;
        } else {
            page.bits |= 1 << bit;
        }
    }

    #[cold]
    fn book_distant(&mut self, seat: u64) {
        self.distant.push(Reverse(seat));
        self.first_distant_word = self.first_distant_word.min(seat / WORD_BITS);
    }

    /// Takes the next core, if it acts before `limit`.
    #[inline(always)]
    pub fn take_before(&mut self, limit: Cycle) -> Option<CoreId> {
        let first_barred = limit.saturating_mul(self.cores);
        if self.bits == 0 {
            self.turn_page(first_barred / WORD_BITS)?;
        }
        let bit = self.bits.trailing_zeros();
        if self.word * WORD_BITS + u64::from(bit) >= first_barred {
            return None;
        }
        self.bits &= self.bits - 1;
        Some(self.ring[self.word as usize & (self.ring.len() - 1)].cores[bit as usize].into())
    }

    /// Moves to the next word with a booking, but not past `last`.
    #[inline(always)]
    fn turn_page(&mut self, last: u64) -> Option<()> {
        let lap_end = self.word + self.ring.len() as u64;
        while self.bits == 0 {
            if self.word >= last {
                return None;
            }
            // After a whole lap of empty words, only the heap can hold anything.
            self.word = if self.word < lap_end { self.word + 1 } else { self.first_distant_word.min(last) };
            self.bits = std::mem::take(&mut self.ring[self.word as usize & (self.ring.len() - 1)].bits);
            if self.word == self.first_distant_word {
                self.admit_distant();
            }
        }
        Some(())
    }

    #[cold]
    fn admit_distant(&mut self) {
        self.first_distant_word = NEVER;
        while let Some(Reverse(seat)) = self.distant.pop() {
            if seat / WORD_BITS > self.word {
                return self.book_distant(seat);
            }
            self.book((seat % self.cores) as CoreId, seat / self.cores);
        }
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};

    use super::*;

    #[test]
    fn cores_come_in_the_order_that_a_heap_gives() {
        let mut random = rand_pcg::Pcg64Mcg::seed_from_u64(1);
        for cores in [1, 2, 17, 64, 300] {
            let (mut calendar, mut heap) = (Calendar::new(cores), BinaryHeap::new());
            for core in 0..cores {
                calendar.book(core, 5);
                heap.push(Reverse((5, core)));
            }
            for turn in 0..20_000 + cores {
                let Reverse((cycle, core)) = heap.pop().unwrap();
                assert_eq!(calendar.take_before(cycle), None);
                assert_eq!(calendar.take_before(cycle + random.random_range(1..1000)), Some(core));
                if turn < 20_000 {
                    let reach = 1 << random.random_range(0..14);
                    let next = cycle + random.random_range(1..=reach);
                    calendar.book(core, next);
                    heap.push(Reverse((next, core)));
                }
            }
            assert_eq!(calendar.take_before(NEVER), None);
        }
    }
}
