//! The interpreter's short way for the commonest operations: the host's own floats.

use super::{FloatOp, Format};

/// The result of `op` rounded to nearest, where that is a number and raises no flag but perhaps the inexact one.
#[inline(always)]
pub fn on_host(op: FloatOp, format: Format, operands: [u64; 3]) -> Option<u64> {
    macro_rules! in_format {
        ($float:ty, $bits:ty) => {{
            let [a, b, c] = operands.map(|bits| <$float>::from_bits(bits as $bits));
            let (result, is_exact_if_tiny) = match op {
                FloatOp::Add => (a + b, true),
                FloatOp::Sub => (a - b, true),
                FloatOp::Mul => (a * b, a == 0.0 || b == 0.0),
                FloatOp::Div => (a / b, a == 0.0),
                FloatOp::Sqrt => (a.sqrt(), true),
                FloatOp::MulAdd => (a.mul_add(b, c), a == 0.0 || b == 0.0),
                FloatOp::Less => return a.partial_cmp(&b).map(|order| order.is_lt().into()),
                FloatOp::LessOrEqual => return a.partial_cmp(&b).map(|order| order.is_le().into()),
                _ => return None,
            };
            let has_no_flag = result.is_finite() && (is_exact_if_tiny || result.abs() > <$float>::MIN_POSITIVE);
            has_no_flag.then_some(result.to_bits().into())
        }};
    }
    match format {
        Format::Single => in_format!(f32, u32),
        Format::Double => in_format!(f64, u64),
    }
}
