//! One level of banked caches, and what it does about an access.
//!
//! A missing line waits in an MSHR, and takes a slot only when it arrives. Were it installed at the miss, cores that
//! miss into one set would evict each other's pending lines for ever.

mod arbiter;
mod bank;
pub mod coherence;
pub mod prefetch;
pub mod replacement;
mod tags;

use arbiter::PortArbiter;
use bank::Bank;
pub use bank::{Offer, QueueTime};
use prefetch::{Found, PrefetchUnit};
use rustc_hash::FxHashSet;
pub use tags::Slot;
use tags::Tags;

pub use super::lookup::{Hit, Line, Lookup, SetIndex, SlotId};
use super::observers::{LevelWatch, Origin};
use super::{CacheConfig, CacheCounts, Config, Prefetches};
use crate::program::{Cycle, Mode, Step};

/// What a level is told of the sender of a request.
pub trait Requester: Copy {
    /// The step of a core that asks the level itself.
    fn step(&self) -> Option<Step>;
}

/// A request at a bank. `from` is what the level above needs to know once it is served.
#[derive(Clone, Copy, Debug)]
pub struct Request<T> {
    pub set: SetIndex,
    pub writes: bool,
    /// It goes past a scratchpad, whatever that holds.
    pub bypasses: bool,
    /// For observers.
    pub origin: Origin,
    pub from: T,
}

impl Lookup {
    #[inline(always)]
    pub fn found(self) -> Found {
        match self {
            Self::Hit(Hit { was_prefetched: false, .. }) => Found::Line,
            Self::Hit(_) => Found::PrefetchedLine,
            Self::Merged | Self::Miss => Found::Nothing,
        }
    }
}

#[derive(Default)]
pub struct Fill {
    /// Where the line is now, if the level keeps it.
    pub slot: Option<SlotId>,
    /// A dirty line that had to go.
    pub victim: Option<Line>,
    /// Or a clean one.
    pub clean_victim: Option<Line>,
    /// When to admit a request that waited for the MSHR.
    pub admit_at: Option<Cycle>,
}

/// Something that waits for a line. One that is `from` nobody is a prefetch.
struct Waiter<T> {
    line: Line,
    writes: bool,
    from: Option<T>,
}

/// All caches of one level.
pub struct CacheLevel<T> {
    pub config: CacheConfig,
    pub tags: Tags,
    pub ports: PortArbiter,
    pub counts: CacheCounts,
    pub prefetches: Prefetches,
    pub prefetch_unit: Option<PrefetchUnit>,
    pub watch: Option<Box<LevelWatch>>,
    /// How long a read and a write hold a port.
    pub port_cycles: [Cycle; 2],
    banks: Box<[Bank<T>]>,
    /// By cache: the lines that have been copied in, where it is a scratchpad.
    copied_in: Box<[FxHashSet<Line>]>,
}

impl<T: Requester> CacheLevel<T> {
    /// `caches` of them are in use.
    pub fn new(config: &Config, cache: &CacheConfig, caches: usize, watch: Option<Box<LevelWatch>>) -> Self {
        Self {
            config: *cache,
            tags: Tags::new(config, cache, caches),
            ports: PortArbiter::new(caches * cache.banks_per_cache(), cache.ports),
            counts: CacheCounts::default(),
            prefetches: Prefetches::default(),
            prefetch_unit: PrefetchUnit::new(config, cache, caches),
            watch: watch.map(|watch| watch.restarted(caches, cache, config.line_size)),
            port_cycles: cache.port_cycles(),
            banks: (0..caches * cache.banks_per_cache()).map(|_| Bank::new(cache.mshrs)).collect(),
            copied_in: vec![FxHashSet::default(); caches].into(),
        }
    }

    /// Serves an access to a line that is present at an open bank, and returns when it gets a port.
    #[inline(always)]
    pub fn hit(&mut self, request: &Request<T>, now: Cycle) -> Option<(Cycle, Hit)> {
        let slot = self.slot_of(request).filter(|_| self.ports.is_open(request.set.bank))?;
        Some((self.hold_port(request, now), self.visit(request, slot)))
    }

