//! Samplers and groupers. Each is written once, and runs both simulated and native.
//!
//! Start with `fps.rs`. `docs/kernels.md` has the rules that they all follow.

mod blind;
mod fpc;
mod fps;
mod geometry;
mod keys;
mod npdu;
mod patches;
mod random;
mod registry;
mod sectors;
mod stride;
#[cfg(test)]
mod tests;

pub use geometry::{Xyz, squared_distance};
pub use random::draw;
pub use registry::{Named, Registry};

use crate::Result;
use crate::cloud::Point;
use crate::error::require;
use crate::program::{Array, Device, PerTile, Real};

/// What a sampler is asked to do.
#[derive(Clone, Copy)]
pub struct Job<'a> {
    /// The cloud, after ordering.
    pub points: &'a Array<Xyz>,
    /// How many distinct points to pick: at least 1, and no more than there are.
    pub samples: usize,
    /// Drives random choices. Without it, a search starts at its first point.
    pub seed: Option<u64>,
}

impl Job<'_> {
    /// How many points there are.
    pub fn size(&self) -> usize {
        self.points.range().end
    }
}

/// What a sampler leaves behind.
pub struct Sample {
    /// The positions of the picked points, published to all tiles.
    pub picks: PerTile<u32>,
    /// How many points it never looked at.
    pub untouched: usize,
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

    /// The positions of the members of each patch, patch by patch in pick order.
    fn group(&self, device: &mut Device, job: Job, picks: &PerTile<u32>) -> Result<PerTile<u32>>;
}

/// A sampling stage: a sampler, and perhaps a grouper after it.
#[derive(Clone)]
pub struct Stage {
    /// Picks the points.
    pub sampler: Named<dyn Sampler>,
    /// Gathers their patches.
    pub grouper: Option<Named<dyn Grouper>>,
    /// How many points to pick.
    pub samples: usize,
    /// Drives the sampler's random choices.
    pub seed: Option<u64>,
}

/// The result of a [`Stage`], as positions in the points that it was given.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Picked {
    /// The picks, in order.
    pub picks: Vec<u32>,
    /// The patches, back to back. Empty without a grouper.
    pub patches: Vec<u32>,
    /// How many points the sampler never looked at.
    pub untouched: usize,
    /// What would leave none untouched.
    pub remedy: Option<String>,
}

/// The most points that all patches may hold together.
const MOST_PATCH_POINTS: usize = 1 << 28;

impl Stage {
    /// `samples` picks by `sampler`, with no seed and no grouper.
    pub fn new(sampler: Named<dyn Sampler>, samples: usize) -> Self {
        Self { sampler, grouper: None, samples, seed: None }
    }

    /// Runs on `device`, in the phases `sampling` and `grouping`.
    pub fn run(&self, device: &mut Device, points: &[Point]) -> Result<Picked> {
        let (samples, size) = (self.samples, points.len());
        require!((1..=size).contains(&samples), "cannot pick {samples} of {size} points; ask for 1 to {size} samples");
        if let Some(grouper) = &self.grouper {
            let members = samples.saturating_mul(grouper.patch_size());
            require!(
                members <= MOST_PATCH_POINTS,
                "{grouper}: patches may hold {MOST_PATCH_POINTS} points in all, not {members}"
            );
        }
        let points = upload(device, points);
        let job = Job { points: &points, samples, seed: self.seed };

        device.begin_phase("sampling");
        let Sample { picks, untouched } = self.sampler.sample(device, job).map_err(|error| error.at(&self.sampler))?;
        device.begin_phase("grouping");
        let patches = self.grouper.as_ref().map(|grouper| grouper.group(device, job, &picks)).transpose()?;
        Ok(Picked {
            picks: picks.values().collect(),
            patches: patches.iter().flat_map(PerTile::values).collect(),
            untouched,
            remedy: self.sampler.remedy(job).filter(|_| untouched > 0),
        })
    }
}

/// Groups natively around `picks`, however they were picked.
pub fn group(grouper: &dyn Grouper, points: &[Point], picks: &[u32]) -> Result<Vec<u32>> {
    let device = &mut Device::native();
    let job = Job { points: &upload(device, points), samples: picks.len(), seed: None };
    let picks = device.upload(picks.iter().copied()).into();
    Ok(grouper.group(device, job, &picks)?.values().collect())
}

fn upload(device: &mut Device, points: &[Point]) -> Array<Xyz> {
    device.upload(points.iter().map(|point| point.map(Real::new)))
}
