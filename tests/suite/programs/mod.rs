//! RISC-V programs: the instruction set, Linux processes, and their timing beside gem5's.

mod explain;
pub mod reference;
