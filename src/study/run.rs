//! One sampling stage, timed on one machine.

use serde::Serialize;

use super::sources::SourceFinder;
use super::{CloudFacts, Input, Instruments, Measurement};
use crate::cloud::coverage_radius;
use crate::kernels::{Device, Picked, Stage, StageLevel};
use crate::machine::Config;
use crate::program::Timer;
use crate::{Progress, Result};

/// What `tilesim run --json` prints. It derefs to its [`cost`](Self::cost).
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct SamplingRun {
    /// The sampler's spec in full.
    pub sampler: String,
    /// The grouper's, if there was one.
    pub group: Option<String>,
    /// The cloud.
    #[serde(flatten)]
    pub input: CloudFacts,
    /// Points picked.
    pub samples: usize,
    /// What drove random choices.
    pub seed: Option<u64>,
    /// Points that the sampler never looked at.
    pub untouched: usize,
    /// A change to the sampler that would make it look at every point.
    pub remedy: Option<String>,
    /// The largest distance from a point to its nearest pick, in the cloud's units.
    pub coverage_radius: f32,
    /// How the grouper's patches lie on the cloud.
    pub patches: Option<PatchFacts>,
    /// The picks, by their place in the file.
    pub indices: Vec<u32>,
    /// The levels after the first.
    pub deeper: Vec<DeeperLevel>,
    /// Cycles, traffic, energy and area.
    #[serde(flatten)]
    pub cost: Measurement,
}

/// A level that sampled the picks of the one before.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct DeeperLevel {
    /// Its grouper's spec, if it had one.
    pub group: Option<String>,
    /// How its patches lie on the picks of the level before.
    pub patches: Option<PatchFacts>,
    /// Its picks, by their place in the file.
    pub indices: Vec<u32>,
}

/// How patches lie on the points that they were gathered from.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct PatchFacts {
    /// Points that are in a patch.
    pub covered: usize,
    /// Their share of all points, from 0 to 1.
    pub coverage: f64,
    /// The share of them that are in more than one, from 0 to 1.
    pub overlap: f64,
}

impl PatchFacts {
    /// For the patches of `picked`, gathered from that many `points`. There are none without a grouper.
    pub fn of(picked: &Picked, points: usize) -> Option<Self> {
        const IN_NONE: u32 = u32::MAX;
        const IN_SEVERAL: u32 = u32::MAX - 1;
        let mut owners = vec![IN_NONE; *picked.patches.iter().max()? as usize + 1];
        for (number, patch) in (0..).zip(picked.patches.chunks(picked.patches.len() / picked.picks.len())) {
            for &member in patch {
                let owner = &mut owners[member as usize];
                *owner = if [IN_NONE, number].contains(owner) { number } else { IN_SEVERAL };
            }
        }
        let covered = owners.iter().filter(|&&owner| owner != IN_NONE).count();
        let shared = owners.iter().filter(|&&owner| owner == IN_SEVERAL).count();
        Some(Self { covered, coverage: covered as f64 / points as f64, overlap: shared as f64 / covered as f64 })
    }
}

impl SamplingRun {
    pub(super) fn new(input: &Input, stage: &Stage, picked: Picked, cost: Measurement) -> Self {
        let points = input.cloud.points();
        let mut above = stage.samples;
        let deeper = |(level, picked): (&StageLevel, &Picked)| DeeperLevel {
            group: level.grouper.as_ref().map(ToString::to_string),
            patches: PatchFacts::of(picked, std::mem::replace(&mut above, level.samples)),
            indices: input.indices(&picked.picks),
        };
        Self {
            sampler: stage.sampler.to_string(),
            group: stage.grouper.as_ref().map(ToString::to_string),
            input: input.facts.clone(),
            samples: stage.samples,
            seed: stage.seed,
            untouched: picked.untouched,
            coverage_radius: coverage_radius(points, &picked.picks),
            patches: PatchFacts::of(&picked, points.len()),
            indices: input.indices(&picked.picks),
            deeper: stage.deeper.iter().zip(&picked.deeper).map(deeper).collect(),
            remedy: picked.remedy,
            cost,
        }
    }
}

impl std::ops::Deref for SamplingRun {
    type Target = Measurement;

    fn deref(&self) -> &Measurement {
        &self.cost
    }
}

/// Times `stage` on the first `gpes` GPEs of a machine whose caches start cold.
pub fn simulate(
    config: &Config,
    gpes: usize,
    input: &Input,
    stage: &Stage,
    progress: &dyn Progress,
) -> Result<SamplingRun> {
    simulate_with(Instruments::default(), config, gpes, input, stage, progress)
}

/// As [`simulate`], watched by `instruments`.
pub fn simulate_with(
    instruments: Instruments,
    config: &Config,
    gpes: usize,
    input: &Input,
    stage: &Stage,
    progress: &dyn Progress,
) -> Result<SamplingRun> {
    let (points, Config { l1, l2, .. }) = (input.cloud.points(), config);
    let machine = format!(" on {gpes} GPEs, with l1.bank_size = {} and l2.bank_size = {}", l1.bank_size, l2.bank_size);
    let _purpose = input.purpose(stage, &machine);
    let ((picked, profiles), cost) = Measurement::of(config, gpes, instruments, |timer| {
        let run = |timer: &mut dyn Timer| {
            let mut device = Device::simulated(timer).watched_by(progress);
            Ok((stage.run(&mut device, points)?, instruments.explain.then(|| device.into_profiles())))
        };
        if stage.sampler.fingerprint().is_some() { instruments.guard(timer, run) } else { run(timer) }
    })?;
    let finder = || stage.sampler.file().map(|file| SourceFinder::new(&file, &[".".into()])).unwrap_or_default();
    let cost = match profiles {
        Some(profiles) => cost.with_code(&profiles, &finder()),
        None => cost,
    };
    Ok(SamplingRun::new(input, stage, picked, cost))
}
