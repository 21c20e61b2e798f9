//! The timing loop: interleaves the cores' steps by cycle.
//!
//! Within a cycle, the hierarchy's events come first, then the cores by number.

use super::feed::Feed;
use super::hierarchy::{Answer, Hierarchy};
use super::level::Page;
use super::observers::Timeline;
use super::port::Port;
use super::pricing::Totals;
use super::step::Action;
use super::{Cause, Config, Cycle, NEVER, Stalls};
use crate::Result;
use crate::program::{CoreId, Queue, Target, Wait, deadlock};

#[derive(Clone)]
struct Core {
    /// When it began the last step that was no plain hit.
    time: Cycle,
    l1: usize,
    /// The high half of its lines.
    region: u64,
    stalls: Stalls,
    wait: Option<Wait>,
    /// When it began the step after its last miss, and when the rest of a reference that has missed already.
    after_miss: Cycle,
    rest_of_miss: Cycle,
}

/// One end of a queue is blocked at most, so one note is enough.
#[derive(Clone, Default)]
struct QueueState {
    words: usize,
    blocked: Option<CoreId>,
}

/// How a launch went.
pub struct Timed {
    pub end: Cycle,
    /// By core, without the cycles that lie in leads and those of bank conflicts.
    pub stalls: Vec<Stalls>,
    /// Misses of the later parts of a reference whose earlier part missed too.
    pub second_misses: u64,
}

impl Timed {
    /// With the cycles that lie in leads.
    pub fn with(mut self, totals: &Totals) -> Self {
        self.stalls.iter_mut().zip(&totals.stalls).for_each(|(stalls, in_leads)| *stalls += in_leads);
        self
    }
}

/// One launch.
pub struct Timing<'a> {
    config: &'a Config,
    target: Target,
    hierarchy: &'a mut Hierarchy,
    timeline: Option<&'a mut Timeline>,
    feed: Feed<'a>,
    cores: Vec<Core>,
    queues: Vec<QueueState>,
    sync_port: Port,
    at_barrier: usize,
    second_misses: u64,
}

impl<'a> Timing<'a> {
    pub fn new(
        config: &'a Config,
        target: Target,
        hierarchy: &'a mut Hierarchy,
        timeline: Option<&'a mut Timeline>,
        feed: Feed<'a>,
    ) -> Self {
        let core = |id| Core {
            time: 0,
            l1: target.l1_of(id),
            region: 0,
            stalls: Stalls::default(),
            wait: None,
            after_miss: NEVER,
            rest_of_miss: NEVER,
        };
        Self {
            config,
            target,
            hierarchy,
            timeline,
            feed,
            cores: (0..target.cores()).map(core).collect(),
            queues: vec![QueueState::default(); 2 * target.gpes],
            sync_port: Port::default(),
            at_barrier: 0,
            second_misses: 0,
        }
    }

    /// Runs from `start` until every core has ended.
    pub fn run(mut self, start: Cycle) -> Result<Timed> {
        for id in 0..self.cores.len() {
            self.enter_region(id, 0);
            self.proceed(id, start);
        }
        while let Some((seat, now)) =
            self.hierarchy.l1.run_hits(&mut self.hierarchy.agenda.calendar, &mut self.feed.cursors)
        {
            if seat < self.cores.len() {
                self.act(seat, now);
            } else {
                self.hierarchy.advance(now + 1);
            }
            while let Some(answer) = self.hierarchy.answers.pop() {
                self.collect(answer);
            }
        }

        if self.cores.iter().any(|core| core.wait.is_some()) {
            let waits = self.cores.iter().enumerate().filter_map(|(id, core)| Some((id, core.wait?)));
            return Err(deadlock(self.target, waits));
        }
        self.hierarchy.l1.counts.hits += self.feed.skipped;
        let end = self.cores.iter().map(|core| core.time).max().unwrap_or(start);
        (0..self.cores.len()).for_each(|id| self.spend(id, end, Cause::Idle));
        Ok(Timed {
            end,
            stalls: self.cores.iter().map(|core| core.stalls).collect(),
            second_misses: self.second_misses,
        })
    }

