//! Kernels that declare their instructions: instrumented arrays, blocks of instructions, queues and barriers.

mod adapter;
mod array;
mod block;
mod core;
mod device;
mod execution;
mod messages;
mod probe;
mod real;
mod scratchpad;
mod sift;
mod timer;

pub use self::core::Core;
pub use array::{Array, Parts, SyncArray};
pub use block::{Block, Instruction};
pub use device::{Device, Kernel};
pub use probe::{Op, Probe};
pub use real::Real;
pub use scratchpad::Span;
pub use timer::{Execution, Launch, OpSink, Timer};

use super::Wait;
pub use super::{Allocation, Class, CoreId, Mode, Queue, Topology, WORD, share};
pub use crate::blocks;
#[cfg(test)]
pub(crate) use real::executed;

fn deadlock(topology: Topology, waits: impl Iterator<Item = (CoreId, Wait)>) -> crate::Error {
    super::deadlock(
        "kernel",
        waits.map(|(core, wait)| format!("{} waits for {}", topology.name_of(core), wait.describe(topology))),
    )
}
