//! From an exact value to the nearest that a format can hold.

use super::{Format, flags};

/// The rounding modes, in the order of their numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rounding {
    NearestEven,
    TowardZero,
    Down,
    Up,
    NearestAway,
}

/// ± `significand` × 2 ^ `exponent`. Where bits were lost below the significand, its last bit is set: the sticky bit.
#[derive(Clone, Copy)]
pub struct Finite {
    pub is_negative: bool,
    pub significand: u128,
    pub exponent: i32,
}

impl Finite {
    /// The same value, which is not 0, with its leading one at bit `top`, no lower than it is.
    pub fn with_top_at(self, top: u32) -> Self {
        let shift = top - self.significand.ilog2();
        Self { significand: self.significand << shift, exponent: self.exponent - shift as i32, ..self }
    }
}

impl Rounding {
    /// Numbers from 5 on are reserved.
    #[inline(always)]
    pub fn numbered(number: u64) -> Option<Self> {
        [Self::NearestEven, Self::TowardZero, Self::Down, Self::Up, Self::NearestAway].get(number as usize).copied()
    }

    /// The magnitude of `value` in whole units of 2 ^ `unit`, and whether that is inexact. It must fit.
    pub(super) fn to_units(self, value: Finite, unit: i32) -> (u128, bool) {
        let Finite { is_negative, significand, exponent } = value;
        if unit <= exponent {
            return (significand << (exponent - unit), false);
        }
        let dropped = (unit - exponent) as u32;
        let kept = significand.unbounded_shr(dropped);
        let rest = significand - kept.unbounded_shl(dropped);
        let against_half = 1_u128.checked_shl(dropped - 1).map_or(std::cmp::Ordering::Less, |half| rest.cmp(&half));
        let grows = match self {
            Self::NearestEven => against_half.is_gt() || against_half.is_eq() && kept % 2 == 1,
            Self::NearestAway => against_half.is_ge(),
            Self::TowardZero => false,
            Self::Down => is_negative && rest != 0,
            Self::Up => !is_negative && rest != 0,
        };
        (kept + u128::from(grows), rest != 0)
    }

    /// The bits of `value` in `format`, and the exceptions.
    pub(super) fn pack(self, value: Finite, format: Format) -> (u64, u8) {
        let sign = if value.is_negative { format.sign() } else { 0 };
        let Some(top) = value.significand.checked_ilog2() else { return (sign, 0) };
        let (fraction_bits, least_exponent) = (format.fraction_bits() as i32, 1 - format.bias());
        let leading = value.exponent + top as i32;
        let exponent = leading.max(least_exponent);
        let (significand, is_inexact) = self.to_units(value, exponent - fraction_bits);

        // The leading one adds 1 to the exponent's field, and a carry out of the rounding another.
        let magnitude = (((exponent - least_exponent) as u128) << fraction_bits) + significand;
        if magnitude >= format.infinity().into() {
            let toward_zero = self == Self::TowardZero || self == if value.is_negative { Self::Up } else { Self::Down };
            return (sign | (format.infinity() - u64::from(toward_zero)), flags::OVERFLOW | flags::INEXACT);
        }
        // RISC-V detects tininess after rounding, as if the exponent had no lower limit.
        let carry = (self.to_units(value, leading - fraction_bits).0 >> (fraction_bits + 1)) as i32;
        let underflow = if leading + carry < least_exponent { flags::UNDERFLOW } else { 0 };
        (sign | magnitude as u64, if is_inexact { flags::INEXACT | underflow } else { 0 })
    }
}
