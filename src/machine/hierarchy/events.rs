//! Events that are due later, by cycle. Those of one cycle come in the order in which they were added.

use std::collections::{BTreeMap, VecDeque};

use crate::program::{Cycle, NEVER};

const BUCKETS: usize = 256;
const WORD_BITS: usize = u64::BITS as usize;

pub struct EventQueue<E> {
    /// For the cycles from `now` on, modulo their number.
    buckets: Box<[VecDeque<E>; BUCKETS]>,
    /// A bit for each bucket that is not empty.
    occupied: [u64; BUCKETS / WORD_BITS],
    /// What was too far ahead for the buckets when it was added.
    distant: BTreeMap<Cycle, VecDeque<E>>,
    next_due: Cycle,
}

impl<E> EventQueue<E> {
    pub fn new() -> Self {
        Self {
            buckets: Box::new([const { VecDeque::new() }; _]),
            occupied: [0; _],
            distant: BTreeMap::new(),
            next_due: NEVER,
        }
    }

    /// The cycle of the next event, or [`NEVER`].
    #[inline(always)]
    pub fn next_due(&self) -> Cycle {
        self.next_due
    }

    /// No event may be due before `now`.
    #[inline(always)]
    pub fn add(&mut self, now: Cycle, due: Cycle, event: E) {
        self.next_due = self.next_due.min(due);
        if due - now < BUCKETS as Cycle {
            let bucket = due as usize % BUCKETS;
            self.buckets[bucket].push_back(event);
            self.occupied[bucket / WORD_BITS] |= 1 << (bucket % WORD_BITS);
        } else {
            std::hint::cold_path();
            self.distant.entry(due).or_default().push_back(event);
        }
    }

    /// The next event of `now`, which is the cycle that is due next. The caller goes on until there is none.
    #[inline(always)]
    pub fn take(&mut self, now: Cycle) -> Option<E> {
        if let Some(mut distant) = self.distant.first_entry().filter(|distant| *distant.key() == now) {
            match distant.get_mut().pop_front() {
                Some(event) => return Some(event),
                None => drop(distant.remove()),
            }
        }
        let bucket = now as usize % BUCKETS;
        let event = self.buckets[bucket].pop_front();
        if event.is_none() {
            self.occupied[bucket / WORD_BITS] &= !(1 << (bucket % WORD_BITS));
            self.next_due =
                self.first_in_buckets(now).min(self.distant.first_key_value().map_or(NEVER, |(&due, _)| due));
        }
        event
    }

    #[inline(always)]
    fn first_in_buckets(&self, now: Cycle) -> Cycle {
        let mut cycle = now;
        while cycle < now + BUCKETS as Cycle {
            let (word, bit) = (cycle as usize % BUCKETS / WORD_BITS, cycle as usize % WORD_BITS);
            match self.occupied[word] >> bit {
                0 => cycle += (WORD_BITS - bit) as Cycle,
                bits => return cycle + Cycle::from(bits.trailing_zeros()),
            }
        }
        NEVER
    }
}
