//! Runs RISC-V code, RV64GC with Zba and Zbb, and writes down the steps that timing needs.
//!
//! `semantics` defines each instruction once, over the few operations of `datapath`. The `interpreter` performs those
//! on values, and the `translator` turns them into host code where a program spends its time. The `executor` chooses
//! between the two, which changes no result.

mod atomic;
mod block;
mod compressed;
mod datapath;
mod decode;
mod executor;
mod float;
mod hart;
mod instruction;
mod interpreter;
mod memory;
mod polling;
mod scan;
mod semantics;
mod tracing;
mod translator;

pub use executor::{Executor, Exit, InstructionProfile, Settings, Translation};
pub use hart::{Fault, Hart};
pub use instruction::{A0, A7, GP, Instruction, Op, RA, SP, Service, Special, TP};
pub use memory::{ADDRESS_SPACE, Memory, PAGE, Protection};
pub use scan::{Features, follows_call, is_vector};
