//! What passes from execution to timing.
//!
//! A [`Source`], which is a running program or a trace, gives a [`Timer`] a [`Chunk`] of [`Step`]s for one core at a
//! time. A step is an access or a message, with the fixed cycles before it. The source learns those from a
//! [`BlockTimer`], once for each basic block.

mod arrays;
mod block;
mod check;
mod extension;
mod lowering;
mod queue;
mod step;
mod timer;
mod topology;
mod traced;

pub use arrays::{Allocation, ArrayId, Arrays, Locator, intern};
pub use block::{BlockTimer, BlockTiming, Class, Executed, Needs, Operation, OperationTiming, PipelineState, Register};
pub use check::{Checker, Strictness};
pub use extension::{CustomInstruction, Extension, RegisterBits};
pub use lowering::Lowering;
pub use queue::{Queue, Wait, deadlock};
pub use step::{Action, Branch, Site, Step, Transfer};
pub(crate) use timer::intercepted;
pub use timer::{Chunk, Program, Source, Timer};
pub use topology::{CoreId, Mode, Topology, share};
pub use traced::{BlockRun, TracedInstruction};

/// A time or a duration, in cycles of the machine's one clock.
pub type Cycle = u64;
/// Later than any cycle.
pub const NEVER: Cycle = Cycle::MAX;
/// Bytes in a machine word: what a queue's slot holds, and what an L1 bank reads at once.
pub const WORD: usize = 4;
