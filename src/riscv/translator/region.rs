//! Writes a region: its ways in and out, and what each block does beside its instructions.

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{self, InstBuilder, JumpTableData, Value};
use cranelift_frontend::FunctionBuilder;
use rustc_hash::FxHashMap;

use super::Resume;
use super::emitter::{Carried, Emitter, TRUSTED, Word};
use super::native::Frame;
use crate::program::{Branch, Needs, Site, Step, Transfer};
use crate::riscv::block::{Block, BlockId, Timed};
use crate::riscv::datapath::{Binary, Datapath};
use crate::riscv::semantics::{Flow, execute};

/// Writes the function for `region`. Its third parameter says at which of the blocks to start.
pub fn write(builder: &mut FunctionBuilder, region: &[BlockId], blocks: &[Block], needs: Needs, tracks_flags: bool) {
    let start = builder.create_block();
    builder.append_block_params_for_function_params(start);
    builder.switch_to_block(start);
    let &[registers, frame, place] = builder.block_params(start) else { unreachable!("a region has three parameters") };

    let carried = Carried::declare(builder);
    for (variable, offset) in carried.in_frame() {
        let value = builder.ins().load(I64, TRUSTED, frame, offset);
        builder.def_var(variable, value);
    }
    let table = builder.ins().load(I64, TRUSTED, frame, offset_of!(Frame, table) as i32);
    let labels: Vec<_> = region.iter().map(|_| builder.create_block()).collect();
    let calls: Vec<_> = labels.iter().map(|&label| builder.func.dfg.block_call(label, &[])).collect();
    let default = builder.func.dfg.block_call(labels[0], &[]);
    let entries = builder.create_jump_table(JumpTableData::new(default, &calls));
    builder.ins().br_table(place, entries);

    let exit = builder.create_block();
    let resume = builder.append_block_param(exit, I64);
    let emitter = Emitter::new(builder, [registers, frame, table], carried, exit, tracks_flags);
    let mut writer = Writer { emitter, labels: region.iter().copied().zip(labels).collect(), needs };
    region.iter().for_each(|&id| writer.block(id, &blocks[id as usize]));

    builder.switch_to_block(exit);
    for (variable, offset) in carried.in_frame() {
        let value = builder.use_var(variable);
        builder.ins().store(TRUSTED, value, frame, offset);
    }
    builder.ins().return_(&[resume]);
}

struct Writer<'a, 'b> {
    emitter: Emitter<'a, 'b>,
    labels: FxHashMap<BlockId, ir::Block>,
    needs: Needs,
}

impl Writer<'_, '_> {
    fn block(&mut self, id: BlockId, block: &Block) {
        let e = &mut self.emitter;
        e.begin_block(self.labels[&id]);
        let fuel = e.builder.use_var(e.carried.fuel);
        let has_fuel = e.builder.ins().icmp_imm_s(IntCC::SignedGreaterThan, fuel, 0);
        e.begin_instruction(Resume::At(id), None);
        e.guard(has_fuel);

        e.add_to(e.carried.fuel, -(block.instructions.len() as i64));
        let runs = e.in_frame(offset_of!(Frame, runs));
        self.count(runs, id as usize * size_of::<u64>(), 1);
        self.count(self.emitter.frame, offset_of!(Frame, cycles), block.cycles);

        let mut flow = Flow::Next;
        for (place, Timed { instruction, pc, step, .. }) in block.instructions.iter().enumerate() {
            self.emitter.begin_instruction(Resume::Inside(id, place), self.needs.accesses.then_some(*step));
            match execute(&mut self.emitter, instruction, *pc) {
                Ok(next) => flow = next,
                Err(_) => return self.emitter.leave(Resume::Inside(id, place)),
            }
        }
        self.emitter.add_to(self.emitter.carried.delay, block.tail as i64);
        self.end_block(id, block, flow);
    }

