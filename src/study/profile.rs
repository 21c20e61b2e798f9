//! What a cloud holds.

use serde::Serialize;

use super::{CloudFacts, Input};
use crate::cloud::Inspection;

/// What `tilesim inspect --json` prints.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Profile {
    /// Its name, format and counts.
    #[serde(flatten)]
    pub input: CloudFacts,
    /// The lowest and the highest corner of its box, in the file's coordinates.
    pub bounds: [[f64; 3]; 2],
    /// What is taken off those coordinates before they are narrowed to `f32`.
    pub origin: [f64; 3],
    /// How many different labels its points have.
    pub labels: usize,
    /// Its duplicates and its locality.
    #[serde(flatten)]
    pub inspection: Inspection,
}

/// Looks at a cloud in the order that a sampler would get it.
pub fn inspect(Input { cloud, facts }: &Input) -> Profile {
    let origin = cloud.origin();
    Profile {
        input: facts.clone(),
        bounds: cloud.bounds().map(|corner| [0, 1, 2].map(|axis| origin[axis] + f64::from(corner[axis]))),
        origin,
        labels: cloud.labels().unwrap_or_default().iter().collect::<std::collections::HashSet<_>>().len(),
        inspection: Inspection::of(cloud),
    }
}
