//! The arrays that each built-in grouper needs, and the kernels that it launches.

use tilesim_kernels::{Shares, groupers::*};

use super::device::launch;
use super::{Array, Device, Grouper, Request, Selection};
use crate::Result;
use crate::cloud::Point;

pub struct Ball {
    pub radius: f32,
    pub patch_size: usize,
}

impl Grouper for Ball {
    fn patch_size(&self) -> usize {
        self.patch_size
    }

    fn group(
        &self,
        device: &mut Device,
        request: Request,
        Selection { picks, .. }: &mut Selection,
    ) -> Result<Vec<u32>> {
        with_patches(device, request, self.patch_size, |device, patches| {
            launch!(device, ball(request.points, picks.parts(), self.radius, self.patch_size, patches))
        })
    }
}

pub struct Knn {
    pub patch_size: usize,
}

impl Grouper for Knn {
    fn patch_size(&self) -> usize {
        self.patch_size
    }

    fn group(
        &self,
        device: &mut Device,
        request: Request,
        Selection { picks, .. }: &mut Selection,
    ) -> Result<Vec<u32>> {
        let mut heaps =
            device.private("heaps", busy_gpes(device, request), self.patch_size.min(request.points.len()))?;
        with_patches(device, request, self.patch_size, |device, patches| {
            launch!(device, knn(request.points, picks.parts(), self.patch_size, &mut heaps, patches))
        })
    }
}

/// k-means, which with no iterations is farthest point clustering.
pub struct Clusters {
    pub patch_size: usize,
    /// `None` for `fpc`, which can use the owners that a sampler found.
    pub iterations: Option<usize>,
}

impl Grouper for Clusters {
    fn patch_size(&self) -> usize {
        self.patch_size
    }

    fn wants_owners(&self) -> bool {
        self.iterations.is_none()
    }

    fn group(&self, device: &mut Device, request: Request, selection: &mut Selection) -> Result<Vec<u32>> {
        let Selection { picks, owners, .. } = selection;
        let owners = owners.take().map_or_else(|| self.find_owners(device, request, picks), Ok)?;
        let gpes = busy_gpes(device, request);
        let mut counts = device.private("counts", gpes, request.samples.div_ceil(gpes))?;
        with_patches(device, request, self.patch_size, |device, patches| {
            launch!(device, collect_patches(picks.parts(), &owners, self.patch_size, &mut counts, patches))
        })
    }
}

impl Clusters {
    fn find_owners(&self, device: &mut Device, request: Request, picks: &mut Array<u32>) -> Result<Array<u32>> {
        let (points, gpes, unit) = (request.points, device.gpes(), device.line_words());
        let mut keys = keys_of(device, points, picks)?;
        let mut owners = device.array("owners", points.len())?;
        launch!(device, assign_owners(points, &keys, owners.cells()))?;
        if let Some(iterations) = self.iterations {
            let mut sums = device.private("sums", gpes, request.samples.div_ceil(unit * gpes) * unit)?;
            for _ in 0..iterations {
                launch!(device, move_keys(points, &owners, &mut sums, keys.cells()))?;
                launch!(device, assign_owners(points, &keys, owners.cells()))?;
            }
        }
        Ok(owners)
    }
}

/// The picked points as a cloud of their own, which any GPE can read.
pub fn picked_points(device: &mut Device, points: &Array<Point>, picks: &mut Array<u32>) -> Result<Array<Point>> {
    let keys = keys_of(device, points, picks)?;
    if device.line_words() > 1 {
        launch!(device, invalidate_keys(&keys))?;
    }
    Ok(keys)
}

fn keys_of(device: &mut Device, points: &Array<Point>, picks: &mut Array<u32>) -> Result<Array<Point>> {
    let mut keys = device.array("keys", picks.len())?;
    launch!(device, gather_keys(points, picks.parts(), keys.cells()))?;
    Ok(keys)
}

/// The GPEs that have a patch to make.
fn busy_gpes(device: &Device, request: Request) -> usize {
    device.gpes().min(request.samples)
}

/// Gives each GPE room for its patches, has `fill` launch a kernel on it, and returns the patches in pick order.
fn with_patches(
    device: &mut Device,
    request: Request,
    size: usize,
    fill: impl FnOnce(&mut Device, &mut Array<u32>) -> Result<()>,
) -> Result<Vec<u32>> {
    let shares = Shares::new(request.samples, busy_gpes(device, request));
    let room = shares.len_of(0) * size;
    let mut patches = device.private("patches", shares.count(), room)?;
    fill(device, &mut patches)?;
    let members = device.read(&patches)?;
    Ok(members.chunks(room).enumerate().flat_map(|(gpe, part)| &part[..shares.len_of(gpe) * size]).copied().collect())
}
