//! What each instruction means, written once for the interpreter and the translator.

use super::datapath::{Binary, Datapath, Unary};
use super::float::{FloatOp, Format};
use super::instruction::{FFLAGS, FRM, Instruction, Op};

/// Where a hart goes after an instruction.
pub enum Flow<Word> {
    Next,
    /// To the instruction's address plus its immediate, unless this is 0.
    BranchIf(Word),
    Jump(Word),
}

/// Performs the instruction at `pc`, which is not [special](Op::Special).
#[inline(always)]
pub fn execute<D: Datapath>(d: &mut D, instruction: &Instruction, pc: u64) -> Result<Flow<D::Word>, D::Trap> {
    use {Binary as B, Op::*, Unary as U};
    let &Instruction { op, rd, rs1, rs2, .. } = instruction;
    let (a, x2, immediate) = (d.read(rs1), d.read(rs2), d.constant(instruction.offset()));
    // Arithmetic has a second register or an immediate, and the other is 0.
    let b = if instruction.immediate == 0 { x2 } else { immediate };
    let address = d.binary(B::Add, a, immediate);

    macro_rules! branch {
        ($test:expr) => {
            return Ok(Flow::BranchIf(d.binary($test, a, x2)))
        };
    }
    macro_rules! store {
        ($bytes:expr) => {
            return d.store(address, $bytes, x2).map(|()| Flow::Next)
        };
    }

    let result = match op {
        Auipc => d.constant(pc.wrapping_add(instruction.offset())),
        Add => d.binary(B::Add, a, b),
        Sub => d.binary(B::Sub, a, b),
        Sll => d.binary(B::ShiftLeft, a, b),
        Slt => d.binary(B::LessSigned, a, b),
        Sltu => d.binary(B::Less, a, b),
        Xor => d.binary(B::Xor, a, b),
        Srl => d.binary(B::ShiftRight, a, b),
        Sra => d.binary(B::ShiftRightSigned, a, b),
        Or => d.binary(B::Or, a, b),
        And => d.binary(B::And, a, b),
        AddW => d.word(B::Add, a, b),
        SubW => d.word(B::Sub, a, b),
        SllW => d.shift_word(B::ShiftLeft, a, b),
        SrlW => d.after(U::ZeroExtend(4), a, |d, a| d.shift_word(B::ShiftRight, a, b)),
        SraW => d.after(U::SignExtend(4), a, |d, a| d.shift_word(B::ShiftRightSigned, a, b)),

        Mul => d.binary(B::Mul, a, b),
        Mulh => d.binary(B::MulHighSigned, a, b),
        Mulhu => d.binary(B::MulHigh, a, b),
        Mulhsu => d.mul_high_signed_by_unsigned(a, b),
        MulW => d.word(B::Mul, a, b),
        Div => d.divide(true, a, b).0,
        Divu => d.divide(false, a, b).0,
        Rem => d.divide(true, a, b).1,
        Remu => d.divide(false, a, b).1,
        DivW => d.divide_words(true, a, b).0,
        DivuW => d.divide_words(false, a, b).0,
        RemW => d.divide_words(true, a, b).1,
        RemuW => d.divide_words(false, a, b).1,

        Sh1Add => d.shift_add(1, a, b),
        Sh2Add => d.shift_add(2, a, b),
        Sh3Add => d.shift_add(3, a, b),
        AddUw => d.after(U::ZeroExtend(4), a, |d, a| d.binary(B::Add, a, b)),
        Sh1AddUw => d.after(U::ZeroExtend(4), a, |d, a| d.shift_add(1, a, b)),
        Sh2AddUw => d.after(U::ZeroExtend(4), a, |d, a| d.shift_add(2, a, b)),
        Sh3AddUw => d.after(U::ZeroExtend(4), a, |d, a| d.shift_add(3, a, b)),
        SllUw => d.after(U::ZeroExtend(4), a, |d, a| d.binary(B::ShiftLeft, a, b)),

        Andn => d.with_inverse(B::And, a, b),
        Orn => d.with_inverse(B::Or, a, b),
        Xnor => d.with_inverse(B::Xor, a, b),
        Clz => d.unary(U::LeadingZeros, a),
        Ctz => d.unary(U::TrailingZeros, a),
        Cpop => d.unary(U::CountOnes, a),
        ClzW => {
            let zeros = d.after(U::ZeroExtend(4), a, |d, a| d.unary(U::LeadingZeros, a));
            d.with(B::Sub, zeros, 32)
        }
        CtzW => {
            let bounded = d.with(B::Or, a, 1 << 32);
            d.unary(U::TrailingZeros, bounded)
        }
        CpopW => d.after(U::ZeroExtend(4), a, |d, a| d.unary(U::CountOnes, a)),
        Max => d.choose(B::AtLeastSigned, a, b),
        Maxu => d.choose(B::AtLeast, a, b),
        Min => d.choose(B::LessSigned, a, b),
        Minu => d.choose(B::Less, a, b),
        SextB => d.unary(U::SignExtend(1), a),
        SextH => d.unary(U::SignExtend(2), a),
        ZextH => d.unary(U::ZeroExtend(2), a),
        Ror => d.binary(B::RotateRight, a, b),
        RorW => d.rotate_word_right(a, b),
        Rol | RolW => {
            let zero = d.constant(0);
            let count = d.binary(B::Sub, zero, b);
            if op == Rol { d.binary(B::RotateRight, a, count) } else { d.rotate_word_right(a, count) }
        }
        OrcB => d.fill_nonzero_bytes(a),
        Rev8 => d.unary(U::SwapBytes, a),

        Jal | Jalr => {
            let target =
                if op == Jal { d.constant(pc.wrapping_add(instruction.offset())) } else { d.with(B::And, address, !1) };
            let link = d.constant(pc.wrapping_add(instruction.length.into()));
            d.write(rd, link);
            return Ok(Flow::Jump(target));
        }
        Beq => branch!(B::Equal),
        Bne => branch!(B::NotEqual),
        Blt => branch!(B::LessSigned),
        Bge => branch!(B::AtLeastSigned),
        Bltu => branch!(B::Less),
        Bgeu => branch!(B::AtLeast),

        Lb => d.load_signed(address, 1)?,
        Lh => d.load_signed(address, 2)?,
        Lw => d.load_signed(address, 4)?,
        Ld => d.load(address, 8)?,
        Lbu => d.load(address, 1)?,
        Lhu => d.load(address, 2)?,
        Lwu => d.load(address, 4)?,
        Flw => d.load(address, 4).map(|bits| d.nan_box(bits))?,
        Sb => store!(1),
        Sh => store!(2),
        Sw => store!(4),
        Sd => store!(8),

        Fsgnj | Fsgnjn | Fsgnjx => d.inject_sign(instruction, a, x2),
        FmvToInt if instruction.is_double => a,
        FmvToInt => d.unary(U::SignExtend(4), a),
        FmvFromInt if instruction.is_double => a,
        FmvFromInt => d.after(U::ZeroExtend(4), a, D::nan_box),
        Float(op) => d.on_floats(op, instruction, a, x2)?,
        Csrrw | Csrrs | Csrrc => d.access_float_csr(instruction, address),
        Special(_) => unreachable!("the executor leaves special instructions to its caller"),
    };
    d.write(rd, result);
    Ok(Flow::Next)
}

