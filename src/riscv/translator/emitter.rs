//! The datapath that writes Cranelift's intermediate code.
//!
//! Guest registers stay in memory, and a block remembers the values that it has read or written. So the code can be
//! entered at any block, and left at any instruction, with nothing to save.

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{F32, F64, I32, I64};
use cranelift_codegen::ir::{self, InstBuilder, MemFlagsData, Type, Value};
use cranelift_frontend::{FunctionBuilder, Variable};
use rustc_hash::FxHashMap;

use super::Resume;
use super::native::Frame;
use crate::program::Step;
use crate::riscv::datapath::{Binary, Datapath, Unary};
use crate::riscv::float::{FloatOp, Format};
use crate::riscv::instruction::{F0, FFLAGS, Register, ZERO};
use crate::riscv::interpreter::NAN_BOX;
use crate::riscv::{PAGE, Protection};

/// The access is aligned, and cannot fault.
pub const TRUSTED: MemFlagsData = MemFlagsData::trusted();

/// 64 bits, in the form in which they came about. Most uses want that very form, and then nothing is converted.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Word {
    Constant(u64),
    Integer(Value),
    /// The result of a comparison.
    Flag(Value),
    /// A 32-bit integer or float, under zeros.
    Low(Value),
    /// The same under ones.
    Boxed(Value),
    Double(Value),
    /// What this register holds, which has not been loaded yet.
    Unread(Register),
}

/// The instruction is left to the interpreter.
pub struct Unsupported;

/// The fields of the [`Frame`] that stay in host registers from block to block.
#[derive(Clone, Copy)]
pub struct Carried {
    pub next_step: Variable,
    pub next_branch: Variable,
    pub delay: Variable,
    pub fuel: Variable,
}

impl Carried {
    pub fn declare(builder: &mut FunctionBuilder) -> Self {
        let [next_step, next_branch, delay, fuel] = [(); 4].map(|()| builder.declare_var(I64));
        Self { next_step, next_branch, delay, fuel }
    }

    pub fn in_frame(self) -> [(Variable, i32); 4] {
        [
            (self.next_step, offset_of!(Frame, next_step) as i32),
            (self.next_branch, offset_of!(Frame, next_branch) as i32),
            (self.delay, offset_of!(Frame, delay) as i32),
            (self.fuel, offset_of!(Frame, fuel) as i32),
        ]
    }
}

pub struct Emitter<'a, 'b> {
    pub builder: &'a mut FunctionBuilder<'b>,
    registers: Value,
    pub frame: Value,
    table: Value,
    pub carried: Carried,
    /// Takes an encoded [`Resume`], and returns.
    exit: ir::Block,
    pub tracks_flags: bool,
    /// What this block knows of the registers.
    pub known: FxHashMap<Register, Word>,
    /// The block has written a step, and so no delay is carried over.
    has_stepped: bool,
    /// For the instruction at hand: where a failed guard resumes, the code that does so, and its step.
    resume: u64,
    side_exit: Option<ir::Block>,
    step: Option<Step>,
}

/// Control.
impl<'a, 'b> Emitter<'a, 'b> {
    pub fn new(
        builder: &'a mut FunctionBuilder<'b>,
        [registers, frame, table]: [Value; 3],
        carried: Carried,
        exit: ir::Block,
        tracks_flags: bool,
    ) -> Self {
        let known = FxHashMap::default();
        Self {
            builder,
            registers,
            frame,
            table,
            carried,
            exit,
            tracks_flags,
            known,
            has_stepped: false,
            resume: 0,
            side_exit: None,
            step: None,
        }
    }

    pub fn begin_block(&mut self, label: ir::Block) {
        self.builder.switch_to_block(label);
        self.known.clear();
        self.has_stepped = false;
    }

    pub fn begin_instruction(&mut self, resume: Resume, step: Option<Step>) {
        (self.resume, self.side_exit, self.step) = (resume.encode(), None, step);
    }

    /// Goes on at `label`, to which there is one way.
    pub fn continue_at(&mut self, label: ir::Block) {
        self.builder.switch_to_block(label);
        self.builder.seal_block(label);
    }

