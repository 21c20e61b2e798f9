//! Who acts next: the earliest, and of those the one with the lowest number.
//!
//! Each cycle has a row of seats, and a seat is one bit in a ring of words. Reading the bits in order gives the cores
//! in order, with no comparison between them.

use std::{cmp::Reverse, collections::BinaryHeap};

use super::{Cycle, NEVER};

/// How far ahead the ring reaches, at least. Later bookings wait in a heap.
const CYCLES_IN_RING: usize = 256;
const LEAST_WORDS: usize = 256;
const WORD_BITS: u64 = u64::BITS as u64;

pub struct Calendar {
    /// A row has 2 to this power seats.
    shift: u32,
    /// The number of the word being read, counted from cycle 0, and its bits that are still to come.
    word: u64,
    bits: u64,
    ring: Box<[u64]>,
    /// Behind a pointer, so that the compiler sees that its slow calls leave the other fields alone.
    distant: Box<Distant>,
    first_distant_word: u64,
}

#[derive(Default)]
struct Distant(BinaryHeap<Reverse<u64>>);

impl Calendar {
    /// Begins at `start`, with at least `seats` in a row.
    pub fn new(seats: usize, start: Cycle) -> Self {
        let shift = seats.next_power_of_two().ilog2();
        let ring = vec![0; ((CYCLES_IN_RING << shift) / WORD_BITS as usize).max(LEAST_WORDS)].into();
        Self {
            shift,
            word: (start << shift) / WORD_BITS,
            bits: 0,
            ring,
            distant: Box::default(),
            first_distant_word: NEVER,
        }
    }

    pub fn seats(&self) -> usize {
        1 << self.shift
    }

    /// The seat must not lie before the last one that was taken. Booking one twice is as good as once.
    #[inline(always)]
    pub fn book(&mut self, seat: usize, cycle: Cycle) {
        let number = (cycle << self.shift) + seat as u64;
        let (word, bit, last) = (number / WORD_BITS, 1 << (number % WORD_BITS), self.ring.len() - 1);
        if word.wrapping_sub(self.word + 1) < last as u64 {
            self.ring[word as usize & last] |= bit;
        } else if word == self.word {
            self.bits |= bit;
        } else {
            self.distant.push(number);
            self.first_distant_word = self.first_distant_word.min(word);
        }
    }

    /// The next booked seat, and its cycle.
    #[inline(always)]
    pub fn take(&mut self) -> Option<(usize, Cycle)> {
        if self.bits == 0 {
            self.turn_page()?;
        }
        let number = self.word * WORD_BITS + u64::from(self.bits.trailing_zeros());
        self.bits &= self.bits - 1;
        Some((number as usize & (self.seats() - 1), number >> self.shift))
    }

    /// Moves to the next word with a booking.
    #[inline(always)]
    fn turn_page(&mut self) -> Option<()> {
        let lap_end = self.word + self.ring.len() as u64;
        while self.bits == 0 {
            self.word += 1;
            // After a whole lap of empty words, only the heap can hold anything.
            if self.word > lap_end {
                self.word = Some(self.first_distant_word).filter(|&word| word != NEVER)?;
            }
            self.bits = std::mem::take(&mut self.ring[self.word as usize & (self.ring.len() - 1)]);
            if self.word == self.first_distant_word {
                let (bits, next) = self.distant.take(self.word);
                (self.bits, self.first_distant_word) = (self.bits | bits, next);
            }
        }
        Some(())
    }
}

impl Distant {
    #[cold]
    fn push(&mut self, seat: u64) {
        self.0.push(Reverse(seat));
    }

    /// The bits of `word`, and the next word that has any.
    #[cold]
    fn take(&mut self, word: u64) -> (u64, u64) {
        let mut bits = 0;
        while let Some(&Reverse(seat)) = self.0.peek() {
            if seat / WORD_BITS > word {
                return (bits, seat / WORD_BITS);
            }
            bits |= 1 << (seat % WORD_BITS);
            self.0.pop();
        }
        (bits, NEVER)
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
            let (mut calendar, mut heap) = (Calendar::new(cores, 5), BinaryHeap::new());
            for core in 0..cores {
                calendar.book(core, 5);
                heap.push(Reverse((5, core)));
            }
            for turn in 0..20_000 + cores {
                let Reverse((cycle, core)) = heap.pop().unwrap();
                assert_eq!(calendar.take(), Some((core, cycle)));
                if turn < 20_000 {
                    let reach = 1 << random.random_range(0..17);
                    let next = cycle + random.random_range(0..=reach);
                    calendar.book(core, next);
                    heap.push(Reverse((next, core)));
                }
            }
            assert_eq!(calendar.take(), None);
        }
    }
}