/// What several instructions share.
trait Idioms: Datapath + Sized {
    #[inline(always)]
    fn with(&mut self, op: Binary, a: Self::Word, constant: u64) -> Self::Word {
        let b = self.constant(constant);
        self.binary(op, a, b)
    }

    #[inline(always)]
    fn after(
        &mut self,
        op: Unary,
        a: Self::Word,
        then: impl FnOnce(&mut Self, Self::Word) -> Self::Word,
    ) -> Self::Word {
        let a = self.unary(op, a);
        then(self, a)
    }

    /// The low 32 bits of the result, sign-extended.
    #[inline(always)]
    fn word(&mut self, op: Binary, a: Self::Word, b: Self::Word) -> Self::Word {
        let result = self.binary(op, a, b);
        self.unary(Unary::SignExtend(4), result)
    }

    #[inline(always)]
    fn shift_word(&mut self, op: Binary, a: Self::Word, count: Self::Word) -> Self::Word {
        let count = self.with(Binary::And, count, 31);
        self.word(op, a, count)
    }

    /// A word beside a copy of itself rotates as the word alone would.
    fn rotate_word_right(&mut self, a: Self::Word, count: Self::Word) -> Self::Word {
        let (low, high) = (self.unary(Unary::ZeroExtend(4), a), self.with(Binary::ShiftLeft, a, 32));
        let doubled = self.binary(Binary::Or, low, high);
        self.word(Binary::RotateRight, doubled, count)
    }

    #[inline(always)]
    fn shift_add(&mut self, count: u64, a: Self::Word, b: Self::Word) -> Self::Word {
        let shifted = self.with(Binary::ShiftLeft, a, count);
        self.binary(Binary::Add, shifted, b)
    }

    fn with_inverse(&mut self, op: Binary, a: Self::Word, b: Self::Word) -> Self::Word {
        let inverse = self.with(Binary::Xor, b, u64::MAX);
        self.binary(op, a, inverse)
    }

    /// `a` if it passes the test against `b`, or else `b`.
    fn choose(&mut self, test: Binary, a: Self::Word, b: Self::Word) -> Self::Word {
        let passes = self.binary(test, a, b);
        self.select(passes, a, b)
    }

    /// Adding 0x7f to a byte's low seven bits carries into its top bit unless they are all 0.
    fn fill_nonzero_bytes(&mut self, a: Self::Word) -> Self::Word {
        const LOW_BITS: u64 = 0x7f7f_7f7f_7f7f_7f7f;
        let low = self.with(Binary::And, a, LOW_BITS);
        let carried = self.with(Binary::Add, low, LOW_BITS);
        let either = self.binary(Binary::Or, carried, a);
        let tops = self.with(Binary::And, either, !LOW_BITS);
        let ones = self.with(Binary::ShiftRight, tops, 7);
        self.with(Binary::Mul, ones, 0xff)
    }

