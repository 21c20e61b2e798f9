//! Which burst goes next, and whether its row then stays open.

use std::hint::select_unpredictable;

use super::devices::RowState;
use super::{Burst, Dram, Location, PagePolicy, Picoseconds};

impl Dram {
    /// First ready, first come, first served (FR-FCFS). The place in the queue of the first of these that there is:
    ///
    /// 1. the oldest row hit that can follow the last burst with no gap;
    /// 2. the oldest burst for the bank that can open a row soonest, if the bus is busy for as long as that takes;
    /// 3. the oldest row hit;
    /// 4. the burst of rule 2 all the same.
    ///
    /// Bursts for a rank that is refreshing are passed over.
    pub(super) fn choose(&self, queue: &[Burst], now: Picoseconds) -> Option<usize> {
        let (devices, writes) = (&self.devices, self.is_writing);
        let (bus_free_at, t_rcd) = (self.bus_free_at.max(now), self.standard.row_to_column(writes));
        let is_hit = |at| devices.row_state(at) == RowState::Hit;
        let is_refreshing = |at| devices.refreshed_at(at) > now;

        // A refreshing rank has no open row.
        let mut oldest_hit = None;
        for (place, burst) in queue.iter().enumerate() {
            if is_hit(burst.location) {
                if devices.column_at(burst.location, writes) <= bus_free_at {
                    return Some(place);
                }
                oldest_hit = oldest_hit.or(Some(place));
            }
        }

        let mut soonest = (Picoseconds::MAX, None);
        for (place, &Burst { location: at, .. }) in queue.iter().enumerate() {
            if is_refreshing(at) {
                continue;
            }
            let activate_at = devices.activate_at(at, now);
            // All banks that would leave no gap on the bus are equally good.
            if (activate_at + t_rcd).max(devices.column_at(at, writes)) <= bus_free_at {
                return Some(place);
            }
            // In a tie, a burst that needs the activation goes before one that does not.
            let key = activate_at + Picoseconds::from(is_hit(at));
            soonest = select_unpredictable(key < soonest.0, (key, Some(place)), soonest);
        }
        let (activate_at, place) = (soonest.0, soonest.1?);
        let is_hidden = activate_at <= now.max(bus_free_at.saturating_sub(t_rcd));
        if is_hidden && !is_hit(queue[place].location) { Some(place) } else { oldest_hit.or(Some(place)) }
    }

    /// Whether to close the row that a burst has just used, given the bursts that still wait in its queue.
    pub(super) fn should_close(&self, at: Location, queue: &[Burst]) -> bool {
        let is_in_bank = |burst: &Burst| (burst.location.rank == at.rank) & (burst.location.bank == at.bank);
        // The limit keeps a stream of hits from starving the other rows.
        self.devices.bursts_from_row(at) >= self.standard.bursts_per_activation
            || queue.iter().all(|burst| burst.location != at)
                && (self.standard.page_policy == PagePolicy::CloseAdaptive || queue.iter().any(is_in_bank))
    }
}
