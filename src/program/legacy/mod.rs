//! Kernels that declare their instructions: instrumented arrays, blocks of instructions, queues and barriers.

mod adapter;
mod array;
mod block;
mod check;
mod core;
mod device;
mod execution;
mod messages;
mod probe;
mod real;
mod replay;
mod scratchpad;
mod sift;
mod timer;

pub use self::core::Core;
pub use array::{Array, Parts, SyncArray};
pub use block::{Block, Instruction};
pub use check::Checker;
pub use device::{Device, Kernel};
pub use probe::{Op, Probe};
pub use real::Real;
pub(crate) use replay::replay;
pub use scratchpad::Span;
pub use timer::{Execution, Launch, OpSink, Timer, watched};

use super::Wait;
pub use super::{Allocation, Class, CoreId, Mode, Queue, Topology, WORD, share};
pub use crate::blocks;
#[cfg(test)]
pub(crate) use real::executed;

/// Arrays lie below this address.
pub(crate) const NEAR_ADDRESSES: u64 = 1 << 35;

fn deadlock(topology: Topology, waits: impl Iterator<Item = (CoreId, Wait)>) -> crate::Error {
    super::deadlock(
        "kernel",
        waits.map(|(core, wait)| format!("{} waits for {}", topology.name_of(core), wait.describe(topology))),
    )
}
