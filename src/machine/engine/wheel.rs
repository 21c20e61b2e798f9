//! A timing wheel that says which core acts next: the earliest, and of those the one with the lowest number.
//!
//! Each cycle has a row of slots, and a slot is one bit in a ring of words. Reading the bits in order gives the cores
//! in order, with no comparison between them.

use std::{cmp::Reverse, collections::BinaryHeap, hint::cold_path};

use crate::program::{Cycle, NEVER};

/// How far ahead the ring reaches, at least. Later bookings wait in a heap.
const CYCLES_IN_RING: usize = 256;
const LEAST_WORDS: usize = 256;
const WORD_BITS: u64 = u64::BITS as u64;

pub struct Wheel {
    /// A row has 2 to this power slots.
    shift: u32,
    /// The number of the word being read, counted from cycle 0, and its bits that are still to come.
    word: u64,
    bits: u64,
    /// A power of two of words.
    ring: Box<[u64]>,
    distant: BinaryHeap<Reverse<Tick>>,
    /// The next word at which to look beyond the ring.
    alarm: u64,
}

/// A slot in a cycle, numbered from the first of cycle 0.
pub type Tick = u64;

/// Why [`Wheel::run_in_ring`] stopped.
enum Stop {
    /// The caller did not serve this tick.
    Declined(Tick),
    /// A booking lies outside the ring's words ahead.
    Booking(Tick),
    Alarm,
}

impl Wheel {
    /// Has at least `slots` in a row.
    pub fn new(slots: usize) -> Self {
        let shift = slots.next_power_of_two().ilog2();
        Self { shift, word: 0, bits: 0, ring: vec![0; ring_length(shift)].into(), distant: BinaryHeap::new(), alarm: 1 }
    }

    #[inline(always)]
    pub fn last_slot(&self) -> usize {
        (1 << self.shift) - 1
    }

    /// Moves to the start of `cycle`. Any bookings that it still has come up at some other time, or never.
    #[inline(always)]
    pub fn turn_to(&mut self, cycle: Cycle) {
        self.word = (cycle << self.shift) / WORD_BITS;
        (self.bits, self.alarm) = (0, self.word + self.ring.len() as u64);
        self.distant.clear();
    }

    /// The slot must not lie before the last one that was taken. Booking one twice is as good as once.
    #[inline(always)]
    pub fn book(&mut self, slot: usize, cycle: Cycle) {
        self.book_tick((cycle << self.shift) + slot as u64);
    }

    /// Offers each booking in order to `serve`, with its slot's entry of `holders` and its cycle.
    ///
    /// If that returns a cycle, the slot is booked again for it. If not, this ends with the slot and its cycle.
    // A reference to a reference to `serve` would keep it from being inlined.
    #[inline(always)]
    pub fn run<H>(
        &mut self,
        holders: &mut [H],
        serve: &mut impl FnMut(&mut H, Cycle) -> Option<Cycle>,
    ) -> Option<(usize, Cycle)> {
        loop {
            // One tile of 16 GPEs and four of them get loops of their own, which need no register for the shift.
            let stop = match self.shift {
                5 => self.run_in_ring::<5, H>(holders, serve),
                7 => self.run_in_ring::<7, H>(holders, serve),
                _ => self.run_in_ring::<0, H>(holders, serve),
            };
            match stop {
                Stop::Declined(tick) => return Some((tick as usize & self.last_slot(), tick >> self.shift)),
                Stop::Booking(tick) => self.book_tick(tick),
                Stop::Alarm => self.catch_up()?,
            }
        }
    }

    /// The simulator spends most of its time here. It makes no call, and what it carries from one tick to the next stays
    /// in registers.
    #[inline(never)]
    fn run_in_ring<const SHIFT: u32, H>(
        &mut self,
        holders: &mut [H],
        serve: &mut impl FnMut(&mut H, Cycle) -> Option<Cycle>,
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
            let tick = word * WORD_BITS + u64::from(bits.trailing_zeros());
            bits &= bits - 1;
            let slot = tick & (holders.len() as u64 - 1);
            let Some(again) = serve(wrapped(holders, tick), tick >> shift) else {
                cold_path();
                break Stop::Declined(tick);
            };
            let tick = (again << shift) + slot;
            if (tick / WORD_BITS).wrapping_sub(word + 1) >= ring.len() as u64 - 1 {
                cold_path();
                break Stop::Booking(tick);
            }
            *wrapped(ring, tick / WORD_BITS) |= 1 << (tick % WORD_BITS);
        };
        (self.word, self.bits) = (word, bits);
        stop
    }

    #[inline(always)]
    fn book_tick(&mut self, tick: Tick) {
        let (word, bit) = (tick / WORD_BITS, 1 << (tick % WORD_BITS));
        if word == self.word {
            self.bits |= bit;
        } else if word - self.word < self.ring.len() as u64 {
            *wrapped(&mut self.ring, word) |= bit;
        } else {
            cold_path();
            self.distant.push(Reverse(tick));
            self.alarm = self.alarm.min(word);
        }
    }

    /// Admits what the heap holds for this word, or skips to its first if the ring is empty. Fails if both are.
    #[cold]
    fn catch_up(&mut self) -> Option<()> {
        let first_word = |heap: &BinaryHeap<Reverse<Tick>>| heap.peek().map(|&Reverse(tick)| tick / WORD_BITS);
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
            let (mut wheel, mut heap) = (Wheel::new(cores), BinaryHeap::new());
            let mut holders = vec![(); wheel.last_slot() + 1];
            for core in 0..cores {
                wheel.book(core, 5);
                heap.push(Reverse((5, core)));
            }
            for tick in 0..20_000 + cores {
                let Reverse((cycle, core)) = heap.pop().unwrap();
                assert_eq!(wheel.run(&mut holders, &mut |_, _| None), Some((core, cycle)));
                if tick < 20_000 {
                    let reach = 1 << random.random_range(0..17);
                    let next = cycle + random.random_range(0..=reach);
                    wheel.book(core, next);
                    heap.push(Reverse((next, core)));
                }
            }
            assert_eq!(wheel.run(&mut holders, &mut |_, _| None), None);
        }
    }
}
