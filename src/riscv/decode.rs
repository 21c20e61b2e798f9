//! From bits to instructions, by the tables of the RISC-V unprivileged manual: RV64GC, Zba and Zbb.

use super::compressed;
use super::float::{FloatOp, Integer};
use super::instruction::{Amo, F0, Instruction, Op, Register, Service, Special};

/// The bytes of the instruction whose first two are the low half of `bits`.
pub fn length(bits: u32) -> u8 {
    if bits & 3 == 3 { 4 } else { 2 }
}

/// The instruction in `bits`. A compressed one takes the low half.
pub fn decode(bits: u32) -> Instruction {
    let (length, bits) = if length(bits) == 4 { (4, bits) } else { (2, bits & 0xffff) };
    let known = if length == 4 { Word(bits).decode() } else { compressed::expand(bits) };
    let illegal = Instruction { immediate: bits as i32, ..Instruction::new(Op::Special(Special::Illegal)) };
    Instruction { length, ..known.unwrap_or(illegal) }
}

/// Bits `high` down to `low`.
pub fn field(bits: u32, high: u32, low: u32) -> u32 {
    bits >> low & ((2 << (high - low)) - 1)
}

/// Joins fields into a number, the most significant first. Each is a highest and a lowest bit.
pub fn gather(bits: u32, fields: &[(u32, u32)]) -> i32 {
    fields.iter().fold(0, |number, &(high, low)| number << (high - low + 1) | field(bits, high, low) as i32)
}

/// As [`gather`], where the first bit is a sign.
pub fn gather_signed(bits: u32, fields: &[(u32, u32)]) -> i32 {
    let unused = 32 - fields.iter().map(|(high, low)| high - low + 1).sum::<u32>();
    gather(bits, fields) << unused >> unused
}

#[derive(Clone, Copy)]
struct Word(u32);

/// The opcodes.
impl Word {
    fn decode(self) -> Option<Instruction> {
        use Op::*;
        let by_funct3 = |ops: [Option<Op>; 8]| ops[self.funct3() as usize];
        Some(match field(self.0, 6, 0) {
            0b0110111 => self.u_type(Add),
            0b0010111 => self.u_type(Auipc),
            0b1101111 => self.j_type(Jal),
            0b1100111 if self.funct3() == 0 => self.i_type(Jalr),
            0b1100011 => self.b_type(by_funct3([
                Some(Beq),
                Some(Bne),
                None,
                None,
                Some(Blt),
                Some(Bge),
                Some(Bltu),
                Some(Bgeu),
            ])?),
            0b0000011 => self.i_type(*[Lb, Lh, Lw, Ld, Lbu, Lhu, Lwu].get(self.funct3() as usize)?),
            0b0100011 => self.s_type(*[Sb, Sh, Sw, Sd].get(self.funct3() as usize)?),
            0b0000111 => Instruction { rd: F0 + self.rd(), ..self.i_type(if self.is_double()? { Ld } else { Flw }) },
            0b0100111 => Instruction { rs2: F0 + self.rs2(), ..self.s_type(if self.is_double()? { Sd } else { Sw }) },
            0b0010011 => self.with_immediate()?,
            0b0011011 => self.word_with_immediate()?,
            0b0110011 => self.r_type(self.on_registers()?),
            0b0111011 => self.r_type(self.word_on_registers()?),
            0b0101111 => self.atomic()?,
            0b0001111 => {
                Instruction::new(Special(*[self::Special::Fence, self::Special::FenceI].get(self.funct3() as usize)?))
            }
            0b1110011 => self.system()?,
            0b1000011 | 0b1000111 | 0b1001011 | 0b1001111 => self.fused()?,
            0b1010011 => self.float()?,
            0b0001011 => self.custom()?,
            0b0101011 if self.funct3() < 4 => self.extension(),
            _ => return None,
        })
    }

    fn with_immediate(self) -> Option<Instruction> {
        use Op::*;
        let shift = |op| Instruction { immediate: field(self.0, 25, 20) as i32, ..self.i_type(op) };
        Some(match (self.funct3(), field(self.0, 31, 20)) {
            (1, 0x000..=0x03f) => shift(Sll),
            (1, 0x600) => self.unary(Clz),
            (1, 0x601) => self.unary(Ctz),
            (1, 0x602) => self.unary(Cpop),
            (1, 0x604) => self.unary(SextB),
            (1, 0x605) => self.unary(SextH),
            (5, 0x000..=0x03f) => shift(Srl),
            (5, 0x400..=0x43f) => shift(Sra),
            (5, 0x600..=0x63f) => shift(Ror),
            (5, 0x287) => self.unary(OrcB),
            (5, 0x6b8) => self.unary(Rev8),
            (1 | 5, _) => return None,
            (funct3, _) => self.i_type([Add, Sll, Slt, Sltu, Xor, Srl, Or, And][funct3 as usize]),
        })
    }

