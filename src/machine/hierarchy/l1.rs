//! What happens at L1 once a request has a port, or a line has arrived.

use super::{Access, Event, Hierarchy, Transfer};
use crate::machine::level::{Fill, Home, Line, Outcome, Request};
use crate::machine::step::Action;
use crate::machine::{Cause, Cycle};

impl Hierarchy {
    #[inline(always)]
    pub(super) fn serve_at_l1(&mut self, mut request: Request<Access>, now: Cycle) {
        request.from.start = now;
        let Request { home, writes, array, from, .. } = request;
        if !from.action.is_access() {
            return self.flush(home, from, now);
        }
        let (outcome, was_prefetched) = self.l1.look_up(&request);
        match outcome {
            Outcome::Hit => self.answers.push(from.answer(now, Cause::L1)),
            Outcome::Merged => {}
            Outcome::Miss => self.fetch(home, writes && !self.l1.config.mode.is_cache(), array, now),
        }
        self.prefetch_after(&request, was_prefetched || outcome == Outcome::Miss, now);
    }

    #[inline(always)]
    pub(super) fn prefetch_after(&mut self, &Request { home, array, .. }: &Request<Access>, is_new: bool, now: Cycle) {
        if self.next_lines > 0 && is_new {
            (1..=self.next_lines).for_each(|ahead| self.prefetch(home.cache.into(), home.line + ahead, array, now));
        }
    }

    fn flush(&mut self, home: Home, from: Access, now: Cycle) {
        let is_dirty = from.action == Action::CopyOut || self.l1.flush(home, from.action == Action::Flush);
        if is_dirty || self.goes_past_l2(from) {
            self.send_line(home.cache.into(), home.line, is_dirty, Some(from), now);
        } else {
            self.answers.push(from.answer(now, Cause::L1));
        }
    }

    /// Where tiles have L2s of their own, they meet only in memory.
    pub(super) fn goes_past_l2(&self, flush: Access) -> bool {
        flush.action != Action::CopyOut && self.l2_of.last() != Some(&0)
    }

    /// Asks L2 for a line. Where L1 will not keep it, a store `writes` there.
    #[inline(always)]
    pub(super) fn fetch(&mut self, above: Home, writes: bool, array: u8, now: Cycle) {
        self.l2.counts.accesses += 1;
        self.l2.counts.stores += u64::from(writes);
        let home = self.l2.tags.home(self.l2_of[usize::from(above.cache)], above.line);
        self.send_to_l2(&Request { home, writes, is_far: false, array, from: Transfer::Fetch(above) }, now);
    }

    pub(super) fn send_line(&mut self, cache: usize, line: Line, is_dirty: bool, flush: Option<Access>, now: Cycle) {
        self.l1.counts.write_backs_out += u64::from(is_dirty);
        let home = self.l2.tags.home(self.l2_of[cache], line);
        self.send_to_l2(&Request { home, writes: is_dirty, is_far: false, array: 0, from: Transfer::Send(flush) }, now);
    }

    #[inline(always)]
    pub(super) fn fill_l1(&mut self, home: Home, source: Cause, now: Cycle) {
        let Fill { victim, admit_at } = self.l1.fill(home, |waiter| self.answers.push(waiter.answer(now, source)));
        if let Some(line) = victim {
            self.send_line(home.cache.into(), line, true, None, now);
        }
        if let Some(due) = admit_at {
            self.agenda.add(due.max(now), Event::AdmitToL1(home.bank));
        }
    }
}
