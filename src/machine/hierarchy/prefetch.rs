//! How prefetches get from their banks' queues to the level below.

use super::{Access, Event, Fetch, Hierarchy};
use crate::machine::cache::prefetch::{Demand, Found, Prefetch};
use crate::machine::cache::{Request, SetIndex};
use crate::machine::observers::Origin;
use crate::program::{Action, Cycle};

impl Hierarchy {
    /// Shows an access to L1's prefetcher, if it has one, and sends off what can go at once.
    #[inline(always)]
    pub(super) fn prefetch_after(&mut self, request: &Request<Access>, found: Found, now: Cycle) {
        // The second part of an access that straddles lines would break its instruction's stride.
        let is_rest = matches!(request.from.action, Action::RestOfLoad | Action::RestOfStore);
        if self.l1.prefetch_unit.is_some() && !(is_rest && self.l1.prefetcher_needs_hits()) {
            let Access { core, step, .. } = request.from;
            let demand = Demand { address: step.operand, core: core.into(), site: step.site(), found };
            self.l1.train(request.set, request.origin, &demand);
            while let Some(bank) = self.l1.prefetch_unit.as_mut().and_then(|unit| unit.grown.pop_front()) {
                self.prefetch_into_l1(bank, now);
            }
        }
    }

    /// The same for an L1's request at L2.
    pub(super) fn prefetch_after_fetch(
        &mut self,
        set: SetIndex,
        origin: Origin,
        from: Fetch,
        found: Found,
        now: Cycle,
    ) {
        let address = set.line * self.topology.line_size as u64;
        self.l2.train(set, origin, &Demand { address, core: from.core.into(), site: from.site, found });
        while let Some(bank) = self.l2.prefetch_unit.as_mut().and_then(|unit| unit.grown.pop_front()) {
            self.prefetch_into_l2(bank, now);
        }
    }

    pub(super) fn prefetch_into_l1(&mut self, bank: u16, now: Cycle) {
        if let Some(Prefetch { set, origin, core, site }) = self.l1.take_prefetch(bank, now) {
            self.fetch(Fetch { above: set, core: core as u16, site }, false, origin, now);
        }
        if let Some(due) = self.l1.book_prefetch(bank, now) {
            self.events.add(now, due, Event::PrefetchIntoL1(bank));
        }
    }

    pub(super) fn prefetch_into_l2(&mut self, bank: u16, now: Cycle) {
        if let Some(Prefetch { set, .. }) = self.l2.take_prefetch(bank, now) {
            self.fetch_from_memory(set, false, now);
        }
        if let Some(due) = self.l2.book_prefetch(bank, now) {
            self.events.add(now, due, Event::PrefetchIntoL2(bank));
        }
    }
}
