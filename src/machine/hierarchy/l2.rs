//! What happens at L2, and between it and memory.

use super::{Access, Event, Hierarchy, Transfer};
use crate::machine::level::{Fill, Home, Line, Offer, Outcome, Request};
use crate::machine::step::Action;
use crate::machine::{Cause, Cycle};
use crate::program::Mode;

impl Hierarchy {
    #[inline(always)]
    pub(super) fn send_to_l2(&mut self, request: &Request<Transfer>, now: Cycle) {
        match self.l2.offer(request, now) {
            Offer::Taken => self.serve_at_l2(request, now),
            Offer::QueuedUntil(due) => self.agenda.add(due, Event::AdmitToL2(request.home.bank)),
            Offer::Queued => {}
        }
    }

    #[inline(always)]
    pub(super) fn serve_at_l2(&mut self, request: &Request<Transfer>, now: Cycle) {
        let &Request { home, writes, from, .. } = request;
        let above = match from {
            Transfer::Fetch(above) => above,
            Transfer::Send(flush) => return self.take_line(home, writes, flush, now),
        };
        match self.l2.look_up(request).0 {
            Outcome::Hit => self.agenda.add(now + self.l2.config.hit_latency(), Event::ReachL1(above, Cause::L2)),
            Outcome::Merged => {}
            Outcome::Miss => {
                let done = self.memory.access(home.line, writes && self.l2.config.mode == Mode::Off, now);
                self.agenda.add(done, Event::ReachL2(home));
            }
        }
    }

    fn take_line(&mut self, home: Home, is_dirty: bool, flush: Option<Access>, now: Cycle) {
        if let Some(victim) = is_dirty.then(|| self.l2.take_write_back(home)).flatten() {
            self.write_back_to_memory(victim, now);
        }
        let Some(flush) = flush else { return };
        let (done, cause) = match self.goes_past_l2(flush) && self.l2.flush(home, flush.action == Action::Flush) {
            true => (self.write_back_to_memory(home.line, now), Cause::Memory),
            false => (now, Cause::L2),
        };
        self.answers.push(flush.answer(done + self.l2.config.hit_latency(), cause));
    }

    pub(super) fn write_back_to_memory(&mut self, line: Line, now: Cycle) -> Cycle {
        self.l2.counts.write_backs_out += 1;
        self.memory.access(line, true, now)
    }

    #[inline(always)]
    pub(super) fn fill_l2(&mut self, home: Home, now: Cycle) {
        let answered = now + self.l2.config.hit_latency();
        let Fill { victim, admit_at } = self.l2.fill(home, |waiter| {
            if let Transfer::Fetch(above) = waiter {
                self.agenda.add(answered, Event::ReachL1(above, Cause::Memory));
            }
        });
        if let Some(line) = victim {
            self.write_back_to_memory(line, now);
        }
        if let Some(due) = admit_at {
            self.agenda.add(due.max(now), Event::AdmitToL2(home.bank));
        }
    }
}
