//! The A extension. Timing gives each of these its turn, so nothing comes between its load and its store.

use super::datapath::Unary;
use super::instruction::{Amo, Instruction, Op, Special};
use super::{Fault, Hart, Memory};

impl Hart {
    /// Performs a load-reserved, a store-conditional or an atomic memory operation.
    ///
    /// A reservation holds for as long as its word has the same value.
    pub fn perform_atomic(&mut self, instruction: &Instruction, memory: &mut Memory) -> Result<(), Fault> {
        let (address, bytes) = (self.get(instruction.rs1), 4 << u8::from(instruction.is_double));
        if address % u64::from(bytes) != 0 {
            return Err(Fault::MisalignedAtomic(address));
        }
        // Sign extension keeps the order of words, both signed and unsigned.
        let [old, operand] =
            [memory.load(address, bytes)?, self.get(instruction.rs2)].map(|value| Unary::SignExtend(bytes).of(value));
        let (new, result) = match instruction.op {
            Op::Special(Special::Amo(amo)) => (Some(amo.of(old, operand)), old),
            Op::Special(Special::StoreConditional) if self.reservation.take() == Some((address, old)) => {
                (Some(operand), 0)
            }
            Op::Special(Special::StoreConditional) => (None, 1),
            _ => {
                self.reservation = Some((address, old));
                (None, old)
            }
        };
        new.map_or(Ok(()), |new| memory.store(address, bytes, new))?;
        self.set(instruction.rd, result);
        Ok(())
    }
}

impl Amo {
    fn of(self, old: u64, operand: u64) -> u64 {
        match self {
            Self::Swap => operand,
            Self::Add => old.wrapping_add(operand),
            Self::Xor => old ^ operand,
            Self::And => old & operand,
            Self::Or => old | operand,
            Self::Min => (old as i64).min(operand as i64) as u64,
            Self::Max => (old as i64).max(operand as i64) as u64,
            Self::Minu => old.min(operand),
            Self::Maxu => old.max(operand),
        }
    }
}