    #[inline(never)]
    fn act(&mut self, id: CoreId, now: Cycle) {
        let (core, step) = (&mut self.cores[id], self.feed.cursors[id].step);
        let line = core.region | u64::from(step.operand());
        core.time = now;
        match step.action() {
            Action::Load
            | Action::Store
            | Action::FarLoad
            | Action::FarStore
            | Action::CopyOut
            | Action::Flush
            | Action::Invalidate => {
                return self.hierarchy.request(id, core.l1, step, line, now);
            }
            Action::Push | Action::Pop => {
                return self.use_queue(id, Queue(step.operand() as usize), step.action() == Action::Push);
            }
            Action::Barrier => return self.meet(id),
            Action::End => return,
            Action::Sync => {
                let done = self.use_sync(now);
                self.spend(id, done, Cause::Barrier);
            }
            Action::Prefetch => self.hierarchy.prefetch(core.l1, line, step.array(), now),
            Action::Region => self.enter_region(id, step.operand()),
            // Without its notes, the access comes through `collect` even if it hits.
            Action::Rest if core.after_miss == now => {
                (core.rest_of_miss, self.feed.cursors[id].page) = (now, Page::NONE)
            }
            Action::Rest => {}
            Action::Compute => core.time += Cycle::from(step.operand()),
        }
        self.proceed(id, self.cores[id].time);
    }

    #[inline(always)]
    fn collect(&mut self, Answer { core: id, start, ready, cause }: Answer) {
        let core = &mut self.cores[id];
        let is_rest_of_miss = core.rest_of_miss == core.time;
        if let Some(timeline) = &mut self.timeline {
            timeline.record(id, core.time..start, Cause::BankConflict);
        }
        core.time = start;
        self.spend(id, ready, cause);
        let next = self.proceed(id, ready);
        if cause != Cause::L1 || is_rest_of_miss {
            self.cores[id].after_miss = next;
        }
        if is_rest_of_miss {
            self.second_misses += u64::from(cause != Cause::L1);
            self.enter_region(id, (self.cores[id].region >> u32::BITS) as u32);
        }
    }

    fn enter_region(&mut self, id: CoreId, region: u32) {
        let core = &mut self.cores[id];
        core.region = u64::from(region) << u32::BITS;
        self.feed.cursors[id].page = if region == 0 { self.hierarchy.l1.tags.notes.page(core.l1) } else { Page::NONE };
    }

    fn use_queue(&mut self, id: CoreId, queue: Queue, pushes: bool) {
        let (config, state, now) = (self.config.queue, &mut self.queues[queue.0], self.cores[id].time);
        if state.words == if pushes { config.depth } else { 0 } {
            state.blocked = Some(id);
            self.cores[id].wait = Some(if pushes { Wait::Room(queue) } else { Wait::Word(queue) });
            return;
        }
        state.words = if pushes { state.words + 1 } else { state.words - 1 };
        if let Some(other) = state.blocked.take() {
            // It has been polling, and tries the same step again at its first poll after now.
            let since = self.cores[other].time;
            let poll = since + (now + 1 - since).next_multiple_of(config.poll_cycles);
            self.cores[other].wait = None;
            self.spend(other, poll, Cause::Queue);
            self.hierarchy.agenda.calendar.book(other, poll);
        }
        self.spend(id, now + config.latency, Cause::Queue);
        self.proceed(id, now + config.latency);
    }

    /// When an access to the synchronisation scratchpad ends.
    fn use_sync(&mut self, now: Cycle) -> Cycle {
        self.sync_port.hold(now, self.config.sync.port_cycles) + self.config.sync.latency
    }

    /// Each LCP signs in through the scratchpad. Once the last has, all read that they may go on.
    fn meet(&mut self, id: CoreId) {
        let released = self.use_sync(self.cores[id].time) + self.config.sync.latency;
        self.cores[id].wait = Some(Wait::Barrier);
        self.at_barrier += 1;
        if self.at_barrier == self.target.tiles() {
            self.at_barrier = 0;
            for lcp in self.target.gpes..self.target.cores() {
                self.cores[lcp].wait = None;
                self.spend(lcp, released, Cause::Barrier);
                self.proceed(lcp, released);
            }
        }
    }

    /// Puts a core's time until `end` down to `cause`.
    #[inline(always)]
    fn spend(&mut self, id: CoreId, end: Cycle, cause: Cause) {
        let core = &mut self.cores[id];
        let start = std::mem::replace(&mut core.time, end);
        core.stalls[cause] += end - start;
        if let Some(timeline) = &mut self.timeline {
            timeline.record(id, start..end, cause);
        }
    }

    /// Books a core's next step, now that the last is served at `done`. Returns its cycle.
    #[inline(always)]
    fn proceed(&mut self, id: CoreId, done: Cycle) -> Cycle {
        let cycle = done + self.feed.advance(id).lead();
        self.hierarchy.agenda.calendar.book(id, cycle);
        cycle
    }
}
