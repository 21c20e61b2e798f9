//! Each bank's queue of prefetches, which go out when no demand miss needs the way. gem5's `Queued` does the same.

use std::collections::VecDeque;

use super::{Demand, Found, Prefetcher};
use crate::machine::cache::{CacheLevel, SetIndex, Waiter};
use crate::machine::observers::Origin;
use crate::machine::{CacheConfig, Config};
use crate::program::{CoreId, Cycle, Site};

/// A line to fetch ahead, with what is known of the access that led to it.
#[derive(Clone, Copy)]
pub struct Prefetch {
    pub set: SetIndex,
    pub origin: Origin,
    pub core: CoreId,
    pub site: Site,
}

/// The prefetchers of a level, and their queues.
pub struct PrefetchUnit {
    /// By cache.
    prefetchers: Box<[Box<dyn Prefetcher>]>,
    pub needs_hits: bool,
    /// By bank.
    queues: Box<[Queue]>,
    /// The MSHRs of a bank that a prefetch leaves free.
    reserved_mshrs: usize,
    line_shift: u32,
    wanted: Vec<u64>,
    /// The banks whose queues have grown, for the hierarchy to collect.
    pub grown: VecDeque<u16>,
}

#[derive(Clone, Default)]
struct Queue {
    prefetches: VecDeque<Prefetch>,
    /// The bank's requests that the level below has not taken yet.
    refused: usize,
    /// One prefetch goes out in a cycle.
    next_issue: Cycle,
    /// The cycle for which a try was last booked.
    booked: Cycle,
}

impl PrefetchUnit {
    /// That of a level with `caches` in use, if it has a prefetcher.
    pub fn new(config: &Config, cache: &CacheConfig, caches: usize) -> Option<Self> {
        let prefetchers: Box<[_]> = (0..caches).map(|_| config.prefetcher_of(cache)).collect::<Option<_>>()?;
        Some(Self {
            needs_hits: prefetchers[0].needs_hits(),
            prefetchers,
            queues: vec![Queue::default(); caches * cache.banks_per_cache()].into(),
            reserved_mshrs: if cache.mshrs > 2 { 2 } else { 1 },
            line_shift: config.line_size.ilog2(),
            wanted: Vec::new(),
            grown: VecDeque::new(),
        })
    }

    /// Holds back a bank's prefetches while a request of its own waits at the level below.
    pub fn hold_back(&mut self, bank: u16) {
        self.queues[usize::from(bank)].refused += 1;
    }

    /// The level below has taken such a request.
    pub fn release(&mut self, bank: u16) {
        self.queues[usize::from(bank)].refused -= 1;
    }
}

impl<T: Copy> CacheLevel<T> {
    /// Shows an access to its cache's prefetcher, and queues the lines that it wants. A full queue drops its oldest.
    #[inline]
    pub fn train(&mut self, set: SetIndex, origin: Origin, demand: &Demand) {
        let Some(unit) = self.prefetch_unit.as_mut().filter(|unit| unit.needs_hits || demand.found != Found::Line)
        else {
            return;
        };
        unit.queues[usize::from(set.bank)].prefetches.retain(|prefetch| prefetch.set.line != set.line);
        unit.prefetchers[usize::from(set.cache)].observe(demand, &mut unit.wanted);
        for address in unit.wanted.drain(..) {
            let set = self.tags.index(set.cache.into(), address >> unit.line_shift);
            let queue = &mut unit.queues[usize::from(set.bank)].prefetches;
            if queue.iter().all(|prefetch| prefetch.set.line != set.line) {
                if queue.len() == self.config.prefetch_queue {
                    queue.pop_front();
                    self.prefetches.dropped += 1;
                }
                queue.push_back(Prefetch { set, origin, core: demand.core, site: demand.site });
                unit.grown.push_back(set.bank);
            }
        }
    }

    /// Gives an MSHR to the bank's first queued line that is neither here nor on its way. The caller must fetch it.
    pub fn take_prefetch(&mut self, bank: u16, now: Cycle) -> Option<Prefetch> {
        let (unit, state) = (self.prefetch_unit.as_mut()?, &mut self.banks[usize::from(bank)]);
        let queue = &mut unit.queues[usize::from(bank)];
        if queue.next_issue > now || queue.refused > 0 || state.free_mshrs <= unit.reserved_mshrs {
            return None;
        }
        let prefetch = std::iter::from_fn(|| queue.prefetches.pop_front()).find(|&Prefetch { set, .. }| {
            self.tags.find(set).is_none() && state.waiters.iter().all(|waiter| waiter.line != set.line)
        })?;
        queue.next_issue = now + 1;
        state.free_mshrs -= 1;
        state.waiters.push(Waiter { line: prefetch.set.line, writes: false, from: None });
        self.prefetches.issued += 1;
        Some(prefetch)
    }

    /// When to try the bank's queue again, if it only has to wait for the next cycle and no try is booked.
    pub fn book_prefetch(&mut self, bank: u16, now: Cycle) -> Option<Cycle> {
        let queue = &mut self.prefetch_unit.as_mut()?.queues[usize::from(bank)];
        let is_due = !queue.prefetches.is_empty() && queue.next_issue > now.max(queue.booked);
        is_due.then(|| {
            queue.booked = queue.next_issue;
            queue.booked
        })
    }
}
