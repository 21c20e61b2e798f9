//! Basic blocks, decoded and timed.

use std::{cell::OnceCell, sync::Arc};

use super::decode::{decode, length};
use super::executor::Settings;
use super::instruction::{Instruction, Op, Special};
use super::memory::Memory;
use super::polling::is_poll;
use crate::program::{Action, BlockTimer, Class, Cycle, OperationTiming, PipelineState, Site, Step, TracedInstruction};

/// The most instructions in a block.
pub const LONGEST_BLOCK: usize = 64;

/// A block's place in its executor.
pub type BlockId = u32;

/// Straight-line code that is entered with a given [`PipelineState`], so that all its cycles are constants.
pub struct Block {
    pub address: u64,
    /// The address after its last instruction.
    pub end: u64,
    pub state: PipelineState,
    pub instructions: Box<[Timed]>,
    /// It is one instruction, which the executor leaves to its caller.
    pub is_special: bool,
    /// The executor tells its caller before each run of it, so it is never translated.
    pub is_watched: bool,
    /// The cycles after its last step.
    pub tail: Cycle,
    /// Its cycles of computing, and in the high half those of waiting for L1. One addition counts both.
    pub cycles: u64,
    /// The state that it leaves, without and with its last branch taken.
    pub exits: [PipelineState; 2],
    /// The blocks that have followed it, each with its address and whether a branch was taken to it.
    pub successors: Vec<(u64, bool, BlockId)>,
    /// Its instructions as a trace holds them, once one is recorded.
    pub traced: OnceCell<Arc<[TracedInstruction]>>,
}

/// An instruction in its block.
pub struct Timed {
    pub instruction: Instruction,
    pub pc: u64,
    /// For a load or a store: its step without the address, delayed by the cycles since the block's last.
    pub step: Step,
    pub timing: OperationTiming,
}

/// The instruction at `pc`.
pub fn fetch(memory: &mut Memory, pc: u64) -> Instruction {
    let mut bits = || {
        let low = memory.fetch(pc)?;
        Some(if length(low) == 4 { low | memory.fetch(pc + 2)? << 16 } else { low })
    };
    bits().map_or(Instruction::new(Op::Special(Special::Unfetchable)), decode)
}

impl Block {
    pub fn read(
        memory: &mut Memory,
        address: u64,
        state: PipelineState,
        timer: &mut dyn BlockTimer,
        settings: Settings,
    ) -> Self {
        let (mut code, mut end, mut is_special) = (Vec::new(), address, false);
        while code.len() < LONGEST_BLOCK && !is_special {
            let instruction = fetch(memory, end);
            if needs_its_turn(memory, end, &instruction, settings) {
                if !code.is_empty() {
                    break;
                }
                is_special = true;
            }
            code.push((end, instruction));
            end = end.wrapping_add(instruction.length.into());
            if instruction.transfer().is_some() {
                break;
            }
        }

        let operations: Vec<_> = code.iter().map(|(pc, instruction)| instruction.operation(*pc)).collect();
        let (timing, has_steps) = (timer.time(state, &operations), timer.needs().accesses);
        let (mut tail, mut cycles) = (0, 0);
        let timed = |((pc, instruction), timing): ((u64, Instruction), OperationTiming)| {
            let action = if instruction.class() == Class::Store { Action::Store } else { Action::Load };
            let size = instruction.access_size();
            let step = Step::new(action, 0).at(Site::at(pc)).sized(size.unwrap_or(0)).timed(&timing);
            tail += timing.before;
            let delay = if has_steps && size.is_some() { std::mem::take(&mut tail) } else { 0 };
            tail += timing.after;
            cycles += timing.compute() + (timing.l1 << 32);
            Timed { instruction, pc, step: step.delayed(delay), timing }
        };
        let instructions = code.into_iter().zip(timing.operations).map(timed).collect();
        Self {
            address,
            end,
            state,
            instructions,
            is_special,
            is_watched: false,
            tail,
            cycles,
            exits: timing.exits,
            successors: Vec::new(),
            traced: OnceCell::new(),
        }
    }

    #[inline(always)]
    pub fn last(&self) -> &Timed {
        &self.instructions[self.instructions.len() - 1]
    }

    /// The block at `pc`, if that has followed this one in the same way before.
    #[inline(always)]
    pub fn successor(&self, pc: u64, is_taken: bool) -> Option<BlockId> {
        self.successors.iter().find(|known| (known.0, known.1) == (pc, is_taken)).map(|known| known.2)
    }

    /// Where it goes without and with its last branch taken, as far as that is known beforehand.
    pub fn fixed_targets(&self) -> [Option<u64>; 2] {
        let &Timed { instruction, pc, .. } = self.last();
        let target = pc.wrapping_add(instruction.offset());
        match instruction.op {
            Op::Jalr => [None, None],
            Op::Jal => [None, Some(target)],
            _ => [Some(self.end), instruction.transfer().map(|_| target)],
        }
    }
}

/// Whether an instruction could see another core or the clock, so that it must not be run ahead of its time.
fn needs_its_turn(memory: &mut Memory, pc: u64, instruction: &Instruction, settings: Settings) -> bool {
    match instruction.class() {
        _ if matches!(instruction.op, Op::Special(_)) => true,
        Class::Load | Class::Store if settings.is_lockstep || settings.ordered.contains(&Some(Site::at(pc))) => true,
        Class::Load => settings.has_threads && is_poll(memory, pc, instruction),
        _ => false,
    }
}
