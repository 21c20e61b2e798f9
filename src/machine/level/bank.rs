//! A bank's ports, and the queue before them.

use std::collections::VecDeque;

use super::{Level, Request, Waiter};
use crate::machine::port::Port;
use crate::machine::{CacheConfig, Cycle};

pub enum Offer {
    Taken,
    /// It is first in the queue: the caller must [`admit`](Level::admit) it at this cycle.
    QueuedUntil(Cycle),
    Queued,
}

#[repr(align(128))]
pub(super) struct Bank<T> {
    /// The port that is free first.
    pub port: Port,
    other_ports: Box<[Port]>,
    /// No request is queued and an MSHR is free, so the ports alone decide when the next one is served.
    pub is_open: bool,
    pub return_path: Port,
    queue: VecDeque<Request<T>>,
    pub free_mshrs: usize,
    /// In order of arrival. Those for one line share an MSHR.
    pub waiters: Vec<Waiter<T>>,
}

impl<T> Bank<T> {
    pub fn new(cache: &CacheConfig) -> Self {
        Self {
            port: Port::default(),
            other_ports: vec![Port::default(); cache.ports - 1].into(),
            is_open: true,
            return_path: Port::default(),
            queue: VecDeque::new(),
            free_mshrs: cache.mshrs,
            waiters: Vec::new(),
        }
    }

    /// Takes the next `cycles` that any port has free from `now` on, and returns when they start.
    #[inline(always)]
    pub fn hold(&mut self, now: Cycle, cycles: Cycle) -> Cycle {
        let start = self.port.hold(now, cycles);
        if !self.other_ports.is_empty() {
            std::hint::cold_path();
            self.port.yield_to(&mut self.other_ports);
        }
        start
    }
}

impl<T: Copy> Level<T> {
    /// Whether a bank could take a request at once.
    #[inline(always)]
    pub fn is_free(&self, bank: u16, now: Cycle) -> bool {
        let bank = &self.banks[usize::from(bank)];
        bank.is_open && bank.port.free_at <= now
    }

    /// Whether the bank can take `request` at once. If not, the request joins its queue.
    #[inline(always)]
    pub fn offer(&mut self, request: &Request<T>, now: Cycle) -> Offer {
        let (is_free, bank) = (self.is_free(request.home.bank, now), &mut self.banks[usize::from(request.home.bank)]);
        if is_free {
            bank.hold(now, self.port_cycles[usize::from(request.writes)]);
            return Offer::Taken;
        }
        bank.queue.push_back(*request);
        if std::mem::take(&mut bank.is_open) { Offer::QueuedUntil(bank.port.free_at) } else { Offer::Queued }
    }

    /// Gives a port to the head of the bank's queue. Serve it, then call [`reopen`](Self::reopen).
    pub fn admit(&mut self, bank: u16, now: Cycle) -> Request<T> {
        let bank = &mut self.banks[usize::from(bank)];
        let request = bank.queue.pop_front().expect("only a bank with a queue is called");
        bank.hold(now, self.port_cycles[usize::from(request.writes)]);
        request
    }

    /// When to admit the bank's next request, if it has one and an MSHR for it.
    pub fn reopen(&mut self, bank: u16) -> Option<Cycle> {
        let bank = &mut self.banks[usize::from(bank)];
        bank.is_open = bank.free_mshrs > 0 && bank.queue.is_empty();
        (bank.free_mshrs > 0 && !bank.is_open).then_some(bank.port.free_at)
    }
}
