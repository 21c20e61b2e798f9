//! What a design is asked to do, apart from how it does it.

use super::grid::Choice;
use super::{Sweep, SweepRow};
use crate::kernels::Stage;

/// Rows compete for a front only if theirs are equal.
#[derive(PartialEq, Eq, Hash)]
pub enum Workload<'a> {
    Sampling {
        /// As the sweep file names it.
        cloud: &'a str,
        /// Nothing for the whole frames of a folder, which may differ in size.
        points: Option<usize>,
        /// By level.
        samples: &'a [usize],
        /// For each level that has a grouper.
        patch_sizes: Vec<usize>,
    },
    /// The keys and values that name a program and its input, or traces.
    Keys(Vec<(&'a str, &'a str)>),
}

impl<'a> Workload<'a> {
    pub(super) fn of_sampler(SweepRow { options, points, frames, .. }: &SweepRow<'a>, stage: &Stage) -> Self {
        let groupers = stage.grouper.iter().chain(stage.deeper.iter().flat_map(|level| &level.grouper));
        Self::Sampling {
            cloud: &options.cloud,
            points: if *frames > 1 { options.points } else { Some(*points) },
            samples: &options.samples,
            patch_sizes: groupers.map(|grouper| grouper.patch_size()).collect(),
        }
    }

    pub(super) fn of_keys(sweep: &'a Sweep, choice: &Choice) -> Self {
        let setting = |knob: usize| {
            let entry = &sweep.knobs[knob].entry;
            Some((entry.key.as_str(), entry.values[choice[knob]?].as_str()))
        };
        Self::Keys(sweep.job_knobs().into_iter().filter_map(setting).collect())
    }
}