    /// Read as unsigned, a negative `a` is 2⁶⁴ too large, which adds `b` to the high half.
    fn mul_high_signed_by_unsigned(&mut self, a: Self::Word, b: Self::Word) -> Self::Word {
        let (high, sign) = (self.binary(Binary::MulHigh, a, b), self.with(Binary::ShiftRightSigned, a, 63));
        let excess = self.binary(Binary::And, sign, b);
        self.binary(Binary::Sub, high, excess)
    }

    /// The quotient and the remainder. Dividing by 0 gives all ones, and an overflow gives the dividend.
    #[inline(always)]
    fn divide(&mut self, is_signed: bool, a: Self::Word, b: Self::Word) -> (Self::Word, Self::Word) {
        let (one, all_ones, by_zero) = (self.constant(1), self.constant(u64::MAX), self.with(Binary::Equal, b, 0));
        let mut divisor = self.select(by_zero, one, b);
        if is_signed {
            let (is_least, by_minus_one) =
                (self.with(Binary::Equal, a, 1 << 63), self.binary(Binary::Equal, b, all_ones));
            let overflows = self.binary(Binary::And, is_least, by_minus_one);
            divisor = self.select(overflows, one, divisor);
        }
        let quotient = self.binary(if is_signed { Binary::DivSigned } else { Binary::Div }, a, divisor);
        let whole = self.binary(Binary::Mul, quotient, b);
        (self.select(by_zero, all_ones, quotient), self.binary(Binary::Sub, a, whole))
    }

    #[inline(always)]
    fn divide_words(&mut self, is_signed: bool, a: Self::Word, b: Self::Word) -> (Self::Word, Self::Word) {
        let [a, b] =
            [a, b].map(|word| self.unary(if is_signed { Unary::SignExtend(4) } else { Unary::ZeroExtend(4) }, word));
        let (quotient, remainder) = self.divide(is_signed, a, b);
        (self.unary(Unary::SignExtend(4), quotient), self.unary(Unary::SignExtend(4), remainder))
    }

    #[inline(always)]
    fn load_signed(&mut self, address: Self::Word, bytes: u8) -> Result<Self::Word, Self::Trap> {
        self.load(address, bytes).map(|value| self.unary(Unary::SignExtend(bytes), value))
    }

    #[inline(always)]
    fn float_bits(&mut self, format: Format, register: Self::Word) -> Self::Word {
        if format == Format::Single { self.unbox(register) } else { register }
    }

    #[inline(always)]
    fn float_register(&mut self, format: Format, bits: Self::Word) -> Self::Word {
        if format == Format::Single { self.nan_box(bits) } else { bits }
    }

    #[inline(always)]
    fn inject_sign(&mut self, instruction: &Instruction, a: Self::Word, b: Self::Word) -> Self::Word {
        let format = instruction.format();
        let (a, b) = (self.float_bits(format, a), self.float_bits(format, b));
        if instruction.op == Op::Fsgnj && instruction.rs1 == instruction.rs2 {
            return self.float_register(format, a);
        }
        // The sign of `a` flips where the top bit of this is set.
        let flips = match instruction.op {
            Op::Fsgnj => self.binary(Binary::Xor, a, b),
            Op::Fsgnjn => self.with_inverse(Binary::Xor, a, b),
            _ => b,
        };
        let flip = self.with(Binary::And, flips, format.sign());
        let result = self.binary(Binary::Xor, a, flip);
        self.float_register(format, result)
    }

    #[inline(always)]
    fn on_floats(
        &mut self,
        op: FloatOp,
        instruction: &Instruction,
        a: Self::Word,
        b: Self::Word,
    ) -> Result<Self::Word, Self::Trap> {
        let (format, mut operands) = (instruction.format(), [a, b, self.read(instruction.rs3)]);
        for operand in &mut operands[..op.float_operands()] {
            *operand = self.float_bits(op.source(format), *operand);
        }
        let result = self.float(op, format, instruction.mode, operands)?;
        Ok(if op.gives_float() { self.float_register(format, result) } else { result })
    }

    /// `fflags` is CSR 1 and `frm` CSR 2. `fcsr`, which is 3, holds the second above the first.
    fn access_float_csr(&mut self, instruction: &Instruction, operand: Self::Word) -> Self::Word {
        let fields: &[_] = match instruction.mode {
            1 => &[(FFLAGS, 0, 0x1f)],
            2 => &[(FRM, 0, 7)],
            _ => &[(FFLAGS, 0, 0x1f), (FRM, 5, 7)],
        };
        let mut old = self.constant(0);
        for &(register, shift, _) in fields {
            let value = self.read(register);
            old = self.shift_add(shift, value, old);
        }
        let new = match instruction.op {
            Op::Csrrw => operand,
            Op::Csrrs => self.binary(Binary::Or, old, operand),
            _ => self.with_inverse(Binary::And, old, operand),
        };
        for &(register, shift, mask) in fields {
            let shifted = self.with(Binary::ShiftRight, new, shift);
            let value = self.with(Binary::And, shifted, mask);
            self.write(register, value);
        }
        old
    }
}

impl<D: Datapath> Idioms for D {}
