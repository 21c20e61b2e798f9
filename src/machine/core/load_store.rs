//! The pipelined core's way from its memory unit to L1, where every access hits.
//!
//! A load goes ahead of its turn once its address has been computed and all stores before it have completed. A store
//! completes first, and goes to L1 from the store buffer.

use super::units::{AccessTimes, InFlight, STAGES, Time, producers};
use crate::machine::CoreConfig;
use crate::program::{Class, Operation};

/// In MinorCPU nothing goes out while the oldest instruction waits for L1. We assume that a core with room for more
/// accesses than its two has no such limit.
const MINOR_OUTSTANDING: usize = 2;

/// Whether an instruction completes before L1 has taken it.
pub fn is_buffered(class: Class) -> bool {
    matches!(class, Class::Store | Class::ExtraStore | Class::RestOfStore | Class::Spill)
}

/// Times the access `new`, which comes after `in_flight` and is the `oldest` instruction from the given time on.
///
/// Returns whether it goes out even if the load before it misses.
pub fn send(
    new: &mut InFlight,
    operation: &Operation,
    in_flight: &[InFlight],
    oldest: Time,
    core: &CoreConfig,
    hit_latency: Time,
) -> bool {
    let earlier: Vec<_> = in_flight.iter().filter_map(|other| Some((other, other.access?))).collect();
    let oldest_holds_up = core.outstanding <= MINOR_OUTSTANDING;

    let operands = producers(in_flight, &operation.reads)
        .map(|producer| (producer.completed + 1).max(producer.forwarded + STAGES));
    let after_last = earlier.last().map(|(last, times)| times.queued.max(last.left + core.access_interval as Time));
    new.left = operands.chain(after_last).fold(new.at_end, Time::max);
    for (other, times) in &earlier {
        if oldest_holds_up && (times.oldest.max(other.left + 1)..=other.completed).contains(&new.left) {
            new.left = other.completed + 1;
        }
    }

    // An access keeps its place in the queue until it completes, and its place at L1 until it is answered.
    let mut answers: Vec<_> = earlier.iter().map(|(_, times)| times.answered).collect();
    answers.sort_unstable();
    let room_at_l1 = answers.iter().nth_back(core.outstanding - 1).copied().unwrap_or(0);
    let room_in_queue = earlier.iter().nth_back(core.outstanding - 1).map_or(0, |(other, _)| other.completed + 1);

    let is_load = matches!(operation.class, Class::Load | Class::ExtraLoad | Class::RestOfLoad);
    let mut queued = new.left.max(room_in_queue);
    let answered = if is_buffered(operation.class) {
        new.completed = new.completed.max(queued);
        (new.completed + 1).max(room_at_l1) + hit_latency
    } else {
        // An atomic or a flush goes only in its turn.
        let stores = earlier.iter().filter(|(_, times)| !times.is_load).map(|(store, _)| store.completed + 1);
        queued = stores.fold(queued.max(room_at_l1).max(if is_load { 0 } else { oldest }), Time::max);
        new.completed = new.completed.max(queued + hit_latency);
        if core.load_use_penalty > 0 {
            new.forwarded = new.completed + 1 + core.load_use_penalty as Time - STAGES;
        }
        queued + hit_latency
    };
    new.access = Some(AccessTimes { is_load, queued, oldest, answered });

    let overlaps = |&(last, times): &(&InFlight, AccessTimes)| {
        times.is_load && new.left < if oldest_holds_up { times.oldest } else { last.completed }
    };
    is_load && core.outstanding > 1 && earlier.last().is_some_and(overlaps)
}
