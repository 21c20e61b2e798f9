//! The F and D extensions' arithmetic.
//!
//! The host's floats give the right bits when rounding to nearest, but not the exception flags. So `host` does the
//! common cases, in which no flag can change or none is ever read, and `exact` does the rest in integers.

mod exact;
mod host;
mod rounding;

pub use exact::compute;
pub use host::on_host;
pub use rounding::Rounding;

use crate::program::Class;

/// The exception flags, as `fflags` holds them.
pub mod flags {
    pub const INEXACT: u8 = 1;
    pub const UNDERFLOW: u8 = 2;
    pub const OVERFLOW: u8 = 4;
    pub const DIVIDE_BY_ZERO: u8 = 8;
    pub const INVALID: u8 = 16;
}

/// The rounding mode of an instruction that takes it from `frm`.
pub const DYNAMIC: u8 = 7;

/// IEEE 754's binary32 or binary64.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Single,
    Double,
}

impl Format {
    pub const fn fraction_bits(self) -> u32 {
        if matches!(self, Self::Single) { 23 } else { 52 }
    }

    /// The sign bit.
    pub const fn sign(self) -> u64 {
        if matches!(self, Self::Single) { 1 << 31 } else { 1 << 63 }
    }

    pub const fn least_normal(self) -> u64 {
        1 << self.fraction_bits()
    }

    pub const fn infinity(self) -> u64 {
        self.sign() - self.least_normal()
    }

    pub const fn canonical_nan(self) -> u64 {
        self.infinity() | self.least_normal() >> 1
    }

    const fn bias(self) -> i32 {
        (self.infinity() >> (self.fraction_bits() + 1)) as i32
    }
}

/// The integer in a conversion.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Integer {
    I32,
    U32,
    I64,
    U64,
}

impl Integer {
    /// Its least and its greatest value.
    pub fn limits(self) -> (i128, i128) {
        match self {
            Self::I32 => (i32::MIN.into(), i32::MAX.into()),
            Self::U32 => (0, u32::MAX.into()),
            Self::I64 => (i64::MIN.into(), i64::MAX.into()),
            Self::U64 => (0, u64::MAX.into()),
        }
    }

    fn in_register(self, register: u64) -> i128 {
        match self {
            Self::I32 => (register as i32).into(),
            Self::U32 => (register as u32).into(),
            Self::I64 => (register as i64).into(),
            Self::U64 => register.into(),
        }
    }

    /// A register holds any 32-bit value sign-extended.
    fn to_register(self, value: i128) -> u64 {
        if matches!(self, Self::I32 | Self::U32) { value as i32 as u64 } else { value as u64 }
    }
}

/// An operation on floats `a`, `b` and `c`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FloatOp {
    Add,
    Sub,
    Mul,
    Div,
    Sqrt,
    /// a × b + c, rounded once.
    MulAdd,
    /// a × b − c
    MulSub,
    /// −a × b + c
    NegMulSub,
    /// −a × b − c
    NegMulAdd,
    Min,
    Max,
    Equal,
    Less,
    LessOrEqual,
    Classify,
    /// From the other format.
    Convert,
    ToInteger(Integer),
    FromInteger(Integer),
}

impl FloatOp {
    /// How many of its operands are floats.
    #[inline(always)]
    pub fn float_operands(self) -> usize {
        match self {
            Self::FromInteger(_) => 0,
            Self::Sqrt | Self::Classify | Self::Convert | Self::ToInteger(_) => 1,
            Self::MulAdd | Self::MulSub | Self::NegMulSub | Self::NegMulAdd => 3,
            _ => 2,
        }
    }

    /// Their format, where the instruction's is `format`.
    #[inline(always)]
    pub fn source(self, format: Format) -> Format {
        match (self, format) {
            (Self::Convert, Format::Single) => Format::Double,
            (Self::Convert, Format::Double) => Format::Single,
            _ => format,
        }
    }

    #[inline(always)]
    pub fn gives_float(self) -> bool {
        !matches!(self, Self::Equal | Self::Less | Self::LessOrEqual | Self::Classify | Self::ToInteger(_))
    }

    /// For a fused multiply-add: whether it negates the product, and whether the addend.
    #[inline(always)]
    pub fn negations(self) -> (bool, bool) {
        (matches!(self, Self::NegMulSub | Self::NegMulAdd), matches!(self, Self::MulSub | Self::NegMulAdd))
    }

    pub fn class(self) -> Class {
        match self {
            Self::Add | Self::Sub => Class::FloatAdd,
            Self::Mul => Class::FloatMul,
            Self::Div => Class::FloatDiv,
            Self::Sqrt => Class::FloatSqrt,
            Self::MulAdd | Self::MulSub | Self::NegMulSub | Self::NegMulAdd => Class::FloatMulAdd,
            Self::Min | Self::Max | Self::Equal | Self::Less | Self::LessOrEqual => Class::FloatCompare,
            Self::Classify | Self::Convert | Self::ToInteger(_) | Self::FromInteger(_) => Class::FloatMove,
        }
    }
}
