//! IEEE 754 arithmetic in integers, with RISC-V's rules for NaNs, in every rounding mode and with every flag.

use std::cmp::Ordering;

use super::rounding::Finite;
use super::{FloatOp, Format, Integer, Rounding, flags};

/// A float, taken apart. A zero is finite.
#[derive(Clone, Copy)]
enum Number {
    Finite(Finite),
    Infinite {
        is_negative: bool,
    },
    /// It raises the invalid flag if it signals, as does the result of an invalid operation.
    Nan {
        signals: bool,
    },
}

const INVALID: Number = Number::Nan { signals: true };

/// The result of `op` on the bits of its operands, and the exceptions that it raises.
pub fn compute(op: FloatOp, format: Format, rounding: Rounding, operands: [u64; 3]) -> (u64, u8) {
    let [a, b, c] = operands.map(|bits| Number::unpack(bits, op.source(format)));
    let result = match op {
        FloatOp::Add => a.add(b, rounding),
        FloatOp::Sub => a.add(b.negated(true), rounding),
        FloatOp::Mul => a.mul(b),
        FloatOp::Div => a.div(b),
        FloatOp::Sqrt => a.sqrt(),
        FloatOp::MulAdd | FloatOp::MulSub | FloatOp::NegMulSub | FloatOp::NegMulAdd => {
            let (negates_product, negates_addend) = op.negations();
            a.mul(b).negated(negates_product).add(c.negated(negates_addend), rounding)
        }
        FloatOp::Convert => a,
        FloatOp::FromInteger(integer) => {
            let value = integer.in_register(operands[0]);
            Number::Finite(Finite { is_negative: value < 0, significand: value.unsigned_abs(), exponent: 0 })
        }
        FloatOp::ToInteger(integer) => return a.to_integer(integer, rounding),
        FloatOp::Classify => return (1 << a.class(format), 0),
        FloatOp::Min | FloatOp::Max | FloatOp::Equal | FloatOp::Less | FloatOp::LessOrEqual => {
            return compare(op, format, [(operands[0], a), (operands[1], b)]);
        }
    };
    match result {
        Number::Finite(value) => rounding.pack(value, format),
        Number::Infinite { is_negative } => {
            let divides_by_zero = op == FloatOp::Div && matches!(a, Number::Finite(_));
            (
                format.infinity() | (format.sign() * u64::from(is_negative)),
                flags::DIVIDE_BY_ZERO * u8::from(divides_by_zero),
            )
        }
        Number::Nan { signals } => (format.canonical_nan(), flags::INVALID * u8::from(signals)),
    }
}

fn compare(op: FloatOp, format: Format, [(a_bits, a), (b_bits, b)]: [(u64, Number); 2]) -> (u64, u8) {
    let invalid_if = |condition: bool| flags::INVALID * u8::from(condition);
    let signalled = invalid_if(a.signals() || b.signals());
    // Floats order as their sign and magnitude do, with −0 below +0.
    let rank = |bits: u64| if bits & format.sign() == 0 { bits as i64 } else { -1 - (bits - format.sign()) as i64 };
    let order = rank(a_bits).cmp(&rank(b_bits));
    let is_ordered = !a.is_nan() && !b.is_nan();
    let by_value = if a.is_zero() && b.is_zero() { Ordering::Equal } else { order };
    match op {
        FloatOp::Equal => ((is_ordered && by_value.is_eq()).into(), signalled),
        FloatOp::Less => ((is_ordered && by_value.is_lt()).into(), invalid_if(!is_ordered)),
        FloatOp::LessOrEqual => ((is_ordered && by_value.is_le()).into(), invalid_if(!is_ordered)),
        _ if a.is_nan() && b.is_nan() => (format.canonical_nan(), signalled),
        _ if b.is_nan() || is_ordered && order.is_lt() == (op == FloatOp::Min) => (a_bits, signalled),
        _ => (b_bits, signalled),
    }
}

impl Number {
    fn unpack(bits: u64, format: Format) -> Self {
        let (is_negative, magnitude) = (bits & format.sign() != 0, bits & (format.sign() - 1));
        let (field, fraction) = ((magnitude >> format.fraction_bits()) as i32, magnitude % format.least_normal());
        match magnitude.cmp(&format.infinity()) {
            Ordering::Greater => Self::Nan { signals: magnitude < format.canonical_nan() },
            Ordering::Equal => Self::Infinite { is_negative },
            Ordering::Less => Self::Finite(Finite {
                is_negative,
                significand: (fraction + if field > 0 { format.least_normal() } else { 0 }).into(),
                exponent: field.max(1) - format.bias() - format.fraction_bits() as i32,
            }),
        }
    }

    fn zero(is_negative: bool) -> Self {
        Self::Finite(Finite { is_negative, significand: 0, exponent: 0 })
    }

    fn is_zero(self) -> bool {
        matches!(self, Self::Finite(Finite { significand: 0, .. }))
    }

    fn is_nan(self) -> bool {
        matches!(self, Self::Nan { .. })
    }

    fn signals(self) -> bool {
        matches!(self, Self::Nan { signals: true })
    }

    fn is_negative(self) -> bool {
        matches!(self, Self::Finite(Finite { is_negative: true, .. }) | Self::Infinite { is_negative: true })
    }

