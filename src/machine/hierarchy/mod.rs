//! The path of an access through L1, L2 and memory.
//!
//! Requests travel down in no time, and each level's latency is paid on the way back. Since every request would be
//! delayed alike on the way down, that changes no order and saves an event a level.

mod coherence;
mod events;
mod l1;
mod l2;
mod memory;
mod prefetch;

use events::EventQueue;
use memory::MemoryWaiter;

use super::cache::coherence::Coherence;
use super::cache::{CacheLevel, Line, Lookup, Offer, Request, Requester, SetIndex, SlotId};
use super::memory::Memory;
use super::observers::{LevelWatch, Origin};
use super::{Cause, Config, Counts};
use crate::program::{Action, CoreId, Cycle, Mode, NEVER, Site, Step, Topology};

/// A core's request at L1.
#[derive(Clone, Copy, Debug)]
pub struct Access {
    core: u16,
    step: Step,
    /// What the step comes to in this mode.
    action: Action,
    /// When it got the bank's port.
    start: Cycle,
    mshr_waits: [u32; 2],
}

/// An L1 bank's request for a line, with the core and the instruction that caused it.
#[derive(Clone, Copy, Debug)]
pub struct Fetch {
    above: SetIndex,
    core: u16,
    site: Site,
}

/// An L1 bank's request at L2.
#[derive(Clone, Copy, Debug)]
pub enum LineRequest {
    Fetch(Fetch),
    /// A dirty line if the request writes, and the flush that waits for it, if any.
    Send(Option<Access>),
}

#[derive(Clone, Copy, Debug)]
enum Event {
    AdmitToL1(u16),
    AdmitToL2(u16),
    /// A line from the given source reaches its bank's return path.
    ReachL1(SetIndex, Cause),
    ReachL2(SetIndex),
    /// It has got through there.
    FillL1(SetIndex, Cause),
    FillL2(SetIndex),
    /// The bank tries its queue of prefetches.
    PrefetchIntoL1(u16),
    PrefetchIntoL2(u16),
    WakeMemory(u16),
}

/// The end of a core's request.
#[derive(Clone, Copy)]
pub struct Answer {
    pub core: CoreId,
    pub step: Step,
    /// When it got the bank's port.
    pub start: Cycle,
    /// When L1 could serve it. The hit latency follows.
    pub ready: Cycle,
    /// What it waited for in between.
    pub cause: Cause,
    /// Its cycles at a bank whose MSHRs were all busy: at L1 before `start`, and at L2 after it.
    pub mshr_waits: [u32; 2],
    /// Where its line is now, if L1 keeps it.
    pub slot: Option<SlotId>,
}

pub struct Hierarchy {
    pub topology: Topology,
    pub l1: CacheLevel<Access>,
    pub l2: CacheLevel<LineRequest>,
    memory: Memory<MemoryWaiter>,
    /// The L1 that each core uses, and the L2 that each L1 does.
    l1_of: Vec<usize>,
    l2_of: Vec<usize>,
    coherence: Option<Coherence<Request<LineRequest>>>,
    events: EventQueue<Event>,
    /// For the cores to collect.
    pub answers: Vec<Answer>,
}

/// Setting up.
impl Hierarchy {
    pub fn new(config: &Config, topology: Topology, [l1_watch, l2_watch]: [Option<Box<LevelWatch>>; 2]) -> Self {
        let mut l2_of = vec![0; topology.l1_of(topology.gpes - 1) + 1];
        (0..topology.gpes).for_each(|gpe| l2_of[topology.l1_of(gpe)] = topology.l2_of(gpe));
        let l1 = CacheLevel::new(config, &config.l1, l2_of.len(), l1_watch);
        Self {
            topology,
            coherence: (topology.l1 == Mode::Coherent).then(|| Coherence::new(&l1)),
            l1,
            l2: CacheLevel::new(config, &config.l2, topology.l2_of(topology.gpes - 1) + 1, l2_watch),
            memory: Memory::new(config),
            l1_of: (0..topology.cores()).map(|core| topology.l1_of(core)).collect(),
            l2_of,
            events: EventQueue::new(),
            answers: Vec::new(),
        }
    }

    /// The traffic since the last call.
    pub fn take_counts(&mut self) -> Counts {
        use std::mem::take;
        let (l1, l2, memory) = (take(&mut self.l1.counts), take(&mut self.l2.counts), self.memory.take_counts());
        let (prefetches, l2_prefetches) = (self.l1.take_prefetches(), self.l2.take_prefetches());
        let coherence = self.coherence.as_mut().map(|coherence| take(&mut coherence.counts)).unwrap_or_default();
        Counts { l1, l2, memory, prefetches, l2_prefetches, coherence, ..Counts::default() }
    }

    /// Writes every dirty line back to memory, and returns when that is done.
    pub fn drain(&mut self, start: Cycle) -> Cycle {
        for (cache, line) in self.l1.dirty_lines() {
            self.send_line(cache, line, true, None, start);
        }
        let mut now = start;
        while self.next_due() != NEVER {
            now = self.next_due();
            self.advance(now);
        }
        now += self.l2.config.hit_latency();
        let lines = self.l2.dirty_lines();
        self.l2.counts.write_backs_out += lines.len() as u64;
        self.memory.drain(lines.into_iter().map(|(_, line)| line), now)
    }

