//! The timing of queues, the barrier and the synchronisation scratchpad.

use super::Run;
use crate::machine::Cause;
use crate::program::{CoreId, Cycle, Queue, Wait};

/// One end of a queue is blocked at most.
#[derive(Clone, Default)]
pub struct QueueState {
    words: usize,
    blocked: Option<CoreId>,
}

impl Run<'_> {
    pub(super) fn use_queue(&mut self, id: CoreId, queue: Queue, pushes: bool, now: Cycle) {
        let (config, state) = (self.config.queue, &mut self.engine.queues[queue.0]);
        if state.words == if pushes { config.depth } else { 0 } {
            state.blocked = Some(id);
            self.engine.cores[id].wait = Some(if pushes { Wait::Room(queue) } else { Wait::Word(queue) });
            return;
        }
        state.words = if pushes { state.words + 1 } else { state.words - 1 };
        if let Some(other) = state.blocked.take() {
            // It has been polling, and tries the same step again at its first poll after now.
            let since = self.engine.cores[other].time;
            let poll = since + (now + 1 - since).next_multiple_of(config.poll_cycles);
            self.engine.cores[other].wait = None;
            self.spend(other, poll, Cause::Queue);
            self.engine.schedule.book(other, now, poll);
        }
        self.spend(id, now + config.latency.saturating_sub(self.engine.cursors[id].step().slack()), Cause::Queue);
        self.proceed(id, now);
    }

    /// When an access to the synchronisation scratchpad ends.
    pub(super) fn use_sync(&mut self, now: Cycle) -> Cycle {
        self.sync_port.hold(now, self.config.sync.port_cycles) + self.config.sync.latency
    }

    /// Each LCP signs in through the scratchpad. Once the last has, all read that they may go on.
    pub(super) fn arrive_at_barrier(&mut self, id: CoreId, now: Cycle) {
        let (released, topology) = (self.use_sync(now) + self.config.sync.latency, self.hierarchy.topology);
        self.engine.cores[id].wait = Some(Wait::Barrier);
        self.engine.at_barrier += 1;
        if self.engine.at_barrier == topology.tiles() {
            self.engine.at_barrier = 0;
            for lcp in topology.gpes..topology.cores() {
                self.engine.cores[lcp].wait = None;
                self.spend(lcp, released, Cause::Barrier);
                self.proceed(lcp, now);
            }
        }
    }
}
