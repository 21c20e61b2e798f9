//! Random programs that use all of RV64GC, Zba and Zbb, and print their registers and memory.
//!
//! The encodings are written out here from the RISC-V manual, and share nothing with the decoder.

use rand::RngExt;
use rand::seq::IndexedRandom;

use super::assembly::{Code, DATA};
use crate::support::Random;

/// The registers that random instructions leave alone. The first two point at the edge between two pages of data.
const SP: u32 = 2;
const BASE: u32 = 8;
const CONSTANTS: u32 = 3;
const TEMPORARY: u32 = 5;
/// It sums up results, so that few are lost by being overwritten.
const SUM: u32 = 30;
const ROUNDS_LEFT: u32 = 31;

/// The data has a page of constants, 2 KiB on each side of the edge, and room for the registers.
const EDGE: u64 = DATA + 0x2000;
const DATA_BYTES: usize = 0x3000;

const LOAD: [u32; 2] = [0x03, 3];
const FLOAT_LOAD: [u32; 2] = [0x07, 3];
const FLOAT: u32 = 0x53;
const FFLAGS: i32 = 1;
const FRM: i32 = 2;
const FCSR: i32 = 3;

/// An opcode, a `funct7`, and each `funct3` that goes with them.
const ON_REGISTERS: [(u32, u32, &[u32]); 12] = [
    (0x33, 0x00, &[0, 1, 2, 3, 4, 5, 6, 7]),
    (0x33, 0x01, &[0, 1, 2, 3, 4, 5, 6, 7]),
    (0x33, 0x05, &[4, 5, 6, 7]),
    (0x33, 0x10, &[2, 4, 6]),
    (0x33, 0x20, &[0, 4, 5, 6, 7]),
    (0x33, 0x30, &[1, 5]),
    (0x3b, 0x00, &[0, 1, 5]),
    (0x3b, 0x01, &[0, 4, 5, 6, 7]),
    (0x3b, 0x04, &[0]),
    (0x3b, 0x10, &[2, 4, 6]),
    (0x3b, 0x20, &[0, 5]),
    (0x3b, 0x30, &[1, 5]),
];

/// An opcode and a `funct3`, the fixed bits of the immediate, and the free ones.
#[rustfmt::skip]
const WITH_IMMEDIATE: [([u32; 2], i32, i32); 27] = [
    ([0x13, 0], 0, 0xfff), ([0x13, 2], 0, 0xfff), ([0x13, 3], 0, 0xfff), ([0x13, 4], 0, 0xfff), ([0x13, 6], 0, 0xfff),
    ([0x13, 7], 0, 0xfff), ([0x1b, 0], 0, 0xfff),
    ([0x13, 1], 0, 63), ([0x13, 5], 0, 63), ([0x13, 5], 0x400, 63), ([0x13, 5], 0x600, 63), ([0x1b, 1], 0x080, 63),
    ([0x1b, 1], 0, 31), ([0x1b, 5], 0, 31), ([0x1b, 5], 0x400, 31), ([0x1b, 5], 0x600, 31),
    ([0x13, 1], 0x600, 0), ([0x13, 1], 0x601, 0), ([0x13, 1], 0x602, 0), ([0x13, 1], 0x604, 0), ([0x13, 1], 0x605, 0),
    ([0x1b, 1], 0x600, 0), ([0x1b, 1], 0x601, 0), ([0x1b, 1], 0x602, 0),
    ([0x13, 5], 0x287, 0), ([0x13, 5], 0x6b8, 0), ([0x3b, 4], 0x080, 0),
];

