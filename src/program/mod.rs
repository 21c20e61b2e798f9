//! What a kernel may do: instrumented arrays, blocks of instructions, queues and barriers.
//!
//! Host code allocates [`Array`]s on a [`Device`] and launches a [`Kernel`] on it. The kernel's two `async fn`s run
//! once per [`Core`], and compute the real result. On a simulated device every step also leaves an [`Op`], which a
//! machine then times; on the native device the same code leaves nothing and compiles to a plain loop.

mod array;
mod block;
mod check;
mod core;
mod device;
mod execution;
mod messages;
mod probe;
mod queue;
mod real;
mod replay;
mod scratchpad;
mod sift;
mod target;
mod timer;

pub use self::core::Core;
pub use array::{Array, Parts, SyncArray};
pub use block::{Block, Class, Instruction};
pub use check::Checker;
pub use device::{Device, Kernel};
pub use probe::{Op, Probe};
pub use queue::Queue;
pub(crate) use queue::{Wait, deadlock};
pub use real::Real;
pub(crate) use replay::replay;
pub use scratchpad::Span;
pub use target::{CoreId, Mode, Target, share};
pub use timer::{Allocation, Execution, Launch, OpSink, Timer, watched};

pub use crate::blocks;
#[cfg(test)]
pub(crate) use real::executed;

/// Bytes in a machine word: what one load, store or queue slot holds.
pub const WORD: usize = 4;
/// Arrays lie below this address, so that the number of any of their lines fits 32 bits.
pub(crate) const NEAR_ADDRESSES: u64 = 1 << 35;