    /// Leaves the instruction to the interpreter where `holds` is 0.
    pub fn guard(&mut self, holds: Value) {
        let (is_first, next) = (self.side_exit.is_none(), self.builder.create_block());
        let side_exit = *self.side_exit.get_or_insert_with(|| self.builder.create_block());
        self.builder.ins().brif(holds, next, &[], side_exit, &[]);
        if is_first {
            self.builder.set_cold_block(side_exit);
            self.builder.switch_to_block(side_exit);
            self.return_with(self.resume);
        }
        self.continue_at(next);
    }

    pub fn leave(&mut self, resume: Resume) {
        self.return_with(resume.encode());
    }

    fn return_with(&mut self, resume: u64) {
        let resume = self.builder.ins().iconst(I64, resume as i64);
        self.builder.ins().jump(self.exit, &[resume.into()]);
    }

    pub fn in_frame(&mut self, offset: usize) -> Value {
        self.builder.ins().load(I64, TRUSTED, self.frame, offset as i32)
    }

    pub fn add_to(&mut self, variable: Variable, more: i64) {
        let old = self.builder.use_var(variable);
        let new = self.builder.ins().iadd_imm_s(old, more);
        self.builder.def_var(variable, new);
    }
}

/// Conversions between the forms of a word.
impl Emitter<'_, '_> {
    pub fn integer(&mut self, word: Word) -> Value {
        match word {
            Word::Constant(value) => self.builder.ins().iconst(I64, value as i64),
            Word::Integer(value) => value,
            Word::Flag(value) => self.builder.ins().uextend(I64, value),
            Word::Low(value) => {
                let bits = self.cast(I32, value);
                self.builder.ins().uextend(I64, bits)
            }
            Word::Boxed(value) => {
                let low = self.integer(Word::Low(value));
                self.builder.ins().bor_imm_s(low, NAN_BOX as i64)
            }
            Word::Double(value) => self.cast(I64, value),
            Word::Unread(register) => self.load_register(register, I64, Word::Integer),
        }
    }

    /// A word's bits as a float.
    pub fn float_value(&mut self, format: Format, word: Word) -> Value {
        match (format, word) {
            (Format::Single, _) => {
                let low = self.low(word);
                self.cast(F32, low)
            }
            (Format::Double, Word::Double(value)) => value,
            (Format::Double, Word::Unread(register)) => self.load_register(register, F64, Word::Double),
            (Format::Double, _) => {
                let bits = self.integer(word);
                self.cast(F64, bits)
            }
        }
    }

    /// Something that is 0 exactly where `word` is.
    pub fn condition(&mut self, word: Word) -> Value {
        if let Word::Flag(value) = word { value } else { self.integer(word) }
    }

    /// The low half, as an integer or a float.
    fn low(&mut self, word: Word) -> Value {
        if let Word::Low(value) | Word::Boxed(value) = word {
            return value;
        }
        let whole = self.integer(word);
        self.builder.ins().ireduce(I32, whole)
    }

    pub fn cast(&mut self, to: Type, value: Value) -> Value {
        if self.builder.func.dfg.value_type(value) == to {
            value
        } else {
            self.builder.ins().bitcast(to, MemFlagsData::new(), value)
        }
    }

    fn load_register(&mut self, register: Register, kind: Type, form: fn(Value) -> Word) -> Value {
        let value = self.builder.ins().load(kind, TRUSTED, self.registers, offset_of_register(register));
        self.known.insert(register, form(value));
        value
    }

    /// The host's address for an access, and its step.
    fn access(&mut self, address: Word, bytes: u8, needed: Protection) -> Value {
        let (address, size_bits) = (self.integer(address), bytes.ilog2());
        // The rotation takes a misaligned address far beyond the table's end, so one test serves for both.
        let rotated = if bytes > 1 { self.builder.ins().rotr_imm_u(address, i64::from(size_bits)) } else { address };
        let page = self.builder.ins().ushr_imm_u(rotated, i64::from(PAGE.ilog2() - size_bits));
        let pages = self.in_frame(offset_of!(Frame, pages));
        let is_in_table = self.builder.ins().icmp(IntCC::UnsignedLessThan, page, pages);
        self.guard(is_in_table);

        let offset = self.builder.ins().ishl_imm_u(page, i64::from(size_of::<u64>().ilog2()));
        let place = self.builder.ins().iadd(self.table, offset);
        let entry = self.builder.ins().load(I64, TRUSTED, place, 0);
        let is_allowed = self.builder.ins().band_imm_u(entry, i64::from(needed.0));
        self.guard(is_allowed);

        if let Some(step) = self.step {
            self.write_step(step, address);
        }
        let distance = self.builder.ins().band_imm_s(entry, -(PAGE as i64));
        let frames = self.in_frame(offset_of!(Frame, frames));
        let base = self.builder.ins().iadd(distance, frames);
        self.builder.ins().iadd(base, address)
    }

