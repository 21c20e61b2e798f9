//! The arrays that each built-in sampler needs, and the kernels that it launches.

use tilesim_kernels::samplers::*;
use tilesim_kernels::tree::{LEAF, all_nodes, inner_nodes};
use tilesim_kernels::{Shares, sort};

use super::device::launch;
use super::{Device, Request, Sampler, Selection};
use crate::Result;
use crate::error::require;

/// Natively, the pruned search is the faster one from this many points in a sector, and it pays for sorting single
/// points from this many picks in one.
const PRUNING_PAYS_FROM: usize = 64;
const SORTING_PAYS_FROM: usize = 64;

/// The cloud and the picks, cut into sectors.
#[derive(Clone, Copy)]
struct Sectors {
    points: Shares,
    picks: Shares,
    /// The fewest GPEs that search one.
    members: usize,
}

impl Sectors {
    fn new(device: &Device, Request { points, samples, .. }: Request, count: usize) -> Result<Self> {
        require!(
            count <= samples,
            "each of {count} sectors needs a sample, but there are {samples}; set m to {samples} or less"
        );
        let members = (device.gpes() / count).max(1);
        Ok(Self { points: Shares::new(points.len(), count), picks: Shares::new(samples, count), members })
    }

    /// The most points that one GPE searches at a time.
    fn largest_share(self) -> usize {
        self.points.len_of(0).div_ceil(self.members)
    }

    /// The points of sectors that have one sample, and so no search.
    fn unsearched(self) -> usize {
        (0..self.picks.count()).filter(|&n| self.picks.len_of(n) == 1).map(|n| self.points.len_of(n) - 1).sum()
    }
}

/// FPS with one sector, and AFPS with more.
pub struct Fps {
    pub sectors: usize,
}

impl Sampler for Fps {
    fn sample(&self, device: &mut Device, request: Request) -> Result<Selection> {
        let sectors = Sectors::new(device, request, self.sectors)?;
        if device.is_native() && sectors.points.len_of(0) >= PRUNING_PAYS_FROM {
            return search_pruned(device, request, sectors, sectors.picks.len_of(0) >= SORTING_PAYS_FROM);
        }
        let mut nearest = device.private("distances", device.gpes(), sectors.largest_share())?;
        let mut picks = device.parts("picks", sectors.picks)?;
        launch!(device, fps((request, &mut picks), &mut nearest))?;
        Ok(Selection::new(picks, sectors.unsearched()))
    }
}

pub struct PrunedFps {
    pub sorts_points: bool,
}

impl Sampler for PrunedFps {
    fn sample(&self, device: &mut Device, request: Request) -> Result<Selection> {
        let selection = search_pruned(device, request, Sectors::new(device, request, 1)?, self.sorts_points)?;
        // Finding owners looks at every point.
        Ok(Selection { untouched: if request.wants_owners { 0 } else { selection.untouched }, ..selection })
    }
}

fn search_pruned(device: &mut Device, request: Request, sectors: Sectors, sorts_points: bool) -> Result<Selection> {
    let (gpes, finds_owners) = (device.gpes(), request.wants_owners && sectors.picks.count() == 1);
    let points = largest_partition(sectors.points.len_of(0), sectors.members, device.line_words());
    let count = points / LEAF;
    let mut keys = device.private("sort keys", gpes, sort::buffer_len(if sorts_points { points } else { count }))?;
    let mut leaves = device.private("leaves", gpes, count)?;
    let mut nodes = device.private("boxes", gpes, inner_nodes(count))?;
    let mut queue = device.private("queue", gpes, all_nodes(count))?;
    let mut owners = device.array("owners", if finds_owners { request.points.len() } else { 0 })?;
    let mut picks = device.parts("picks", sectors.picks)?;
    launch!(
        device,
        pruned_fps((request, &mut picks), sorts_points, &mut keys, &mut leaves, &mut nodes, &mut queue, owners.cells())
    )?;
    Ok(Selection { picks, untouched: sectors.unsearched(), owners: finds_owners.then_some(owners) })
}

pub struct Npdu {
    pub sectors: usize,
    pub window: usize,
    /// Finds the farthest point with a tournament, and not with a scan.
    pub has_tree: bool,
    /// Updates the whole sector for its first pick.
    pub primes: bool,
}

