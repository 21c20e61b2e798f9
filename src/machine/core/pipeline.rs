//! The pipelined core: when each instruction issues and completes, if every access hits and every branch is predicted.
//!
//! It has the structure of gem5's MinorCPU at one instruction a cycle. Instructions issue in order into functional
//! units, and complete in order from their ends.

use super::load_store::{self, is_buffered};
use super::units::{Execution, InFlight, STAGES, Time, Unit, producers};
use crate::machine::CoreConfig;
use crate::program::{Class, Cycle, Operation, OperationTiming};

/// The cycles by which fetching can get ahead of a stalled pipeline.
pub const FETCH_BUFFER: Cycle = 6;

/// The instructions that have issued, as far as they can still delay others.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Pipeline {
    in_flight: Vec<InFlight>,
    /// Of the last instruction.
    fetched: Time,
    issued: Time,
    completed: Time,
    /// Up to here the cycles have been given to instructions.
    counted: Time,
    /// The cycles of waiting for instructions since the last taken branch. Fetching catches up during a stall, so that
    /// much of one costs nothing more.
    starved: Time,
}

impl Default for Pipeline {
    fn default() -> Self {
        Self { in_flight: Vec::new(), fetched: 0, issued: 0, completed: STAGES, counted: STAGES, starved: 0 }
    }
}

impl Pipeline {
    pub fn run(&mut self, operation: &Operation, core: &CoreConfig, hit_latency: Cycle) -> OperationTiming {
        let (class, hit_latency) = (operation.class, hit_latency as Time);
        if !class.is_instruction() && !class.uses_l1() {
            return OperationTiming::default();
        }
        let own = if class.is_instruction() { core.instruction_cycles as Time } else { 0 };
        self.fetched = (self.fetched + own).max(self.issued - FETCH_BUFFER as Time);
        self.starved = (self.starved + (self.fetched - self.issued - own).max(0)).min(FETCH_BUFFER as Time);

        let mut new = self.issue(operation, Execution::of(class, core), own);
        let without_l1 = new.completed;
        let overlaps = new.unit == Unit::Memory
            && load_store::send(&mut new, operation, &self.in_flight, self.completed + 1, core, hit_latency);

        // A step stands at the cycle in which L1 would answer it, so that loads and stores meet at a port as they should.
        let (step, slack) = match new.access {
            _ if class == Class::Push => (new.completed, core.store_buffer as Time),
            Some(_) if is_buffered(class) => (new.completed + 1 + hit_latency, core.store_buffer as Time),
            Some(access) => (new.completed, new.completed - access.answered + self.starved),
            None => (new.completed, 0),
        };
        let before = (step - self.counted).max(0);
        (self.completed, self.counted) = (new.completed, self.counted + before);
        self.in_flight.push(new);
        self.in_flight.retain(|old| old.matters_after(self.issued));
        let l1 = before.min(new.completed - without_l1);
        OperationTiming { before: before as Cycle, after: 0, l1: l1 as Cycle, overlaps, slack: slack as Cycle }
    }

    /// The same pipeline as the next block finds it, after a branch that is taken or not.
    pub fn for_next_block(&self, is_taken: bool, core: &CoreConfig) -> Self {
        Self {
            in_flight: self.in_flight.iter().map(|old| old.counted_from(self.issued)).collect(),
            fetched: self.fetched - self.issued + if is_taken { core.taken_penalty as Time } else { 0 },
            issued: 0,
            completed: self.completed - self.issued,
            counted: self.counted - self.issued,
            starved: if is_taken { 0 } else { self.starved },
        }
    }

    /// Starts an instruction once it has been fetched, has its operands and finds a unit. It takes `own` cycles itself.
    fn issue(&mut self, operation: &Operation, execution: Execution, own: Time) -> InFlight {
        let operands =
            producers(&self.in_flight, &operation.reads).map(|producer| producer.forwarded + execution.operand_lead);
        let drained = if operation.class == Class::Fence { self.completed } else { 0 };
        let ready = operands.fold(self.fetched.max(self.issued + own).max(drained), Time::max);
        let free_from = |&unit: &Unit| {
            (
                self.in_flight
                    .iter()
                    .fold(ready, |time, other| if other.blocks(unit, time) { other.left } else { time }),
                unit,
            )
        };
        let (issued, unit) =
            execution.units.iter().map(free_from).min_by_key(|&(time, _)| time).expect("each class has a unit");
        self.issued = issued;

        let ahead = self.in_flight.iter().filter(|ahead| ahead.unit == unit && ahead.at_end > issued);
        let at_end = issued + execution.stages + ahead.map(|ahead| ahead.left - ahead.at_end).sum::<Time>();
        let completed = at_end.max(self.completed + own);
        InFlight {
            unit,
            writes: operation.writes,
            forwarded: issued + execution.latency,
            at_end,
            left: completed,
            completed,
            access: None,
        }
    }
}
