//! What happens at L1 once a request has a port, or a line has arrived.

use super::{Access, Event, Fetch, Hierarchy, LineRequest};
use crate::machine::Cause;
use crate::machine::cache::{Fill, Line, Lookup, Request, SetIndex};
use crate::machine::observers::Origin;
use crate::program::{Action, Cycle};

impl Hierarchy {
    #[inline(always)]
    pub(super) fn serve_at_l1(&mut self, mut request: Request<Access>, now: Cycle) {
        request.from.start = now;
        let Request { set, writes, origin, from, .. } = request;
        if matches!(from.action, Action::Flush | Action::Invalidate | Action::CopyOut) {
            return self.flush(set, from, now);
        }
        let lookup = self.l1.look_up(&request);
        match lookup {
            Lookup::Hit(hit) => self.answers.push(from.answer(now, Cause::L1, Some(hit.slot))),
            Lookup::Merged => {}
            Lookup::Miss => {
                let fetch = Fetch { above: set, core: from.core, site: from.step.site() };
                self.fetch(fetch, writes && !self.l1.config.mode.is_cache(), origin, now);
            }
        }
        self.prefetch_after(&request, lookup.found(), now);
    }

    fn flush(&mut self, set: SetIndex, from: Access, now: Cycle) {
        if from.action == Action::Invalidate
            && let Some(slot) = self.l1.tags.find(set)
        {
            self.report_eviction(set.cache, set.line, !self.l1.tags.slots[slot as usize].is_dirty(), now);
        }
        let is_dirty = from.action == Action::CopyOut || self.l1.flush(set, from.action == Action::Flush);
        if is_dirty || self.goes_past_l2(from) {
            self.send_line(set.cache.into(), set.line, is_dirty, Some(from), now);
        } else {
            self.answers.push(from.answer(now, Cause::L1, None));
        }
    }

    /// Where tiles have L2s of their own, they meet only in memory.
    pub(super) fn goes_past_l2(&self, flush: Access) -> bool {
        flush.action != Action::CopyOut && self.l2_of.last() != Some(&0)
    }

    /// Asks L2 for a line. Where L1 will not keep it, a store `writes` there.
    #[inline(always)]
    pub(super) fn fetch(&mut self, fetch: Fetch, writes: bool, origin: Origin, now: Cycle) {
        let set = self.l2.tags.index(self.l2_of[usize::from(fetch.above.cache)], fetch.above.line);
        self.send_to_l2(&Request { set, writes, bypasses: false, origin, from: LineRequest::Fetch(fetch) }, now);
    }

    pub(super) fn send_line(&mut self, cache: usize, line: Line, is_dirty: bool, flush: Option<Access>, now: Cycle) {
        self.l1.counts.write_backs_out += u64::from(is_dirty);
        let set = self.l2.tags.index(self.l2_of[cache], line);
        self.send_to_l2(
            &Request {
                set,
                writes: is_dirty,
                bypasses: false,
                origin: Origin::default(),
                from: LineRequest::Send(flush),
            },
            now,
        );
    }

    #[inline(always)]
    pub(super) fn fill_l1(&mut self, set: SetIndex, source: Cause, now: Cycle) {
        match self.coherence {
            Some(_) => self.fill_coherent_l1(set, source, now),
            None => self.install_in_l1(set, source, now),
        }
        if self.l1.prefetch_unit.is_some() {
            self.prefetch_into_l1(set.bank, now);
        }
    }

    #[inline(always)]
    pub(super) fn install_in_l1(&mut self, set: SetIndex, source: Cause, now: Cycle) {
        let first_answer = self.answers.len();
        let Fill { slot, victim, clean_victim, admit_at } =
            self.l1.fill(set, now, |waiter| self.answers.push(waiter.answer(now, source, None)));
        self.answers[first_answer..].iter_mut().for_each(|answer| answer.slot = slot);
        if let Some(line) = victim.or(clean_victim) {
            self.report_eviction(set.cache, line, victim.is_none(), now);
        }
        if let Some(line) = victim {
            self.send_line(set.cache.into(), line, true, None, now);
        }
        if let Some(due) = admit_at {
            self.events.add(now, due.max(now), Event::AdmitToL1(set.bank));
        }
    }
}
