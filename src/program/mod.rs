//! What a kernel may do: instrumented arrays, blocks of instructions, queues and barriers.
//!
//! Host code allocates [`Array`]s on a [`Device`] and launches a [`Kernel`] on it. The kernel's two `async fn`s run
//! once per [`Core`], and compute the real result. On a simulated device every step also leaves an [`Op`], which a
//! machine then times; on the native device the same code leaves nothing and compiles to a plain loop.

mod array;
mod block;
mod core;
mod device;
mod execution;
mod probe;
mod real;
mod target;

pub use self::core::Core;
pub use array::{Array, PerTile, SyncArray};
pub use block::{Block, Class, Instruction};
pub use device::{Device, Kernel, Timer};
pub use execution::{Execution, OpSink};
pub use probe::{Op, Probe};
pub use real::Real;
pub use target::{CoreId, Queue, Target, Wait, share};

pub use crate::blocks;
#[cfg(test)]
pub(crate) use real::executed;

/// Bytes in a machine word: what one load, store or queue slot holds.
pub const WORD: usize = 4;
