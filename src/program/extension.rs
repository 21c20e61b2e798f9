//! Instructions that a program adds to the cores.

use super::{Class, Cycle};

/// A functional unit with up to four instructions, of which each GPE has one.
///
/// They use RISC-V's custom-1 opcode in the R4 format: `.insn r4 CUSTOM_1, NUMBER, KINDS, rd, rs1, rs2, rs3`. `NUMBER`
/// is a place in `instructions`. `KINDS` has 1 added if the sources are float registers, and 2 if the result's is.
#[derive(Clone, Debug, Default)]
pub struct Extension {
    /// Of the unit, at 40 nm.
    pub area_um2: f64,
    /// By their numbers.
    pub instructions: Vec<CustomInstruction>,
}

/// One instruction of an [`Extension`].
#[derive(Clone, Copy, Debug)]
pub struct CustomInstruction {
    /// The result, from rs1, rs2 and rs3.
    pub execute: fn([RegisterBits; 3]) -> RegisterBits,
    /// The cycles until the result can be used, from 1 to 100. A pipelined core can start one in each cycle.
    pub latency: Cycle,
    /// Beyond fetch, decode and registers, at 1 GHz and 40 nm.
    pub energy_pj: f64,
}

impl Extension {
    /// By an instruction's number.
    pub(crate) const CLASSES: [Class; 4] = [Class::Custom0, Class::Custom1, Class::Custom2, Class::Custom3];

    /// The instruction of `class`, if that is one of its own.
    pub(crate) fn instruction(&self, class: Class) -> Option<&CustomInstruction> {
        self.instructions.get(Self::CLASSES.iter().position(|&custom| custom == class)?)
    }

    /// Panics if the cores cannot have it.
    pub(crate) fn assert_valid(&self) {
        let is_cost = |cost: f64| cost.is_finite() && cost >= 0.0;
        assert!(self.instructions.len() <= Self::CLASSES.len(), "an extension has at most 4 instructions");
        assert!(is_cost(self.area_um2), "an extension's area must be 0 or more");
        for CustomInstruction { latency, energy_pj, .. } in &self.instructions {
            assert!((1..=100).contains(latency), "a custom instruction's latency must be 1 to 100, not {latency}");
            assert!(is_cost(*energy_pj), "a custom instruction's energy must be 0 or more, not {energy_pj}");
        }
    }
}

/// What an integer or a float register holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RegisterBits(pub u64);

impl RegisterBits {
    /// The single in its low half.
    pub fn to_f32(self) -> f32 {
        f32::from_bits(self.0 as u32)
    }
}

impl From<f32> for RegisterBits {
    /// RISC-V keeps a single under 32 ones. Every NaN becomes the same one, so that all hosts agree.
    fn from(value: f32) -> Self {
        Self(u64::MAX << 32 | u64::from(if value.is_nan() { 0x7fc0_0000 } else { value.to_bits() }))
    }
}
