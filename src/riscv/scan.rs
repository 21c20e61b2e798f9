//! What can be told about code without running it.

use super::block::fetch;
use super::decode::{decode, field, length};
use super::instruction::{Instruction, Op, Service, Special, ZERO};
use super::memory::Memory;
use crate::program::Transfer;

/// What a program contains, whether or not it gets there.
#[derive(Clone, Copy, Debug, Default)]
pub struct Features {
    /// It can tell which float exceptions have accrued.
    pub reads_flags: bool,
    pub has_regions: bool,
    pub changes_modes: bool,
}

impl Features {
    /// Adds those of a section of code.
    pub fn scan(&mut self, mut code: &[u8]) {
        while let Some(bits) = first_word(code) {
            code = &code[length(bits).into()..];
            if matches!(field(bits, 6, 0), 0b1110011 | 0b0001011) {
                let instruction = decode(bits);
                self.has_regions |= instruction.op == Op::Special(Special::Tilesim(Service::BeginRegion));
                self.changes_modes |= instruction.op == Op::Special(Special::Tilesim(Service::SetModes));
                self.reads_flags |=
                    is_on_flags(&instruction) && instruction.rd != ZERO && !only_restores(&instruction, code);
            }
        }
    }
}

fn first_word(code: &[u8]) -> Option<u32> {
    code.first_chunk().copied().map(u32::from_le_bytes)
}

fn is_on_flags(instruction: &Instruction) -> bool {
    matches!(instruction.op, Op::Csrrw | Op::Csrrs | Op::Csrrc) && instruction.mode & 1 == 1
}

/// Compilers save the flags around a comparison that must raise none, and put them back unread.
fn only_restores(save: &Instruction, code: &[u8]) -> bool {
    let next = |n: usize| first_word(code.get(4 * n..)?).map(decode).filter(|instruction| instruction.length == 4);
    next(0).is_some_and(|comparison| {
        matches!(comparison.op, Op::Float(_)) && comparison.sources().all(|source| source != save.rd)
    }) && next(1).is_some_and(|restore| is_on_flags(&restore) && (restore.op, restore.rs1) == (Op::Csrrw, save.rd))
}

/// Whether `bits`, which we cannot run, belong to the vector extension.
pub fn is_vector(bits: u32) -> bool {
    match field(bits, 6, 0) {
        0b1010111 => true,
        0b0000111 | 0b0100111 => matches!(field(bits, 14, 12), 0 | 5..),
        0b1110011 => matches!(field(bits, 31, 20), 0x008..=0x00f | 0xc20..=0xc22),
        _ => false,
    }
}

/// Whether `address` could be a return address.
pub fn follows_call(memory: &mut Memory, address: u64) -> bool {
    [4, 2].into_iter().any(|length: u8| {
        let before = fetch(memory, address.wrapping_sub(length.into()));
        before.length == length && before.transfer() == Some(Transfer::Call)
    })
}