    fn word_with_immediate(self) -> Option<Instruction> {
        use Op::*;
        let shift = |op| Instruction { immediate: field(self.0, 25, 20) as i32, ..self.i_type(op) };
        Some(match (self.funct3(), field(self.0, 31, 20)) {
            (0, _) => self.i_type(AddW),
            (1, 0x000..=0x01f) => shift(SllW),
            (1, 0x080..=0x0bf) => shift(SllUw),
            (1, 0x600) => self.unary(ClzW),
            (1, 0x601) => self.unary(CtzW),
            (1, 0x602) => self.unary(CpopW),
            (5, 0x000..=0x01f) => shift(SrlW),
            (5, 0x400..=0x41f) => shift(SraW),
            (5, 0x600..=0x61f) => shift(RorW),
            _ => return None,
        })
    }

    fn on_registers(self) -> Option<Op> {
        use Op::*;
        Some(match (self.funct7(), self.funct3() as usize) {
            (0x00, funct3) => [Add, Sll, Slt, Sltu, Xor, Srl, Or, And][funct3],
            (0x01, funct3) => [Mul, Mulh, Mulhsu, Mulhu, Div, Divu, Rem, Remu][funct3],
            (0x05, funct3 @ 4..) => [Min, Minu, Max, Maxu][funct3 - 4],
            (0x10, 2) => Sh1Add,
            (0x10, 4) => Sh2Add,
            (0x10, 6) => Sh3Add,
            (0x20, 0) => Sub,
            (0x20, funct3 @ 4..) => [Xnor, Sra, Orn, Andn][funct3 - 4],
            (0x30, 1) => Rol,
            (0x30, 5) => Ror,
            _ => return None,
        })
    }

    fn word_on_registers(self) -> Option<Op> {
        use Op::*;
        Some(match (self.funct7(), self.funct3() as usize) {
            (0x00, 0) => AddW,
            (0x00, 1) => SllW,
            (0x00, 5) => SrlW,
            (0x01, 0) => MulW,
            (0x01, funct3 @ 4..) => [DivW, DivuW, RemW, RemuW][funct3 - 4],
            (0x04, 0) => AddUw,
            (0x04, 4) if self.rs2() == 0 => ZextH,
            (0x10, 2) => Sh1AddUw,
            (0x10, 4) => Sh2AddUw,
            (0x10, 6) => Sh3AddUw,
            (0x20, 0) => SubW,
            (0x20, 5) => SraW,
            (0x30, 1) => RolW,
            (0x30, 5) => RorW,
            _ => return None,
        })
    }

    /// Cores perform their atomics in order, so the acquire and release bits change nothing.
    fn atomic(self) -> Option<Instruction> {
        use Amo::*;
        let special = match field(self.0, 31, 27) {
            1 => Special::Amo(Swap),
            2 if self.rs2() == 0 => Special::LoadReserved,
            3 => Special::StoreConditional,
            funct5 if funct5 % 4 == 0 => Special::Amo([Add, Xor, Or, And, Min, Max, Minu, Maxu][funct5 as usize / 4]),
            _ => return None,
        };
        Some(Instruction { is_double: self.is_double()?, ..self.r_type(Op::Special(special)) })
    }

    fn system(self) -> Option<Instruction> {
        let (csr, funct3) = (field(self.0, 31, 20), self.funct3());
        let special = |special| Instruction { rd: self.rd(), ..Instruction::new(Op::Special(special)) };
        let op = match (self.0, funct3 % 4) {
            (0x0000_0073, _) => return Some(special(Special::Ecall)),
            (0x0010_0073, _) => return Some(special(Special::Ebreak)),
            (_, 0) => return None,
            (_, kind) => [Op::Csrrw, Op::Csrrs, Op::Csrrc][kind as usize - 1],
        };
        let (rs1, immediate) = if funct3 < 4 { (self.rs1(), 0) } else { (0, self.rs1().into()) };
        match csr {
            1..=3 => Some(Instruction { rd: self.rd(), rs1, immediate, mode: csr as u8, ..Instruction::new(op) }),
            // The counters can only be read.
            0xc00..=0xc02 if op != Op::Csrrw && self.rs1() == 0 => {
                Some(special([Special::ReadCycle, Special::ReadTime, Special::ReadInstret][csr as usize - 0xc00]))
            }
            _ => None,
        }
    }

    fn fused(self) -> Option<Instruction> {
        let op =
            [FloatOp::MulAdd, FloatOp::MulSub, FloatOp::NegMulSub, FloatOp::NegMulAdd][field(self.0, 3, 2) as usize];
        let rs3 = F0 + field(self.0, 31, 27) as Register;
        Some(Instruction { rs3, mode: self.rounding()?, ..self.f_type(Op::Float(op))? })
    }

