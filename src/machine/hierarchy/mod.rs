//! The path of an access through L1, L2 and memory.
//!
//! Requests travel down in no time, and each level's latency is paid on the way back. Since every request would be
//! delayed alike on the way down, that changes no order and saves an event a level.

mod l1;
mod l2;

use super::agenda::Agenda;
use super::level::{Home, Level, Line, Offer, Request};
use super::memory::Memory;
use super::observers::LevelWatch;
use super::step::{Action, Step};
use super::{Cause, Config, Counts, Cycle, Prefetcher};
use crate::program::{CoreId, Target};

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
pub enum Transfer {
    Fetch(Home),
    /// A dirty line if the request writes, and the flush that waits for it, if any.
    Send(Option<Access>),
}

#[derive(Clone, Copy, Debug)]
pub enum Event {
    AdmitToL1(u16),
    AdmitToL2(u16),
    /// A line from the given source reaches its bank's return path.
    ReachL1(Home, Cause),
    ReachL2(Home),
    /// It has got its turn there.
    FillL1(Home, Cause),
    FillL2(Home),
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
    pub l2: Level<Transfer>,
    memory: Memory,
    /// The L2 that each L1 uses.
    l2_of: Vec<usize>,
    next_lines: u64,
    pub agenda: Agenda<Event>,
    /// For the cores to collect.
    pub answers: Vec<Answer>,
}

/// Setting up.
impl Hierarchy {
    pub fn new(config: &Config, target: Target, [l1_watch, l2_watch]: [Option<Box<LevelWatch>>; 2]) -> Self {
        let mut l2_of = vec![0; target.l1_of(target.gpes - 1) + 1];
        (0..target.gpes).for_each(|gpe| l2_of[target.l1_of(gpe)] = target.l2_of(gpe));
        Self {
            l1: Level::new(config, &config.l1, l2_of.len(), l1_watch),
            l2: Level::new(config, &config.l2, target.l2_of(target.gpes - 1) + 1, l2_watch),
            memory: Memory::new(config),
            l2_of,
            next_lines: config.l1.degree_of(Prefetcher::NextLine),
            agenda: Agenda::new(target.cores(), 0),
            answers: Vec::new(),
        }
    }

    /// The traffic since the last call.
    pub fn take_counts(&mut self) -> Counts {
        use std::mem::take;
        if self.l1.prefetches.issued > 0 {
            self.l1.prefetches.useless += self.l1.tags.give_up_on_unused();
        }
        let (l1, l2, memory) = (take(&mut self.l1.counts), take(&mut self.l2.counts), take(&mut self.memory.counts));
        Counts { l1, l2, memory, prefetches: take(&mut self.l1.prefetches), ..Counts::default() }
    }

    /// Writes every dirty line back to memory, and returns when that is done.
    pub fn drain(&mut self, start: Cycle) -> Cycle {
        for (cache, line) in self.l1.tags.dirty_lines() {
            self.send_line(cache, line, true, None, start);
        }
        let mut now = start;
        while let Some((_, cycle)) = self.agenda.calendar.take() {
            now = cycle + 1;
            self.advance(now);
        }
        now += self.l2.config.hit_latency();
        let lines = self.l2.tags.dirty_lines();
        lines.into_iter().map(|(_, line)| self.write_back_to_memory(line, now)).max().unwrap_or(now)
    }
}

/// Requests and events.
impl Hierarchy {
    /// Starts a step that needs L1. It ends with an [`Answer`], now or after some events.
    #[inline(always)]
    pub fn request(&mut self, core: CoreId, cache: usize, step: Step, line: Line, now: Cycle) {
        let (action, array) = (step.action(), step.array());
        let (home, from) = (self.l1.tags.home(cache, line), Access { core: core as u16, action, start: now });
        let is_far = matches!(action, Action::FarLoad | Action::FarStore);
        let request = Request { home, writes: action.writes(), is_far, array, from };
        // A hit needs no place in a queue: it can book its turn at a busy port.
        if !self.l1.gates.is_free(home.bank, now)
            && action.is_access()
            && let Some((start, was_prefetched)) = self.l1.hit(&request, now)
        {
            self.answers.push(Access { start, ..from }.answer(start, Cause::L1));
            return self.prefetch_after(&request, was_prefetched, now);
        }
        match self.l1.offer(&request, now) {
            Offer::Taken => self.serve_at_l1(request, now),
            Offer::QueuedUntil(due) => self.agenda.add(due, Event::AdmitToL1(home.bank)),
            Offer::Queued => {}
        }
    }

    /// Fetches a line into L1, if it is new there and its bank has room. Nobody waits for it.
    pub fn prefetch(&mut self, cache: usize, line: Line, array: u8, now: Cycle) {
        let home = self.l1.tags.home(cache, line);
        if self.l1.prefetch(home) {
            self.fetch(home, false, array, now);
        }
    }

    /// Lets the events of the cycle `now` happen.
    #[inline(never)]
    pub fn advance(&mut self, now: Cycle) {
        let mut seen = 0;
        while let Some(event) = self.agenda.take(now, &mut seen) {
            match event {
                Event::AdmitToL1(bank) => {
                    let request = self.l1.admit(bank, now);
                    self.serve_at_l1(request, now);
                    self.l1.reopen(bank).into_iter().for_each(|due| self.agenda.add(due.max(now), event));
                }
                Event::AdmitToL2(bank) => {
                    let request = self.l2.admit(bank, now);
                    self.serve_at_l2(&request, now);
                    self.l2.reopen(bank).into_iter().for_each(|due| self.agenda.add(due.max(now), event));
                }
                Event::ReachL1(home, source) => match self.l1.arrive(home.bank, now) {
                    turn if turn > now => self.agenda.add(turn, Event::FillL1(home, source)),
                    _ => self.fill_l1(home, source, now),
                },
                Event::ReachL2(home) => match self.l2.arrive(home.bank, now) {
                    turn if turn > now => self.agenda.add(turn, Event::FillL2(home)),
                    _ => self.fill_l2(home, now),
                },
                Event::FillL1(home, source) => self.fill_l1(home, source, now),
                Event::FillL2(home) => self.fill_l2(home, now),
            }
        }
    }
}

impl Access {
    fn answer(self, ready: Cycle, cause: Cause) -> Answer {
        Answer { core: self.core.into(), start: self.start, ready, cause }
    }
}
