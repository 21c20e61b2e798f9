//! Events that are due later. Those of one cycle come before its cores, in the order in which they were added.

use super::Cycle;
use super::calendar::Calendar;

const BUCKETS: usize = 128;

/// Events sit in the calendar with the cores: they take the last seat of the cycle before they are due.
pub struct Agenda<E> {
    pub calendar: Calendar,
    /// By cycle, modulo their number.
    buckets: Box<[Vec<(Cycle, E)>; BUCKETS]>,
}

impl<E: Copy> Agenda<E> {
    pub fn new(cores: usize, start: Cycle) -> Self {
        Self { calendar: Calendar::new(cores + 1, start), buckets: Box::new([const { Vec::new() }; _]) }
    }

    /// A core can only add events for later cycles. An event can also add one for its own.
    #[inline(always)]
    pub fn add(&mut self, due: Cycle, event: E) {
        self.buckets[due as usize % BUCKETS].push((due, event));
        self.calendar.book(self.calendar.last_seat(), due - 1);
    }

    /// The next event that is due at `now`.
    #[inline(always)]
    pub fn take(&mut self, now: Cycle) -> Option<E> {
        let bucket = &mut self.buckets[now as usize % BUCKETS];
        let first = bucket.iter().position(|&(due, _)| due == now)?;
        Some(if first + 1 == bucket.len() { bucket.pop()?.1 } else { bucket.remove(first).1 })
    }
}
