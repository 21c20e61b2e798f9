//! A decoded instruction.

use super::float::{FloatOp, Format};
use crate::program::{Class, Extension, Operation, Transfer};

/// A place in a hart's one register file: x0 to x31, f0 to f31, and then the two fields of `fcsr`.
pub type Register = u8;

pub const ZERO: Register = 0;
pub const RA: Register = 1;
pub const SP: Register = 2;
pub const GP: Register = 3;
pub const TP: Register = 4;
/// The alternate link register.
const T0: Register = 5;
/// The first of the eight argument registers.
pub const A0: Register = 10;
pub const A7: Register = 17;
pub const F0: Register = 32;
/// The accrued float exceptions.
pub const FFLAGS: Register = 64;
/// The dynamic rounding mode.
pub const FRM: Register = 65;

/// What an instruction does. The names are those of the RISC-V manual.
///
/// An instruction with an immediate is its register form: `addi` is an `Add` whose `rs2` is x0. A float load or store
/// is the integer one with a float register, apart from `flw`, which fills the register's upper half.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[rustfmt::skip]
pub enum Op {
    Auipc,
    Add, Sub, Sll, Slt, Sltu, Xor, Srl, Sra, Or, And,
    AddW, SubW, SllW, SrlW, SraW,
    Mul, Mulh, Mulhsu, Mulhu, MulW,
    Div, Divu, Rem, Remu, DivW, DivuW, RemW, RemuW,
    AddUw, Sh1Add, Sh2Add, Sh3Add, Sh1AddUw, Sh2AddUw, Sh3AddUw, SllUw,
    Andn, Orn, Xnor, Clz, ClzW, Ctz, CtzW, Cpop, CpopW, Max, Maxu, Min, Minu,
    SextB, SextH, ZextH, Rol, RolW, Ror, RorW, OrcB, Rev8,
    Jal, Jalr, Beq, Bne, Blt, Bge, Bltu, Bgeu,
    Lb, Lh, Lw, Ld, Lbu, Lhu, Lwu, Flw, Sb, Sh, Sw, Sd,
    Fsgnj, Fsgnjn, Fsgnjx, FmvToInt, FmvFromInt,
    Float(FloatOp),
    /// On `fflags`, `frm` or `fcsr`.
    Csrrw, Csrrs, Csrrc,
    /// Whatever the executor leaves to its caller.
    Special(Special),
}

/// An instruction that can see other cores, the clock or the operating system.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Special {
    LoadReserved,
    StoreConditional,
    Amo(Amo),
    Fence,
    FenceI,
    Ecall,
    Ebreak,
    ReadCycle,
    ReadTime,
    ReadInstret,
    /// One of `tilesim.h`'s operations on two registers.
    Tilesim(Service),
    /// Reads the fact about the machine whose number is the immediate.
    Fact,
    /// The instruction of this number in the cores' extension. The immediate holds its bits.
    Custom(u8),
    /// No instruction that we know. The immediate holds its bits.
    Illegal,
    /// There is no code at its address.
    Unfetchable,
}

/// What an atomic memory operation makes of the old value and its operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[rustfmt::skip]
pub enum Amo { Swap, Add, Xor, And, Or, Min, Max, Minu, Maxu }

/// The operations of `tilesim.h`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[rustfmt::skip]
pub enum Service {
    Push, Pop, Barrier, SyncLoad, SyncStore, SyncAdd, Flush, Invalidate, CopyIn, CopyOut, Discard,
    Launch, SetModes, BeginRegion, EndRegion, Name, Progress,
}

/// A register that an instruction does not use is x0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Instruction {
    pub op: Op,
    pub rd: Register,
    pub rs1: Register,
    pub rs2: Register,
    pub rs3: Register,
    /// Its bytes: 2 or 4.
    pub length: u8,
    /// The width of an atomic, or the format of a float instruction.
    pub is_double: bool,
    /// A float instruction's rounding mode, or the number of a float CSR.
    pub mode: u8,
    pub immediate: i32,
}