    fn negated(mut self, negates: bool) -> Self {
        if let Self::Finite(Finite { is_negative, .. }) | Self::Infinite { is_negative } = &mut self {
            *is_negative ^= negates;
        }
        self
    }

    /// The result where one of the two is a NaN.
    fn nan_with(self, other: Self) -> Self {
        Self::Nan { signals: self.signals() || other.signals() }
    }

    fn add(self, other: Self, rounding: Rounding) -> Self {
        let is_opposed = self.is_negative() != other.is_negative();
        let cancelled = Self::zero(rounding == Rounding::Down);
        let (a, b) = match (self, other) {
            (Self::Nan { .. }, _) | (_, Self::Nan { .. }) => return self.nan_with(other),
            (Self::Infinite { .. }, Self::Infinite { .. }) if is_opposed => return INVALID,
            (Self::Infinite { .. }, _) => return self,
            (_, Self::Infinite { .. }) => return other,
            _ if self.is_zero() && other.is_zero() && is_opposed => return cancelled,
            _ if other.is_zero() => return self,
            _ if self.is_zero() => return other,
            // Even a whole product leaves spare bits below, so a shift loses bits only where little can cancel.
            (Self::Finite(a), Self::Finite(b)) => (a.with_top_at(125), b.with_top_at(125)),
        };
        let (large, small) = if (a.exponent, a.significand) >= (b.exponent, b.significand) { (a, b) } else { (b, a) };
        let shift = (large.exponent - small.exponent) as u32;
        let aligned = small.significand.unbounded_shr(shift) | u128::from(small.significand.trailing_zeros() < shift);
        match if is_opposed { large.significand - aligned } else { large.significand + aligned } {
            0 => cancelled,
            significand => Self::Finite(Finite { significand, ..large }),
        }
    }

    fn mul(self, other: Self) -> Self {
        let is_negative = self.is_negative() != other.is_negative();
        match (self, other) {
            (Self::Nan { .. }, _) | (_, Self::Nan { .. }) => self.nan_with(other),
            (Self::Finite(a), Self::Finite(b)) => Self::Finite(Finite {
                is_negative,
                significand: a.significand * b.significand,
                exponent: a.exponent + b.exponent,
            }),
            _ if self.is_zero() || other.is_zero() => INVALID,
            _ => Self::Infinite { is_negative },
        }
    }

    fn div(self, other: Self) -> Self {
        let is_negative = self.is_negative() != other.is_negative();
        match (self, other) {
            (Self::Nan { .. }, _) | (_, Self::Nan { .. }) => self.nan_with(other),
            (Self::Infinite { .. }, Self::Infinite { .. }) => INVALID,
            (Self::Infinite { .. }, _) => Self::Infinite { is_negative },
            (_, Self::Infinite { .. }) => Self::zero(is_negative),
            _ if self.is_zero() && other.is_zero() => INVALID,
            _ if other.is_zero() => Self::Infinite { is_negative },
            _ if self.is_zero() => Self::zero(is_negative),
            (Self::Finite(a), Self::Finite(b)) => {
                let a = a.with_top_at(125);
                let significand = (a.significand / b.significand) | u128::from(a.significand % b.significand != 0);
                Self::Finite(Finite { is_negative, significand, exponent: a.exponent - b.exponent })
            }
        }
    }

    fn sqrt(self) -> Self {
        match self {
            _ if self.is_zero() => self,
            _ if self.is_negative() => INVALID,
            Self::Finite(value) => {
                // The exponent must be even, so that it can be halved.
                let value = value.with_top_at(124);
                let value = value.with_top_at(124 + value.exponent.rem_euclid(2) as u32);
                let root = value.significand.isqrt();
                let significand = root | u128::from(root * root != value.significand);
                Self::Finite(Finite { significand, exponent: value.exponent / 2, ..value })
            }
            _ => self,
        }
    }

    /// What does not fit gives the nearest limit, and a NaN the greatest.
    fn to_integer(self, integer: Integer, rounding: Rounding) -> (u64, u8) {
        let (least, greatest) = integer.limits();
        if let Self::Finite(value @ Finite { exponent: ..64, .. }) = self {
            let (magnitude, is_inexact) = rounding.to_units(value, 0);
            let rounded = if value.is_negative { -(magnitude as i128) } else { magnitude as i128 };
            if (least..=greatest).contains(&rounded) {
                return (integer.to_register(rounded), flags::INEXACT * u8::from(is_inexact));
            }
        }
        (integer.to_register(if self.is_negative() { least } else { greatest }), flags::INVALID)
    }

    /// The bit that `fclass` sets: 0 to 7 from −∞ to +∞, and then the signalling and the quiet NaN.
    fn class(self, format: Format) -> u32 {
        let from_zero = match self {
            Self::Nan { signals } => return if signals { 8 } else { 9 },
            Self::Infinite { .. } => 3,
            Self::Finite(Finite { significand: 0, .. }) => 0,
            Self::Finite(value) => 1 + u32::from(value.significand >= format.least_normal().into()),
        };
        if self.is_negative() { 3 - from_zero } else { 4 + from_zero }
    }
}
