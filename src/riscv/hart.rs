//! A hardware thread: the state that a program sees of its core.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use super::instruction::{FRM, Instruction, Register, ZERO};
use crate::program::PipelineState;

/// There is a register for any `u8`, so that no index needs a check.
pub type Registers = [u64; 1 << Register::BITS];

#[derive(Clone)]
pub struct Hart {
    pub(super) registers: Registers,
    /// The address of the next instruction, or of the one that faulted.
    pub pc: u64,
    /// Instructions so far.
    pub retired: u64,
    /// What the core is still busy with.
    pub pipeline: PipelineState,
    /// The address and the value of its last load-reserved.
    pub(super) reservation: Option<(u64, u64)>,
}

/// Why an instruction cannot be done.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    Load(u64),
    Store(u64),
    MisalignedAtomic(u64),
    /// `frm` holds a reserved mode.
    RoundingMode(u64),
    /// The program has used all the memory that it may, or that the host has.
    OutOfMemory,
}

impl Hart {
    /// Starts at `pc`, with 0 in every register.
    pub fn new(pc: u64) -> Self {
        Self { registers: [0; _], pc, retired: 0, pipeline: PipelineState::default(), reservation: None }
    }

    #[inline(always)]
    pub fn get(&self, register: Register) -> u64 {
        self.registers[usize::from(register)]
    }

    #[inline(always)]
    pub fn set(&mut self, register: Register, value: u64) {
        self.registers[usize::from(register)] = value;
        self.registers[usize::from(ZERO)] = 0;
    }

    /// The address of a load, a store or an atomic that it stands at.
    #[inline(always)]
    pub fn address_of(&self, instruction: &Instruction) -> u64 {
        self.get(instruction.rs1).wrapping_add(instruction.offset())
    }

    /// Differs, almost always, between two states of the registers.
    pub fn checksum(&self) -> u64 {
        FxBuildHasher.hash_one((self.pc, &self.registers[..=FRM.into()]))
    }
}