impl Sampler for Npdu {
    fn sample(&self, device: &mut Device, request: Request) -> Result<Selection> {
        let (sectors, window, primes) = (Sectors::new(device, request, self.sectors)?, self.window, self.primes);
        let mut nearest = device.private("distances", device.gpes(), sectors.largest_share())?;
        let mut picks = device.parts("picks", sectors.picks)?;
        if self.has_tree {
            let mut winners =
                device.private("tree", device.gpes(), all_nodes(sectors.largest_share().div_ceil(LEAF)))?;
            launch!(device, npdu_with_tree((request, &mut picks), window, primes, &mut nearest, &mut winners))?;
        } else {
            launch!(device, npdu((request, &mut picks), window, primes, &mut nearest))?;
        }
        let untouched = if primes { sectors.unsearched() } else { self.untouched(sectors, &device.read(&picks)?) };
        Ok(Selection::new(picks, untouched))
    }

    fn remedy(&self, request: Request) -> Option<String> {
        let covering_window = |sector| {
            let size = Shares::new(request.points.len(), self.sectors).len_of(sector);
            let steps = Shares::new(request.samples, self.sectors).len_of(sector) - 1;
            match (steps, request.seed) {
                (0, _) => (size == 1).then_some(1),
                // The last pick is touched by being picked.
                (_, None) => Some(2 * (size - 1).div_ceil(steps) - 2),
                // A random start may waste one step.
                (1, Some(_)) => Some(2 * size),
                (_, Some(_)) => Some(2 * size.div_ceil(steps - 1) - 2),
            }
        };
        Some(match (0..self.sectors).map(covering_window).collect::<Option<Vec<_>>>() {
            Some(windows) => format!("k={} would cover them", windows.into_iter().max()?),
            None => "no k covers a sector that has only one sample, so lower m".into(),
        })
    }
}

impl Npdu {
    /// The points that are in no pick's window. A sector's last pick updates none, and touches only itself.
    fn untouched(&self, sectors: Sectors, picks: &[u32]) -> usize {
        let mut is_untouched = vec![true; sectors.points.total()];
        for sector in 0..self.sectors {
            let numbers = sectors.picks.of(sector);
            for n in numbers.clone() {
                let window = if n + 1 < numbers.end { self.window } else { 0 };
                is_untouched[window_around(picks[n] as usize, window, sectors.points.of(sector))].fill(false);
            }
        }
        is_untouched.into_iter().filter(|&is_untouched| is_untouched).count()
    }
}

/// The samplers that never look at a point.
pub enum Baseline {
    Random,
    Stride,
}

impl Sampler for Baseline {
    fn sample(&self, device: &mut Device, request: Request) -> Result<Selection> {
        let mut picks = device.parts("picks", Shares::new(request.samples, device.gpes()))?;
        match self {
            Self::Random => launch!(device, random((request, &mut picks))),
            Self::Stride => launch!(device, stride((request, &mut picks))),
        }?;
        Ok(Selection::new(picks, request.points.len() - request.samples))
    }
}

pub struct Voxel {
    /// Voxels along each side of the bounding box.
    pub grid: u32,
}

impl Sampler for Voxel {
    fn sample(&self, device: &mut Device, request: Request) -> Result<Selection> {
        let (gpes, Request { points, samples, .. }) = (device.gpes(), request);
        let share = points.len().div_ceil(gpes);
        let (mut boxes, mut whole) = (device.private("boxes", gpes, 1)?, device.array("boxes", 1)?);
        let mut keys = device.private("sort keys", gpes, sort::buffer_len(share))?;
        let mut lists = device.private("voxels", gpes, share.min(samples) + 1)?;
        let (mut heap, mut is_picked) = (device.array("heap", gpes)?, device.array("marks", points.len())?);
        let mut picks = device.array("picks", samples)?;
        launch!(device, bound_shares(points, &mut boxes))?;
        launch!(device, join_boxes(boxes.parts(), &mut whole))?;
        launch!(device, list_voxels((request, &mut picks), self.grid, &whole, &mut keys, &mut lists))?;
        launch!(device, merge_voxels((request, &mut picks), lists.parts(), &mut heap, &mut is_picked))?;
        Ok(Selection::new(picks, 0))
    }
}