    fn write_step(&mut self, step: Step, address: Value) {
        let (place, mut packed) =
            (self.builder.use_var(self.carried.next_step), self.integer(Word::Constant(step.packed())));
        if !std::mem::replace(&mut self.has_stepped, true) {
            let (delay, zero) = (self.builder.use_var(self.carried.delay), self.integer(Word::Constant(0)));
            packed = self.builder.ins().iadd(packed, delay);
            self.builder.def_var(self.carried.delay, zero);
        }
        self.builder.ins().store(TRUSTED, address, place, 0);
        self.builder.ins().store(TRUSTED, packed, place, size_of::<u64>() as i32);
        self.add_to(self.carried.next_step, size_of::<Step>() as i64);
    }
}

fn offset_of_register(register: Register) -> i32 {
    i32::from(register) * size_of::<u64>() as i32
}

fn integer_type(bytes: u8) -> Type {
    Type::int_with_byte_size(bytes.into()).expect("an access has 1, 2, 4 or 8 bytes")
}

impl Datapath for Emitter<'_, '_> {
    type Word = Word;
    type Trap = Unsupported;

    fn constant(&mut self, value: u64) -> Word {
        Word::Constant(value)
    }

    /// An integer register is loaded at once. What form a float register is wanted in shows only later.
    fn read(&mut self, register: Register) -> Word {
        match self.known.get(&register) {
            _ if register == ZERO => Word::Constant(0),
            Some(&word) => word,
            None if (F0..FFLAGS).contains(&register) => Word::Unread(register),
            None => Word::Integer(self.load_register(register, I64, Word::Integer)),
        }
    }

    fn write(&mut self, register: Register, word: Word) {
        if register == ZERO {
            return;
        }
        let (offset, was_boxed) =
            (offset_of_register(register), matches!(self.known.get(&register), Some(Word::Boxed(_))));
        let word = if let Word::Unread(_) = word { Word::Integer(self.integer(word)) } else { word };
        let value = if let Word::Boxed(value) | Word::Double(value) = word { value } else { self.integer(word) };
        self.builder.ins().store(TRUSTED, value, self.registers, offset);
        if matches!(word, Word::Boxed(_)) && !was_boxed {
            let ones = self.builder.ins().iconst(I32, i64::from(u32::MAX));
            self.builder.ins().store(TRUSTED, ones, self.registers, offset + 4);
        }
        self.known.insert(register, word);
    }

    fn binary(&mut self, op: Binary, a: Word, b: Word) -> Word {
        let (a, b) = match (op, a, b) {
            (_, Word::Constant(a), Word::Constant(b)) => return Word::Constant(op.of(a, b)),
            (Binary::Add, word, Word::Constant(0)) | (Binary::Add, Word::Constant(0), word) => return word,
            (Binary::NotEqual, Word::Flag(_), Word::Constant(0)) => return a,
            _ => (self.integer(a), self.integer(b)),
        };
        let ins = self.builder.ins();
        Word::Integer(match op {
            Binary::Add => ins.iadd(a, b),
            Binary::Sub => ins.isub(a, b),
            Binary::And => ins.band(a, b),
            Binary::Or => ins.bor(a, b),
            Binary::Xor => ins.bxor(a, b),
            Binary::ShiftLeft => ins.ishl(a, b),
            Binary::ShiftRight => ins.ushr(a, b),
            Binary::ShiftRightSigned => ins.sshr(a, b),
            Binary::RotateRight => ins.rotr(a, b),
            Binary::Mul => ins.imul(a, b),
            Binary::MulHigh => ins.umulhi(a, b),
            Binary::MulHighSigned => ins.smulhi(a, b),
            Binary::Div => ins.udiv(a, b),
            Binary::DivSigned => ins.sdiv(a, b),
            Binary::Equal => return Word::Flag(ins.icmp(IntCC::Equal, a, b)),
            Binary::NotEqual => return Word::Flag(ins.icmp(IntCC::NotEqual, a, b)),
            Binary::Less => return Word::Flag(ins.icmp(IntCC::UnsignedLessThan, a, b)),
            Binary::LessSigned => return Word::Flag(ins.icmp(IntCC::SignedLessThan, a, b)),
            Binary::AtLeast => return Word::Flag(ins.icmp(IntCC::UnsignedGreaterThanOrEqual, a, b)),
            Binary::AtLeastSigned => return Word::Flag(ins.icmp(IntCC::SignedGreaterThanOrEqual, a, b)),
        })
    }

