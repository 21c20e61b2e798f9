//! A DRAM controller and its channel, which behave as gem5 23.0's `MemCtrl` and `DRAMInterface` do.
//!
//! Lines wait in `queues` as bursts, the `scheduler` picks one, and `devices` says when its commands are allowed.
//!
//! The controller is lazy. A decision shows outside only a read's latency later, so it lags behind the chip by up to
//! that long, and catches up before it takes a request. While it is idle it costs nothing.

mod clock;
mod command;
mod devices;
mod queues;
mod scheduler;
mod standard;
mod table;

use std::collections::VecDeque;
use std::sync::Arc;

use clock::Clock;
pub use clock::Picoseconds;
pub use command::{Command, CommandKind, Location};
use devices::{Devices, RowState};
use queues::Transaction;
use rustc_hash::FxHashSet;
use slab::Slab;
pub use standard::{PagePolicy, Standard};

use super::{MemoryModel, MemoryRequest, Replies};
use crate::program::{Cycle, NEVER};

const IDLE: Picoseconds = Picoseconds::MAX;

/// One channel of DRAM.
pub struct Dram {
    standard: Arc<Standard>,
    clock: Clock,
    line_size: u64,
    bursts_per_line: u64,
    devices: Devices,
    /// How far the controller has got.
    now: Picoseconds,
    transactions: Slab<Transaction>,
    /// Bursts that wait for room in a queue.
    arrivals: VecDeque<Burst>,
    /// The reads, and the writes, each oldest first.
    queues: [Vec<Burst>; 2],
    write_addresses: FxHashSet<u64>,
    /// When each read's data ends. It keeps its room in the queue until then.
    reads_in_flight: VecDeque<Picoseconds>,
    /// When it next looks for a burst, which is never before `paced_until`.
    decides_at: Picoseconds,
    paced_until: Picoseconds,
    /// When the next read or write command could follow the last with no gap in their data.
    bus_free_at: Picoseconds,
    is_writing: bool,
    bursts_since_turn: usize,
    /// Writes wait for no others, since no more will come.
    is_draining: bool,
}

#[derive(Clone, Copy)]
struct Burst {
    location: Location,
    address: u64,
    writes: bool,
    /// Stale for a write in its queue, which has been answered.
    transaction: usize,
}

impl Dram {
    /// An idle channel with every row closed, on a chip with this clock and these lines.
    pub fn new(standard: &Arc<Standard>, clock_mhz: usize, line_size: usize) -> Self {
        Self {
            standard: standard.clone(),
            clock: Clock { mhz: clock_mhz as u64 },
            line_size: line_size as u64,
            bursts_per_line: line_size.div_ceil(standard.burst_size) as u64,
            devices: Devices::new(standard),
            now: 0,
            transactions: Slab::new(),
            arrivals: VecDeque::new(),
            queues: Default::default(),
            write_addresses: FxHashSet::default(),
            reads_in_flight: VecDeque::new(),
            decides_at: IDLE,
            paced_until: 0,
            bus_free_at: 0,
            is_writing: false,
            bursts_since_turn: 0,
            is_draining: false,
        }
    }

    /// Makes it keep every command.
    pub fn with_log(mut self) -> Self {
        self.devices.log = Some(Vec::new());
        self
    }

    /// The commands that it has kept, in the order of its decisions.
    pub fn log(&self) -> &[Command] {
        self.devices.log.as_deref().unwrap_or_default()
    }

    /// The time of the next decision, or of the end of a read that makes room for an arrival.
    fn next_event(&self) -> Picoseconds {
        match (self.arrivals.front(), self.reads_in_flight.front()) {
            (Some(Burst { writes: false, .. }), Some(&end)) => self.decides_at.min(end),
            _ => self.decides_at,
        }
    }

    fn run_until(&mut self, end: Picoseconds, replies: &mut Replies) {
        while self.next_event() <= end {
            self.now = self.next_event();
            if self.now == self.decides_at {
                self.decide(replies);
            }
            if !self.arrivals.is_empty() {
                self.admit(replies);
            }
        }
    }

