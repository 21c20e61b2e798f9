//! A network's sampling stage: a sampler, perhaps a grouper, and perhaps further levels of both.

use super::keys::gather_keys;
use super::samplers::Fps;
use super::{Grouper, Job, Named, Sample, Sampler, Xyz};
use crate::cloud::Point;
use crate::error::require;
use crate::program::legacy::{Array, Device, Mode, Parts, Real};
use crate::{Error, Result};

/// The most points that a level's patches may hold together.
const MOST_PATCH_POINTS: usize = 1 << 28;
/// The names of each level's two phases.
const PHASES: [[&str; 2]; 6] = [
    ["sampling", "grouping"],
    ["sampling 2", "grouping 2"],
    ["sampling 3", "grouping 3"],
    ["sampling 4", "grouping 4"],
    ["sampling 5", "grouping 5"],
    ["sampling 6", "grouping 6"],
];

/// What to run on a cloud. Start from [`Stage::new`].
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
    /// As in PointNet++: each samples the picks of the level before, by exact FPS.
    pub deeper: Vec<Level>,
    /// The mode that L1 changes to for grouping.
    pub group_mode: Option<Mode>,
}

/// A level of a [`Stage`] after the first.
#[derive(Clone)]
pub struct Level {
    /// How many points to pick.
    pub samples: usize,
    /// Gathers their patches.
    pub grouper: Option<Named<dyn Grouper>>,
}

/// The result of a [`Stage`], as positions in the points that it was given.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Picked {
    /// The picks, in order.
    pub picks: Vec<u32>,
    /// The patches, back to back. Empty without a grouper.
    pub patches: Vec<u32>,
    /// How many points the sampler never looked at.
    pub untouched: usize,
    /// What would leave none untouched.
    pub remedy: Option<String>,
    /// The result of each further level.
    pub deeper: Vec<Picked>,
}

impl Stage {
    /// `samples` picks by `sampler`, with no seed and no grouper.
    pub fn new(sampler: Named<dyn Sampler>, samples: usize) -> Self {
        Self { sampler, grouper: None, samples, seed: None, deeper: Vec::new(), group_mode: None }
    }

    /// Runs on the host, at full speed.
    pub fn run_native(&self, points: &[Point]) -> Result<Picked> {
        self.run(&mut Device::native(), points)
    }

    /// Runs on `device`, in the phases `sampling`, `grouping`, `sampling 2` and so on.
    pub fn run(&self, device: &mut Device, points: &[Point]) -> Result<Picked> {
        let first = Level { samples: self.samples, grouper: self.grouper.clone() };
        let levels: Vec<&Level> = std::iter::once(&first).chain(&self.deeper).collect();
        require!(levels.len() <= PHASES.len(), "a stage may have {} levels, not {}", PHASES.len(), levels.len());
        levels.iter().try_fold(points.len(), |size, level| level.check(size))?;

        let (mut points, usual) = (upload(device, points), device.target());
        let mut results: Vec<Picked> = Vec::new();
        let mut earlier_picks: Option<Parts<u32>> = None;
        for (Level { samples, grouper }, [sampling, grouping]) in levels.into_iter().zip(PHASES) {
            device.begin_phase(sampling);
            device.reconfigure(usual.l1, usual.l2)?;
            if let Some(picks) = &earlier_picks {
                points = gather_keys(device, &points, picks)?;
            }
            let sampler: &dyn Sampler = if results.is_empty() { &*self.sampler } else { &Fps { sectors: 1 } };
            let wants_owners = grouper.as_ref().is_some_and(|grouper| grouper.wants_owners());
            let seed = self.seed.filter(|_| results.is_empty());
            let job = Job { points: &points, samples: *samples, seed, wants_owners };
            let sample = sampler.sample(device, job).and_then(|sample| sample.checked(job));
            let sample = sample.map_err(|error| error.at(&self.sampler))?;

            let mut patches = None;
            if let Some(grouper) = grouper {
                device.begin_phase(grouping);
                device.reconfigure(self.group_mode.unwrap_or(usual.l1), usual.l2)?;
                patches = Some(grouper.group(device, job, &sample)?);
            }
            let in_cloud = |position: u32| results.last().map_or(position, |above| above.picks[position as usize]);
            results.push(Picked {
                picks: sample.picks.values().map(in_cloud).collect(),
                patches: patches.iter().flat_map(Parts::values).map(in_cloud).collect(),
                untouched: sample.untouched,
                remedy: sampler.remedy(job).filter(|_| sample.untouched > 0),
                deeper: Vec::new(),
            });
            earlier_picks = Some(sample.picks);
        }
        Ok(Picked { deeper: results.split_off(1), ..results.remove(0) })
    }
}

impl Level {
    /// Returns how many points the level leaves of `size`.
    fn check(&self, size: usize) -> Result<usize> {
        let samples = self.samples;
        require!((1..=size).contains(&samples), "cannot pick {samples} of {size} points; ask for 1 to {size} samples");
        if let Some(grouper) = &self.grouper {
            let members = samples.saturating_mul(grouper.patch_size());
            require!(
                members <= MOST_PATCH_POINTS,
                "{grouper}: patches may hold {MOST_PATCH_POINTS} points in all, not {members}"
            );
        }
        Ok(samples)
    }
}

impl Sample {
    /// Anyone may write a sampler, and one that repeats a pick would look good for the wrong reason.
    fn checked(self, job: Job) -> Result<Self> {
        let mut is_picked = vec![false; job.size()];
        let is_new = |&pick: &u32| is_picked.get_mut(pick as usize).is_some_and(|seen| !std::mem::replace(seen, true));
        let (picks, distinct) = (self.picks.values().count(), self.picks.values().filter(is_new).count());
        if picks != job.samples || distinct != picks {
            return Err(Error::Failure(format!(
                "asked for {} points, it gave {picks} picks of {distinct} points",
                job.samples
            )));
        }
        Ok(self)
    }
}

/// Groups natively around `picks`, however they were picked.
pub fn group(grouper: &dyn Grouper, points: &[Point], picks: &[u32]) -> Result<Vec<u32>> {
    let device = &mut Device::native();
    let job = Job { points: &upload(device, points), samples: picks.len(), seed: None, wants_owners: false };
    let sample = Sample::new(device.upload("picks", picks.iter().copied()).into(), 0);
    Ok(grouper.group(device, job, &sample)?.values().collect())
}

fn upload(device: &mut Device, points: &[Point]) -> Array<Xyz> {
    device.upload("points", points.iter().map(|point| point.map(Real::new)))
}
