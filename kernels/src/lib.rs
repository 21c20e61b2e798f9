//! tilesim's samplers and groupers, as ordinary Rust. Start with `samplers/fps.rs`.
//!
//! The crate is compiled twice. On the host, which `tilesim sample` and the models use, a kernel is a function call on
//! one core. On RISC-V every worker core (GPE) of the simulated machine runs it, and each instruction is timed.
//!
//! A kernel's arguments say who may write what:
//!
//! | Argument | Is |
//! |---|---|
//! | `&[T]` | An array that all GPEs read |
//! | `&mut [T]` | This GPE's own array |
//! | `&[Cell<T>]`, [`Parts<T>`] | An array that several GPEs write, each in lines of its own |
//!
//! To write a sampler in a crate of your own, see [`sampler!`].

#![no_std]
#![deny(unsafe_code)]
#![warn(missing_docs)]

pub mod bounds;
pub mod geometry;
pub mod groupers;
mod heap;
pub mod random;
#[allow(unsafe_code, reason = "custom instructions, and arrays that arrive as addresses")]
pub mod runtime;
pub mod samplers;
pub mod sort;
pub mod tree;

pub use geometry::{FAR, Farthest, PICKED, Point, squared_distance};
pub use runtime::{Core, Job, Parts, Sampling, Shares, Span};

/// A hash of this crate's source, in 16 hexadecimal digits.
pub const SOURCE_HASH: &str = env!("SOURCE_HASH");
