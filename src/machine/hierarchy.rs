//! The path of an access through L1, L2 and memory.
//!
//! Requests travel down in no time, and each level's latency is paid on the way back. Since every request would be
//! delayed alike on the way down, that changes no order and saves an event a level.

use super::agenda::Agenda;
use super::counters::{Cause, Counts};
use super::level::{Fill, Level, Lookup, Offer, Request};
use super::memory::Memory;
use super::pricing::Action;
use super::tags::{Home, Line};
use super::{Config, Cycle};
use crate::program::CoreId;

/// A core's request at L1.
#[derive(Clone, Copy, Debug)]
pub struct Access {
    core: u16,
    action: Action,
    /// When it got the bank's port.
    start: Cycle,
}

/// An L1 bank's request at L2.
#[derive(Clone, Copy, Debug)]
enum Transfer {
    Fetch(Home),
    /// With the flush that waits for it, if any.
    WriteBack(Option<Access>),
}

#[derive(Clone, Copy, Debug)]
enum Event {
    AdmitToL1(u32),
    AdmitToL2(u32),
    /// A line reaches its bank's return path, or, if `through`, has got its turn on it.
    FillL1 {
        home: Home,
        source: Cause,
        through: bool,
    },
    FillL2 {
        home: Home,
        through: bool,
    },
}

/// The end of a core's access.
pub struct Answer {
    pub core: CoreId,
    /// When it got the bank's port.
    pub start: Cycle,
    /// When L1 could serve it. The hit latency follows.
    pub ready: Cycle,
    /// What it waited for in between.
    pub cause: Cause,
}

pub struct Hierarchy {
    pub l1: Level<Access>,
    l2: Level<Transfer>,
    memory: Memory,
    agenda: Agenda<Event>,
    /// For the cores to collect.
    pub answers: Vec<Answer>,
}

impl Hierarchy {
    pub fn new(config: &Config, tiles: usize) -> Self {
        Self {
            l1: Level::new(&config.l1, config.line_size, tiles),
            l2: Level::new(&config.l2, config.line_size, 1),
            memory: Memory::new(config),
            agenda: Agenda::new(),
            answers: Vec::new(),
        }
    }

    /// The traffic since the last call.
    pub fn take_counts(&mut self) -> Counts {
        use std::mem::take;
        let (l1, l2, memory) = (take(&mut self.l1.counts), take(&mut self.l2.counts), take(&mut self.memory.counts));
        Counts { l1, l2, memory, ..Counts::default() }
    }

    #[inline(always)]
    pub fn next_event(&self) -> Cycle {
        self.agenda.next_due()
    }

    /// Starts a load, store, flush or invalidation. It ends with an [`Answer`], now or after some events.
    pub fn request(&mut self, core: CoreId, tile: usize, action: Action, line: Line, now: Cycle) {
        let (home, writes) = (self.l1.tags.home(tile, line), action == Action::Store);
        let from = Access { core: core as u16, action, start: now };
        if matches!(action, Action::Load | Action::Store)
            && let Some(start) = self.l1.tags.find(home).and_then(|place| self.l1.hit(place, writes, now))
        {
            return self.answers.push(Access { start, ..from }.answer(start, Cause::L1));
        }
        let request = Request { home, writes, from };
        match self.l1.offer(request, now) {
            Offer::Taken => self.serve_at_l1(request, now),
            Offer::QueuedUntil(due) => self.agenda.add(due, Event::AdmitToL1(home.bank)),
            Offer::Queued => {}
        }
    }

    /// Lets the earliest event happen. Returns `false` if there is none.
    pub fn advance(&mut self) -> bool {
        let Some((now, event)) = self.agenda.take() else { return false };
        match event {
            Event::AdmitToL1(bank) => {
                let request = self.l1.admit(bank, now);
                self.serve_at_l1(request, now);
                if let Some(due) = self.l1.reopen(bank) {
                    self.agenda.add(due, event);
                }
            }
            Event::AdmitToL2(bank) => {
                let request = self.l2.admit(bank, now);
                self.serve_at_l2(request, now);
                if let Some(due) = self.l2.reopen(bank) {
                    self.agenda.add(due, event);
                }
            }
            Event::FillL1 { home, source, through } => match if through { now } else { self.l1.arrive(home.bank, now) }
            {
                turn if turn > now => self.agenda.add(turn, Event::FillL1 { home, source, through: true }),
                _ => self.fill_l1(home, source, now),
            },
            Event::FillL2 { home, through } => match if through { now } else { self.l2.arrive(home.bank, now) } {
                turn if turn > now => self.agenda.add(turn, Event::FillL2 { home, through: true }),
                _ => self.fill_l2(home, now),
            },
        }
        true
    }

