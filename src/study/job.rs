//! A job as plain data: a machine, and the work to time on it.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::{Loader, Run};
use crate::kernels::Registry;
use crate::machine::Config;
use crate::{Progress, Result, process};

/// One simulation. Its fields are the options of `tilesim run`, `exec` and `replay`, with the same defaults.
///
/// ```
/// use tilesim::study::Job;
///
/// let job: Job = serde_json::from_str(
///     r#"{"set": ["l1.ways=2"], "gpes": 4, "work": {"sampling": {"sampler": "afps:m=8", "points": 1024}}}"#,
/// )?;
/// assert!(job.run(&())?.total.counts.cycles > 0);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Job {
    /// A preset's name, or a machine file.
    pub hw: String,
    /// Changes to that machine, each as `KEY=VALUE`.
    pub set: Vec<String>,
    /// Uses only the first so many GPEs. Traces take as many as they need.
    pub gpes: Option<usize>,
    /// What to time.
    pub work: Work,
    /// Turns the machine's observers on.
    pub explain: bool,
    /// Also runs it with each resource of the machine doubled.
    pub what_if: bool,
    /// Fails the job if a core could read stale data, or if two race.
    pub check: bool,
    /// Lets a user's own program or sampler read stale data, which otherwise fails it even without `check`.
    pub no_check: bool,
    /// Records the job's operations in this file.
    pub trace: Option<PathBuf>,
}

/// What a [`Job`] times.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Work {
    /// A sampler on a cloud.
    Sampling(SamplingJob),
    /// A static RISC-V Linux program.
    Program(ProgramJob),
    /// Memory traces.
    Traces(TraceJob),
}

/// A sampling stage on a cloud.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SamplingJob {
    /// A point-cloud file, or a generated room's spec.
    pub cloud: PathBuf,
    /// For a raw `.bin` file.
    pub floats_per_point: Option<usize>,
    /// Thins the cloud to so many points.
    pub points: Option<usize>,
    /// The spec of the order that the points are put in.
    pub order: String,
    /// The sampler's spec.
    pub sampler: String,
    /// The points to pick, for each level.
    pub samples: Vec<usize>,
    /// The groupers' specs: none, one for all levels, or one for each.
    pub group: Vec<String>,
    /// The mode that L1 changes to for grouping.
    pub group_mode: Option<String>,
    /// Drives the sampler's random choices.
    pub seed: Option<u64>,
}

/// A program, and how to run it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct ProgramJob {
    /// The executable file.
    pub path: PathBuf,
    /// Its arguments, input, folders and limits.
    pub options: process::Options,
    /// A file to read as its standard input, in place of what `options` say.
    pub stdin: Option<PathBuf>,
    /// It only runs, and all its counts are 0.
    pub untimed: bool,
}

/// One trace in tilesim's format, or another tool's for each of the first GPEs.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct TraceJob {
    /// The files.
    pub paths: Vec<PathBuf>,
    /// That of the addresses, 10 or 16, for a trace that does not show it.
    pub radix: Option<u32>,
}

impl Job {
    /// `work` on all GPEs of the default machine.
    pub fn new(work: Work) -> Self {
        Self {
            hw: Config::DEFAULT.into(),
            set: Vec::new(),
            gpes: None,
            work,
            explain: false,
            what_if: false,
            check: false,
            no_check: false,
            trace: None,
        }
    }

    /// Reads its inputs and times it, on a machine whose caches start cold. For many jobs, use a [`Loader`].
    pub fn run(&self, progress: &dyn Progress) -> Result<Run> {
        let loaded = Loader::new(&Registry::default()).load(self)?;
        loaded.run_checked(progress)
    }
}

impl Default for Job {
    fn default() -> Self {
        Self::new(Work::Sampling(SamplingJob::default()))
    }
}

impl Default for SamplingJob {
    fn default() -> Self {
        Self {
            cloud: "room".into(),
            floats_per_point: None,
            points: None,
            order: "stored".into(),
            sampler: "fps".into(),
            samples: vec![512],
            group: Vec::new(),
            group_mode: None,
            seed: None,
        }
    }
}
