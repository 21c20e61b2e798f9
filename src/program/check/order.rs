//! Happens-before: what each core can know to have happened, through the ways in which it has synchronised.

use std::{collections::VecDeque, rc::Rc};

use rustc_hash::FxHashMap;

use crate::program::{CoreId, Topology};

/// A stretch of one core's steps, in which it makes only plain loads and stores, and one other step to end it.
///
/// The default one stands for none, and comes before all others.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Epoch(u64);

impl Epoch {
    #[inline(always)]
    pub fn core(self) -> CoreId {
        self.0 as u16 as usize
    }

    /// Each core numbers its epochs from 1.
    #[inline(always)]
    fn number(self) -> u64 {
        self.0 >> u16::BITS
    }
}

/// An epoch, with all that happens before it.
///
/// A GPE that hears from its LCP shares the LCP's vector clock, and the LCP that hears back changes one entry. So the
/// cost of most messages does not grow with the number of cores.
#[derive(Clone)]
pub struct Timestamp {
    pub epoch: Epoch,
    /// An epoch that has happened, and that comes after all in `clock`.
    base: Epoch,
    /// By core: the number of its last epoch that is known to have happened.
    clock: Rc<[u64]>,
}

impl Timestamp {
    #[inline(always)]
    pub fn follows(&self, earlier: Epoch) -> bool {
        let covers = |epoch: Epoch| epoch.core() == earlier.core() && epoch.number() >= earlier.number();
        covers(self.epoch) || covers(self.base) || self.clock[earlier.core()] >= earlier.number()
    }

    fn advance(&mut self) {
        self.epoch.0 += 1 << u16::BITS;
    }

    /// Starts an epoch that follows `other`.
    fn learn(&mut self, other: &Self) {
        if self.follows(other.epoch) {
            return;
        }
        let clock_is_whole = other.base.core() == other.epoch.core() || other.base == Epoch::default();
        if clock_is_whole && other.follows(self.base) {
            self.advance();
            (self.base, self.clock) = (other.epoch, other.clock.clone());
        } else {
            self.merge(if self.follows(other.base) { &[] } else { &other.clock }, &[other.base, other.epoch]);
        }
    }

    /// Starts an epoch that follows all of `clock` and `epochs`.
    fn merge(&mut self, clock: &[u64], epochs: &[Epoch]) {
        self.advance();
        let base = std::mem::replace(&mut self.base, self.epoch);
        let own = Rc::make_mut(&mut self.clock);
        join(own, clock, epochs);
        join(own, &[], &[base]);
    }
}

fn join(clock: &mut [u64], other: &[u64], epochs: &[Epoch]) {
    clock.iter_mut().zip(other).for_each(|(ours, &theirs)| *ours = theirs.max(*ours));
    epochs.iter().for_each(|epoch| clock[epoch.core()] = clock[epoch.core()].max(epoch.number()));
}

/// All that has been released to the barrier, or to a word of the synchronisation scratchpad.
#[derive(Default)]
struct Released {
    clock: Vec<u64>,
    /// The last release, which tells a core that spins that there is nothing new.
    last: Epoch,
}

impl Released {
    fn add(&mut self, release: &Timestamp) {
        self.clock.resize(release.clock.len(), 0);
        join(&mut self.clock, &release.clock, &[release.base, release.epoch]);
        self.last = release.epoch;
    }
}

pub struct HappensBefore {
    /// By core.
    now: Vec<Timestamp>,
    /// The pushes of the words in each queue.
    queues: Vec<VecDeque<Timestamp>>,
    /// For the even and the odd rounds. No LCP gets two rounds ahead of another.
    barriers: [Released; 2],
    /// By core: how often it has come to the barrier.
    rounds: Vec<usize>,
    sync_words: FxHashMap<u64, Released>,
    /// By core: the last release to the word that it acquired last.
    last_acquired: Vec<Epoch>,
}

impl HappensBefore {
    pub fn new(topology: Topology) -> Self {
        let (cores, clock) = (topology.cores(), Rc::<[u64]>::from(vec![0; topology.cores()]));
        let start = |core| Timestamp { epoch: Epoch(core as u64), base: Epoch::default(), clock: clock.clone() };
        Self {
            now: (0..cores).map(start).collect(),
            queues: vec![VecDeque::new(); 2 * topology.gpes],
            barriers: Default::default(),
            rounds: vec![0; cores],
            sync_words: FxHashMap::default(),
            last_acquired: vec![Epoch::default(); cores],
        }
    }

    #[inline(always)]
    pub fn now(&self, core: CoreId) -> &Timestamp {
        &self.now[core]
    }

    /// Starts the next epoch of `core`.
    pub fn advance(&mut self, core: CoreId) {
        self.now[core].advance();
    }

    /// Puts all that has happened before all that will.
    pub fn synchronise_all(&mut self) {
        let clock: Rc<[u64]> = self.now.iter().map(|now| now.epoch.number()).collect();
        for now in &mut self.now {
            (now.base, now.clock) = (Epoch::default(), clock.clone());
            now.advance();
        }
    }

    pub fn push(&mut self, core: CoreId, queue: usize) {
        self.queues[queue].push_back(self.now[core].clone());
    }

    pub fn pop(&mut self, core: CoreId, queue: usize) {
        if let Some(push) = self.queues[queue].pop_front() {
            self.now[core].learn(&push);
        }
    }

    pub fn arrive_at_barrier(&mut self, core: CoreId) {
        self.rounds[core] += 1;
        self.barriers[self.rounds[core] % 2].add(&self.now[core]);
    }

    pub fn leave_barrier(&mut self, core: CoreId) {
        self.now[core].merge(&self.barriers[self.rounds[core] % 2].clock, &[]);
    }

    /// For a store to a word of the synchronisation scratchpad.
    pub fn release(&mut self, core: CoreId, word: u64) {
        self.sync_words.entry(word).or_default().add(&self.now[core]);
    }

    /// For a load from one.
    pub fn acquire(&mut self, core: CoreId, word: u64) {
        if let Some(word) = self.sync_words.get(&word)
            && std::mem::replace(&mut self.last_acquired[core], word.last) != word.last
        {
            self.now[core].merge(&word.clock, &[]);
        }
    }

    /// For a core that has seen a store through a cache that it shares with the writer.
    ///
    /// A clock for every store would take too much memory, so the writer's present one stands in. That can hide a
    /// fault, and cannot make one up.
    pub fn observe(&mut self, core: CoreId, store: Epoch) {
        let Timestamp { base, clock, .. } = self.now[store.core()].clone();
        self.now[core].merge(&clock, &[store, if base.core() == store.core() { store } else { base }]);
    }
}
