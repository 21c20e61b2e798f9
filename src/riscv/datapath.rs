//! The few operations in which every instruction is defined.
//!
//! The interpreter performs them on values, and the translator writes host code that will.

use super::float::{FloatOp, Format};
use super::instruction::Register;

/// An operation on two 64-bit words. A shift or a rotation takes the low 6 bits of its count. A comparison gives 0 or 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binary {
    Add,
    Sub,
    And,
    Or,
    Xor,
    ShiftLeft,
    ShiftRight,
    ShiftRightSigned,
    RotateRight,
    Mul,
    MulHigh,
    MulHighSigned,
    /// The divisor is not 0.
    Div,
    /// The divisor is not 0, nor −1 under the most negative dividend.
    DivSigned,
    Equal,
    NotEqual,
    Less,
    LessSigned,
    AtLeast,
    AtLeastSigned,
}

/// An operation on one 64-bit word.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unary {
    /// From this many bytes.
    SignExtend(u8),
    /// From this many bytes.
    ZeroExtend(u8),
    LeadingZeros,
    TrailingZeros,
    CountOnes,
    SwapBytes,
}

impl Binary {
    #[inline(always)]
    pub fn of(self, a: u64, b: u64) -> u64 {
        let (signed_a, signed_b) = (a as i64, b as i64);
        match self {
            Self::Add => a.wrapping_add(b),
            Self::Sub => a.wrapping_sub(b),
            Self::And => a & b,
            Self::Or => a | b,
            Self::Xor => a ^ b,
            Self::ShiftLeft => a.wrapping_shl(b as u32),
            Self::ShiftRight => a.wrapping_shr(b as u32),
            Self::ShiftRightSigned => signed_a.wrapping_shr(b as u32) as u64,
            Self::RotateRight => a.rotate_right(b as u32),
            Self::Mul => a.wrapping_mul(b),
            Self::MulHigh => ((u128::from(a) * u128::from(b)) >> 64) as u64,
            Self::MulHighSigned => ((i128::from(signed_a) * i128::from(signed_b)) >> 64) as u64,
            Self::Div => a / b,
            Self::DivSigned => (signed_a / signed_b) as u64,
            Self::Equal => (a == b).into(),
            Self::NotEqual => (a != b).into(),
            Self::Less => (a < b).into(),
            Self::LessSigned => (signed_a < signed_b).into(),
            Self::AtLeast => (a >= b).into(),
            Self::AtLeastSigned => (signed_a >= signed_b).into(),
        }
    }
}

impl Unary {
    #[inline(always)]
    pub fn of(self, a: u64) -> u64 {
        match self {
            Self::SignExtend(bytes) => ((a << (64 - 8 * bytes)) as i64 >> (64 - 8 * bytes)) as u64,
            Self::ZeroExtend(bytes) => a << (64 - 8 * bytes) >> (64 - 8 * bytes),
            Self::LeadingZeros => a.leading_zeros().into(),
            Self::TrailingZeros => a.trailing_zeros().into(),
            Self::CountOnes => a.count_ones().into(),
            Self::SwapBytes => a.swap_bytes(),
        }
    }
}

/// Registers, memory and arithmetic.
///
/// An instruction calls what can fail before it changes anything, so that one that fails has had no effect.
pub trait Datapath {
    /// 64 bits.
    type Word: Copy;
    /// Why an instruction could not be done.
    type Trap;

    fn constant(&mut self, value: u64) -> Self::Word;
    fn read(&mut self, register: Register) -> Self::Word;
    /// Writing x0 does nothing.
    fn write(&mut self, register: Register, value: Self::Word);

    fn binary(&mut self, op: Binary, a: Self::Word, b: Self::Word) -> Self::Word;
    fn unary(&mut self, op: Unary, a: Self::Word) -> Self::Word;
    /// `then` unless `condition` is 0.
    fn select(&mut self, condition: Self::Word, then: Self::Word, otherwise: Self::Word) -> Self::Word;

    /// Zero-extended.
    fn load(&mut self, address: Self::Word, bytes: u8) -> Result<Self::Word, Self::Trap>;
    fn store(&mut self, address: Self::Word, bytes: u8, value: Self::Word) -> Result<(), Self::Trap>;

    /// A single's bits as a register holds them, under 32 ones: NaN-boxed.
    fn nan_box(&mut self, bits: Self::Word) -> Self::Word;
    /// The single in a register, or the canonical NaN if it is not NaN-boxed.
    fn unbox(&mut self, register: Self::Word) -> Self::Word;
    /// Computes on the bits of floats, and accrues the exceptions. `mode` is the instruction's rounding mode.
    fn float(
        &mut self,
        op: FloatOp,
        format: Format,
        mode: u8,
        operands: [Self::Word; 3],
    ) -> Result<Self::Word, Self::Trap>;
}
