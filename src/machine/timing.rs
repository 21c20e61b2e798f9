//! The timing loop: interleaves the cores' steps by cycle.
//!
//! Within a cycle, the hierarchy's events come first, then the cores by number.

use super::calendar::Calendar;
use super::counters::{Cause, Stalls};
use super::feed::Feed;
use super::hierarchy::{Answer, Hierarchy};
use super::port::Port;
use super::pricing::{Action, Step};
use super::{Config, Cycle};
use crate::Result;
use crate::program::{CoreId, Queue, Target, Wait};

struct Core {
    /// What it does next, and when.
    step: Step,
    time: Cycle,
    tile: usize,
    steps: Vec<Step>,
    next: usize,
    stalls: Stalls,
    wait: Option<Wait>,
}

/// One end of a queue is blocked at most, so one note is enough.
#[derive(Clone, Default)]
struct QueueState {
    words: usize,
    blocked: Option<CoreId>,
}

/// One launch.
pub struct Timing<'a> {
    config: &'a Config,
    target: Target,
    hierarchy: &'a mut Hierarchy,
    feed: Feed<'a>,
    calendar: Calendar,
    cores: Vec<Core>,
    queues: Vec<QueueState>,
    sync_port: Port,
    at_barrier: usize,
}

impl<'a> Timing<'a> {
    pub fn new(config: &'a Config, target: Target, hierarchy: &'a mut Hierarchy, feed: Feed<'a>) -> Self {
        let core = |id| Core {
            step: Step { operand: 0, lead: 0, action: Action::Compute },
            time: 0,
            tile: target.tile_of(id),
            steps: Vec::new(),
            next: 0,
            stalls: Stalls::default(),
            wait: None,
        };
        Self {
            config,
            target,
            hierarchy,
            feed,
            calendar: Calendar::new(target.cores()),
            cores: (0..target.cores()).map(core).collect(),
            queues: vec![QueueState::default(); 2 * target.gpes],
            sync_port: Port::default(),
            at_barrier: 0,
        }
    }

    /// Runs from `start` until every core has ended. Returns that cycle, and each core's stalls apart from compute.
    pub fn run(mut self, start: Cycle) -> Result<(Cycle, Vec<Stalls>)> {
        (0..self.cores.len()).for_each(|core| self.proceed(core, start));
        loop {
            if let Some(core) = self.run_hits() {
                self.act(core);
            } else if !self.hierarchy.advance() {
                break;
            }
            self.collect_answers();
        }

        if self.cores.iter().any(|core| core.wait.is_some()) {
            return Err(crate::program::deadlock(
                self.target,
                self.cores.iter().enumerate().filter_map(|(id, core)| Some((id, core.wait?))),
            ));
        }
        let end = self.cores.iter().map(|core| core.time).max().unwrap_or(start);
        self.cores.iter_mut().for_each(|core| core.stalls[Cause::Idle] += end - core.time);
        Ok((end, self.cores.iter().map(|core| core.stalls).collect()))
    }

    /// Nearly all steps are hits in L1. Runs those up to the next event, or up to a core that does something else.
    #[inline(never)]
    fn run_hits(&mut self) -> Option<CoreId> {
        let Self { hierarchy, feed, calendar, cores, .. } = self;
        let limit = hierarchy.next_event();
        hit_loop(&mut hierarchy.l1, feed, calendar, cores, limit)
    }

    fn act(&mut self, id: CoreId) {
        let Core { step: Step { action, operand, .. }, time: now, tile, .. } = self.cores[id];
        match action {
            Action::Load | Action::Store | Action::Flush | Action::Invalidate => {
                self.hierarchy.request(id, tile, action, operand, now);
            }
            Action::Push | Action::Pop => self.use_queue(id, Queue(operand as usize), action == Action::Push, now),
            Action::Sync => {
                let done = self.use_sync(now);
                self.resume(id, done, Cause::Barrier);
            }
            Action::Barrier => self.meet(id, now),
            Action::Compute => self.proceed(id, now + Cycle::from(operand)),
            Action::End => {}
        }
    }

