//! The host side of samplers and groupers: it lays out a job's arrays, and launches kernels on them.
//!
//! The kernels themselves are the crate `tilesim-kernels`, in `kernels/`. They run natively as function calls, and on a
//! simulated machine as RISC-V code. `docs/kernels.md` has the rules that they all follow.

mod array;
mod compiled;
mod device;
mod groupers;
mod registry;
mod samplers;
mod stage;

pub use device::Device;
pub use registry::{Named, Registry};
pub use stage::{Picked, Stage, StageLevel, group};
pub use tilesim_kernels::{random::draw, squared_distance};

use crate::Result;
use crate::cloud::Point;
use array::Array;

/// What a sampler is asked to do.
#[derive(Clone, Copy)]
pub struct Request<'a> {
    /// The cloud, after ordering.
    points: &'a Array<Point>,
    /// How many distinct points to pick: at least 1, and no more than there are.
    samples: usize,
    /// Drives random choices. Without it, a search starts at its first point.
    seed: Option<u64>,
    /// Whether the grouper that follows can use [`Selection::owners`].
    wants_owners: bool,
}

/// What a sampler leaves in memory.
pub struct Selection {
    /// The positions of the picked points.
    picks: Array<u32>,
    /// How many points it never looked at.
    untouched: usize,
    /// For each point the number of its nearest pick, the earliest on a tie, if the sampler found that on its way.
    owners: Option<Array<u32>>,
}

/// A way to pick points. Get one from a [`Registry`].
pub trait Sampler: Send + Sync {
    /// Picks distinct points, the same ones on any device.
    fn sample(&self, device: &mut Device, request: Request) -> Result<Selection>;

    /// What to change so that no point is left untouched, for a sampler that is meant to look at them.
    fn remedy(&self, _request: Request) -> Option<String> {
        None
    }

    /// A hash of its program, for a sampler that is not built in.
    fn fingerprint(&self) -> Option<u64> {
        None
    }
}

/// A way to gather a patch of points around each pick. Get one from a [`Registry`].
pub trait Grouper: Send + Sync {
    /// Points in a patch.
    fn patch_size(&self) -> usize;

    /// Whether it has less to do when the sampler finds each point's nearest pick.
    fn wants_owners(&self) -> bool {
        false
    }

    /// The positions of the members of each patch, patch by patch in pick order.
    fn group(&self, device: &mut Device, request: Request, selection: &mut Selection) -> Result<Vec<u32>>;
}

impl Selection {
    fn new(picks: Array<u32>, untouched: usize) -> Self {
        Self { picks, untouched, owners: None }
    }
}
