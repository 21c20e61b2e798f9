//! The K points nearest to each key, nearest first. The lower position wins a tie.

use std::hint::cold_path;

use super::patches::{Patches, Query};
use crate::Result;
use crate::kernels::geometry::{FAR, IS_CLOSER, Xyz, measure};
use crate::kernels::{Grouper, Job, Sample};
use crate::program::legacy::{Array, Core, Device, Parts, Probe, Real, blocks};

pub struct Knn {
    pub patch_size: usize,
}

impl Grouper for Knn {
    fn patch_size(&self) -> usize {
        self.patch_size
    }

    fn group(&self, device: &mut Device, job: Job, sample: &Sample) -> Result<Parts<u32>> {
        let size = self.patch_size.min(job.size());
        let heaps =
            device.parts("heaps", device.target().shares(job.samples).map(|patches| 0..size * patches.len().min(1)));
        Patches::new(device, job, &sample.picks, self.patch_size).query(device, job, &Heaps(heaps))
    }
}

#[derive(Clone, Copy, Default)]
struct Neighbour {
    distance: Real,
    index: u32,
}

impl Neighbour {
    const NOBODY: Self = Self { distance: FAR, index: u32::MAX };

    /// Orders by distance and then by position, in one integer comparison.
    fn rank(self) -> u64 {
        u64::from(self.distance.to_bits()) << 32 | u64::from(self.index)
    }
}

/// For each GPE, the nearest points so far, with the farthest of them on top.
struct Heaps(Parts<Neighbour>);

blocks! {
    LOAD_ENTRY { Int -> at; Load(at) -> d; Load -> index; Int(d) -> rank; Int(rank, index) -> rank }
    STORE_ENTRY { Int -> at; Store(at); Store }
    HAS_CHILD { Int -> child; Int(child) -> child; Branch(child) }
    COMPARE { Branch(rank) }
    STORE_MEMBER { Store(index) }
    NEXT { Int -> i; Int; Branch(i) }
}

impl Query for Heaps {
    async fn find<P: Probe>(
        &self,
        core: &mut Core<'_, P>,
        points: &Array<Xyz>,
        key: Xyz,
        members: &Array<u32>,
        start: usize,
    ) -> usize {
        let heap = self.0.part(core.id());
        let size = heap.range().end;
        core.for_each(0..size, &NEXT, |core, slot| core.store(&STORE_ENTRY, heap, slot, Neighbour::NOBODY)).await;
        core.stream([points.reading(points.range())], &NEXT, FAR, move |core, farthest, i| {
            let distance = measure(core, points, i, key);
            if core.branch(&IS_CLOSER, distance < farthest) {
                cold_path();
                replace_top(core, heap, size, Neighbour { distance, index: i as u32 });
                return core.load(&LOAD_ENTRY, heap, 0).distance;
            }
            farthest
        })
        .await;
        core.for_each(0..size, &NEXT, |core, taken| {
            let left = size - 1 - taken;
            let (top, last) = (core.load(&LOAD_ENTRY, heap, 0), core.load(&LOAD_ENTRY, heap, left));
            core.store(&STORE_MEMBER, members, start + left, top.index);
            replace_top(core, heap, left, last);
        })
        .await;
        size
    }
}

/// Drops the top of a heap of `size` entries, and lets `entry` sink from there to its place.
fn replace_top<P: Probe>(core: &mut Core<'_, P>, heap: &Array<Neighbour>, size: usize, entry: Neighbour) {
    let mut hole = 0;
    while core.branch(&HAS_CHILD, 2 * hole + 1 < size) {
        let mut child = (2 * hole + 1, core.load(&LOAD_ENTRY, heap, 2 * hole + 1));
        if core.branch(&COMPARE, child.0 + 1 < size) {
            let sibling = (child.0 + 1, core.load(&LOAD_ENTRY, heap, child.0 + 1));
            child = if core.branch(&COMPARE, sibling.1.rank() > child.1.rank()) { sibling } else { child };
        }
        if !core.repeat(&COMPARE, child.1.rank() > entry.rank()) {
            break;
        }
        core.store(&STORE_ENTRY, heap, hole, child.1);
        hole = child.0;
    }
    core.store(&STORE_ENTRY, heap, hole, entry);
}
