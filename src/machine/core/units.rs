//! The pipelined core's functional units, and the instructions that are in them.

use crate::machine::CoreConfig;
use crate::program::{Class, Cycle, Register};

/// A cycle, counted from the last issue of the block before.
pub type Time = i64;

/// The stages of an integer unit. It forwards a result early, so that another can use it in the very next cycle.
pub const STAGES: Time = 3;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Unit {
    Integer,
    SecondInteger,
    Multiplier,
    Divider,
    Float,
    Custom,
    Memory,
}

/// How the instructions of one class are run.
pub struct Execution {
    /// It takes the first of these that is free.
    pub units: &'static [Unit],
    pub stages: Time,
    /// From its issue until an integer unit can take its result.
    pub latency: Time,
    /// How much earlier than an integer unit it needs its operands.
    pub operand_lead: Time,
}

impl Execution {
    pub fn of(class: Class, core: &CoreConfig) -> Self {
        use Class::*;
        let forwarding = |units, latency: Cycle| Self {
            units,
            stages: latency as Time + STAGES - 1,
            latency: latency as Time,
            operand_lead: 0,
        };
        let from_first_stage = |units, stages: Cycle| {
            let stages = stages as Time;
            Self { units, stages, latency: (stages - STAGES + 1).max(1), operand_lead: STAGES - 1 }
        };
        if let Some(custom) = core.extension.instruction(class) {
            return forwarding(&[Unit::Custom], custom.latency);
        }
        match class {
            IntMul => from_first_stage(&[Unit::Multiplier], core.multiply_latency),
            IntDiv => from_first_stage(&[Unit::Divider], core.int_divide_latency),
            FloatAdd | FloatMul | FloatMulAdd | FloatCompare | FloatMove => {
                forwarding(&[Unit::Float], core.float_latency)
            }
            FloatDiv => forwarding(&[Unit::Float], core.divide_latency),
            FloatSqrt => forwarding(&[Unit::Float], core.sqrt_latency),
            // What uses a loaded value issues as if that came at once, and waits to complete after the load.
            _ if class.uses_l1() || class == Spill => {
                Self { units: &[Unit::Memory], stages: 1, latency: 1, operand_lead: 1 }
            }
            _ => forwarding(&[Unit::Integer, Unit::SecondInteger], 1),
        }
    }
}

/// An instruction that has issued.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct InFlight {
    pub unit: Unit,
    pub writes: Option<Register>,
    /// When an integer unit could take its result.
    pub forwarded: Time,
    /// When it reaches the end of its unit, and when it leaves that. In between, the unit stands still.
    pub at_end: Time,
    pub left: Time,
    pub completed: Time,
    pub access: Option<AccessTimes>,
}

/// What becomes of an access once it has left its unit.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct AccessTimes {
    pub is_load: bool,
    /// When it joins the accesses under way.
    pub queued: Time,
    /// From when it is the oldest instruction.
    pub oldest: Time,
    pub answered: Time,
}

impl InFlight {
    /// Whether it keeps another instruction out of `unit` at `time`.
    pub fn blocks(&self, unit: Unit, time: Time) -> bool {
        let takes_one_at_a_time = matches!(unit, Unit::Divider | Unit::Memory);
        self.unit == unit && time < self.left && (time >= self.at_end || takes_one_at_a_time)
    }

    /// Whether it can delay anything that issues after `time`.
    pub fn matters_after(&self, time: Time) -> bool {
        self.completed.max(self.forwarded + STAGES - 1).max(self.access.map_or(0, |access| access.answered)) > time
    }

    /// With its times counted from `origin`. All that lies before is alike, so that blocks meet few states.
    pub fn counted_from(&self, origin: Time) -> Self {
        let shift = |time: Time| (time - origin).max(0);
        let shift_access = |AccessTimes { is_load, queued, oldest, answered }| AccessTimes {
            is_load,
            queued: shift(queued),
            oldest: shift(oldest),
            answered: shift(answered),
        };
        Self {
            forwarded: (self.forwarded - origin).max(1 - STAGES),
            at_end: shift(self.at_end),
            left: shift(self.left),
            completed: shift(self.completed),
            access: self.access.map(shift_access),
            ..*self
        }
    }
}

/// The last of `in_flight` to write each of `registers`.
pub fn producers<'a>(in_flight: &'a [InFlight], registers: &'a [Register]) -> impl Iterator<Item = &'a InFlight> {
    registers.iter().filter_map(|&register| in_flight.iter().rfind(|producer| producer.writes == Some(register)))
}
