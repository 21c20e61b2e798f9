//! What a cloud holds.

use serde::Serialize;

use super::{CloudFacts, Input};
use crate::Result;
use crate::cloud::{Cloud, Inspection, coverage_radius};
use crate::error::require;
use crate::kernels::{Registry, Stage};
use crate::memory::Purpose;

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
    /// What the samplers do to it. Nothing for a cloud too small to give each sector a pick.
    pub coverage: Option<Coverage>,
    /// The same in Morton order.
    pub morton_coverage: Option<Coverage>,
}

/// The coverage radius of each sampler, with its default parameters, in the cloud's units.
#[derive(Clone, Copy, Debug, Serialize)]
#[non_exhaustive]
#[allow(missing_docs)]
pub struct Coverage {
    /// Points that each picked.
    pub samples: usize,
    pub fps: f32,
    pub afps: f32,
    pub npdu: f32,
    pub stride: f32,
    /// The best of several seeds, so that a lucky draw does not pass for a gain.
    pub random: f32,
}

impl Coverage {
    /// What `run` and `sample` pick unless told otherwise.
    const SAMPLES: usize = 512;
    const SEEDS: u64 = 8;

    fn of(cloud: &Cloud) -> Result<Self> {
        let (points, registry) = (cloud.points(), Registry::default());
        let samples = Self::SAMPLES.min(points.len() / 4);
        require!(samples >= Inspection::SECTORS, "there are too few points");
        let radius = |spec: &str, seed| -> Result<f32> {
            let stage = Stage { seed, ..Stage::new(registry.sampler(spec)?, samples) };
            Ok(coverage_radius(points, &stage.run_native(points)?.picks))
        };
        Ok(Self {
            samples,
            // The pruned search and the tree give the picks of `fps` and `npdu`, without a pass over the cloud for each.
            fps: radius("pruned-fps:sort=true", None)?,
            afps: radius("afps", None)?,
            npdu: radius("npdu:argmax=tree", None)?,
            stride: radius("stride", None)?,
            random: (0..Self::SEEDS)
                .try_fold(f32::MAX, |best, seed| radius("random", Some(seed)).map(|its| best.min(its)))?,
        })
    }
}

/// Looks at a cloud in the order that a sampler would get it.
pub fn inspect(Input { cloud, facts }: &Input) -> Profile {
    let _purpose = Purpose::new(format!("inspect the {} points of {}", facts.points, facts.cloud));
    let origin = cloud.origin();
    Profile {
        input: facts.clone(),
        bounds: cloud.bounds().map(|corner| [0, 1, 2].map(|axis| origin[axis] + f64::from(corner[axis]))),
        origin,
        labels: cloud.labels().unwrap_or_default().iter().collect::<std::collections::HashSet<_>>().len(),
        inspection: Inspection::of(cloud),
        coverage: Coverage::of(cloud).ok(),
        morton_coverage: "morton".parse().and_then(|order| Coverage::of(&cloud.clone().ordered(&order))).ok(),
    }
}
