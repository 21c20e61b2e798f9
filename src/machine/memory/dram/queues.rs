//! How a line gets into the controller's queues, a burst at a time, and when it is answered.

use super::{Burst, Dram, Location, Picoseconds};
use crate::machine::divisor::Divisor;
use crate::machine::memory::{MemoryRequest, Replies};

/// A request that has not been answered.
pub struct Transaction {
    request: MemoryRequest,
    pub arrival: Picoseconds,
    pub has_started: bool,
    bursts_left: u64,
    /// Of the bursts so far.
    done_at: Picoseconds,
}

impl Dram {
    /// Splits a line into bursts. One that is shorter than a burst takes a whole one.
    pub(super) fn receive(&mut self, request: MemoryRequest, replies: &mut Replies) {
        let (burst_size, bursts) = (self.standard.burst_size as u64, self.bursts_per_line);
        let transaction =
            Transaction { request, arrival: self.now, has_started: false, bursts_left: bursts, done_at: 0 };
        let transaction = self.transactions.insert(transaction);
        for address in (0..bursts).map(|n| request.line * self.line_size + n * burst_size) {
            self.arrivals.push_back(Burst {
                location: self.locate(address),
                address,
                writes: request.writes,
                transaction,
            });
        }
        self.admit(replies);
    }

    /// From low to high, an address holds column, bank, rank and row.
    fn locate(&self, address: u64) -> Location {
        let (rest, _column) = Divisor(self.standard.row_size as u64).divide(address);
        let (rest, bank) = Divisor(self.standard.banks as u64).divide(rest);
        let (row, rank) = Divisor(self.standard.ranks as u64).divide(rest);
        Location { rank: rank as u8, bank: bank as u8, row }
    }

    /// Moves arrivals into their queues, in order, up to the first that finds no room.
    pub(super) fn admit(&mut self, replies: &mut Replies) {
        while self.reads_in_flight.pop_front_if(|end| *end <= self.now).is_some() {}
        while let Some(&burst) = self.arrivals.front()
            && self.has_room(burst.writes)
        {
            self.arrivals.pop_front();
            // The write queue serves a read of what it holds, and merges a second write into the first.
            let is_held = self.write_addresses.contains(&burst.address);
            if !is_held {
                self.queues[usize::from(burst.writes)].push(burst);
                self.write_addresses.extend(burst.writes.then_some(burst.address));
                self.decides_at = self.now.max(self.paced_until);
            }
            if is_held || burst.writes {
                self.complete(burst, self.now + self.standard.frontend, replies);
            }
        }
    }

    fn has_room(&self, writes: bool) -> bool {
        match writes {
            true => self.queues[1].len() < self.standard.write_queue,
            false => self.queues[0].len() + self.reads_in_flight.len() < self.standard.read_queue,
        }
    }

    /// Answers a burst's request, if it was the last.
    pub(super) fn complete(&mut self, burst: Burst, time: Picoseconds, replies: &mut Replies) {
        let transaction = &mut self.transactions[burst.transaction];
        transaction.done_at = transaction.done_at.max(time);
        transaction.bursts_left -= 1;
        if transaction.bursts_left == 0 {
            replies.answer(transaction.request, self.clock.cycle_from(transaction.done_at));
            self.transactions.remove(burst.transaction);
        }
    }
}
