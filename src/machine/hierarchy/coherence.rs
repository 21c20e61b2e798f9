//! The timing of coherent L1s' requests and answers. `cache::coherence` has the protocol.

use super::{Event, Fetch, Hierarchy, LineRequest};
use crate::machine::Cause;
use crate::machine::cache::coherence::{Reply, Supplier};
use crate::machine::cache::{Line, Request, SetIndex};
use crate::program::Cycle;

impl Hierarchy {
    /// Snoops a request that has the port of its L2 bank. If L2 must serve it, returns what the snoop adds to a hit.
    #[inline]
    pub(super) fn snoop(&mut self, request: &Request<LineRequest>, fetch: Fetch, now: Cycle) -> Option<Cycle> {
        let Some(coherence) = &mut self.coherence else { return Some(0) };
        let Reply { supplier, is_upgrade, has_snooped } = coherence.snoop(&mut self.l1, fetch.above, *request);
        let snoop_cycles = if has_snooped { self.l1.config.latency } else { 0 };
        let latency = match supplier {
            Supplier::Below if !is_upgrade => return Some(snoop_cycles),
            Supplier::Below => self.turnaround() + snoop_cycles,
            Supplier::Owner if is_upgrade => self.l2.config.crossbar_latency + snoop_cycles,
            Supplier::Owner => self.transfer_latency(),
            Supplier::NextOwner => return None,
        };
        // With no data, an upgrade needs no time on the return path.
        let arrival = if is_upgrade { Event::FillL1 } else { Event::ReachL1 };
        self.events.add(now, now + latency, arrival(fetch.above, Cause::Coherence));
        None
    }

    /// As [`fill_l1`](Self::fill_l1) for a coherent L1, which then passes the line on to those that have asked since.
    pub(super) fn fill_coherent_l1(&mut self, set: SetIndex, source: Cause, now: Cycle) {
        let transaction = self.coherence.as_mut().expect("the caller has looked").finish(set);
        if transaction.falls_short(&self.l1) {
            return self.send_to_l2(&transaction.request, now);
        }
        self.install_in_l1(set, source, now);
        transaction.apply_snoops(&mut self.l1);
        // Their requests have come through the crossbar already. As in gem5, all but the first answer miss a cycle there.
        let first = now + (self.transfer_latency() - 1).max(1);
        for (place, asker) in transaction.forwards.into_iter().enumerate() {
            self.events.add(now, first + Cycle::from(place > 0), Event::ReachL1(asker, Cause::Coherence));
        }
    }

    /// Tells the snoop filter of a line that an L1 has dropped. For a clean one that takes a message of its own.
    #[inline]
    pub(super) fn report_eviction(&mut self, cache: u16, line: Line, is_clean: bool, now: Cycle) {
        if let Some(coherence) = &mut self.coherence {
            coherence.evict(cache, line);
            if is_clean {
                self.l2.ports.hold(self.l2.tags.index(0, line).bank, now, self.l2.port_cycles[0]);
            }
        }
    }

    /// What a line takes from another L1: as from L2, with that L1's bank in place of L2's.
    fn transfer_latency(&self) -> Cycle {
        self.l2.config.hit_latency() - self.l2.config.latency + self.l1.config.latency
    }

    /// What the crossbar takes to answer by itself: a cycle less than where a bank answers through it.
    fn turnaround(&self) -> Cycle {
        self.l2.config.crossbar_latency.saturating_sub(1).max(1)
    }
}
