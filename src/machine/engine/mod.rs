//! The timing loop: interleaves the cores' steps and the hierarchy's events by cycle.
//!
//! Within a cycle the events come first, and then the cores by number.

mod accesses;
mod chunks;
mod hits;
mod messages;
mod schedule;
mod wheel;

use std::collections::BTreeSet;

use accesses::UnderWay;
use hits::{Cursor, Filter};
use messages::QueueState;
use schedule::{Next, Schedule};

use super::core::Predictor;
use super::hierarchy::Hierarchy;
use super::observers::Observers;
use super::port::Port;
use super::{Cause, Config, CoreModel, Stalls};
use crate::Result;
use crate::program::{Action, Chunk, CoreId, Cycle, NEVER, Queue, Site, Source, Step, Wait};

/// The state of the cores, which lasts from one run to the next.
pub struct Engine {
    schedule: Schedule,
    filter: Filter,
    /// One for each slot of the schedule. Those past the last core stay empty.
    cursors: Vec<Cursor>,
    cores: Vec<CoreState>,
    queues: Vec<QueueState>,
    at_barrier: usize,
    /// Of the cores that sleep for a limited time.
    deadlines: BTreeSet<(Cycle, CoreId)>,
    /// The buffers for the next refill.
    chunk: Chunk,
    takes_shortcuts: bool,
}

#[derive(Clone, Default)]
struct CoreState {
    /// The cycle up to which its stalls have been counted, apart from those of hits by the shortcut.
    time: Cycle,
    stalls: Stalls,
    wait: Option<Wait>,
    /// It stands at a `Sleep` or an `End`.
    suspended_until: Option<Cycle>,
    under_way: UnderWay,
    /// Where its L1's part of the filter starts, if it may take the shortcut for hits.
    filter_start: u32,
    predictor: Option<Box<Predictor>>,
}

/// One run of the engine, with all that it works on.
pub struct Run<'a> {
    engine: &'a mut Engine,
    config: &'a Config,
    hierarchy: &'a mut Hierarchy,
    observers: Option<&'a mut Observers>,
    source: &'a mut dyn Source,
    /// How far the source's clock is ahead, since it also counts what was not timed.
    untimed_cycles: Cycle,
    /// What a core may have under way: accesses, and stores in its buffer.
    most_under_way: usize,
    store_buffer: usize,
    sync_port: Port,
    next_deadline: Cycle,
    missed_references: u64,
}

/// How a run went.
pub struct Outcome {
    pub end: Cycle,
    /// By core.
    pub stalls: Vec<Stalls>,
    pub missed_references: u64,
    pub waits: Vec<(CoreId, Wait)>,
}

impl Engine {
    /// Without `takes_shortcuts`, every access passes the hierarchy.
    pub fn new(hierarchy: &Hierarchy, takes_shortcuts: bool) -> Self {
        let (topology, schedule) = (hierarchy.topology, Schedule::new(hierarchy.topology.cores()));
        let mut engine = Self {
            filter: Filter::new(&hierarchy.l1, topology.line_size),
            cursors: (0..schedule.slots()).map(Cursor::new).collect(),
            schedule,
            cores: vec![CoreState::default(); topology.cores()],
            queues: vec![QueueState::default(); 2 * topology.gpes],
            at_barrier: 0,
            deadlines: BTreeSet::new(),
            chunk: Chunk::default(),
            takes_shortcuts,
        };
        engine.connect(hierarchy);
        engine
    }

    /// Goes on with a new hierarchy.
    pub fn connect(&mut self, hierarchy: &Hierarchy) {
        let topology = hierarchy.topology;
        self.filter = Filter::new(&hierarchy.l1, topology.line_size);
        for (id, cursor) in self.cursors[..topology.cores()].iter_mut().enumerate() {
            let has_filter = self.takes_shortcuts && hierarchy.has_plain_hits(id);
            cursor.filter_start = if has_filter { self.filter.start_of(topology.l1_of(id)) } else { Cursor::NO_FILTER };
            self.cores[id].filter_start = cursor.filter_start;
        }
    }

    /// Runs from `start` until no core can go on.
    pub fn run(
        &mut self,
        config: &Config,
        hierarchy: &mut Hierarchy,
        observers: Option<&mut Observers>,
        source: &mut dyn Source,
        start: Cycle,
        untimed_cycles: Cycle,
    ) -> Result<Outcome> {
        let (most_under_way, store_buffer) = match config.core.model {
            CoreModel::Simple => (1, 0),
            CoreModel::Pipelined => (config.core.outstanding, config.core.store_buffer),
        };
        let (sync_port, next_deadline) = (Port::default(), NEVER);
        Run {
            engine: self,
            config,
            hierarchy,
            observers,
            source,
            untimed_cycles,
            most_under_way,
            store_buffer,
            sync_port,
            next_deadline,
            missed_references: 0,
        }
        .run(start)
    }
}

