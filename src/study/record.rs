//! The record of a job's run.

use serde::Serialize;

use super::{Execution, Measurement, Replay, SamplingRun};

/// What a [`Job`](super::Job) gives. It derefs to its cost, and serialises as its command's `--json` prints it.
#[derive(Clone, Debug, Serialize)]
#[serde(untagged)]
#[allow(clippy::large_enum_variant, reason = "each is mostly its cost")]
pub enum Run {
    /// Of a sampler on a cloud.
    Sampling(SamplingRun),
    /// Of a program.
    Program(Execution),
    /// Of traces.
    Traces(Replay),
}

impl Run {
    /// The record of a sampler, if it is one.
    pub fn into_sampling(self) -> Option<SamplingRun> {
        if let Self::Sampling(run) = self { Some(run) } else { None }
    }

    /// The record of a program, if it is one.
    pub fn into_program(self) -> Option<Execution> {
        if let Self::Program(run) = self { Some(run) } else { None }
    }

    /// The record of traces, if it is one.
    pub fn into_traces(self) -> Option<Replay> {
        if let Self::Traces(run) = self { Some(run) } else { None }
    }
}

impl std::ops::DerefMut for Run {
    fn deref_mut(&mut self) -> &mut Measurement {
        match self {
            Self::Sampling(SamplingRun { cost, .. })
            | Self::Program(Execution { cost, .. })
            | Self::Traces(Replay { cost, .. }) => cost,
        }
    }
}

impl std::ops::Deref for Run {
    type Target = Measurement;

    fn deref(&self) -> &Measurement {
        match self {
            Self::Sampling(SamplingRun { cost, .. })
            | Self::Program(Execution { cost, .. })
            | Self::Traces(Replay { cost, .. }) => cost,
        }
    }
}
