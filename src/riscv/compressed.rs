//! The C extension: each 16-bit instruction is short for a 32-bit one.

use super::decode::{field, gather, gather_signed};
use super::instruction::{F0, Instruction, Op, RA, Register, SP, Special, ZERO};

/// The instruction that `bits` is short for, unless its encoding is reserved.
pub fn expand(bits: u32) -> Option<Instruction> {
    use Op::*;
    let make = |op, rd, rs1, rs2, immediate| Some(Instruction { rd, rs1, rs2, immediate, ..Instruction::new(op) });
    let load = |op, rd, base, offset| make(op, rd, base, ZERO, offset);
    let store = |op, value, base, offset| make(op, ZERO, base, value, offset);

    // A register field has five bits, or three for x8 to x15.
    let (rd, rs2) = (field(bits, 11, 7) as Register, field(bits, 6, 2) as Register);
    let (short_rs1, short_rs2) = (8 + rd % 8, 8 + rs2 % 8);

    let small = gather_signed(bits, &[(12, 12), (6, 2)]);
    let shift = gather(bits, &[(12, 12), (6, 2)]);
    let word_offset = 4 * gather(bits, &[(5, 5), (12, 10), (6, 6)]);
    let double_offset = 8 * gather(bits, &[(6, 5), (12, 10)]);
    let stack_load_offset = 8 * gather(bits, &[(4, 2), (12, 12), (6, 5)]);
    let stack_store_offset = 8 * gather(bits, &[(9, 7), (12, 10)]);
    let branch_offset = 2 * gather_signed(bits, &[(12, 12), (6, 5), (2, 2), (11, 10), (4, 3)]);
    let nonzero = |immediate| Some(immediate).filter(|&immediate| immediate != 0);

    match (field(bits, 1, 0), field(bits, 15, 13)) {
        (0, 0) => make(Add, short_rs2, SP, ZERO, nonzero(4 * gather(bits, &[(10, 7), (12, 11), (5, 5), (6, 6)]))?),
        (0, 1) => load(Ld, F0 + short_rs2, short_rs1, double_offset),
        (0, 2) => load(Lw, short_rs2, short_rs1, word_offset),
        (0, 3) => load(Ld, short_rs2, short_rs1, double_offset),
        (0, 5) => store(Sd, F0 + short_rs2, short_rs1, double_offset),
        (0, 6) => store(Sw, short_rs2, short_rs1, word_offset),
        (0, 7) => store(Sd, short_rs2, short_rs1, double_offset),

        (1, 0) => make(Add, rd, rd, ZERO, small),
        (1, 1) if rd != ZERO => make(AddW, rd, rd, ZERO, small),
        (1, 2) => make(Add, rd, ZERO, ZERO, small),
        (1, 3) if rd == SP => {
            make(Add, SP, SP, ZERO, nonzero(16 * gather_signed(bits, &[(12, 12), (4, 3), (5, 5), (2, 2), (6, 6)]))?)
        }
        (1, 3) => make(Add, rd, ZERO, ZERO, nonzero(small << 12)?),
        (1, 4) => match field(bits, 11, 10) {
            0 => make(Srl, short_rs1, short_rs1, ZERO, shift),
            1 => make(Sra, short_rs1, short_rs1, ZERO, shift),
            2 => make(And, short_rs1, short_rs1, ZERO, small),
            _ => {
                let op = *[Sub, Xor, Or, And, SubW, AddW].get(gather(bits, &[(12, 12), (6, 5)]) as usize)?;
                make(op, short_rs1, short_rs1, short_rs2, 0)
            }
        },
        (1, 5) => {
            let fields = [(12, 12), (8, 8), (10, 9), (6, 6), (7, 7), (2, 2), (11, 11), (5, 3)];
            make(Jal, ZERO, ZERO, ZERO, 2 * gather_signed(bits, &fields))
        }
        (1, 6) => make(Beq, ZERO, short_rs1, ZERO, branch_offset),
        (1, 7) => make(Bne, ZERO, short_rs1, ZERO, branch_offset),

        (2, 0) => make(Sll, rd, rd, ZERO, shift),
        (2, 1) => load(Ld, F0 + rd, SP, stack_load_offset),
        (2, 2) if rd != ZERO => load(Lw, rd, SP, 4 * gather(bits, &[(3, 2), (12, 12), (6, 4)])),
        (2, 3) if rd != ZERO => load(Ld, rd, SP, stack_load_offset),
        (2, 4) => match (field(bits, 12, 12), rd, rs2) {
            (0, ZERO, ZERO) => None,
            (0, _, ZERO) => make(Jalr, ZERO, rd, ZERO, 0),
            (0, _, _) => make(Add, rd, ZERO, rs2, 0),
            (_, ZERO, ZERO) => Some(Instruction::new(Special(self::Special::Ebreak))),
            (_, _, ZERO) => make(Jalr, RA, rd, ZERO, 0),
            _ => make(Add, rd, rd, rs2, 0),
        },
        (2, 5) => store(Sd, F0 + rs2, SP, stack_store_offset),
        (2, 6) => store(Sw, rs2, SP, 4 * gather(bits, &[(8, 7), (12, 9)])),
        (2, 7) => store(Sd, rs2, SP, stack_store_offset),
        _ => None,
    }
}
