//! What a memory model is asked, and how it answers.

use crate::machine::MemoryCounts;
use crate::program::{Cycle, NEVER};

/// The timing of one memory channel. The machine has one of these for each.
///
/// Every request must be answered once, for a cycle that has not passed. A model that knows that cycle at once needs
/// only [`access`](Self::access). One that reorders requests keeps them, and answers from [`advance`](Self::advance).
pub trait MemoryModel: Send {
    /// Takes a request. `now` never falls, except a little between two phases, where the first left work under way.
    fn access(&mut self, request: MemoryRequest, now: Cycle, replies: &mut Replies);

    /// The cycle by which the model must be advanced, or [`NEVER`] if it owes no answer.
    fn next_due(&self) -> Cycle {
        NEVER
    }

    /// Does all that is due up to `now`.
    fn advance(&mut self, _now: Cycle, _replies: &mut Replies) {}

    /// Completes the writes that were answered early, before a change of mode. Returns when that is done.
    fn drain(&mut self, now: Cycle, _replies: &mut Replies) -> Cycle {
        now
    }
}

/// A line to read or write.
#[derive(Clone, Copy, Debug)]
pub struct MemoryRequest {
    /// Tells it from the others that are under way.
    pub id: usize,
    /// The line's number among those of its channel.
    pub line: u64,
    /// Whether it is a write.
    pub writes: bool,
}

/// Where a model puts its results.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Replies {
    /// Each answered request's `id` and cycle.
    pub answers: Vec<(usize, Cycle)>,
    /// The machine counts `reads` and `writes`, and the model those of the rest that it knows.
    pub counts: MemoryCounts,
}

impl Replies {
    /// Says in which cycle the answer to `request` leaves the controller.
    pub fn answer(&mut self, request: MemoryRequest, cycle: Cycle) {
        self.answers.push((request.id, cycle));
    }
}
