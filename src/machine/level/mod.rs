//! One level of banked caches, and what it does about an access.
//!
//! A missing line waits in an MSHR, and takes a slot only when it arrives. Were it installed at the miss, cores that
//! miss into one set would evict each other's pending lines for ever.

mod bank;
mod gates;
mod hits;
mod notes;
mod tags;

use bank::Bank;
pub use bank::Offer;
use gates::Gates;
pub use notes::Page;
pub use tags::{Home, Line};
use tags::{Tags, Victim};

use super::observers::LevelWatch;
use super::{CacheConfig, CacheCounts, Config, Cycle, Prefetches};
use crate::program::Mode;

/// A request at a bank. `from` is what the level above needs to know once it is served.
#[derive(Clone, Copy, Debug)]
pub struct Request<T> {
    pub home: Home,
    pub writes: bool,
    /// It is for something outside the scratchpad.
    pub is_far: bool,
    /// For observers.
    pub array: u8,
    pub from: T,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Outcome {
    Hit,
    Merged,
    /// The caller must fetch the line.
    Miss,
}

pub struct Fill {
    /// A dirty line that had to go.
    pub victim: Option<Line>,
    /// When to admit a request that waited for the MSHR.
    pub admit_at: Option<Cycle>,
}

/// Something that waits for a line. One that is `from` nobody is a prefetch.
struct Waiter<T> {
    line: Line,
    writes: bool,
    from: Option<T>,
}

pub struct Level<T> {
    pub config: CacheConfig,
    pub tags: Tags,
    pub gates: Gates,
    pub counts: CacheCounts,
    pub prefetches: Prefetches,
    pub watch: Option<Box<LevelWatch>>,
    /// How long a read and a write hold a port.
    port_cycles: [Cycle; 2],
    banks: Box<[Bank<T>]>,
}

impl<T: Copy> Level<T> {
    /// `caches` of them are in use. A watched level takes no notes, so that every access comes its way.
    pub fn new(config: &Config, cache: &CacheConfig, caches: usize, watch: Option<Box<LevelWatch>>) -> Self {
        Self {
            config: *cache,
            tags: Tags::new(config, cache, caches, watch.is_none() && cache.level.name == "l1"),
            gates: Gates::new(caches * cache.banks_per_cache(), cache.ports),
            counts: CacheCounts::default(),
            prefetches: Prefetches::default(),
            watch: watch.map(|watch| watch.restarted(caches, cache, config.line_size)),
            port_cycles: [cache.read_cycles, cache.write_cycles],
            banks: (0..caches * cache.banks_per_cache()).map(|_| Bank::new(cache.mshrs)).collect(),
        }
    }

    /// Serves an access to a line that is present at an open bank, and returns when its turn at a port starts.
    ///
    /// Also says whether that was the first use of a prefetched line.
    #[inline(always)]
    pub fn hit(&mut self, request: &Request<T>, now: Cycle) -> Option<(Cycle, bool)> {
        let slot = self.slot_of(request).filter(|_| self.gates.is_open(request.home.bank))?;
        Some((self.hold_port(request, now), self.visit(request, slot)))
    }

    /// Looks up an access that has a port. Unless it hits, it waits in an MSHR.
    ///
    /// Also says whether it was the first to want a prefetched line.
    #[inline(always)]
    pub fn look_up(&mut self, request: &Request<T>) -> (Outcome, bool) {
        if let Some(slot) = self.slot_of(request) {
            return (Outcome::Hit, self.visit(request, slot));
        }
        let &Request { home, writes, from, .. } = request;
        let bank = &mut self.banks[usize::from(home.bank)];
        // Only a cache has a line to share.
        let last = bank.waiters.iter().rfind(|waiter| waiter.line == home.line).filter(|_| self.config.mode.is_cache());
        let is_late = last.is_some_and(|last| last.from.is_none() && !last.writes);
        let outcome = if last.is_some() { Outcome::Merged } else { Outcome::Miss };
        if outcome == Outcome::Miss {
            bank.free_mshrs -= 1;
            if bank.free_mshrs == 0 {
                self.gates.set_open(home.bank, false);
            }
            self.counts.misses += 1;
        } else {
            self.counts.merged += 1;
            self.prefetches.late += u64::from(is_late);
        }
        bank.waiters.push(Waiter { line: home.line, writes, from: Some(from) });
        self.show(request, outcome);
        (outcome, is_late)
    }

    /// Takes an MSHR for a line that is neither here nor on its way, unless it is the last. The caller must fetch it.
    pub fn prefetch(&mut self, home: Home) -> bool {
        let bank = &mut self.banks[usize::from(home.bank)];
        let is_new = self.tags.find(home).is_none() && bank.waiters.iter().all(|waiter| waiter.line != home.line);
        let goes = is_new && self.gates.is_open(home.bank) && bank.free_mshrs > 1;
        if goes {
            bank.free_mshrs -= 1;
            bank.waiters.push(Waiter { line: home.line, writes: false, from: None });
            self.prefetches.issued += 1;
        }
        goes
    }