    /// Whether a hit by `core` needs nothing but its bank's port.
    pub fn has_plain_hits(&self, core: CoreId) -> bool {
        let is_sharing_observed = self.coherence.is_some() && self.l1.watch.is_some();
        !is_sharing_observed && !self.l1.prefetcher_needs_hits() && !self.bypasses_l1(core)
    }

    /// An LCP has no scratchpad.
    fn bypasses_l1(&self, core: CoreId) -> bool {
        self.topology.l1 == Mode::Scratchpad && core >= self.topology.gpes
    }

    #[inline(always)]
    pub fn line_of(&self, address: u64) -> Line {
        address >> self.topology.line_size.trailing_zeros()
    }
}

/// Requests and events.
impl Hierarchy {
    /// Starts a step that needs L1. It ends with an [`Answer`], now or after some events.
    #[inline(always)]
    pub fn request(&mut self, core: CoreId, step: Step, origin: Origin, now: Cycle) {
        let (cache, has_scratchpad) =
            (self.l1_of[core], self.topology.l1 == Mode::Scratchpad && !self.bypasses_l1(core));
        let action = match step.action() {
            Action::CopyIn if !has_scratchpad => Action::Load,
            Action::CopyOut if !has_scratchpad => Action::Flush,
            action => action,
        };
        let (set, from) = (
            self.l1.tags.index(cache, self.line_of(step.operand)),
            Access { core: core as u16, step, action, start: now, mshr_waits: [0; 2] },
        );
        let bypasses = action == Action::CopyIn || self.bypasses_l1(core);
        if action == Action::CopyIn {
            self.l1.copy_in(set);
        }
        let request = Request { set, writes: action.writes(), bypasses, origin, from };
        // A hit needs no place in a queue: it can book its time at a busy port.
        if action.is_access()
            && let Some((start, hit)) = self.l1.hit(&request, now)
        {
            self.answers.push(Access { start, ..from }.answer(start, Cause::L1, Some(hit.slot)));
            return self.prefetch_after(&request, Lookup::Hit(hit).found(), now);
        }
        match self.l1.offer(&request, now) {
            Offer::Taken => self.serve_at_l1(request, now),
            Offer::QueuedUntil(due) => self.events.add(now, due, Event::AdmitToL1(set.bank)),
            Offer::Queued => {}
        }
    }

    /// Empties the scratchpad of `core`, if it has one.
    pub fn discard(&mut self, core: CoreId) {
        if !self.bypasses_l1(core) {
            self.l1.discard(self.l1_of[core]);
        }
    }

    /// The cycle of the next event, or [`NEVER`].
    #[inline(always)]
    pub fn next_due(&self) -> Cycle {
        self.events.next_due()
    }

    /// Lets the events of the cycle `now` happen, which are the next that are due.
    #[inline(never)]
    pub fn advance(&mut self, now: Cycle) {
        while let Some(event) = self.events.take(now) {
            match event {
                Event::AdmitToL1(bank) => {
                    let (mut request, queued) = self.l1.admit(bank, now);
                    request.from.note_mshr_wait(0, queued.blocked);
                    self.serve_at_l1(request, now);
                    self.l1.reopen(bank).into_iter().for_each(|due| self.events.add(now, due.max(now), event));
                }
                Event::AdmitToL2(bank) => {
                    let (mut request, queued) = self.l2.admit(bank, now);
                    if queued.blocked > 0 {
                        self.note_mshr_wait(&mut request.from, queued, now);
                    }
                    self.serve_at_l2(&request, now);
                    self.l2.reopen(bank).into_iter().for_each(|due| self.events.add(now, due.max(now), event));
                    if let (Some(unit), LineRequest::Fetch(from)) = (&mut self.l1.prefetch_unit, request.from) {
                        unit.release(from.above.bank);
                        self.prefetch_into_l1(from.above.bank, now);
                    }
                }
                Event::ReachL1(set, source) => match self.l1.arrive(set.bank, now) {
                    through if through > now => self.events.add(now, through, Event::FillL1(set, source)),
                    _ => self.fill_l1(set, source, now),
                },
                Event::ReachL2(set) => match self.l2.arrive(set.bank, now) {
                    through if through > now => self.events.add(now, through, Event::FillL2(set)),
                    _ => self.fill_l2(set, now),
                },
                Event::FillL1(set, source) => self.fill_l1(set, source, now),
                Event::FillL2(set) => self.fill_l2(set, now),
                Event::PrefetchIntoL1(bank) => self.prefetch_into_l1(bank, now),
                Event::PrefetchIntoL2(bank) => self.prefetch_into_l2(bank, now),
                Event::WakeMemory(channel) => self.wake_memory(channel, now),
            }
        }
    }
}

impl Requester for Access {
    fn step(&self) -> Option<Step> {
        Some(self.step)
    }
}

impl Requester for LineRequest {
    fn step(&self) -> Option<Step> {
        None
    }
}

impl Access {
    /// `level` is 0 for L1.
    fn note_mshr_wait(&mut self, level: usize, cycles: Cycle) {
        self.mshr_waits[level] = cycles.try_into().unwrap_or(u32::MAX);
    }

    fn answer(self, ready: Cycle, cause: Cause, slot: Option<SlotId>) -> Answer {
        Answer {
            core: self.core.into(),
            step: self.step,
            start: self.start,
            ready,
            cause,
            mshr_waits: self.mshr_waits,
            slot,
        }
    }
}
