//! Design-space exploration. `docs/sweeps.md` describes the file and the output.
//!
//! A sweep flows one way: its `file` gives a `grid` of `options`, which the `plan` turns into distinct tasks. The
//! `work` puts each task's result into the `store`, and the `rows` are read from there alone. So it makes no difference
//! to them which process did a task, or when.

mod chip;
mod cost;
mod declare;
mod estimate;
mod file;
mod forecast;
mod frames;
mod grid;
mod inputs;
mod loss;
mod options;
mod pareto;
mod plan;
mod programs;
mod rows;
mod settings;
mod simulation;
mod store;
mod template;
mod work;
mod workload;

pub use cost::{Accuracy, Cost};
pub use declare::WorkKind;
pub use file::Sweep;
pub use loss::Loss;
pub use pareto::Objective;
pub use plan::SweepPlan;
pub use programs::ProgramRecord;
pub use rows::{Measured, Status, SweepResults, SweepRow};
pub use store::ResultStore;
pub use work::{Backlog, Shard};
pub use workload::Workload;