    fn decide(&mut self, replies: &mut Replies) {
        self.devices.refresh_until(self.now);
        // With no reads to serve, writes still wait until there are enough to be worth turning the bus.
        if !self.is_writing && self.queues[0].is_empty() {
            if self.queues[1].len() <= if self.is_draining { 0 } else { self.standard.write_low() } {
                return self.decides_at = IDLE;
            }
            self.turn_bus();
        }
        let queue = &self.queues[usize::from(self.is_writing)];
        let Some(place) = self.choose(queue, self.now) else {
            let refresh_ends = queue.iter().map(|burst| self.devices.refreshed_at(burst.location));
            return self.decides_at = refresh_ends.min().expect("the bus turns away from an empty queue");
        };
        self.issue(place, replies);
        self.bursts_since_turn += 1;
        if self.should_turn_bus() {
            self.turn_bus();
        }
        // It decides early enough to close a row and open another while the bus is still busy.
        self.paced_until = self.bus_free_at.saturating_sub(self.standard.look_ahead());
        self.decides_at = self.now.max(self.paced_until);
    }

    fn issue(&mut self, place: usize, replies: &mut Replies) {
        let burst = self.queues[usize::from(self.is_writing)].remove(place);
        let Burst { location, writes, .. } = burst;
        let (found, counts) = (self.devices.row_state(location), &mut replies.counts);
        let time = self.devices.transfer(location, writes, self.now);
        self.bus_free_at = time + self.standard.t_burst;
        if self.should_close(location, &self.queues[usize::from(writes)]) {
            self.devices.precharge(location, self.now);
        }

        let Standard { t_rp, t_rcd, frontend, backend, .. } = *self.standard;
        let (count, row_time) = match found {
            RowState::Hit => (&mut counts.row_hits, 0),
            RowState::Miss => (&mut counts.row_misses, t_rcd),
            RowState::Conflict => (&mut counts.row_conflicts, t_rp + t_rcd),
        };
        *count += 1;
        counts.bursts += 1;
        if writes {
            self.write_addresses.remove(&burst.address);
            return;
        }
        let transaction = &mut self.transactions[burst.transaction];
        if !std::mem::replace(&mut transaction.has_started, true) {
            counts.queue_cycles += self.clock.cycle_from(time - row_time - transaction.arrival);
        }
        let end = time + self.standard.data_time(false);
        self.reads_in_flight.push_back(end);
        self.complete(burst, end + frontend + backend, replies);
    }

    /// Turning the bus wastes time, so reads and writes go in batches.
    fn should_turn_bus(&self) -> bool {
        let ([reads, writes], standard) = (self.queues.each_ref().map(Vec::len), &self.standard);
        let has_had_turn = self.bursts_since_turn >= standard.bursts_per_turn;
        if self.is_writing {
            let has_few_left = writes + standard.bursts_per_turn < standard.write_low() && !self.is_draining;
            writes == 0 || has_few_left || reads > 0 && has_had_turn
        } else {
            writes > standard.write_high() && (has_had_turn || reads == 0)
        }
    }

    fn turn_bus(&mut self) {
        (self.is_writing, self.bursts_since_turn) = (!self.is_writing, 0);
    }
}

impl MemoryModel for Dram {
    fn access(&mut self, request: MemoryRequest, now: Cycle, replies: &mut Replies) {
        self.advance(now, replies);
        self.receive(request, replies);
        self.run_until(self.now, replies);
    }

    fn next_due(&self) -> Cycle {
        if self.transactions.is_empty() {
            return NEVER;
        }
        // An arrival may be answered as soon as it gets into its queue.
        let read_time =
            if self.arrivals.is_empty() { self.standard.data_time(false) + self.standard.backend } else { 0 };
        self.clock.cycle_from(self.next_event() + self.standard.frontend + read_time)
    }

    fn advance(&mut self, now: Cycle, replies: &mut Replies) {
        let end = self.now.max(self.clock.start_of(now));
        self.run_until(end, replies);
        self.now = end;
    }

    fn drain(&mut self, now: Cycle, replies: &mut Replies) -> Cycle {
        self.advance(now, replies);
        (self.is_draining, self.decides_at) = (true, self.now.max(self.paced_until));
        self.run_until(IDLE - 1, replies);
        self.is_draining = false;
        now.max(self.clock.cycle_from(self.bus_free_at + self.standard.t_cwl))
    }
}
