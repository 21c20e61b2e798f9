//! Float instructions as the host's own, behind guards that leave every other case to the interpreter.

use cranelift_codegen::ir::condcodes::FloatCC;
use cranelift_codegen::ir::types::{F32, F64, I64};
use cranelift_codegen::ir::{InstBuilder, Value};

use super::emitter::{Emitter, Unsupported, Word};
use crate::riscv::datapath::{Binary, Datapath, Unary};
use crate::riscv::float::{DYNAMIC, FloatOp, Format, Integer, Rounding, flags};
use crate::riscv::instruction::{FFLAGS, FRM};

impl Emitter<'_, '_> {
    pub(super) fn on_host_floats(
        &mut self,
        op: FloatOp,
        format: Format,
        mode: u8,
        operands: [Word; 3],
    ) -> Result<Word, Unsupported> {
        let floats: Vec<_> =
            operands[..op.float_operands()].iter().map(|&word| self.float_value(op.source(format), word)).collect();
        let result = match op {
            FloatOp::Classify => return Err(Unsupported),
            FloatOp::Equal => return Ok(self.compare(FloatCC::Equal, floats[0], floats[1])),
            FloatOp::Less => return Ok(self.compare(FloatCC::LessThan, floats[0], floats[1])),
            FloatOp::LessOrEqual => return Ok(self.compare(FloatCC::LessThanOrEqual, floats[0], floats[1])),
            FloatOp::ToInteger(integer) => return self.convert_to(integer, format, mode, floats[0]),
            FloatOp::Min | FloatOp::Max => {
                self.guard_test(FloatCC::Ordered, floats[0], floats[1]);
                let ins = self.builder.ins();
                if op == FloatOp::Min { ins.fmin(floats[0], floats[1]) } else { ins.fmax(floats[0], floats[1]) }
            }
            _ => {
                if self.rounding(mode) != Rounding::NearestEven {
                    return Err(Unsupported);
                }
                let result = self.arithmetic(op, format, &floats, operands[0]);
                self.guard_result(op, format, &floats, result);
                result
            }
        };
        Ok(if format == Format::Single { Word::Low(result) } else { Word::Double(result) })
    }

    fn arithmetic(&mut self, op: FloatOp, format: Format, floats: &[Value], register: Word) -> Value {
        let kind = if format == Format::Single { F32 } else { F64 };
        match (op, floats) {
            (FloatOp::Add, &[a, b]) => self.builder.ins().fadd(a, b),
            (FloatOp::Sub, &[a, b]) => self.builder.ins().fsub(a, b),
            (FloatOp::Mul, &[a, b]) => self.builder.ins().fmul(a, b),
            (FloatOp::Div, &[a, b]) => self.builder.ins().fdiv(a, b),
            (FloatOp::Sqrt, &[a]) => self.builder.ins().sqrt(a),
            (FloatOp::Convert, &[a]) if format == Format::Single => self.builder.ins().fdemote(kind, a),
            (FloatOp::Convert, &[a]) => self.builder.ins().fpromote(kind, a),
            (FloatOp::FromInteger(integer), _) => {
                let whole = match integer {
                    Integer::I32 => self.unary(Unary::SignExtend(4), register),
                    Integer::U32 => self.unary(Unary::ZeroExtend(4), register),
                    Integer::I64 | Integer::U64 => register,
                };
                let (whole, is_signed) = (self.integer(whole), integer != Integer::U64);
                if is_signed {
                    self.builder.ins().fcvt_from_sint(kind, whole)
                } else {
                    self.builder.ins().fcvt_from_uint(kind, whole)
                }
            }
            _ => {
                let (negates_product, negates_addend) = op.negations();
                let a = if negates_product { self.builder.ins().fneg(floats[0]) } else { floats[0] };
                let c = if negates_addend { self.builder.ins().fneg(floats[2]) } else { floats[2] };
                self.builder.ins().fma(a, floats[1], c)
            }
        }
    }