    fn serve_at_l1(&mut self, mut request: Request<Access>, now: Cycle) {
        request.from.start = now;
        let Request { home, from, .. } = request;
        if matches!(from.action, Action::Flush | Action::Invalidate) {
            return match self.l1.tags.flush(home, from.action == Action::Flush) {
                Some(line) => self.write_back_to_l2(line, Some(from), now),
                None => self.answers.push(from.answer(now, Cause::L1)),
            };
        }
        match self.l1.look_up(request) {
            Lookup::Hit => self.answers.push(from.answer(now, Cause::L1)),
            Lookup::Merged => {}
            Lookup::Miss => {
                self.l2.counts.accesses += 1;
                self.send_to_l2(home.line, Transfer::Fetch(home), now);
            }
        }
    }

    fn write_back_to_l2(&mut self, line: Line, flush: Option<Access>, now: Cycle) {
        self.l1.counts.write_backs_out += 1;
        self.send_to_l2(line, Transfer::WriteBack(flush), now);
    }

    fn send_to_l2(&mut self, line: Line, from: Transfer, now: Cycle) {
        let request =
            Request { home: self.l2.tags.home(0, line), writes: matches!(from, Transfer::WriteBack(_)), from };
        match self.l2.offer(request, now) {
            Offer::Taken => self.serve_at_l2(request, now),
            Offer::QueuedUntil(due) => self.agenda.add(due, Event::AdmitToL2(request.home.bank)),
            Offer::Queued => {}
        }
    }

    fn serve_at_l2(&mut self, request: Request<Transfer>, now: Cycle) {
        let (home, answered) = (request.home, now + self.l2.config.latency);
        match request.from {
            Transfer::WriteBack(flush) => {
                let victim = self.l2.take_write_back(home);
                self.write_back_to_memory(victim, now);
                self.answers.extend(flush.map(|flush| flush.answer(answered, Cause::L2)));
            }
            Transfer::Fetch(above) => match self.l2.look_up(request) {
                Lookup::Hit => {
                    self.agenda.add(answered, Event::FillL1 { home: above, source: Cause::L2, through: false })
                }
                Lookup::Merged => {}
                Lookup::Miss => {
                    self.agenda.add(self.memory.read(home.line, now), Event::FillL2 { home, through: false })
                }
            },
        }
    }

    fn write_back_to_memory(&mut self, victim: Option<Line>, now: Cycle) {
        if let Some(line) = victim {
            self.l2.counts.write_backs_out += 1;
            self.memory.write(line, now);
        }
    }

    fn fill_l2(&mut self, home: Home, now: Cycle) {
        let answered = now + self.l2.config.latency;
        let Fill { victim, admit_at } = self.l2.fill(home, |waiter| {
            if let Transfer::Fetch(home) = waiter {
                self.agenda.add(answered, Event::FillL1 { home, source: Cause::Memory, through: false });
            }
        });
        self.write_back_to_memory(victim, now);
        if let Some(due) = admit_at {
            self.agenda.add(due.max(now), Event::AdmitToL2(home.bank));
        }
    }

    fn fill_l1(&mut self, home: Home, source: Cause, now: Cycle) {
        let Fill { victim, admit_at } = self.l1.fill(home, |waiter| self.answers.push(waiter.answer(now, source)));
        if let Some(line) = victim {
            self.write_back_to_l2(line, None, now);
        }
        if let Some(due) = admit_at {
            self.agenda.add(due.max(now), Event::AdmitToL1(home.bank));
        }
    }
}

impl Access {
    fn answer(self, ready: Cycle, cause: Cause) -> Answer {
        Answer { core: self.core.into(), start: self.start, ready, cause }
    }
}