impl Run<'_> {
    fn run(mut self, start: Cycle) -> Result<Outcome> {
        for (id, (core, cursor)) in self.engine.cores.iter_mut().zip(&mut self.engine.cursors).enumerate() {
            (core.time, core.suspended_until) = (start, None);
            if core.wait.is_none() {
                (cursor.steps, cursor.next) = (vec![Step::new(Action::Refill, 0)], 0);
                self.engine.schedule.book(id, start, start);
            }
        }
        loop {
            let (Engine { filter, schedule, cursors, .. }, events_due) = (&mut *self.engine, self.hierarchy.next_due());
            let due = events_due.min(self.next_deadline);
            let next = match &mut self.observers {
                None => filter.run_hits(&mut self.hierarchy.l1, schedule, cursors, due, |_, _, _| ()),
                Some(observers) => filter.run_observed_hits(&mut self.hierarchy.l1, schedule, cursors, due, observers),
            };
            let now = match next {
                Next::Step(id, now) => self.take_step(id, now).map(|()| now)?,
                Next::Due if due == NEVER => return Ok(self.finish(start)),
                Next::Due => {
                    if due == events_due {
                        self.hierarchy.advance(due);
                    }
                    if due == self.next_deadline {
                        self.wake_at_deadline(due);
                    }
                    due
                }
            };
            while let Some(answer) = self.hierarchy.answers.pop() {
                self.collect(answer, now);
            }
        }
    }

    fn finish(mut self, start: Cycle) -> Outcome {
        let end = self.engine.cores.iter().map(|core| core.time).max().unwrap_or(start);
        for id in 0..self.engine.cores.len() {
            self.spend(id, end, self.cause_of_waiting(id));
            let (cursor, l1) = (&mut self.engine.cursors[id], &mut self.hierarchy.l1.counts);
            let [loads, stores] = std::mem::take(&mut cursor.hits);
            l1.accesses += loads + stores;
            l1.hits += loads + stores;
            l1.stores += stores;
            self.engine.cores[id].stalls[Cause::BankConflict] += std::mem::take(&mut cursor.port_waits);
        }
        let waits = self.engine.cores.iter().enumerate().filter_map(|(id, core)| Some((id, core.wait?))).collect();
        let stalls = self.engine.cores.iter_mut().map(|core| std::mem::take(&mut core.stalls)).collect();
        Outcome { end, stalls, missed_references: self.missed_references, waits }
    }

    #[inline(always)]
    fn take_step(&mut self, id: CoreId, now: Cycle) -> Result<()> {
        let step = self.engine.cursors[id].step();
        self.engine.cores[id].time = now;
        if !self.has_room(id, step) {
            return Ok(());
        }
        match step.action() {
            Action::Load
            | Action::Store
            | Action::RestOfLoad
            | Action::RestOfStore
            | Action::Poll
            | Action::Atomic
            | Action::Flush
            | Action::Invalidate
            | Action::CopyIn
            | Action::CopyOut => self.start_access(id, step, now),
            Action::Discard => {
                self.hierarchy.discard(id);
                self.proceed(id, now);
            }
            Action::Push | Action::Pop => {
                self.use_queue(id, Queue(step.operand as usize), step.action() == Action::Push, now)
            }
            Action::SyncLoad | Action::SyncStore | Action::SyncAdd => {
                let done = self.use_sync(now);
                self.spend(id, done, Cause::Barrier);
                self.proceed(id, now);
            }
            Action::Barrier => self.arrive_at_barrier(id, now),
            Action::Fence | Action::Delay => self.proceed(id, now),
            Action::Refill => self.refill(id, now)?,
            Action::Sleep => self.suspend(id, step.operand, now),
            Action::End => self.suspend(id, NEVER, now),
        }
        Ok(())
    }

    /// Puts a core's time until `end` down to `cause`.
    #[inline(always)]
    fn spend(&mut self, id: CoreId, end: Cycle, cause: Cause) {
        self.spend_at(id, self.engine.cursors[id].step().site(), end, cause);
    }

    /// The same, for a wait that is not for the step at which it stands.
    #[inline(always)]
    fn spend_at(&mut self, id: CoreId, site: Site, end: Cycle, cause: Cause) {
        let core = &mut self.engine.cores[id];
        let start = std::mem::replace(&mut core.time, end);
        core.stalls[cause] += end - start;
        if let Some(observers) = self.observers.as_mut().filter(|_| end > start) {
            observers.stall(id, site, start..end, cause);
        }
    }

    /// Books a core's next step, now that the time of its last has been spent.
    #[inline(always)]
    fn proceed(&mut self, id: CoreId, now: Cycle) {
        let cursor = &mut self.engine.cursors[id];
        cursor.next += 1;
        self.engine.schedule.book(id, now, self.engine.cores[id].time + cursor.step().delay());
    }
}
