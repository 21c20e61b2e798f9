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

/// A request's time in a bank's queue.
#[derive(Clone, Copy)]
pub struct QueueTime {
    pub since: Cycle,
    /// Its cycles there in which all MSHRs were busy.
    pub blocked: Cycle,
}

pub(super) struct Bank<T> {
    pub return_path: Port,
    /// Each with the cycle at which it came, and the bank's [`blocked_cycles`](Self::blocked_cycles) then.
    queue: VecDeque<(Request<T>, Cycle, Cycle)>,
    /// When the head of the queue got there, and the blocked cycles up to when an MSHR was last freed.
    head_since: Cycle,
    blocked: Cycle,
    pub free_mshrs: usize,
    /// Those for one line share an MSHR, and are in order of arrival.
    pub waiters: Vec<Waiter<T>>,
}

impl<T> Bank<T> {
    pub fn new(mshrs: usize) -> Self {
        let (queue, waiters) = (VecDeque::new(), Vec::new());
        Self { return_path: Port::default(), queue, head_since: 0, blocked: 0, free_mshrs: mshrs, waiters }
    }

    #[inline(always)]
    pub fn free_mshr(&mut self, now: Cycle) {
        self.blocked = self.blocked_cycles(now);
        self.free_mshrs += 1;
    }

    /// All cycles so far in which requests were queued and no MSHR was free.
    #[inline(always)]
    fn blocked_cycles(&self, now: Cycle) -> Cycle {
        self.blocked + if self.free_mshrs == 0 && !self.queue.is_empty() { now - self.head_since } else { 0 }
    }

    #[inline(always)]
    fn enqueue(&mut self, request: Request<T>, now: Cycle) {
        if self.queue.is_empty() {
            self.head_since = now;
        }
        self.queue.push_back((request, now, self.blocked_cycles(now)));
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
        self.banks[usize::from(bank)].enqueue(*request, now);
        let was_open = self.ports.is_open(bank);
        self.ports.set_open(bank, false);
        if was_open { Offer::QueuedUntil(self.ports.free_at(bank)) } else { Offer::Queued }
    }

    /// Gives a port to the head of the bank's queue. Serve it, then call [`reopen`](Self::reopen).
    #[inline(always)]
    pub fn admit(&mut self, bank: u16, now: Cycle) -> (Request<T>, QueueTime) {
        let bank = &mut self.banks[usize::from(bank)];
        let (request, since, blocked_before) = bank.queue.pop_front().expect("only a bank with a queue is called");
        bank.head_since = now;
        let time = QueueTime { since, blocked: bank.blocked - blocked_before };
        self.hold_port(&request, now);
        (request, time)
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
