//! The `core` keys.

use super::MOST_CYCLES;
use crate::program::Cycle;

/// The most cycles of a pipeline's latency or penalty.
const DEEPEST: Cycle = 100;

keys! {
    /// The `core` keys.
    #[derive(Copy, Hash)]
    pub struct CoreConfig {
        model: CoreModel = "pipelined", CoreModel::NAMES, ASSUMED, "A simple core waits for each access, and has no other hazard.";
        instruction_cycles: Cycle = 1, 1..=MOST_CYCLES, GEM5, "From one instruction to the next.";
        split_fetch_cycles: Cycle = 1, 0..=DEEPEST, GEM5, "Simple: added by an instruction that lies across a 4-byte boundary.";
        spill_latency: Cycle = 3, 0..=MOST_CYCLES, GEM5, "Simple: added by a stack access in a trace of version 1, which has no address.";
        float_latency: Cycle = 2, 1..=DEEPEST, FITTED, "Pipelined: from a float instruction to one that uses its result.";
        multiply_latency: Cycle = 3, 1..=DEEPEST, GEM5, "Pipelined: the same for an integer multiplication.";
        divide_latency: Cycle = 12, 1..=DEEPEST, ASSUMED, "Pipelined: the same for a float division.";
        load_use_penalty: Cycle = 0, 0..=DEEPEST, FITTED, "Pipelined: added to the hit latency before a loaded value can be used.";
        access_interval: Cycle = 2, 1..=DEEPEST, FITTED, "Pipelined: from one access to the next, at least.";
        taken_penalty: Cycle = 1, 0..=DEEPEST, FITTED, "Pipelined: lost after a taken branch.";
        mispredict_penalty: Cycle = 6, 0..=DEEPEST, FITTED, "Pipelined: lost when a branch's two-bit counter guesses wrong.";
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
