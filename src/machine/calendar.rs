//! Who acts next: the earliest, and of those the one with the lowest number.
//!
//! Each cycle has a row of seats, and a seat is one bit in a ring of words. Reading the bits in order gives the cores
//! in order, with no comparison between them.

use std::{cmp::Reverse, collections::BinaryHeap, hint::cold_path};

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
    /// A power of two of words.
    ring: Box<[u64]>,
    distant: BinaryHeap<Reverse<Turn>>,
    /// The next word at which to look beyond the ring.
    alarm: u64,
}

/// A seat in a cycle, numbered from the first of cycle 0.
pub type Turn = u64;

/// Why [`Calendar::run`] stopped.
enum Stop {
    /// This turn was not for it.
    Declined(Turn),
    /// This one lies outside the ring's words ahead.
    Booking(Turn),
    Alarm,
}

impl Calendar {
    /// Begins at `start`, with at least `seats` in a row.
    pub fn new(seats: usize, start: Cycle) -> Self {
        let shift = seats.next_power_of_two().ilog2();
        let ring = vec![0; ring_length(shift)].into();
        let word = (start << shift) / WORD_BITS;
        Self { shift, word, bits: 0, ring, distant: BinaryHeap::new(), alarm: word + 1 }
    }

    #[inline(always)]
    pub fn last_seat(&self) -> usize {
        (1 << self.shift) - 1
    }

    /// The seat must not lie before the last one that was taken. Booking one twice is as good as once.
    #[inline(always)]
    pub fn book(&mut self, seat: usize, cycle: Cycle) {
        self.book_turn((cycle << self.shift) + seat as u64);
    }

    /// The next booked seat, and its cycle.
    pub fn take(&mut self) -> Option<(usize, Cycle)> {
        self.run(&mut vec![(); self.last_seat() + 1], |_, _, _| None)
    }

    /// Offers each booking in turn to `serve`, with its seat's entry of `holders`, its cycle and its turn.
    ///
    /// If that returns a cycle, the seat is booked again for it. If not, this ends with the seat and its cycle.
    #[inline(always)]
    pub fn run<H>(
        &mut self,
        holders: &mut [H],
        mut serve: impl FnMut(&mut H, Cycle, Turn) -> Option<Cycle>,
    ) -> Option<(usize, Cycle)> {
        loop {
            // One tile of 16 GPEs and four of them get loops of their own, which need no register for the shift.
            let stop = match self.shift {
                5 => self.run_in_ring::<5, H>(holders, &mut serve),
                7 => self.run_in_ring::<7, H>(holders, &mut serve),
                _ => self.run_in_ring::<0, H>(holders, &mut serve),
            };
            match stop {
                Stop::Declined(turn) => return Some((turn as usize & self.last_seat(), turn >> self.shift)),
                Stop::Booking(turn) => self.book_turn(turn),
                Stop::Alarm => self.catch_up()?,
            }
        }
    }

    /// The turns of the word being read.
    #[inline(always)]
    pub fn turns_in_word(&self) -> std::ops::Range<Turn> {
        self.word * WORD_BITS..(self.word + 1) * WORD_BITS
    }

    /// The simulator spends most of its time here. It makes no call, and what it carries from one turn to the next stays
    /// in registers.
    #[inline(never)]
    fn run_in_ring<const SHIFT: u32, H>(
        &mut self,
        holders: &mut [H],
        serve: &mut impl FnMut(&mut H, Cycle, Turn) -> Option<Cycle>,
    ) -> Stop {
        let (mut word, mut bits, shift) = (self.word, self.bits, if SHIFT > 0 { SHIFT } else { self.shift });
        let (holders, ring) = (&mut holders[..1 << shift], &mut self.ring[..ring_length(shift)]);
        assert!(!holders.is_empty() && !ring.is_empty());
        let stop = 'run: loop {
            while bits == 0 {
                word += 1;
                bits = std::mem::take(wrapped(ring, word));
                if word == self.alarm {
                    cold_path();
                    break 'run Stop::Alarm;
                }
            }
            let turn = word * WORD_BITS + u64::from(bits.trailing_zeros());
            bits &= bits - 1;
            let seat = turn & (holders.len() as u64 - 1);
            let Some(again) = serve(wrapped(holders, turn), turn >> shift, turn) else {
                cold_path();
                break Stop::Declined(turn);
            };
            let turn = (again << shift) + seat;
            if (turn / WORD_BITS).wrapping_sub(word + 1) >= ring.len() as u64 - 1 {
                cold_path();
                break Stop::Booking(turn);
            }
            *wrapped(ring, turn / WORD_BITS) |= 1 << (turn % WORD_BITS);
        };
        (self.word, self.bits) = (word, bits);
        stop
    }

    #[inline(always)]
    fn book_turn(&mut self, turn: Turn) {
        let (word, bit) = (turn / WORD_BITS, 1 << (turn % WORD_BITS));
        if word == self.word {
            self.bits |= bit;
        } else if word - self.word < self.ring.len() as u64 {
            *wrapped(&mut self.ring, word) |= bit;
        } else {
            cold_path();
            self.distant.push(Reverse(turn));
            self.alarm = self.alarm.min(word);
        }
    }

    /// Admits what the heap holds for this word, or skips to its first if the ring is empty. Fails if both are.
    #[cold]
    fn catch_up(&mut self) -> Option<()> {
        let first_word = |heap: &BinaryHeap<Reverse<Turn>>| heap.peek().map(|&Reverse(turn)| turn / WORD_BITS);
        let (behind, ahead) = self.ring.split_at(self.word as usize & (self.ring.len() - 1));
        if self.bits == 0 && ahead.iter().chain(behind).all(|&bits| bits == 0) {
            self.word = first_word(&self.distant)?;
        }
        while first_word(&self.distant) == Some(self.word) {
            self.bits |= 1 << (self.distant.pop()?.0 % WORD_BITS);
        }
        self.alarm = first_word(&self.distant).unwrap_or(NEVER).min(self.word + self.ring.len() as u64);
        Some(())
    }
}

#[inline(always)]
fn ring_length(shift: u32) -> usize {
    ((CYCLES_IN_RING << shift) / WORD_BITS as usize).max(LEAST_WORDS)
}

/// An entry of a table whose length is a power of two.
#[inline(always)]
fn wrapped<T>(table: &mut [T], index: u64) -> &mut T {
    &mut table[index as usize & (table.len() - 1)]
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
