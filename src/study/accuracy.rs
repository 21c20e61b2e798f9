//! The task that samplers are scored on, and their scores. These exist in builds without the model too.

use serde::Serialize;

use crate::cloud::Order;
use crate::cloud::room::Scanner;
use crate::kernels::{Grouper, Named};

/// The data that samplers are scored on: the first `rooms` test rooms, which training never sees.
#[derive(Clone)]
pub struct Task {
    /// How many rooms.
    pub rooms: usize,
    /// What scans them.
    pub scanner: Scanner,
    /// Points that each is thinned to.
    pub points: usize,
    /// The order that the sampler sees.
    pub order: Order,
    /// Patches in a room.
    pub samples: usize,
    /// What gathers them.
    pub grouper: Named<dyn Grouper>,
    /// How often each sampler is scored, with seeds from 0.
    pub seeds: usize,
}

/// What `tilesim eval --json` prints.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Score {
    /// The sampler's spec in full.
    pub sampler: String,
    /// `miou`: intersection over union of each class, pooled over all points, then averaged.
    pub metric: &'static str,
    /// Over the seeds, from 0 to 1.
    pub mean: f64,
    /// The sample standard deviation over the seeds; 0 for one seed.
    pub std: f64,
    /// Each class's name and intersection over union, pooled over the seeds too.
    pub classes: serde_json::Map<String, serde_json::Value>,
    /// The order that the sampler saw.
    pub order: String,
    /// Points in a room.
    pub points: usize,
    /// Patches in a room.
    pub samples: usize,
    /// The grouper's spec.
    pub group: String,
    /// Seeds that the mean is over.
    pub seeds: usize,
    /// What the score is on, in words.
    pub data: String,
}

impl Score {
    /// Whether the two means lie within three standard errors over the seeds.
    pub fn is_within_noise_of(&self, other: &Self) -> bool {
        let variance = |score: &Self| score.std.powi(2) / score.seeds as f64;
        (self.mean - other.mean).abs() <= 3.0 * (variance(self) + variance(other)).sqrt()
    }
}
