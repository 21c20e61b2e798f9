//! A cycle-approximate simulator of a Transmuter-style many-core, which runs RISC-V programs and point-cloud kernels.
//!
//! ```text
//! an executable ─▶ process ─▶ program ─▶ machine ─▶ study ─▶ report
//!                     ▲                               ▲
//!      cloud ─▶ kernels ──── picks, patches ─▶ model ─┘
//! ```
//!
//! # Time a program
//!
//! ```no_run
//! use tilesim::machine::Config;
//! use tilesim::process::{Executable, Options};
//! use tilesim::study::{Instruments, ProgramJob, exec};
//!
//! let config = Config::load("transmuter-hbm", &["l1.mode=coherent"])?;
//! let gemm = Executable::parse("gemm", &std::fs::read("gemm")?[..])?;
//! let options = Options { arguments: vec!["512".into(), "64".into()], ..Options::default() };
//! let job = ProgramJob { options, ..ProgramJob::default() };
//! let run = exec(Instruments::default(), &config, config.gpes(), &gemm, &job, &())?;
//! println!("{} cycles, and it printed {}", run.cost.total.counts.cycles, run.stdout);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # Time a sampler
//!
//! ```
//! use tilesim::cloud::{Order, Source};
//! use tilesim::kernels::{Registry, Stage};
//! use tilesim::machine::Config;
//! use tilesim::study::{Input, simulate};
//!
//! let config = Config::load("transmuter", &["l1.bank_size=8KiB"])?;
//! let input = Input::load(&Source::default(), Some(2048), &Order::default())?;
//! let stage = Stage::new(Registry::default().sampler("afps:m=32")?, 512);
//! let run = simulate(&config, 16, &input, &stage, &())?;
//! println!("{} cycles, coverage radius {}", run.total.counts.cycles, run.coverage_radius);
//! # Ok::<(), tilesim::Error>(())
//! ```
//!
//! # Sample at full speed
//!
//! The same kernel runs natively, with no machine.
//!
//! ```
//! use tilesim::kernels::{Registry, Stage};
//!
//! let points = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [5.0, 0.0, 0.0], [3.0, 0.0, 0.0]];
//! let stage = Stage::new(Registry::default().sampler("fps")?, 3);
//! assert_eq!(stage.run_native(&points)?.picks, [0, 2, 3]);
//! # Ok::<(), tilesim::Error>(())
//! ```
//!
//! # Where to look
//!
//! | To | See |
//! |---|---|
//! | Read, generate or reorder a cloud | [`cloud`] |
//! | Describe a machine, or estimate its area | [`machine::Config`] |
//! | Describe any simulation as data, and run it | [`study::Job`] |
//! | Add a replacement policy, a prefetcher or a memory model | [`machine::REGISTRY`] |
//! | Learn why a run took as long as it did | [`study::simulate_with`] |
//! | Time a trace | [`study::replay`] |
//! | Score a sampler by a network's accuracy | [`study::Judge`] |
//! | Write a sampler, and run it by its path | `docs/own-kernel.md`, and [`kernels::Registry::sampler`] |
//! | Run the whole command line | [`cli::main`] |

#![warn(missing_docs)]

pub mod cli;
pub mod cloud;
mod document;
mod error;
mod files;
pub mod kernels;
mod lab;
pub mod machine;
mod memory;
#[cfg(feature = "model")]
pub mod model;
mod paper;
pub mod process;
pub mod program;
mod progress;
mod report;
mod riscv;
mod spec;
pub mod study;
mod sweep;
pub mod trace;

pub use error::{Error, Result};
pub use memory::Allocator;
pub use progress::Progress;
pub use spec::Spec;