    /// A NaN must come out canonical. Where flags are tracked, nor may the result overflow or underflow.
    fn guard_result(&mut self, op: FloatOp, format: Format, floats: &[Value], result: Value) {
        if !self.tracks_flags {
            return self.guard_test(FloatCC::Ordered, result, result);
        }
        let (size, infinity) = (self.builder.ins().fabs(result), self.float_constant(format, format.infinity()));
        self.guard_test(FloatCC::LessThan, size, infinity);
        // A tiny sum is exact, as is a product or a quotient of zero.
        let factors = match op {
            FloatOp::Add | FloatOp::Sub | FloatOp::Sqrt | FloatOp::FromInteger(_) => return,
            FloatOp::Div | FloatOp::Convert => &floats[..1],
            _ => &floats[..2],
        };
        let (least_normal, zero) =
            (self.float_constant(format, format.least_normal()), self.float_constant(op.source(format), 0));
        let mut has_no_flag = self.builder.ins().fcmp(FloatCC::GreaterThan, size, least_normal);
        for &factor in factors {
            let is_zero = self.builder.ins().fcmp(FloatCC::Equal, factor, zero);
            has_no_flag = self.builder.ins().bor(has_no_flag, is_zero);
        }
        self.guard(has_no_flag);
    }

    fn compare(&mut self, test: FloatCC, a: Value, b: Value) -> Word {
        if self.tracks_flags {
            self.guard_test(FloatCC::Ordered, a, b);
        }
        Word::Flag(self.builder.ins().fcmp(test, a, b))
    }

    fn convert_to(&mut self, integer: Integer, format: Format, mode: u8, a: Value) -> Result<Word, Unsupported> {
        let whole = match self.rounding(mode) {
            Rounding::NearestEven => self.builder.ins().nearest(a),
            Rounding::TowardZero => self.builder.ins().trunc(a),
            Rounding::Down => self.builder.ins().floor(a),
            Rounding::Up => self.builder.ins().ceil(a),
            Rounding::NearestAway => return Err(Unsupported),
        };
        // Both bounds are 0 or a power of two, which any format holds.
        let (least, greatest) = integer.limits();
        for (test, bound) in
            [(FloatCC::GreaterThanOrEqual, least), (FloatCC::LessThan, greatest.min(i64::MAX.into()) + 1)]
        {
            let bits =
                if format == Format::Single { (bound as f32).to_bits().into() } else { (bound as f64).to_bits() };
            let bound = self.float_constant(format, bits);
            self.guard_test(test, whole, bound);
        }
        let result = Word::Integer(self.builder.ins().fcvt_to_sint_sat(I64, whole));
        Ok(if integer == Integer::U32 { self.unary(Unary::SignExtend(4), result) } else { result })
    }

    /// The mode in which an instruction rounds. Guards that a dynamic one is to nearest, and that rounding can raise no
    /// flag that matters.
    fn rounding(&mut self, mode: u8) -> Rounding {
        if self.tracks_flags {
            let accrued = self.read(FFLAGS);
            let is_inexact = self.binary(Binary::And, accrued, Word::Constant(flags::INEXACT.into()));
            let is_inexact = self.condition(is_inexact);
            self.guard(is_inexact);
        }
        if mode == DYNAMIC && self.known.get(&FRM) != Some(&Word::Constant(0)) {
            let dynamic = self.read(FRM);
            let is_nearest = self.binary(Binary::Equal, dynamic, Word::Constant(0));
            let is_nearest = self.condition(is_nearest);
            self.guard(is_nearest);
            self.known.insert(FRM, Word::Constant(0));
        }
        Rounding::numbered(mode.into()).unwrap_or(Rounding::NearestEven)
    }

    fn guard_test(&mut self, test: FloatCC, a: Value, b: Value) {
        let holds = self.builder.ins().fcmp(test, a, b);
        self.guard(holds);
    }

    fn float_constant(&mut self, format: Format, bits: u64) -> Value {
        self.float_value(format, Word::Constant(bits))
    }
}
