//! Samplers and groupers. Each is written once, and runs both simulated and native.
//!
//! Start with `samplers/fps.rs`. `docs/kernels.md` has the rules that they all follow.

mod bounds;
mod chance;
mod geometry;
mod groupers;
mod keys;
mod registry;
mod samplers;
mod stage;
#[cfg(test)]
mod tests;

pub use chance::draw;
pub use geometry::{Xyz, squared_distance};
pub use registry::{Named, Registry};
pub use stage::{Level, Picked, Stage, group};

use crate::Result;
use crate::program::legacy::{Array, Device, Parts};

/// What a sampler is asked to do.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Job<'a> {
    /// The cloud, after ordering.
    pub points: &'a Array<Xyz>,
    /// How many distinct points to pick: at least 1, and no more than there are.
    pub samples: usize,
    /// Drives random choices. Without it, a search starts at its first point.
    pub seed: Option<u64>,
    /// Whether the grouper that follows can use [`Sample::owners`].
    pub wants_owners: bool,
}

impl Job<'_> {
    /// How many points there are.
    pub fn size(&self) -> usize {
        self.points.range().end
    }
}

/// What a sampler leaves behind, published to all cores.
#[non_exhaustive]
pub struct Sample {
    /// The positions of the picked points.
    pub picks: Parts<u32>,
    /// How many points it never looked at.
    pub untouched: usize,
    /// For each point the number of its nearest pick, the earliest on a tie, if the sampler found that on its way.
    pub owners: Option<Parts<u32>>,
}

impl Sample {
    /// Picks with no owners.
    pub fn new(picks: Parts<u32>, untouched: usize) -> Self {
        Self { picks, untouched, owners: None }
    }
}

/// A way to pick points. This is host code: it allocates arrays and launches kernels.
pub trait Sampler: Send + Sync {
    /// Picks `job.samples` distinct points, the same ones on any device.
    fn sample(&self, device: &mut Device, job: Job) -> Result<Sample>;

    /// What to change so that no point is left untouched, for a sampler that is meant to look at them.
    fn remedy(&self, _job: Job) -> Option<String> {
        None
    }
}

/// A way to gather a patch of points around each pick.
pub trait Grouper: Send + Sync {
    /// Points in a patch.
    fn patch_size(&self) -> usize;

    /// Whether it has less to do when the sampler finds [`Sample::owners`].
    fn wants_owners(&self) -> bool {
        false
    }

    /// The positions of the members of each patch, patch by patch in pick order.
    fn group(&self, device: &mut Device, job: Job, sample: &Sample) -> Result<Parts<u32>>;
}
