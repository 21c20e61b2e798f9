//! What a design is asked to do, apart from how it does it.

use super::Row;
use crate::kernels::Stage;

/// Rows compete for a front only if theirs are equal.
#[derive(PartialEq, Eq, Hash)]
pub struct Workload<'a> {
    /// As the sweep file names it.
    pub cloud: &'a str,
    /// Nothing for the whole frames of a folder, which may differ in size.
    pub points: Option<usize>,
    /// By level.
    pub samples: &'a [usize],
    /// For each level that has a grouper.
    pub patch_sizes: Vec<usize>,
}

impl<'a> Workload<'a> {
    pub(super) fn of(Row { options, points, frames, .. }: &Row<'a>, stage: &Stage) -> Self {
        let groupers = stage.grouper.iter().chain(stage.deeper.iter().flat_map(|level| &level.grouper));
        Self {
            cloud: &options.cloud,
            points: if *frames > 1 { options.points } else { Some(*points) },
            samples: &options.samples,
            patch_sizes: groupers.map(|grouper| grouper.patch_size()).collect(),
        }
    }
}
