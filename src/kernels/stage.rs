//! A network's sampling stage: a sampler, perhaps a grouper, and perhaps further levels of both.

use super::groupers::picked_points;
use super::samplers::Fps;
use super::{Array, Device, Grouper, Named, Request, Sampler, Selection};
use crate::Result;
use crate::cloud::Point;
use crate::error::require;
use crate::program::Mode;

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
    pub deeper: Vec<StageLevel>,
    /// The mode that L1 changes to for grouping.
    pub group_mode: Option<Mode>,
}

/// A level of a [`Stage`] after the first.
#[derive(Clone)]
pub struct StageLevel {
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
    /// A change to the sampler that would make it look at every point.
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
        let first = StageLevel { samples: self.samples, grouper: self.grouper.clone() };
        let levels: Vec<&StageLevel> = std::iter::once(&first).chain(&self.deeper).collect();
        require!(levels.len() <= PHASES.len(), "a stage may have {} levels, not {}", PHASES.len(), levels.len());
        levels.iter().try_fold(points.len(), |size, level| level.check(size))?;

        require!(
            points.as_flattened().iter().all(|value| value.is_finite()),
            "a point has a coordinate that is not finite"
        );

        let (mut points, usual) = (device.upload("points", points)?, device.l1_mode());
        let mut results: Vec<Picked> = Vec::new();
        let mut earlier_picks: Option<Array<u32>> = None;
        for (StageLevel { samples, grouper }, [sampling, grouping]) in levels.into_iter().zip(PHASES) {
            device.begin_phase(sampling, usual)?;
            if let Some(picks) = &mut earlier_picks {
                points = picked_points(device, &points, picks)?;
            }
            let sampler: &dyn Sampler = if results.is_empty() { &*self.sampler } else { &Fps { sectors: 1 } };
            let wants_owners = grouper.as_ref().is_some_and(|grouper| grouper.wants_owners());
            let seed = self.seed.filter(|_| results.is_empty());
            let request = Request { points: &points, samples: *samples, seed, wants_owners };
            let mut selection = sampler.sample(device, request).map_err(|error| error.at(&self.sampler))?;

            let mut patches = Vec::new();
            if let Some(grouper) = grouper {
                device.begin_phase(grouping, self.group_mode.or(usual))?;
                patches = grouper.group(device, request, &mut selection)?;
            }
            let in_cloud = |position: u32| results.last().map_or(position, |above| above.picks[position as usize]);
            results.push(Picked {
                picks: device.read(&selection.picks)?.into_iter().map(in_cloud).collect(),
                patches: patches.into_iter().map(in_cloud).collect(),
                untouched: selection.untouched,
                remedy: sampler.remedy(request).filter(|_| selection.untouched > 0),
                deeper: Vec::new(),
            });
            earlier_picks = Some(selection.picks);
        }
        Ok(Picked { deeper: results.split_off(1), ..results.remove(0) })
    }
}

impl StageLevel {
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

/// Groups natively around `picks`, however they were picked.
pub fn group(grouper: &dyn Grouper, points: &[Point], picks: &[u32]) -> Result<Vec<u32>> {
    let device = &mut Device::native();
    let request =
        Request { points: &device.upload("points", points)?, samples: picks.len(), seed: None, wants_owners: false };
    let mut selection = Selection::new(device.upload("picks", picks)?, 0);
    grouper.group(device, request, &mut selection)
}
