//! Which burst goes next, and whether its row then stays open.

use super::devices::{Devices, RowState};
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
        let (mut oldest_hit, mut soonest) = (None, None);
        for (place, at) in ready(devices, queue, now) {
            let is_hit = devices.row_state(at) == RowState::Hit;
            let is_column_ready = devices.column_at(at, writes) <= bus_free_at;
            if is_hit && is_column_ready {
                return Some(place);
            }
            oldest_hit = oldest_hit.or(is_hit.then_some(place));
            // All banks that would leave no gap on the bus are equally good.
            let activate_at = devices.activate_at(at, now);
            let is_seamless = is_column_ready && activate_at + t_rcd <= bus_free_at;
            let candidate = (if is_seamless { 0 } else { activate_at }, is_hit, place);
            if soonest.is_none_or(|soonest| candidate < soonest) {
                soonest = Some(candidate);
            }
        }
        let (activate_at, is_hit, place) = soonest?;
        let is_hidden = activate_at <= now.max(bus_free_at.saturating_sub(t_rcd));
        if is_hidden && !is_hit { Some(place) } else { oldest_hit.or(Some(place)) }
    }

    /// Whether to close the row that a burst has just used, given the bursts that still wait in its queue.
    pub(super) fn should_close(&self, at: Location, queue: &[Burst]) -> bool {
        let is_in_bank = |burst: &Burst| (burst.location.rank, burst.location.bank) == (at.rank, at.bank);
        // The limit keeps a stream of hits from starving the other rows.
        self.devices.bursts_from_row(at) >= self.standard.bursts_per_activation
            || queue.iter().all(|burst| burst.location != at)
                && (self.standard.page_policy == PagePolicy::CloseAdaptive || queue.iter().any(is_in_bank))
    }
}

fn ready(devices: &Devices, queue: &[Burst], now: Picoseconds) -> impl Iterator<Item = (usize, Location)> {
    queue.iter().map(|burst| burst.location).enumerate().filter(move |&(_, at)| devices.refreshed_at(at) <= now)
}
