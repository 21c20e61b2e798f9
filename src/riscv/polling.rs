//! Finds the loads with which a core waits for another, as in `while (!ready) {}`.
//!
//! Such a load is in a short loop that stores nothing, reads the same addresses each time round, and tests what it read.

use super::block::fetch;
use super::instruction::{Instruction, Op, SP, Special, ZERO};
use super::memory::Memory;
use crate::program::{Class, Transfer};

const LONGEST_LOOP: usize = 12;

/// A bit for each register.
type RegisterSet = u64;

pub fn is_poll(memory: &mut Memory, pc: u64, load: &Instruction) -> bool {
    // What is loaded through the stack pointer is nearly always a spilled register.
    load.rs1 != SP && has_polling_loop(memory, pc, pc + u64::from(load.length), &mut vec![*load])
}

/// Follows every way on from `pc`, where `path` has led from the load at `start`.
fn has_polling_loop(memory: &mut Memory, start: u64, pc: u64, path: &mut Vec<Instruction>) -> bool {
    if pc == start {
        return reads_fixed_addresses(path) && tests_first_load(path);
    }
    if path.len() == LONGEST_LOOP {
        return false;
    }
    let instruction = fetch(memory, pc);
    let (next, target) = (pc.wrapping_add(instruction.length.into()), pc.wrapping_add(instruction.offset()));
    let ways = match (instruction.op, instruction.transfer()) {
        (Op::Special(Special::Fence), _) => [Some(next), None],
        (Op::Special(_) | Op::Jalr, _) | (_, Some(Transfer::Call)) => return false,
        _ if instruction.class() == Class::Store => return false,
        (Op::Jal, _) => [Some(target), None],
        (_, transfer) => [Some(next), transfer.map(|_| target)],
    };
    path.push(instruction);
    let found = ways.into_iter().flatten().any(|way| has_polling_loop(memory, start, way, path));
    path.pop();
    found
}

fn reads_fixed_addresses(path: &[Instruction]) -> bool {
    let written = path.iter().fold(0, |set, instruction| set | 1 << instruction.rd);
    // The first time round shows which of the registers that it writes get the same value every time.
    let mut varying = path.iter().fold(written, spread);
    path.iter().all(|instruction| {
        let is_fixed = instruction.class() != Class::Load || !reads_any(instruction, varying);
        varying = spread(varying, instruction);
        is_fixed
    })
}

fn tests_first_load(path: &[Instruction]) -> bool {
    let mut loaded = 1 << path[0].rd;
    path[1..].iter().any(|instruction| {
        loaded = spread(loaded, instruction);
        instruction.transfer().is_some() && reads_any(instruction, loaded)
    })
}

/// The registers that depend on `set` once `instruction` has run.
fn spread(set: RegisterSet, instruction: &Instruction) -> RegisterSet {
    let result = u64::from(instruction.rd != ZERO) << instruction.rd;
    if reads_any(instruction, set) { set | result } else { set & !result }
}

fn reads_any(instruction: &Instruction, set: RegisterSet) -> bool {
    instruction.sources().any(|register| set >> register & 1 == 1)
}
