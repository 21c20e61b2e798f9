//! A core's requests at L1, of which a pipelined core can have several under way.
//!
//! A store waits in the store buffer, and the core goes on. A load that misses lets the next go out if that one does not
//! depend on it. But instructions complete in order, so all that follows a load is late by as much as its line was.

use std::collections::VecDeque;

use super::Run;
use super::hits::Cursor;
use crate::machine::Cause;
use crate::machine::core::FETCH_BUFFER;
use crate::machine::hierarchy::Answer;
use crate::machine::observers::Origin;
use crate::program::{Action, CoreId, Cycle, Step};

/// What one core has under way.
#[derive(Clone, Default)]
pub struct UnderWay {
    /// In order: the loads that it has gone past, or waits for.
    loads: VecDeque<Load>,
    /// Requests that L1 has not answered.
    sent: usize,
    /// Of those, the stores that it has gone past; and the stores that wait to be sent.
    stores_sent: usize,
    stores_waiting: VecDeque<(Step, Origin)>,
    blocked: Option<Blocked>,
    /// The place in its chunk of the last step that belongs to a missed reference.
    pub missed_step: Option<usize>,
}

/// A request that must be answered before what follows it completes. A store that is not buffered is one too.
#[derive(Clone, Copy)]
struct Load {
    step: Step,
    /// Its place in the chunk.
    place: usize,
    /// An answer by this cycle delays nothing.
    due: Cycle,
    answer: Option<Answer>,
}

#[derive(Clone, Copy, PartialEq)]
enum Blocked {
    /// It cannot take its step until there is room.
    BeforeStep,
    /// It has taken its step, and waits for a load.
    AfterStep,
}