    fn unary(&mut self, op: Unary, word: Word) -> Word {
        let a = match (op, word) {
            (_, Word::Constant(a)) => return Word::Constant(op.of(a)),
            (Unary::ZeroExtend(4), _) => return Word::Low(self.low(word)),
            (Unary::SignExtend(4), _) => {
                let low = self.low(word);
                let low = self.cast(I32, low);
                return Word::Integer(self.builder.ins().sextend(I64, low));
            }
            _ => self.integer(word),
        };
        let mut narrow = |bytes| self.builder.ins().ireduce(integer_type(bytes), a);
        let a = if let Unary::SignExtend(bytes) | Unary::ZeroExtend(bytes) = op { narrow(bytes) } else { a };
        let ins = self.builder.ins();
        Word::Integer(match op {
            Unary::SignExtend(_) => ins.sextend(I64, a),
            Unary::ZeroExtend(_) => ins.uextend(I64, a),
            Unary::LeadingZeros => ins.clz(a),
            Unary::TrailingZeros => ins.ctz(a),
            Unary::CountOnes => ins.popcnt(a),
            Unary::SwapBytes => ins.bswap(a),
        })
    }

    fn select(&mut self, condition: Word, then: Word, otherwise: Word) -> Word {
        if let Word::Constant(condition) = condition {
            return if condition != 0 { then } else { otherwise };
        }
        let (condition, then, otherwise) = (self.condition(condition), self.integer(then), self.integer(otherwise));
        Word::Integer(self.builder.ins().select(condition, then, otherwise))
    }

    fn load(&mut self, address: Word, bytes: u8) -> Result<Word, Unsupported> {
        let place = self.access(address, bytes, Protection::READ);
        let value = self.builder.ins().load(integer_type(bytes), MemFlagsData::new().with_notrap(), place, 0);
        Ok(match bytes {
            8 => Word::Integer(value),
            4 => Word::Low(value),
            _ => Word::Integer(self.builder.ins().uextend(I64, value)),
        })
    }

    fn store(&mut self, address: Word, bytes: u8, word: Word) -> Result<(), Unsupported> {
        let value = match (bytes, word) {
            (8, Word::Double(value)) => value,
            (8, _) => self.integer(word),
            (4, Word::Unread(register)) => {
                self.builder.ins().load(I32, TRUSTED, self.registers, offset_of_register(register))
            }
            (4, _) => self.low(word),
            _ => {
                let whole = self.integer(word);
                self.builder.ins().ireduce(integer_type(bytes), whole)
            }
        };
        let place = self.access(address, bytes, Protection::WRITE);
        self.builder.ins().store(MemFlagsData::new().with_notrap(), value, place, 0);
        Ok(())
    }

    fn nan_box(&mut self, bits: Word) -> Word {
        Word::Boxed(self.low(bits))
    }

    fn unbox(&mut self, register: Word) -> Word {
        let (is_boxed, low) = match register {
            Word::Boxed(value) => return Word::Low(value),
            Word::Unread(register) => {
                let high = self.builder.ins().load(I32, TRUSTED, self.registers, offset_of_register(register) + 4);
                let is_boxed = self.builder.ins().icmp_imm_u(IntCC::Equal, high, i64::from(u32::MAX));
                (is_boxed, self.load_register(register, F32, Word::Boxed))
            }
            _ => {
                let is_boxed = self.binary(Binary::AtLeast, register, Word::Constant(NAN_BOX));
                (self.condition(is_boxed), self.low(register))
            }
        };
        self.guard(is_boxed);
        Word::Low(low)
    }

    fn float(&mut self, op: FloatOp, format: Format, mode: u8, operands: [Word; 3]) -> Result<Word, Unsupported> {
        self.on_host_floats(op, format, mode, operands)
    }
}
