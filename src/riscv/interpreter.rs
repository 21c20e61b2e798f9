//! Runs a block one instruction at a time.

use super::block::{Block, Timed};
use super::datapath::{Binary, Datapath, Unary};
use super::float::{self, DYNAMIC, FloatOp, Format, Rounding, flags};
use super::instruction::{FFLAGS, FRM, Instruction, Register};
use super::semantics::{Flow, execute};
use super::{Fault, Hart, Memory};
use crate::program::{Branch, Chunk, Needs, Site, Transfer};

/// The upper half of a register that holds a single.
pub const NAN_BOX: u64 = 0xffff_ffff << 32;

pub struct Interpreter<'a> {
    pub hart: &'a mut Hart,
    pub memory: &'a mut Memory,
    pub tracks_flags: bool,
    /// The address of the access that the last instruction made.
    pub accessed: Option<u64>,
}

impl Interpreter<'_> {
    /// Runs `block` from its instruction `first` on, and leaves the next address in `pc`. Says whether it branched.
    #[inline(always)]
    pub fn run(&mut self, block: &Block, first: usize, needs: Needs, chunk: &mut Chunk) -> Result<bool, Fault> {
        let mut flow = Flow::Next;
        for Timed { instruction, pc, step, .. } in &block.instructions[first..] {
            flow = execute(self, instruction, *pc).inspect_err(|_| self.hart.pc = *pc)?;
            if let Some(address) = self.accessed.take().filter(|_| needs.accesses) {
                chunk.push_access(step.with_operand(address), needs.line_size);
            }
        }
        chunk.delay += block.tail;

        let &Timed { instruction, pc, .. } = block.last();
        let (target, is_taken) = match flow {
            Flow::Next => (block.end, false),
            Flow::BranchIf(condition) => (pc.wrapping_add(instruction.offset()), condition != 0),
            Flow::Jump(target) => (target, true),
        };
        if needs.branches
            && let Some(transfer) = instruction.transfer()
        {
            let transfer = if is_taken { transfer } else { Transfer::NotTaken };
            chunk.branches.push(Branch::new(transfer, Site::at(pc), Site::at(target), chunk.steps.len()));
        }
        self.hart.pc = if is_taken { target } else { block.end };
        Ok(is_taken)
    }
}

impl Hart {
    /// Performs a plain load or store that has waited for its turn.
    pub fn perform_access(&mut self, instruction: &Instruction, memory: &mut Memory) -> Result<(), Fault> {
        execute(&mut Interpreter { hart: self, memory, tracks_flags: false, accessed: None }, instruction, 0).map(drop)
    }
}

impl Datapath for Interpreter<'_> {
    type Word = u64;
    type Trap = Fault;

    #[inline(always)]
    fn constant(&mut self, value: u64) -> u64 {
        value
    }

    #[inline(always)]
    fn read(&mut self, register: Register) -> u64 {
        self.hart.get(register)
    }

    #[inline(always)]
    fn write(&mut self, register: Register, value: u64) {
        self.hart.set(register, value);
    }

    #[inline(always)]
    fn binary(&mut self, op: Binary, a: u64, b: u64) -> u64 {
        op.of(a, b)
    }

    #[inline(always)]
    fn unary(&mut self, op: Unary, a: u64) -> u64 {
        op.of(a)
    }

    #[inline(always)]
    fn select(&mut self, condition: u64, then: u64, otherwise: u64) -> u64 {
        if condition != 0 { then } else { otherwise }
    }

    #[inline(always)]
    fn load(&mut self, address: u64, bytes: u8) -> Result<u64, Fault> {
        self.accessed = Some(address);
        self.memory.load(address, bytes)
    }

    #[inline(always)]
    fn store(&mut self, address: u64, bytes: u8, value: u64) -> Result<(), Fault> {
        self.accessed = Some(address);
        self.memory.store(address, bytes, value)
    }

    #[inline(always)]
    fn nan_box(&mut self, bits: u64) -> u64 {
        bits | NAN_BOX
    }

    #[inline(always)]
    fn unbox(&mut self, register: u64) -> u64 {
        if register >= NAN_BOX { register - NAN_BOX } else { Format::Single.canonical_nan() }
    }

    #[inline(always)]
    fn float(&mut self, op: FloatOp, format: Format, mode: u8, operands: [u64; 3]) -> Result<u64, Fault> {
        let mode = if mode == DYNAMIC { self.hart.get(FRM) } else { mode.into() };
        let (rounding, accrued) = (Rounding::numbered(mode).ok_or(Fault::RoundingMode(mode))?, self.hart.get(FFLAGS));
        if rounding == Rounding::NearestEven
            && (!self.tracks_flags || accrued as u8 & flags::INEXACT != 0)
            && let Some(result) = float::on_host(op, format, operands)
        {
            return Ok(result);
        }
        let (result, raised) = float::compute(op, format, rounding, operands);
        if self.tracks_flags {
            self.hart.set(FFLAGS, accrued | u64::from(raised));
        }
        Ok(result)
    }
}
