//! Compiles regions and calls them. This is the simulator's only unsafe code.
//!
//! Translated code reaches four things through raw pointers:
//!
//! - the hart's registers, at a `u8` index into 256;
//! - guest memory, at an aligned address that it has looked up in the page table, as `Memory::load` would;
//! - the chunk's spare capacity, which has room for a step and a branch for each instruction that the fuel allows;
//! - the counter of each block that it was made from.
#![allow(unsafe_code)]

use cranelift_codegen::ir::{AbiParam, types};
use cranelift_codegen::settings::{self, Configurable};
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext};
use cranelift_jit::{JITBuilder, JITModule};
use cranelift_module::{Module, default_libcall_names};

use super::Resume;
use crate::program::{Branch, Chunk, Cycle, Step};
use crate::riscv::block::{BlockId, LONGEST_BLOCK};
use crate::riscv::{Hart, Memory};

/// What translated code is given beside the registers, and leaves when it stops.
#[repr(C)]
pub struct Frame {
    pub table: *const u64,
    pub pages: usize,
    pub frames: *mut u8,
    pub runs: *mut u64,
    pub first_step: *mut Step,
    pub next_step: *mut Step,
    pub next_branch: *mut Branch,
    pub delay: Cycle,
    pub cycles: u64,
    pub fuel: i64,
    /// The target of its last indirect jump.
    pub target: u64,
}

/// Takes the registers, the frame, and the place in its region of the block to start at.
type Function = unsafe extern "C" fn(*mut u64, *mut Frame, u32) -> u64;

/// A way into translated code. It is valid for as long as the [`Code`] that gave it.
#[derive(Clone, Copy)]
pub struct Entry(Function, u32);

impl Resume {
    const AT: u32 = u32::MAX;
    const AFTER_JUMP: u32 = u32::MAX - 1;

    /// As translated code returns it.
    pub(super) fn encode(self) -> u64 {
        let (block, place) = match self {
            Self::At(block) => (block, Self::AT),
            Self::AfterJump(block) => (block, Self::AFTER_JUMP),
            Self::Inside(block, place) => (block, place as u32),
        };
        u64::from(block) << 32 | u64::from(place)
    }

    #[inline(always)]
    fn decode(word: u64) -> Self {
        let block = (word >> 32) as BlockId;
        match word as u32 {
            Self::AT => Self::At(block),
            Self::AFTER_JUMP => Self::AfterJump(block),
            place => Self::Inside(block, place as usize),
        }
    }
}

/// The host code of all regions. It sets nothing up until there is a first.
#[derive(Default)]
pub struct Code(Option<JITModule>);

impl Code {
    /// Compiles what `write` writes, and returns its `count` entries; none where the host cannot compile it.
    pub fn add(&mut self, count: usize, write: impl FnOnce(&mut FunctionBuilder)) -> impl Iterator<Item = Entry> {
        let function = self.compile(write);
        (0..count as u32).filter_map(move |place| Some(Entry(function?, place)))
    }

    fn compile(&mut self, write: impl FnOnce(&mut FunctionBuilder)) -> Option<Function> {
        if self.0.is_none() {
            let mut flags = settings::builder();
            let verifies = if cfg!(debug_assertions) { "true" } else { "false" };
            flags.set("enable_verifier", verifies).expect("Cranelift has this setting");
            let host = cranelift_native::builder().ok()?.finish(settings::Flags::new(flags)).ok()?;
            let is_like_guest = host.pointer_bytes() == 8 && cfg!(target_endian = "little");
            self.0 = is_like_guest.then(|| JITModule::new(JITBuilder::with_isa(host, default_libcall_names())));
        }
        let module = self.0.as_mut()?;
        let mut context = module.make_context();
        context.func.signature.params = [types::I64, types::I64, types::I32].map(AbiParam::new).into();
        context.func.signature.returns = vec![AbiParam::new(types::I64)];
        let mut scratch = FunctionBuilderContext::new();
        let mut builder = FunctionBuilder::new(&mut context.func, &mut scratch);
        write(&mut builder);
        builder.seal_all_blocks();
        builder.finalize(module.target_config());

        let id = module.declare_anonymous_function(&context.func.signature).ok()?;
        module.define_function(id, &mut context).expect("a region is valid code");
        module.finalize_definitions().ok()?;
        // SAFETY: it was compiled with this signature, in the host's calling convention.
        Some(unsafe { std::mem::transmute::<*const u8, Function>(module.get_finalized_function(id)) })
    }

    /// `entry` is one of its own, `runs` has a counter for each block translated so far, and there is `fuel`.
    #[inline(always)]
    #[allow(clippy::too_many_arguments, reason = "they are all that translated code can reach")]
    pub fn call(
        &self,
        Entry(function, place): Entry,
        hart: &mut Hart,
        memory: &mut Memory,
        chunk: &mut Chunk,
        runs: &mut [u64],
        fuel: &mut i64,
        cycles: &mut u64,
    ) -> Resume {
        let room = *fuel as usize + LONGEST_BLOCK;
        chunk.steps.reserve(room);
        chunk.branches.reserve(room);
        let (first_step, first_branch) = (chunk.steps.as_mut_ptr(), chunk.branches.as_mut_ptr());
        let mut frame = Frame {
            table: memory.table.as_ptr(),
            pages: memory.table.len(),
            frames: memory.frames.as_mut_ptr(),
            runs: runs.as_mut_ptr(),
            first_step,
            next_step: first_step.wrapping_add(chunk.steps.len()),
            next_branch: first_branch.wrapping_add(chunk.branches.len()),
            delay: chunk.delay,
            cycles: *cycles,
            fuel: *fuel,
            target: 0,
        };
        // SAFETY: the code keeps to what the top of this file lists, all of which is borrowed here, and it has written
        // every step and branch up to the pointers that it leaves.
        let resume = unsafe {
            let resume = function(hart.registers.as_mut_ptr(), &raw mut frame, place);
            chunk.steps.set_len(frame.next_step.offset_from_unsigned(first_step));
            chunk.branches.set_len(frame.next_branch.offset_from_unsigned(first_branch));
            resume
        };
        (chunk.delay, *cycles, *fuel, hart.pc) = (frame.delay, frame.cycles, frame.fuel, frame.target);
        Resume::decode(resume)
    }
}

impl Drop for Code {
    fn drop(&mut self) {
        if let Some(module) = self.0.take() {
            // SAFETY: no call is under way, and the translator drops its entries with this.
            unsafe { module.free_memory() };
        }
    }
}
