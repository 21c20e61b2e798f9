//! The `core` keys.

use super::MOST_CYCLES;
use super::values::PartNames;
use crate::machine::registry::Registered;
use crate::program::{Cycle, Extension};

/// The most cycles of a pipeline's latency or penalty.
const DEEPEST: Cycle = 100;

keys! {
    /// The `core` keys.
    #[derive(Copy, Hash)]
    pub struct CoreConfig {
        model: CoreModel = "pipelined", CoreModel::NAMES, ASSUMED, "A simple core waits for each access, and has no other hazard.";
        extension: Registered<Extension> = "none", PartNames, ASSUMED, "Custom instructions, which a program can add to the registry.";
        instruction_cycles: Cycle = 1, 1..=MOST_CYCLES, GEM5, "From one instruction to the next.";
        split_fetch_cycles: Cycle = 1, 0..=DEEPEST, GEM5, "Simple: added by an instruction that lies across a 4-byte boundary." if is_simple;
        spill_latency: Cycle = 3, 0..=MOST_CYCLES, GEM5, "Simple: added by a stack access in a trace of version 1, which has no address." if is_simple;
        float_latency: Cycle = 1, 1..=DEEPEST, GEM5, "Pipelined: from a float instruction to one that uses its result." if is_pipelined;
        divide_latency: Cycle = 12, 1..=DEEPEST, ASSUMED, "Pipelined: the same for a float division." if is_pipelined;
        sqrt_latency: Cycle = 12, 1..=DEEPEST, ASSUMED, "Pipelined: the same for a square root." if is_pipelined;
        multiply_latency: Cycle = 3, 1..=DEEPEST, GEM5, "Pipelined: from one integer multiplication to another that uses its result." if is_pipelined;
        int_divide_latency: Cycle = 9, 1..=DEEPEST, GEM5, "Pipelined: from one integer division to the next." if is_pipelined;
        load_use_penalty: Cycle = 0, 0..=DEEPEST, GEM5, "Pipelined: added to the hit latency before a loaded value can be used." if is_pipelined;
        access_interval: Cycle = 2, 1..=DEEPEST, FITTED, "Pipelined: from one access to the next, at least." if is_pipelined;
        outstanding: usize = 2, 1..=16, GEM5, "Pipelined: loads and stores under way at once, misses among them." if is_pipelined;
        store_buffer: usize = 5, 0..=64, GEM5, "Pipelined: stores that the core can go past before L1 has taken them." if is_pipelined;
        taken_penalty: Cycle = 3, 0..=DEEPEST, FITTED, "Pipelined: the gap in fetching after a taken branch, which a stall can hide." if is_pipelined;
        mispredict_penalty: Cycle = 9, 0..=DEEPEST, FITTED, "Pipelined: lost when a branch's direction or target is guessed wrong." if is_pipelined;
    }
}

choices! {
    /// How a core overlaps its instructions.
    CoreModel {
        /// Not at all: it waits for each access, and has no other hazard.
        Simple = "simple",
        /// It goes on until an instruction needs a result that is not ready.
        Pipelined = "pipelined",
    }
}
