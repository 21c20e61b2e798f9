//! Events that are due later: the earliest first, and those of one cycle in the order in which they were added.

use std::{cmp::Ordering, collections::BinaryHeap};

use super::{Cycle, NEVER};

pub struct Agenda<E> {
    entries: BinaryHeap<Entry<E>>,
    added: u64,
    next_due: Cycle,
}

struct Entry<E> {
    order: (Cycle, u64),
    event: E,
}

impl<E> Agenda<E> {
    pub fn new() -> Self {
        Self { entries: BinaryHeap::new(), added: 0, next_due: NEVER }
    }

    #[inline(always)]
    pub fn next_due(&self) -> Cycle {
        self.next_due
    }

    pub fn add(&mut self, due: Cycle, event: E) {
        self.added += 1;
        self.entries.push(Entry { order: (due, self.added), event });
        self.next_due = self.next_due.min(due);
    }

    pub fn take(&mut self) -> Option<(Cycle, E)> {
        let Entry { order: (due, _), event } = self.entries.pop()?;
        self.next_due = self.entries.peek().map_or(NEVER, |next| next.order.0);
        Some((due, event))
    }
}

impl<E> Ord for Entry<E> {
    fn cmp(&self, other: &Self) -> Ordering {
        other.order.cmp(&self.order)
    }
}

impl<E> PartialOrd for Entry<E> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<E> PartialEq for Entry<E> {
    fn eq(&self, other: &Self) -> bool {
        self.order == other.order
    }
}

impl<E> Eq for Entry<E> {}
