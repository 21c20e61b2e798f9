//! A bank's queue, and how a request gets from there to a port.

use std::collections::VecDeque;

use super::{CacheLevel, Request, Waiter};
use crate::machine::Cycle;
use crate::machine::port::Port;

pub enum Offer {
    Taken,
    /// It is first in the queue: the caller must [`admit`](CacheLevel::admit) it at this cycle.
    QueuedUntil(Cycle),
    Queued,
}

pub(super) struct Bank<T> {
    pub return_path: Port,
    queue: VecDeque<Request<T>>,
    pub free_mshrs: usize,
    /// Those for one line share an MSHR, and are in order of arrival.
    pub waiters: Vec<Waiter<T>>,
}

impl<T> Bank<T> {
    pub fn new(mshrs: usize) -> Self {
        Self { return_path: Port::default(), queue: VecDeque::new(), free_mshrs: mshrs, waiters: Vec::new() }
    }
}

impl<T: Copy> CacheLevel<T> {
    /// Whether the bank can take `request` at once. If not, the request joins its queue.
    #[inline(always)]
    pub fn offer(&mut self, request: &Request<T>, now: Cycle) -> Offer {
        let bank = request.set.bank;
        if self.ports.is_free(bank, now) {
            self.hold_port(request, now);
            return Offer::Taken;
        }
        self.banks[usize::from(bank)].queue.push_back(*request);
        let was_open = self.ports.is_open(bank);
        self.ports.set_open(bank, false);
        if was_open { Offer::QueuedUntil(self.ports.free_at(bank)) } else { Offer::Queued }
    }

    /// Gives a port to the head of the bank's queue. Serve it, then call [`reopen`](Self::reopen).
    #[inline(always)]
    pub fn admit(&mut self, bank: u16, now: Cycle) -> Request<T> {
        let request = self.banks[usize::from(bank)].queue.pop_front().expect("only a bank with a queue is called");
        self.hold_port(&request, now);
        request
    }

    /// When to admit the bank's next request, if it has one and an MSHR for it.
    #[inline(always)]
    pub fn reopen(&mut self, bank: u16) -> Option<Cycle> {
        let Bank { free_mshrs, queue, .. } = &self.banks[usize::from(bank)];
        self.ports.set_open(bank, *free_mshrs > 0 && queue.is_empty());
        (*free_mshrs > 0 && !queue.is_empty()).then_some(self.ports.free_at(bank))
    }

    /// Returns when the request gets the port.
    #[inline(always)]
    pub(super) fn hold_port(&mut self, request: &Request<T>, now: Cycle) -> Cycle {
        self.ports.hold(request.set.bank, now, self.port_cycles[usize::from(request.writes)])
    }
}