    fn float(self) -> Option<Instruction> {
        use FloatOp::*;
        let (funct3, rs2) = (self.funct3() as usize, usize::from(self.rs2()));
        let rounded = |op| Some(Instruction { mode: self.rounding()?, ..self.f_type(Op::Float(op))? });
        let integer = || [Integer::I32, Integer::U32, Integer::I64, Integer::U64].get(rs2).copied();
        let (rd, rs1) = (self.rd(), self.rs1());
        Some(match field(self.0, 31, 27) {
            funct5 @ 0..=3 => rounded([Add, Sub, Mul, Div][funct5 as usize])?,
            0x04 => self.f_type(*[Op::Fsgnj, Op::Fsgnjn, Op::Fsgnjx].get(funct3)?)?,
            0x05 => self.f_type(Op::Float(*[Min, Max].get(funct3)?))?,
            0x08 if rs2 as u32 + field(self.0, 26, 25) == 1 => Instruction { rs2: 0, ..rounded(Convert)? },
            0x0b if rs2 == 0 => Instruction { rs2: 0, ..rounded(Sqrt)? },
            0x14 => Instruction { rd, ..self.f_type(Op::Float(*[LessOrEqual, Less, Equal].get(funct3)?))? },
            0x18 => Instruction { rd, rs2: 0, ..rounded(ToInteger(integer()?))? },
            0x1a => Instruction { rs1, rs2: 0, ..rounded(FromInteger(integer()?))? },
            0x1c if rs2 == 0 => {
                Instruction { rd, rs2: 0, ..self.f_type(*[Op::FmvToInt, Op::Float(Classify)].get(funct3)?)? }
            }
            0x1e if rs2 == 0 && funct3 == 0 => Instruction { rs1, rs2: 0, ..self.f_type(Op::FmvFromInt)? },
            _ => return None,
        })
    }

    /// Bit 25 says that the sources are float registers, and bit 26 that the result's is.
    fn extension(self) -> Instruction {
        let [sources, result] = [25, 26].map(|bit| F0 * field(self.0, bit, bit) as Register);
        Instruction {
            rd: result + self.rd(),
            rs1: sources + self.rs1(),
            rs2: sources + self.rs2(),
            rs3: sources + field(self.0, 31, 27) as Register,
            immediate: self.0 as i32,
            ..Instruction::new(Op::Special(Special::Custom(self.funct3() as u8)))
        }
    }

    /// The numbers are those of `tilesim.h`.
    fn custom(self) -> Option<Instruction> {
        use Service::*;
        let service = match (self.funct3(), self.funct7() as usize) {
            (1, _) if field(self.0, 31, 20) <= 8 => return Some(self.i_type(Op::Special(Special::Fact))),
            (0, code @ 1..=11) => {
                [Push, Pop, Barrier, SyncLoad, SyncStore, SyncAdd, Flush, Invalidate, CopyIn, CopyOut, Discard]
                    [code - 1]
            }
            (0, code @ 16..=21) => [Launch, SetModes, BeginRegion, EndRegion, Name, Progress][code - 16],
            _ => return None,
        };
        Some(self.r_type(Op::Special(Special::Tilesim(service))))
    }
}

/// The fields and the formats.
impl Word {
    fn rd(self) -> Register {
        field(self.0, 11, 7) as Register
    }

    fn rs1(self) -> Register {
        field(self.0, 19, 15) as Register
    }

    fn rs2(self) -> Register {
        field(self.0, 24, 20) as Register
    }

    fn funct3(self) -> u32 {
        field(self.0, 14, 12)
    }

    fn funct7(self) -> u32 {
        field(self.0, 31, 25)
    }

    /// The width of an atomic, or of a float load or store.
    fn is_double(self) -> Option<bool> {
        matches!(self.funct3(), 2 | 3).then_some(self.funct3() == 3)
    }

    fn rounding(self) -> Option<u8> {
        Some(self.funct3() as u8).filter(|mode| !matches!(mode, 5 | 6))
    }

    fn unary(self, op: Op) -> Instruction {
        Instruction { rd: self.rd(), rs1: self.rs1(), ..Instruction::new(op) }
    }

    fn r_type(self, op: Op) -> Instruction {
        Instruction { rs2: self.rs2(), ..self.unary(op) }
    }

    fn i_type(self, op: Op) -> Instruction {
        Instruction { immediate: gather_signed(self.0, &[(31, 20)]), ..self.unary(op) }
    }

    fn s_type(self, op: Op) -> Instruction {
        Instruction { rd: 0, immediate: gather_signed(self.0, &[(31, 25), (11, 7)]), ..self.r_type(op) }
    }

    fn b_type(self, op: Op) -> Instruction {
        Instruction { immediate: 2 * gather_signed(self.0, &[(31, 31), (7, 7), (30, 25), (11, 8)]), ..self.s_type(op) }
    }

    fn u_type(self, op: Op) -> Instruction {
        Instruction { rd: self.rd(), immediate: (self.0 & 0xffff_f000) as i32, ..Instruction::new(op) }
    }

    fn j_type(self, op: Op) -> Instruction {
        Instruction {
            immediate: 2 * gather_signed(self.0, &[(31, 31), (19, 12), (20, 20), (30, 21)]),
            ..self.u_type(op)
        }
    }

    /// Three float registers, in single or double precision.
    fn f_type(self, op: Op) -> Option<Instruction> {
        let is_double = *[false, true].get(field(self.0, 26, 25) as usize)?;
        Some(Instruction {
            rd: F0 + self.rd(),
            rs1: F0 + self.rs1(),
            rs2: F0 + self.rs2(),
            is_double,
            ..Instruction::new(op)
        })
    }
}
