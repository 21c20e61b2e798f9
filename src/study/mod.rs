//! One [`Job`] in, one [`Run`] out. The commands that time something, and sweeps, all come through here.
//!
//! [`simulate`], [`exec`] and [`replay`] do the same for a machine and inputs that are already in memory.

pub(crate) mod accuracy;
mod code;
mod exec;
mod input;
mod job;
pub(crate) mod limits;
mod loader;
mod measurement;
mod profile;
mod record;
mod replay;
mod run;
mod scoring;
mod sources;
pub mod validation;
mod what_if;

pub use accuracy::{Difference, Score, Sizes, Spread};
pub use code::{CodeCost, CodeCosts, FunctionCost, LineCost};
pub use exec::{Execution, exec};
pub use input::{CloudFacts, Input};
pub use job::{Job, ProgramJob, SamplingJob, TraceJob, Work};
pub use loader::{LoadedJob, Loader};
pub use measurement::{Instruments, Measurement, PhaseRecord};
pub use profile::{Coverage, Profile, inspect};
pub use record::Run;
pub use replay::{Replay, replay, replay_in_radix};
pub use run::{DeeperLevel, PatchFacts, SamplingRun, simulate, simulate_with};
pub use scoring::{EvalSettings, Judge};
pub use sources::SourceFile;
pub use what_if::{Skipped, Trial, WhatIf};

/// The types inside records, for `report`, which knows no other module.
pub(crate) mod parts {
    pub use crate::cloud::{Inspection, Locality, Source};
    pub use crate::machine::{
        ArrayCounts, ArrayRecord, CacheConfig, Cause, Cycle, Estimate, LevelRecord, Observations, Prefetches, Stalls,
    };
    pub use crate::program::Mode;
}
