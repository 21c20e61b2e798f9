//! A cloud made ready for a job: loaded, thinned, then ordered.

use serde::Serialize;

use crate::Result;
use crate::cloud::{Cloud, Order, Source};
use crate::kernels::Stage;
use crate::memory::Purpose;

/// The points that a sampler gets, and how they came about.
#[derive(Clone, Debug)]
pub struct Input {
    /// In the order that the sampler sees.
    pub cloud: Cloud,
    /// What every output says of them.
    pub facts: CloudFacts,
}

/// What every output says of its cloud.
#[derive(Clone, Debug, Serialize)]
pub struct CloudFacts {
    /// The file or the room's spec.
    pub cloud: String,
    /// How it was stored, or `generated`.
    pub format: String,
    /// The order's spec.
    pub order: String,
    /// Points that the sampler gets.
    pub points: usize,
    /// Stored points that were left out because they are not finite.
    pub dropped: usize,
}

impl Input {
    /// Loads `source`, thins it to `points` if given, and puts it in `order`.
    pub fn load(source: &Source, points: Option<usize>, order: &Order) -> Result<Self> {
        let _purpose = Self::loading(source);
        let cloud = source.load()?;
        let cloud = match points {
            Some(points) => Self::thin(source, &cloud, points)?,
            None => cloud,
        };
        Ok(Self::new(source, cloud, order))
    }

    /// Puts a cloud that came from `source` in `order`.
    pub fn new(source: &Source, cloud: Cloud, order: &Order) -> Self {
        let facts = CloudFacts {
            cloud: source.to_string(),
            format: cloud.format().into(),
            order: order.to_string(),
            points: cloud.points().len(),
            dropped: cloud.dropped(),
        };
        Self { cloud: cloud.ordered(order), facts }
    }

    pub(super) fn thin(source: &Source, cloud: &Cloud, points: usize) -> Result<Cloud> {
        cloud.thinned(points).map_err(|error| error.at(source))
    }

    /// Names the loading of `source`, should memory run out.
    pub(super) fn loading(source: &Source) -> Purpose {
        Purpose::new(format!("load {source}"))
    }

    /// Names the job of `stage` on these points, should memory run out. `place` says where it runs.
    pub(crate) fn purpose(&self, stage: &Stage, place: &str) -> Purpose {
        let groupers = std::iter::once(&stage.grouper).chain(stage.deeper.iter().map(|level| &level.grouper));
        let groups: String = groupers.flatten().map(|grouper| format!(", group by {grouper}")).collect();
        let CloudFacts { cloud, points, .. } = &self.facts;
        Purpose::new(format!(
            "pick {} of the {points} points of {cloud} by {}{groups}{place}",
            stage.samples, stage.sampler
        ))
    }

    /// Turns positions in the ordered cloud into indices in its file.
    pub fn indices(&self, positions: &[u32]) -> Vec<u32> {
        positions.iter().map(|&position| self.cloud.indices()[position as usize]).collect()
    }
}
