//! A job in, a serialisable record out.

pub(crate) mod accuracy;
mod exec;
mod input;
mod measurement;
mod profile;
mod replay;
mod run;
mod scoring;
pub mod validation;

pub use accuracy::{Difference, Score, Sizes, Spread};
pub use exec::{Execution, ProgramJob, exec};
pub use input::{CloudFacts, Input};
pub use measurement::{Instruments, Measurement, PhaseRecord};
pub use profile::{Coverage, Profile, inspect};
pub use replay::{Replay, replay, replay_in_radix};
pub use run::{DeeperLevel, PatchFacts, Run, simulate, simulate_with};
pub use scoring::{Exam, Judge};

/// The types inside records, for `report`, which knows no other module.
pub(crate) mod parts {
    pub use crate::cloud::{Inspection, Locality, Source};
    pub use crate::machine::{
        ArrayCounts, ArrayRecord, CacheConfig, Cause, Cycle, Estimate, LevelRecord, Observations, Stalls,
    };
    pub use crate::program::Mode;
}