    /// Looks up an access that has a port. Unless it hits, it waits in an MSHR.
    #[inline(always)]
    pub fn look_up(&mut self, request: &Request<T>) -> Lookup {
        if let Some(slot) = self.slot_of(request) {
            return Lookup::Hit(self.visit(request, slot));
        }
        let &Request { set, writes, from, .. } = request;
        if writes && self.config.mode == Mode::Coherent {
            self.start_upgrade(set);
        }
        let bank = &mut self.banks[usize::from(set.bank)];
        // Only a cache has a line to share.
        let last = bank.waiters.iter().rfind(|waiter| waiter.line == set.line).filter(|_| self.config.mode.is_cache());
        let lookup = if let Some(last) = last {
            let was_prefetched = last.from.is_none();
            self.counts.merged += 1;
            self.prefetches.late += u64::from(was_prefetched);
            Lookup::Merged
        } else {
            bank.free_mshrs -= 1;
            if bank.free_mshrs == 0 {
                self.ports.set_open(set.bank, false);
            }
            self.counts.misses += 1;
            Lookup::Miss
        };
        bank.waiters.push(Waiter { line: set.line, writes, from: Some(from) });
        self.count(request, lookup);
        lookup
    }

    /// Whether it has a prefetcher that must see every access.
    pub fn prefetcher_needs_hits(&self) -> bool {
        self.prefetch_unit.as_ref().is_some_and(|unit| unit.needs_hits)
    }

    /// What has become of its prefetches since the last call.
    pub fn take_prefetches(&mut self) -> Prefetches {
        if self.prefetches.issued > 0 {
            self.prefetches.useless += self.tags.give_up_on_unused();
        }
        std::mem::take(&mut self.prefetches)
    }

    /// Takes a whole dirty line from above, with no fetch. Returns the dirty line that has to go further, if any.
    pub fn take_write_back(&mut self, set: SetIndex) -> Option<Line> {
        self.counts.write_backs_in += 1;
        if let Some(watch) = &mut self.watch {
            watch.write_back(set);
        }
        if !self.config.mode.is_cache() {
            return (self.config.mode == Mode::Off).then_some(set.line);
        }
        let waiters = &mut self.banks[usize::from(set.bank)].waiters;
        if let Some(slot) = self.tags.find(set) {
            self.prefetches.useless += u64::from(self.tags.touch(slot, true));
        } else if let Some(waiter) = waiters.iter_mut().find(|waiter| waiter.line == set.line) {
            waiter.writes = true;
        } else {
            return self.install(set, true, false).victim;
        }
        None
    }

    /// Marks a line clean, or drops it unless `keeps`. Returns whether it was dirty.
    pub fn flush(&mut self, set: SetIndex, keeps: bool) -> bool {
        if let Some(watch) = self.watch.as_mut().filter(|_| !keeps) {
            watch.invalidate(set);
        }
        let Some(slot) = self.tags.find(set).filter(|_| self.config.mode.is_cache()) else { return false };
        if keeps {
            return self.tags.clean(slot);
        }
        let victim = self.tags.evict(slot);
        self.count_eviction(victim).is_some()
    }

    /// Makes later accesses to a line hit in a scratchpad.
    pub fn copy_in(&mut self, set: SetIndex) {
        self.copied_in[usize::from(set.cache)].insert(set.line);
    }

    /// Empties a scratchpad.
    pub fn discard(&mut self, cache: usize) {
        for line in self.copied_in[cache].drain() {
            if let Some(slot) = self.tags.find(self.tags.index(cache, line)) {
                self.tags.evict(slot);
            }
        }
    }

    /// Each line that would have to be written back, with its cache.
    pub fn dirty_lines(&self) -> Vec<(usize, Line)> {
        let dirty = self.tags.contents().filter(|(_, slot)| slot.is_dirty() && self.config.mode.is_cache());
        dirty.map(|(cache, slot)| (cache, slot.line)).collect()
    }