/// Compressed instructions: the fixed bits, the free ones, and the place of a destination among x9 to x15 or 0.
#[rustfmt::skip]
const COMPRESSED: [(u32, u32, u32); 25] = [
    (0x0040, 0x1fa0, 2), (0x2000, 0x1c7c, 0), (0x4000, 0x1c60, 2), (0x6000, 0x1c60, 2),
    (0xa000, 0x1c7c, 0), (0xc000, 0x1c7c, 0), (0xe000, 0x1c7c, 0),
    (0x0401, 0x107c, 7), (0x2401, 0x107c, 7), (0x4401, 0x107c, 7), (0x6405, 0x1078, 7),
    (0x8005, 0x1478, 7), (0x8801, 0x107c, 7), (0x8c01, 0x007c, 7), (0x9c01, 0x003c, 7), (0x0001, 0, 0),
    (0x0406, 0x1078, 7), (0x2002, 0x1ffc, 0), (0x4402, 0x107c, 7), (0x6402, 0x107c, 7),
    (0x8406, 0x1078, 7), (0x840a, 0x1074, 7), (0xa002, 0x1ffc, 0), (0xc002, 0x1ffc, 0), (0xe002, 0x1ffc, 0),
];

pub struct Generator<'a> {
    pub random: &'a mut Random,
    /// Otherwise the program never looks at the float exceptions, and so they are not tracked.
    pub reads_flags: bool,
}