impl Run<'_> {
    /// Whether the core has room for `step`. If not, it takes that again after an answer.
    #[inline(always)]
    pub(super) fn has_room(&mut self, id: CoreId, step: Step) -> bool {
        let own = &mut self.engine.cores[id].under_way;
        let has_room = own.sent == 0
            || match step.action() {
                Action::Load => own.sent < self.most_under_way,
                Action::Store => own.stores_sent + own.stores_waiting.len() < self.store_buffer,
                action => action == Action::Delay,
            };
        own.blocked = (!has_room).then_some(Blocked::BeforeStep);
        has_room
    }

    #[inline(always)]
    pub(super) fn start_access(&mut self, id: CoreId, step: Step, now: Cycle) {
        let (own, cursor) = (&mut self.engine.cores[id].under_way, &self.engine.cursors[id]);
        let origin = self.observers.as_ref().map_or(Origin::default(), |seen| seen.origin(id, cursor.next, step));
        let is_buffered = self.store_buffer > 0
            && step.action() == Action::Store
            && step.slack() > 0
            && (own.sent > 0 || cursor.steps[cursor.next + 1].action() != Action::RestOfStore);
        if is_buffered && own.sent >= self.most_under_way {
            own.stores_waiting.push_back((step, origin));
            return self.go_on(id, now);
        }
        let load = Load { step, place: cursor.next, due: now + step.slack(), answer: None };
        let answer = self.send(id, step, origin, now);
        let own = &mut self.engine.cores[id].under_way;
        match answer {
            None if is_buffered => own.stores_sent += 1,
            Some(answer) if own.loads.is_empty() => self.complete(id, Load { answer: Some(answer), ..load }),
            _ => own.loads.push_back(Load { answer, ..load }),
        }
        self.go_on(id, now);
    }

    /// Takes an answer that has come after some events.
    #[inline(always)]
    pub(super) fn collect(&mut self, answer @ Answer { core: id, step, cause, .. }: Answer, now: Cycle) {
        self.remember_slot(&answer);
        let own = &mut self.engine.cores[id].under_way;
        own.sent -= 1;
        if let Some(load) = own.loads.iter_mut().find(|load| load.step == step && load.answer.is_none()) {
            load.answer = Some(answer);
        } else {
            own.stores_sent -= 1;
            self.missed_references += u64::from(cause != Cause::L1);
        }
        while self.engine.cores[id].under_way.sent < self.most_under_way
            && let Some((store, origin)) = self.engine.cores[id].under_way.stores_waiting.pop_front()
        {
            self.engine.cores[id].under_way.stores_sent += usize::from(self.send(id, store, origin, now).is_none());
        }
        match self.engine.cores[id].under_way.blocked.take() {
            Some(Blocked::AfterStep) => self.go_on(id, now),
            Some(Blocked::BeforeStep) => {
                self.spend(id, now, if cause == Cause::L1 { Cause::BankConflict } else { cause });
                self.engine.schedule.book(id, now, now);
            }
            None => {}
        }
        self.allow_shortcut(id);
    }

    /// Returns the answer if it comes at once.
    #[inline(always)]
    fn send(&mut self, id: CoreId, step: Step, origin: Origin, now: Cycle) -> Option<Answer> {
        let earlier = self.hierarchy.answers.len();
        self.hierarchy.request(id, step, origin, now);
        let own = self.hierarchy.answers[earlier..].iter().position(|answer| (answer.core, answer.step) == (id, step));
        let answer = own.map(|own| self.hierarchy.answers.swap_remove(earlier + own));
        match &answer {
            Some(answer) => self.remember_slot(answer),
            None => self.engine.cores[id].under_way.sent += 1,
        }
        answer
    }

    #[inline(always)]
    fn remember_slot(&mut self, &Answer { core: id, step, slot, .. }: &Answer) {
        if let Some(slot) = slot {
            self.engine.filter.remember(self.engine.cores[id].filter_start, self.hierarchy.line_of(step.operand), slot);
        }
    }

    /// Books the core's next step, once the loads that it cannot overlap have completed.
    #[inline(always)]
    fn go_on(&mut self, id: CoreId, now: Cycle) {
        let cursor = &self.engine.cursors[id];
        let next = cursor.steps[cursor.next + 1];
        let may_remain = if next.overlaps() { self.most_under_way - 1 } else { 0 };
        let mut cause = Cause::BankConflict;
        while let own = &mut self.engine.cores[id].under_way
            && let Some(&load) = own.loads.front()
        {
            match load.answer {
                Some(answer) if own.loads.len() > may_remain || answer.ready <= load.due => {
                    own.loads.pop_front();
                    self.complete(id, load);
                    cause = if answer.cause == Cause::L1 { cause } else { answer.cause };
                }
                None if own.loads.len() > may_remain => return own.blocked = Some(Blocked::AfterStep),
                _ => break,
            }
        }
        // Slack cannot make up for more than the cycles up to the next step.
        let earliest = now.saturating_sub(next.delay());
        if self.engine.cores[id].time < earliest {
            self.spend(id, earliest, cause);
        }
        self.allow_shortcut(id);
        self.proceed(id, now);
    }

    /// Stalls the core for as long as a load was late.
    #[inline(always)]
    fn complete(&mut self, id: CoreId, Load { step, place, due, answer }: Load) {
        let Some(Answer { start, ready, cause, mshr_waits, .. }) = answer else { return };
        // A long wait fills the fetch buffer, which hides the gaps in fetching until the next. Those since the last tell how many.
        let core = &self.engine.cores[id];
        let steps_between =
            core.under_way.missed_step.map_or(place, |missed| place.saturating_sub(missed + 1)) as Cycle;
        let hidden = if ready > due + 2 * FETCH_BUFFER { FETCH_BUFFER.min(steps_between * step.slack()) } else { 0 };
        let (stall, time) = (ready.saturating_sub(due + hidden), core.time);
        // What the core has not had to wait for is the first part of the request's time.
        let end_of = |part: Cycle| time + stall.saturating_sub(ready - part);
        let [at_l1, at_l2] = mshr_waits.map(Cycle::from);
        self.spend_at(id, step.site(), end_of(start - at_l1), Cause::BankConflict);
        if mshr_waits != [0; 2] {
            self.spend_at(id, step.site(), end_of(start + at_l2), Cause::Mshr);
            if let Some(observers) = &mut self.observers {
                observers.mshr_cycles[0] += end_of(start) - end_of(start - at_l1);
                observers.mshr_cycles[1] += end_of(start + at_l2) - end_of(start);
            }
        }
        self.spend_at(id, step.site(), time + stall, cause);

        let own = &mut self.engine.cores[id].under_way;
        own.loads.iter_mut().for_each(|later| later.due += stall);
        let is_rest = matches!(step.action(), Action::RestOfLoad | Action::RestOfStore);
        if is_rest && own.missed_step.is_some_and(|missed| missed + 1 == place) {
            own.missed_step = Some(place);
        } else if cause != Cause::L1 && (step.action().is_access() || step.action() == Action::CopyIn) {
            own.missed_step = Some(place);
            self.missed_references += 1;
        }
    }

    /// The shortcut serves a core for which nothing under way could hold a hit up.
    #[inline(always)]
    fn allow_shortcut(&mut self, id: CoreId) {
        let core = &self.engine.cores[id];
        let own = &core.under_way;
        let is_free = own.loads.is_empty() && (own.sent == 0 || own.sent < self.most_under_way.min(self.store_buffer));
        self.engine.cursors[id].filter_start = if is_free { core.filter_start } else { Cursor::NO_FILTER };
    }
}