    fn collect_answers(&mut self) {
        while let Some(Answer { core: id, start, ready, cause }) = self.hierarchy.answers.pop() {
            let core = &mut self.cores[id];
            core.stalls[Cause::BankConflict] += start - core.time;
            core.stalls[cause] += ready - start;
            core.time = ready;
            self.resume(id, ready + self.config.l1.latency, Cause::L1);
        }
    }

    fn use_queue(&mut self, id: CoreId, queue: Queue, pushes: bool, now: Cycle) {
        let (config, state) = (self.config.queue, &mut self.queues[queue.0]);
        if state.words == if pushes { config.depth } else { 0 } {
            state.blocked = Some(id);
            self.cores[id].wait = Some(if pushes { Wait::Room(queue) } else { Wait::Word(queue) });
            return;
        }
        state.words = if pushes { state.words + 1 } else { state.words - 1 };
        if let Some(other) = state.blocked.take() {
            // It has been polling, and tries the same step again at its first poll after now.
            let core = &mut self.cores[other];
            let waited = (now + 1 - core.time).next_multiple_of(config.poll_cycles);
            core.stalls[Cause::Queue] += waited;
            core.time += waited;
            core.wait = None;
            self.calendar.book(other, core.time);
        }
        self.resume(id, now + config.latency, Cause::Queue);
    }

    /// When an access to the synchronisation scratchpad ends.
    fn use_sync(&mut self, now: Cycle) -> Cycle {
        self.sync_port.hold(now, self.config.sync.port_cycles) + self.config.sync.latency
    }

    /// Each LCP signs in through the scratchpad. Once the last has, all read that they may go on.
    fn meet(&mut self, id: CoreId, now: Cycle) {
        let signed_in = self.use_sync(now);
        self.cores[id].wait = Some(Wait::Barrier);
        self.at_barrier += 1;
        if self.at_barrier == self.target.tiles() {
            self.at_barrier = 0;
            for lcp in self.target.gpes..self.target.cores() {
                self.cores[lcp].wait = None;
                self.resume(lcp, signed_in + self.config.sync.latency, Cause::Barrier);
            }
        }
    }

    /// Ends a core's step at `done`, and puts the time until then down to `cause`.
    fn resume(&mut self, id: CoreId, done: Cycle, cause: Cause) {
        let core = &mut self.cores[id];
        core.stalls[cause] += done - core.time;
        self.proceed(id, done);
    }

    fn proceed(&mut self, id: CoreId, done: Cycle) {
        self.cores[id].proceed(id, done, &mut self.feed, &mut self.calendar);
    }
}

impl Core {
    /// Books the next step, for when the work before it is done.
    #[inline(always)]
    fn proceed(&mut self, id: CoreId, done: Cycle, feed: &mut Feed, calendar: &mut Calendar) {
        if self.next >= self.steps.len() {
            feed.refill(id, &mut self.steps);
            self.next = 0;
        }
        self.step = self.steps[self.next];
        self.next += 1;
        self.time = done + Cycle::from(self.step.lead);
        calendar.book(id, self.time);
    }
}

#[inline(never)]
fn hit_loop(
    l1: &mut super::level::Level<super::hierarchy::Access>,
    feed: &mut Feed,
    calendar: &mut Calendar,
    cores: &mut [Core],
    limit: Cycle,
) -> Option<CoreId> {
    let latency = l1.config.latency;
    loop {
        let id = calendar.take_before(limit)?;
        let core = &mut cores[id];
        let Step { action: action @ (Action::Load | Action::Store), operand: line, .. } = core.step else {
            return Some(id);
        };
        let Some(start) =
            l1.tags.recall(core.tile, line).and_then(|place| l1.hit(place, action == Action::Store, core.time))
        else {
            return Some(id);
        };
        core.stalls[Cause::BankConflict] += start - core.time;
        core.stalls[Cause::L1] += latency;
        core.proceed(id, start + latency, feed, calendar);
    }
}