impl Generator<'_> {
    /// An executable that runs a loop of about `length` instructions for `rounds`.
    pub fn program(&mut self, length: usize, rounds: u64) -> Vec<u8> {
        let (mut code, mut body) = (Code::default(), Code::default());
        code.set(CONSTANTS, DATA + 0x800);
        for register in 0..32 {
            code.i_type(FLOAT_LOAD, register, CONSTANTS, self.place_of_constant());
            code.i_type(LOAD, if register == CONSTANTS { 0 } else { register }, CONSTANTS, self.place_of_constant());
        }
        code.set(SP, EDGE - 64).set(BASE, EDGE).set(ROUNDS_LEFT, rounds);
        (0..length).for_each(|_| _ = body.append(&self.instruction()));
        body.addi(ROUNDS_LEFT, ROUNDS_LEFT, -1);
        code.append(&body).branch(1, ROUNDS_LEFT, 0, -body.size());

        code.set(CONSTANTS, EDGE + 0x810);
        for register in 0..32 {
            code.store([0x23, 3], register, CONSTANTS, 8 * register as i32);
            code.store([0x27, 3], register, CONSTANTS, 256 + 8 * register as i32);
        }
        code.i_type([0x73, 2], SUM, 0, if self.reads_flags { FCSR } else { FRM }).store([0x23, 3], SUM, CONSTANTS, 512);
        code.system_call(64, &[1, EDGE - 0x800, 0x1220]).exit(0);
        code.link(&(0..DATA_BYTES / 8).flat_map(|_| self.value().to_le_bytes()).collect::<Vec<_>>())
    }

    /// One instruction, or a few that belong together.
    pub fn instruction(&mut self) -> Code {
        let (mut code, rd, [rs1, rs2]) = (Code::default(), self.destination(), [(); 2].map(|()| self.source()));
        match self.random.random_range(0..24) {
            0..4 => {
                let (opcode, funct7, choices) = self.one_of(&ON_REGISTERS);
                code.r_type([opcode, self.one_of(choices), funct7], rd, rs1, rs2);
            }
            4..7 => {
                let (kind, fixed, free) = self.one_of(&WITH_IMMEDIATE);
                // QEMU 7.2 gets `ctzw` of a zero word wrong, so its operand gets bit 31.
                if (kind, fixed) == ([0x1b, 1], 0x601) {
                    code.word(1 << 31 | TEMPORARY << 7 | 0x37).r_type([0x33, 6, 0], TEMPORARY, TEMPORARY, rs1);
                    code.i_type(kind, rd, TEMPORARY, fixed);
                } else {
                    code.i_type(kind, rd, rs1, fixed | free & self.value() as i32);
                }
            }
            7 => _ = code.word(self.value() as u32 & !0xfff | rd << 7 | self.one_of(&[0x17, 0x37])),
            8 => _ = code.i_type(LOAD, rd, CONSTANTS, self.place_of_constant()),
            9 | 10 => _ = code.i_type(FLOAT_LOAD, rs1, CONSTANTS, self.place_of_constant()),
            11 | 12 => self.access(&mut code, rd, rs1),
            13..19 => self.float(&mut code, rd, rs1, rs2),
            19 => self.control_register(&mut code, rd, rs1),
            20 | 21 => {
                let (fixed, free, place) = self.one_of(&COMPRESSED);
                let destination = if place == 0 { 0 } else { self.random.random_range(1..8) << place };
                code.half(fixed | free & self.random.random::<u32>() | destination);
            }
            22 => self.atomic(&mut code, rd, rs1),
            _ => self.skip(&mut code, rd, rs1, rs2),
        }
        if self.random.random_bool(0.5) {
            code.r_type([0x33, 2, 0x10], SUM, SUM, SUM).r_type([0x33, 0, 0], SUM, SUM, rd);
        }
        code
    }

    fn access(&mut self, code: &mut Code, rd: u32, register: u32) {
        let (near, far) = (self.random.random_range(-12..12), self.random.random_range(-2048..2048));
        let offset = self.one_of(&[near, far, near & !7, far & !7]);
        match self.random.random_range(0..6) {
            0 | 1 => code.i_type([0x03, self.random.random_range(0..7)], rd, BASE, offset),
            2 | 3 => code.store([0x23, self.random.random_range(0..4)], register, BASE, offset),
            4 => code.i_type([0x07, self.random.random_range(2..4)], register, BASE, offset),
            _ => code.store([0x27, self.random.random_range(2..4)], register, BASE, offset),
        };
    }

    fn float(&mut self, code: &mut Code, rd: u32, rs1: u32, rs2: u32) {
        let (fd, rs3, is_double) = (self.source(), self.source(), self.random.random_range(0..2));
        let mode = self.one_of(&[0, 1, 2, 3, 4, 7, 7, 7, 7, 7]);
        // Fresh operands keep most results from being NaNs.
        for register in [rs1, rs2, rs3].into_iter().take(self.random.random_range(0..5)) {
            code.i_type(FLOAT_LOAD, register, CONSTANTS, self.place_of_constant());
        }
        let [of_2, of_3, of_4] = [2, 3, 4].map(|count| self.random.random_range(0..count));
        let (funct5, funct3, destination, rs2) = match self.random.random_range(0..14) {
            0..4 => (of_4, mode, fd, rs2),
            4 => (0x04, of_3, fd, self.one_of(&[rs1, rs2])),
            5 => (0x05, of_2, fd, rs2),
            6 => (0x08, mode, fd, 1 - is_double),
            7 => (0x0b, mode, fd, 0),
            8 => (0x14, of_3, rd, rs2),
            9 => (0x18, mode, rd, of_4),
            10 => (0x1a, mode, fd, of_4),
            11 => self.one_of(&[(0x1c, of_2, rd, 0), (0x1e, 0, fd, 0)]),
            _ => (32 + rs3, mode, fd, rs2),
        };
        let opcode = if funct5 < 32 { FLOAT } else { 0x43 + 4 * of_4 };
        code.r_type([opcode, funct3, (funct5 % 32) << 2 | is_double], destination, rs1, rs2);
        if self.random.random_bool(0.5) {
            code.r_type([FLOAT, 0, 0x71], TEMPORARY, fd, 0).r_type([0x33, 0, 0], SUM, SUM, TEMPORARY);
        }
    }

    /// No reserved rounding mode can come of these.
    fn control_register(&mut self, code: &mut Code, rd: u32, rs1: u32) {
        let reader = if self.reads_flags { rd } else { 0 };
        match self.random.random_range(0..4) {
            0 => code.i_type([0x73, 5], rd, self.one_of(&[0, 0, 0, 1, 2, 3, 4]), FRM),
            1 => code.i_type([0x73, self.one_of(&[1, 2, 3, 5, 6, 7])], reader, rs1, FFLAGS),
            2 => code.i_type([0x73, 5], reader, self.one_of(&[0, 1]), FFLAGS),
            _ => code.i_type([0x73, self.one_of(&[3, 5, 6, 7])], reader, rs1, FCSR),
        };
    }

    fn atomic(&mut self, code: &mut Code, rd: u32, rs2: u32) {
        let (width, order) = (self.random.random_range(2..4), self.random.random_range(0..4));
        let mut atomic = |funct5: u32, rs2| _ = code.r_type([0x2f, width, funct5 << 2 | order], rd, BASE, rs2);
        match self.one_of(&[0, 1, 2, 3, 4, 8, 12, 16, 20, 24, 28]) {
            2 => [(2, 0), (3, rs2)].into_iter().for_each(|(funct5, rs2)| atomic(funct5, rs2)),
            funct5 => atomic(funct5, rs2),
        }
        code.word(self.one_of(&[0x0ff0_000f, 0x8330_000f, 0x0100_000f]));
    }

    /// A branch or a jump over one addition.
    fn skip(&mut self, code: &mut Code, rd: u32, rs1: u32, rs2: u32) {
        let here = TEMPORARY << 7 | 0x17;
        match self.random.random_range(0..10) {
            0 => code.word(8 << 20 | rd << 7 | 0x6f),
            1 => code.word(here).i_type([0x67, 0], rd, TEMPORARY, self.one_of(&[12, 13])),
            2 => code.word(here).addi(TEMPORARY, TEMPORARY, 14).half(self.one_of(&[0x8002, 0x9002]) | TEMPORARY << 7),
            3 => code.half(0xa019),
            4 => code.half(self.one_of(&[0xc019, 0xe019]) | (rs1 % 8) << 7),
            5 => code.half(0x6141).half(0x717d),
            _ => code.branch(self.one_of(&[0, 1, 4, 5, 6, 7]), rs1, rs2, 8),
        };
        code.addi(SUM, SUM, 77);
    }

    /// Bits that are special as an integer, as a single or as a double.
    pub fn value(&mut self) -> u64 {
        let (bits, shift): (u64, u32) = (self.random.random(), self.random.random_range(0..64));
        let sign = bits >> 63;
        let fraction = self.one_of(&[0, 0, 1, u64::MAX, 1 << 63, bits << shift, bits, bits]);
        let [single, double] = [(8, 23), (11, 52)].map(|(exponent_bits, fraction_bits)| {
            let (top, bias) = ((1 << exponent_bits) - 1, (1 << (exponent_bits - 1)) - 1);
            let near = bias + bits % 8 - 3;
            let exponents =
                [0, 1, top - 1, top, bias + 30 + bits % 3, bias + 62 + bits % 3, bits & top, near, near, near];
            (sign << exponent_bits | self.one_of(&exponents)) << fraction_bits
                | fraction >> (64 - fraction_bits)
                | fraction & 1
        });
        let (single, edge) = (single | u64::MAX << 32, self.one_of(&[0, 1 << 31, 1 << 32, u64::MAX << 31, 1 << 63]));
        self.one_of(&[
            single,
            single,
            single,
            double,
            double,
            double,
            edge,
            edge.wrapping_sub(1),
            (bits as i64 >> shift) as u64,
        ])
    }

    fn place_of_constant(&mut self) -> i32 {
        8 * self.random.random_range(-256..256)
    }

    /// Mostly among a few, so that instructions use each other's results.
    fn source(&mut self) -> u32 {
        let any = self.random.random_range(0..32);
        self.one_of(&[any, 9 + any % 4])
    }

    fn destination(&mut self) -> u32 {
        Some(self.source()).filter(|register| ![SP, BASE, CONSTANTS, SUM, ROUNDS_LEFT].contains(register)).unwrap_or(0)
    }

    pub fn one_of<T: Copy>(&mut self, choices: &[T]) -> T {
        *choices.choose(self.random).unwrap()
    }
}
