//! One level of banked caches: ports, the queues before them, and MSHRs.
//!
//! A missing line waits in an MSHR, and takes a slot only when it arrives. Were it installed at the miss, cores that
//! miss into one set would evict each other's pending lines for ever.

use std::collections::VecDeque;

use super::Cycle;
use super::config::CacheConfig;
use super::counters::CacheCounts;
use super::port::Port;
use super::tags::{Home, Line, Place, Tags};

/// A request at a bank. `from` is what the level above needs to know once it is served.
#[derive(Clone, Copy, Debug)]
pub struct Request<T> {
    pub home: Home,
    pub writes: bool,
    pub from: T,
}

/// What a bank does about an access.
pub enum Lookup {
    Hit,
    Merged,
    /// The caller must fetch the line.
    Miss,
}

struct Mshr<T> {
    line: Line,
    dirty: bool,
    waiters: Vec<T>,
}

struct Bank<T> {
    port: Port,
    /// No request is queued and an MSHR is free, so the port alone decides when the next one is served.
    is_open: bool,
    return_path: Port,
    queue: VecDeque<Request<T>>,
    mshrs: Vec<Mshr<T>>,
}

pub struct Level<T> {
    pub config: CacheConfig,
    pub tags: Tags,
    pub counts: CacheCounts,
    banks: Box<[Bank<T>]>,
    /// Lists of waiters, kept to be used again.
    spare_lists: Vec<Vec<T>>,
}

impl<T: Copy> Level<T> {
    pub fn new(config: &CacheConfig, line_size: usize, caches: usize) -> Self {
        let bank = |_| Bank {
            port: Port::default(),
            is_open: true,
            return_path: Port::default(),
            queue: VecDeque::new(),
            mshrs: Vec::new(),
        };
        Self {
            config: *config,
            tags: Tags::new(config, line_size, caches),
            counts: CacheCounts::default(),
            banks: (0..caches * config.banks).map(bank).collect(),
            spare_lists: Vec::new(),
        }
    }

    /// Serves an access to a line that is present, and returns when its turn at the port starts. A bank that is not
    /// open serves nothing.
    #[inline(always)]
    pub fn hit(&mut self, place: Place, writes: bool, now: Cycle) -> Option<Cycle> {
        let cycles = self.port_cycles(writes);
        let bank = Some(&mut self.banks[place.bank as usize]).filter(|bank| bank.is_open)?;
        self.tags.touch(place, writes);
        self.counts.hits += 1;
        Some(bank.port.hold(now, cycles))
    }

    /// Whether the bank can take `request` at once. If not, the request joins its queue.
    pub fn offer(&mut self, request: Request<T>, now: Cycle) -> Offer {
        let cycles = self.port_cycles(request.writes);
        let bank = &mut self.banks[request.home.bank as usize];
        if bank.is_open && bank.port.free_at <= now {
            bank.port.hold(now, cycles);
            return Offer::Taken;
        }
        bank.queue.push_back(request);
        if std::mem::take(&mut bank.is_open) { Offer::QueuedUntil(bank.port.free_at) } else { Offer::Queued }
    }

    /// Gives the port to the head of the bank's queue. Serve it, then call [`reopen`](Self::reopen).
    pub fn admit(&mut self, bank: u32, now: Cycle) -> Request<T> {
        let request = self.banks[bank as usize].queue.pop_front().expect("only a bank with a queue is called");
        let cycles = self.port_cycles(request.writes);
        self.banks[bank as usize].port.hold(now, cycles);
        request
    }

    /// When to admit the bank's next request, if it has one and an MSHR for it.
    pub fn reopen(&mut self, bank: u32) -> Option<Cycle> {
        let bank = &mut self.banks[bank as usize];
        let has_mshr = bank.mshrs.len() < self.config.mshrs;
        bank.is_open = has_mshr && bank.queue.is_empty();
        (has_mshr && !bank.is_open).then_some(bank.port.free_at)
    }

    /// Looks up an access that has the port. Unless it hits, it waits in an MSHR.
    pub fn look_up(&mut self, Request { home, writes, from }: Request<T>) -> Lookup {
        if let Some(place) = self.tags.find(home) {
            self.tags.touch(place, writes);
            self.counts.hits += 1;
            return Lookup::Hit;
        }
        let bank = &mut self.banks[home.bank as usize];
        if let Some(mshr) = bank.mshrs.iter_mut().find(|mshr| mshr.line == home.line) {
            mshr.dirty |= writes;
            mshr.waiters.push(from);
            self.counts.merged += 1;
            return Lookup::Merged;
        }
        let mut waiters = self.spare_lists.pop().unwrap_or_default();
        waiters.push(from);
        bank.mshrs.push(Mshr { line: home.line, dirty: writes, waiters });
        bank.is_open &= bank.mshrs.len() < self.config.mshrs;
        self.counts.misses += 1;
        Lookup::Miss
    }

    /// Takes a whole dirty line from above, with no fetch. Returns the dirty line that it displaces, if any.
    pub fn take_write_back(&mut self, home: Home) -> Option<Line> {
        self.counts.write_backs_in += 1;
        if let Some(place) = self.tags.find(home) {
            self.tags.touch(place, true);
        } else if let Some(mshr) = self.banks[home.bank as usize].mshrs.iter_mut().find(|mshr| mshr.line == home.line) {
            mshr.dirty = true;
        } else {
            return self.tags.install(home, true);
        }
        None
    }

    /// Queues a line that reaches the bank's return path at `now`, and returns when it gets through.
    pub fn arrive(&mut self, bank: u32, now: Cycle) -> Cycle {
        self.banks[bank as usize].return_path.hold(now, self.config.fill_cycles)
    }

    /// Installs a line that has got through, frees its MSHR, and answers each request that waited for it.
    pub fn fill(&mut self, home: Home, answer: impl FnMut(T)) -> Fill {
        let mshrs = &mut self.banks[home.bank as usize].mshrs;
        let was_full = mshrs.len() == self.config.mshrs;
        let pending = mshrs.iter().position(|mshr| mshr.line == home.line).expect("only a missed line is filled");
        let Mshr { dirty, mut waiters, .. } = mshrs.swap_remove(pending);
        waiters.drain(..).for_each(answer);
        self.spare_lists.push(waiters);
        Fill { victim: self.tags.install(home, dirty), admit_at: if was_full { self.reopen(home.bank) } else { None } }
    }

    #[inline(always)]
    fn port_cycles(&self, writes: bool) -> Cycle {
        [self.config.read_cycles, self.config.write_cycles][usize::from(writes)]
    }
}

pub enum Offer {
    Taken,
    /// It is first in the queue: the caller must [`admit`](Level::admit) it at this cycle.
    QueuedUntil(Cycle),
    Queued,
}

pub struct Fill {
    /// A dirty line that had to go.
    pub victim: Option<Line>,
    /// When to admit a request that waited for the MSHR.
    pub admit_at: Option<Cycle>,
}