impl Instruction {
    /// One of 4 bytes, with all its fields 0.
    pub fn new(op: Op) -> Self {
        Self { op, rd: 0, rs1: 0, rs2: 0, rs3: 0, length: 4, is_double: false, mode: 0, immediate: 0 }
    }

    /// The immediate, sign-extended.
    #[inline(always)]
    pub fn offset(&self) -> u64 {
        i64::from(self.immediate) as u64
    }

    #[inline(always)]
    pub fn format(&self) -> Format {
        if self.is_double { Format::Double } else { Format::Single }
    }

    /// The bytes that it loads or stores, if any.
    pub fn access_size(&self) -> Option<u64> {
        use {self::Special::*, Op::*};
        Some(match self.op {
            Lb | Lbu | Sb => 1,
            Lh | Lhu | Sh => 2,
            Lw | Lwu | Flw | Sw => 4,
            Ld | Sd => 8,
            Special(LoadReserved | StoreConditional | Amo(_)) => 4 << u8::from(self.is_double),
            _ => return None,
        })
    }

    /// What it does if it is a branch that is taken, or a jump. Calls and returns are told apart as the manual advises.
    pub fn transfer(&self) -> Option<Transfer> {
        let is_link = |register| register == RA || register == T0;
        Some(match self.op {
            Op::Beq | Op::Bne | Op::Blt | Op::Bge | Op::Bltu | Op::Bgeu => Transfer::Taken,
            Op::Jal | Op::Jalr if is_link(self.rd) => Transfer::Call,
            Op::Jalr if is_link(self.rs1) => Transfer::Return,
            Op::Jal | Op::Jalr => Transfer::Jump,
            _ => return None,
        })
    }

    pub fn class(&self) -> Class {
        use Op::*;
        match self.op {
            Mul | Mulh | Mulhsu | Mulhu | MulW => Class::IntMul,
            Div | Divu | Rem | Remu | DivW | DivuW | RemW | RemuW => Class::IntDiv,
            Jal | Jalr | Beq | Bne | Blt | Bge | Bltu | Bgeu => Class::Branch,
            Lb | Lh | Lw | Ld | Lbu | Lhu | Lwu | Flw => Class::Load,
            Sb | Sh | Sw | Sd => Class::Store,
            Fsgnj | Fsgnjn | Fsgnjx | FmvToInt | FmvFromInt => Class::FloatMove,
            Float(op) => op.class(),
            Special(special) => special.class(),
            _ => Class::Int,
        }
    }

    /// The registers that it reads.
    pub fn sources(&self) -> impl Iterator<Item = Register> + use<> {
        [self.rs1, self.rs2, self.rs3].into_iter().filter(|&register| register != ZERO)
    }

    /// What timing needs to know of it, where it lies at `address`.
    pub fn operation(&self, address: u64) -> Operation {
        Operation {
            class: self.class(),
            reads: self.sources().map(Into::into).collect(),
            writes: (self.rd != ZERO).then_some(self.rd.into()),
            is_misaligned: address % 4 + u64::from(self.length) > 4,
        }
    }
}

impl Special {
    fn class(self) -> Class {
        match self {
            Self::LoadReserved => Class::Load,
            Self::Custom(number) => Extension::CLASSES[usize::from(number)],
            Self::StoreConditional | Self::Amo(_) => Class::Atomic,
            Self::Fence | Self::FenceI | Self::Ecall => Class::Fence,
            Self::Tilesim(Service::Push) => Class::Push,
            Self::Tilesim(Service::Pop) => Class::Pop,
            Self::Tilesim(Service::Barrier) => Class::Barrier,
            Self::Tilesim(Service::SyncLoad | Service::SyncStore | Service::SyncAdd) => Class::Sync,
            Self::Tilesim(Service::Flush) => Class::Flush,
            Self::Tilesim(Service::Invalidate) => Class::Invalidate,
            Self::Tilesim(Service::CopyIn) => Class::CopyIn,
            Self::Tilesim(Service::CopyOut) => Class::CopyOut,
            Self::Tilesim(Service::Discard) => Class::Discard,
            _ => Class::Int,
        }
    }
}