    fn end_block(&mut self, id: BlockId, block: &Block, flow: Flow<Word>) {
        let &Timed { instruction, pc, .. } = block.last();
        let fixed = |is_taken: bool| {
            let target = block.fixed_targets()[usize::from(is_taken)];
            target.and_then(|target| block.successor(target, is_taken)).expect("the executor links a region's branches")
        };
        match flow {
            Flow::Next => self.go_to(fixed(false)),
            Flow::BranchIf(condition) => {
                let ways = [Transfer::NotTaken, Transfer::Taken]
                    .map(|transfer| (transfer, self.emitter.builder.create_block()));
                let condition = self.emitter.condition(condition);
                self.emitter.builder.ins().brif(condition, ways[1].1, &[], ways[0].1, &[]);
                for (transfer, label) in ways {
                    self.emitter.continue_at(label);
                    self.log_branch(transfer, pc, Word::Constant(pc.wrapping_add(instruction.offset())));
                    self.go_to(fixed(transfer == Transfer::Taken));
                }
            }
            Flow::Jump(target) => {
                self.log_branch(instruction.transfer().expect("a jump is a transfer"), pc, target);
                self.jump(id, block, target);
            }
        }
    }

    /// Tries the targets that the jump has had so far.
    fn jump(&mut self, id: BlockId, block: &Block, target: Word) {
        for &(address, _, next) in &block.successors {
            match self.emitter.binary(Binary::Equal, target, Word::Constant(address)) {
                Word::Constant(0) => {}
                Word::Constant(_) => return self.go_to(next),
                is_there => {
                    let e = &mut self.emitter;
                    let (is_there, there, elsewhere) =
                        (e.condition(is_there), e.builder.create_block(), e.builder.create_block());
                    e.builder.ins().brif(is_there, there, &[], elsewhere, &[]);
                    e.continue_at(there);
                    self.go_to(next);
                    self.emitter.continue_at(elsewhere);
                }
            }
        }
        let e = &mut self.emitter;
        let target = e.integer(target);
        e.builder.ins().store(TRUSTED, target, e.frame, offset_of!(Frame, target) as i32);
        e.leave(Resume::AfterJump(id));
    }

    fn go_to(&mut self, id: BlockId) {
        match self.labels.get(&id) {
            Some(&label) => drop(self.emitter.builder.ins().jump(label, &[])),
            None => self.emitter.leave(Resume::At(id)),
        }
    }

    /// Appends a [`Branch`] to the chunk.
    fn log_branch(&mut self, transfer: Transfer, pc: u64, target: Word) {
        if !self.needs.branches {
            return;
        }
        let e = &mut self.emitter;
        let site = e.binary(Binary::ShiftRight, target, Word::Constant(1));
        let site = e.binary(Binary::And, site, Word::Constant(Branch::TARGET_MASK));
        let site = e.binary(Binary::ShiftLeft, site, Word::Constant(Branch::TARGET_SHIFT.into()));
        let known =
            e.binary(Binary::Add, site, Word::Constant(Branch::new(transfer, Site::at(pc), Site::default(), 0).0));

        let (next_step, first_step) =
            (e.builder.use_var(e.carried.next_step), e.in_frame(offset_of!(Frame, first_step)));
        let bytes = e.binary(Binary::Sub, Word::Integer(next_step), Word::Integer(first_step));
        let step =
            e.binary(Binary::ShiftLeft, bytes, Word::Constant((Branch::STEP_SHIFT - size_of::<Step>().ilog2()).into()));
        let branch = e.binary(Binary::Add, step, known);
        let (branch, place) = (e.integer(branch), e.builder.use_var(e.carried.next_branch));
        e.builder.ins().store(TRUSTED, branch, place, 0);
        e.add_to(e.carried.next_branch, size_of::<Branch>() as i64);
    }

    /// Adds to a word in memory.
    fn count(&mut self, base: Value, offset: usize, more: u64) {
        let builder = &mut self.emitter.builder;
        let old = builder.ins().load(I64, TRUSTED, base, offset as i32);
        let new = builder.ins().iadd_imm_s(old, more as i64);
        builder.ins().store(TRUSTED, new, base, offset as i32);
    }
}