    /// Those who wait for the line of `set`.
    pub fn waiting_for(&mut self, set: SetIndex) -> impl Iterator<Item = &mut T> {
        let waiters = self.banks[usize::from(set.bank)].waiters.iter_mut();
        waiters.filter(move |waiter| waiter.line == set.line).filter_map(|waiter| waiter.from.as_mut())
    }

    /// Queues a line that reaches the bank's return path at `now`, and returns when it gets through.
    #[inline(always)]
    pub fn arrive(&mut self, bank: u16, now: Cycle) -> Cycle {
        self.banks[usize::from(bank)].return_path.hold(now, self.config.line_cycles(self.config.fill_cycles))
    }

    /// Installs a line that has got through, frees its MSHR, and answers each request that waited for it.
    #[inline(always)]
    pub fn fill(&mut self, set: SetIndex, now: Cycle, mut answer: impl FnMut(T)) -> Fill {
        let bank = &mut self.banks[usize::from(set.bank)];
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
                bank.waiters.iter().position(|waiter| waiter.line == set.line).expect("only a missed line is filled");
            serve(&bank.waiters.remove(oldest));
        } else {
            bank.waiters.extract_if(.., |waiter| waiter.line == set.line).for_each(|waiter| serve(&waiter));
        }
        bank.free_mshr(now);
        let admit_at = if bank.free_mshrs == 1 { self.reopen(set.bank) } else { None };
        let fill = if self.config.mode.is_cache() { self.install(set, is_dirty, is_unused) } else { Fill::default() };
        Fill { admit_at, ..fill }
    }

    #[inline(always)]
    fn install(&mut self, set: SetIndex, is_dirty: bool, is_unused: bool) -> Fill {
        // A write-back has overtaken the prefetch of a dirty line.
        self.prefetches.useless += u64::from(is_unused && is_dirty);
        let (slot, victim) = self.tags.install(set, is_dirty, is_unused && !is_dirty);
        self.counts.evictions += u64::from(victim.is_some());
        let clean_victim = victim.filter(|victim| !victim.is_dirty()).map(|victim| victim.line);
        Fill { slot: Some(slot), victim: self.count_eviction(victim), clean_victim, admit_at: None }
    }

    /// Where the level is no cache, a line that it has gets a slot for the asking.
    #[inline(always)]
    fn slot_of(&mut self, &Request { set, writes, bypasses, .. }: &Request<T>) -> Option<SlotId> {
        let is_there = match self.config.mode {
            Mode::Shared | Mode::Private => return self.tags.find(set),
            Mode::Coherent => {
                return self.tags.find(set).filter(|&slot| !(writes && self.tags.slots[slot as usize].is_shared()));
            }
            Mode::Scratchpad => !bypasses && self.copied_in[usize::from(set.cache)].contains(&set.line),
            mode => mode == Mode::Perfect,
        };
        is_there.then(|| self.tags.find(set).unwrap_or_else(|| self.tags.install(set, true, false).0))
    }

    #[inline(always)]
    fn visit(&mut self, request: &Request<T>, slot: SlotId) -> Hit {
        let hit = Hit { slot, was_prefetched: self.tags.touch(slot, request.writes) };
        self.counts.hits += 1;
        self.prefetches.useful += u64::from(hit.was_prefetched);
        self.count(request, Lookup::Hit(hit));
        hit
    }

    #[inline(always)]
    fn count(&mut self, request: &Request<T>, lookup: Lookup) {
        self.counts.accesses += 1;
        self.counts.stores += u64::from(request.writes);
        if let Some(watch) = &mut self.watch {
            watch.access(request.set, request.origin, request.from.step(), lookup);
        }
    }

    /// The victim's line, if it must be written back.
    #[inline(always)]
    fn count_eviction(&mut self, victim: Option<Slot>) -> Option<Line> {
        self.prefetches.useless += u64::from(victim?.is_unused());
        victim.filter(Slot::is_dirty).map(|victim| victim.line)
    }
}
