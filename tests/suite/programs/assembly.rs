//! Just enough of an assembler and a linker for tests that need no compiler.

use tilesim::machine::{Config, Machine};
use tilesim::process::{Executable, Options, Outcome, Process};

/// Where the code starts, and where the data.
pub const TEXT: u64 = 0x10000;
pub const DATA: u64 = 0x20_0000;
pub const A0: u32 = 10;

/// Machine code.
#[derive(Clone, Default)]
pub struct Code(pub Vec<u8>);

impl Code {
    pub fn word(&mut self, bits: u32) -> &mut Self {
        self.0.extend(bits.to_le_bytes());
        self
    }

    pub fn half(&mut self, bits: u32) -> &mut Self {
        self.0.extend((bits as u16).to_le_bytes());
        self
    }

    pub fn append(&mut self, other: &Self) -> &mut Self {
        self.0.extend(&other.0);
        self
    }

    pub fn size(&self) -> i32 {
        self.0.len() as i32
    }

    pub fn r_type(&mut self, [opcode, funct3, funct7]: [u32; 3], rd: u32, rs1: u32, rs2: u32) -> &mut Self {
        self.word(funct7 << 25 | rs2 << 20 | rs1 << 15 | funct3 << 12 | rd << 7 | opcode)
    }

    pub fn i_type(&mut self, [opcode, funct3]: [u32; 2], rd: u32, rs1: u32, immediate: i32) -> &mut Self {
        self.word((immediate as u32) << 20 | rs1 << 15 | funct3 << 12 | rd << 7 | opcode)
    }

    pub fn store(&mut self, [opcode, funct3]: [u32; 2], value: u32, base: u32, offset: i32) -> &mut Self {
        self.r_type([opcode, funct3, offset as u32 >> 5 & 0x7f], offset as u32 & 31, base, value)
    }

    pub fn branch(&mut self, funct3: u32, rs1: u32, rs2: u32, offset: i32) -> &mut Self {
        let bits = offset as u32;
        self.r_type([0x63, funct3, bits >> 6 & 0x40 | bits >> 5 & 0x3f], bits & 0x1e | bits >> 11 & 1, rs1, rs2)
    }

    pub fn addi(&mut self, rd: u32, rs1: u32, immediate: i32) -> &mut Self {
        self.i_type([0x13, 0], rd, rs1, immediate)
    }

    /// Builds `value` 11 bits at a time.
    pub fn set(&mut self, rd: u32, value: u64) -> &mut Self {
        if (-2048..2048).contains(&(value as i64)) {
            return self.addi(rd, 0, value as i32);
        }
        self.set(rd, (value as i64 >> 11) as u64).i_type([0x13, 1], rd, rd, 11).addi(rd, rd, value as i32 & 0x7ff)
    }

    pub fn system_call(&mut self, number: u64, arguments: &[u64]) -> &mut Self {
        (A0..).zip(arguments).for_each(|(register, &value)| _ = self.set(register, value));
        self.set(17, number).word(0x73)
    }

    pub fn exit(&mut self, code: u64) -> &mut Self {
        self.system_call(94, &[code])
    }

    /// A static executable with this code, and with `data` that can be written.
    pub fn link(&self, data: &[u8]) -> Vec<u8> {
        let data_offset = (0x1000 + self.0.len() as u64).next_multiple_of(0x1000);
        let mut words =
            vec![0x0001_0102_464c_457f, 0, 1 << 32 | 243 << 16 | 2, TEXT, 64, 0, 56 << 48 | 64 << 32 | 5, 2];
        for (flags, offset, address, size) in [(5, 0x1000, TEXT, self.0.len()), (6, data_offset, DATA, data.len())] {
            words.extend([flags << 32 | 1, offset, address, address, size as u64, size as u64, 0x1000]);
        }
        let mut file: Vec<u8> = words.into_iter().flat_map(u64::to_le_bytes).collect();
        for (offset, contents) in [(0x1000, &self.0[..]), (data_offset as usize, data)] {
            file.resize(offset, 0);
            file.extend(contents);
        }
        file
    }
}

/// Runs an executable, and also returns all that the machine has counted.
pub fn run(file: &[u8], config: &Config, options: Options) -> tilesim::Result<(Outcome, String)> {
    let mut machine = Machine::new(config, config.gpes())?;
    let outcome = Process::new(&Executable::parse("test", file)?, options)?.run(&mut machine, &())?;
    Ok((outcome, format!("{:?}", machine.phases())))
}
