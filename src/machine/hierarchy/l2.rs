//! What happens at L2, and between it and memory.

use super::{Access, Event, Hierarchy, LineRequest, MemoryWaiter};
use crate::machine::cache::{Fill, Lookup, Offer, QueueTime, Request, SetIndex};
use crate::machine::{Cause, Cycle};
use crate::program::{Action, Mode};

impl Hierarchy {
    #[inline(always)]
    pub(super) fn send_to_l2(&mut self, request: &Request<LineRequest>, now: Cycle) {
        match self.l2.offer(request, now) {
            Offer::Taken => return self.serve_at_l2(request, now),
            Offer::QueuedUntil(due) => self.events.add(now, due, Event::AdmitToL2(request.set.bank)),
            Offer::Queued => {}
        }
        if let (Some(unit), LineRequest::Fetch(fetch)) = (&mut self.l1.prefetch_unit, request.from) {
            unit.hold_back(fetch.above.bank);
        }
    }

    #[inline(always)]
    pub(super) fn serve_at_l2(&mut self, request: &Request<LineRequest>, now: Cycle) {
        let &Request { set, writes, origin, from, .. } = request;
        let fetch = match from {
            LineRequest::Fetch(fetch) => fetch,
            LineRequest::Send(flush) => return self.take_line(set, writes, flush, now),
        };
        let Some(snoop_cycles) = self.snoop(request, fetch, now) else { return };
        let lookup = self.l2.look_up(request);
        match lookup {
            Lookup::Hit(_) => {
                let answered = now + self.l2.config.hit_latency() + snoop_cycles;
                self.events.add(now, answered, Event::ReachL1(fetch.above, Cause::L2))
            }
            Lookup::Merged => {}
            Lookup::Miss => self.fetch_from_memory(set, writes && self.l2.config.mode == Mode::Off, now),
        }
        if self.l2.prefetch_unit.is_some() {
            self.prefetch_after_fetch(set, origin, fetch, lookup.found(), now);
        }
    }

    /// Asks memory for a line. Where no level will keep it, a store `writes` there.
    #[inline(always)]
    pub(super) fn fetch_from_memory(&mut self, set: SetIndex, writes: bool, now: Cycle) {
        self.send_to_memory(set.line, writes, Some(MemoryWaiter::Fill(set)), now);
    }

    /// Tells those who wait for a request how long L2's MSHRs have held it up.
    pub(super) fn note_mshr_wait(&mut self, request: &mut LineRequest, queued: QueueTime, now: Cycle) {
        let note = |access: &mut Access| access.note_mshr_wait(1, queued.blocked.min(now - access.start));
        // Where L1 is no cache, each access has sent a request of its own.
        let merges = self.l1.config.mode.is_cache();
        match request {
            LineRequest::Fetch(fetch) => {
                self.l1.waiting_for(fetch.above).filter(|access| merges || access.start == queued.since).for_each(note)
            }
            LineRequest::Send(flush) => flush.iter_mut().for_each(note),
        }
    }

    fn take_line(&mut self, set: SetIndex, is_dirty: bool, flush: Option<Access>, now: Cycle) {
        if let Some(victim) = is_dirty.then(|| self.l2.take_write_back(set)).flatten() {
            self.write_back_to_memory(victim, None, now);
        }
        let Some(flush) = flush else { return };
        if self.goes_past_l2(flush) && self.l2.flush(set, flush.action == Action::Flush) {
            self.write_back_to_memory(set.line, Some(flush), now);
        } else {
            self.answers.push(flush.answer(now + self.l2.config.hit_latency(), Cause::L2, None));
        }
    }

    #[inline(always)]
    pub(super) fn fill_l2(&mut self, set: SetIndex, now: Cycle) {
        let answered = now + self.l2.config.hit_latency();
        let Fill { victim, admit_at, .. } = self.l2.fill(set, now, |waiter| {
            if let LineRequest::Fetch(fetch) = waiter {
                self.events.add(now, answered, Event::ReachL1(fetch.above, Cause::Memory));
            }
        });
        if let Some(line) = victim {
            self.write_back_to_memory(line, None, now);
        }
        if let Some(due) = admit_at {
            self.events.add(now, due.max(now), Event::AdmitToL2(set.bank));
        }
        if self.l2.prefetch_unit.is_some() {
            self.prefetch_into_l2(set.bank, now);
        }
    }
}