    /// Takes a whole dirty line from above, with no fetch. Returns the dirty line that has to go further, if any.
    pub fn take_write_back(&mut self, home: Home) -> Option<Line> {
        self.counts.write_backs_in += 1;
        if let Some(watch) = &mut self.watch {
            watch.write_back(home);
        }
        if !self.config.mode.is_cache() {
            return (self.config.mode == Mode::Off).then_some(home.line);
        }
        let waiters = &mut self.banks[usize::from(home.bank)].waiters;
        if let Some(slot) = self.tags.find(home) {
            self.tags.touch(slot, true);
        } else if let Some(waiter) = waiters.iter_mut().find(|waiter| waiter.line == home.line) {
            waiter.writes = true;
        } else {
            return self.install(home, true, false);
        }
        None
    }

    /// Marks a line clean, or drops it unless `keeps`. Returns whether it was dirty.
    pub fn flush(&mut self, home: Home, keeps: bool) -> bool {
        if let Some(watch) = self.watch.as_mut().filter(|_| !keeps) {
            watch.invalidate(home);
        }
        let Some(slot) = self.tags.find(home) else { return false };
        if keeps {
            return self.tags.clean(slot);
        }
        let victim = self.tags.evict(home, slot);
        self.see_off(victim).is_some()
    }

    /// Queues a line that reaches the bank's return path at `now`, and returns when it gets through.
    #[inline(always)]
    pub fn arrive(&mut self, bank: u16, now: Cycle) -> Cycle {
        self.banks[usize::from(bank)].return_path.hold(now, self.config.fill_cycles)
    }

    /// Installs a line that has got through, frees its MSHR, and answers each request that waited for it.
    #[inline(always)]
    pub fn fill(&mut self, home: Home, mut answer: impl FnMut(T)) -> Fill {
        let (bank, is_cache) = (&mut self.banks[usize::from(home.bank)], self.config.mode.is_cache());
        let (mut is_dirty, mut is_unused) = (false, true);
        let mut serve = |waiter: &Waiter<T>| {
            is_dirty |= waiter.writes;
            if let Some(from) = waiter.from {
                is_unused = false;
                answer(from);
            }
        };
        if bank.waiters.len() + bank.free_mshrs == self.config.mshrs {
            // Nothing has merged. Where nothing can, each waiter for this line has its own fetch, and those end in order.
            let oldest =
                bank.waiters.iter().position(|waiter| waiter.line == home.line).expect("only a missed line is filled");
            serve(&bank.waiters.remove(oldest));
        } else {
            bank.waiters.extract_if(.., |waiter| waiter.line == home.line).for_each(|waiter| serve(&waiter));
        }
        bank.free_mshrs += 1;
        let admit_at = if bank.free_mshrs == 1 { self.reopen(home.bank) } else { None };
        Fill { victim: if is_cache { self.install(home, is_dirty, is_unused) } else { None }, admit_at }
    }

    /// Returns the dirty line that has to make room, if any.
    #[inline(always)]
    fn install(&mut self, home: Home, is_dirty: bool, is_unused: bool) -> Option<Line> {
        let victim = self.tags.install(home, is_dirty, is_unused);
        self.counts.evictions += u64::from(victim.is_some());
        self.see_off(victim)
    }

    #[inline(always)]
    fn slot_of(&self, request: &Request<T>) -> Option<u32> {
        match self.config.mode {
            Mode::Shared | Mode::Private => self.tags.find(request.home),
            Mode::Perfect | Mode::Scratchpad if !request.is_far => Some(self.tags.pretend(request.home)),
            _ => None,
        }
    }

    #[inline(always)]
    fn visit(&mut self, request: &Request<T>, slot: u32) -> bool {
        let was_prefetched = self.tags.visit(request.home, slot, request.writes);
        self.counts.hits += 1;
        self.prefetches.useful += u64::from(was_prefetched);
        self.show(request, Outcome::Hit);
        was_prefetched
    }

    #[inline(always)]
    fn show(&mut self, request: &Request<T>, outcome: Outcome) {
        if let Some(watch) = &mut self.watch {
            watch.access(request.home, request.array, outcome);
        }
    }

    /// The victim's line, if it must be written back.
    #[inline(always)]
    fn see_off(&mut self, victim: Option<Victim>) -> Option<Line> {
        self.prefetches.useless += u64::from(victim?.is_unused);
        victim.filter(|victim| victim.is_dirty).map(|victim| victim.line)
    }
}
