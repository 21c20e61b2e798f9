//! PointNet++'s ball query: the first K points within a radius of each key.

use std::hint::cold_path;

use super::patches::{Patches, Query};
use crate::Result;
use crate::kernels::geometry::{IS_CLOSER, Xyz, measure};
use crate::kernels::{Grouper, Job, Sample};
use crate::program::legacy::{Array, Core, Device, Parts, Probe, Real, blocks};

pub struct Ball {
    pub radius: f32,
    pub patch_size: usize,
}

/// Points between two tests of whether the patch is full.
const BATCH: usize = 64;

impl Grouper for Ball {
    fn patch_size(&self) -> usize {
        self.patch_size
    }

    fn group(&self, device: &mut Device, job: Job, sample: &Sample) -> Result<Parts<u32>> {
        Patches::new(device, job, &sample.picks, self.patch_size).query(device, job, self)
    }
}

blocks! {
    HAS_ROOM { Branch }
    ADD_MEMBER { Store; Int * 2 }
    NEXT_POINT { Int -> i; Int; Branch(i) }
    NEXT_BATCH { Int * 3; Branch * 2 }
}

impl Query for Ball {
    async fn find<P: Probe>(
        &self,
        core: &mut Core<'_, P>,
        points: &Array<Xyz>,
        key: Xyz,
        members: &Array<u32>,
        start: usize,
    ) -> usize {
        let (reach, size, end) = (Real::new(self.radius * self.radius), self.patch_size, points.range().end);
        let mut count = 0;
        for first in (0..end).step_by(BATCH) {
            let batch = [points.reading(first..end.min(first + BATCH))];
            let admit = move |core: &mut Core<'_, P>, count: usize, i| {
                let distance = measure(core, points, i, key);
                if core.branch(&IS_CLOSER, distance <= reach) && core.branch(&HAS_ROOM, count < size) {
                    cold_path();
                    core.store(&ADD_MEMBER, members, start + count, i as u32);
                    return count + 1;
                }
                count
            };
            count = core.stream(batch, &NEXT_POINT, count, admit).await;
            if !core.repeat(&NEXT_BATCH, count < size && first + BATCH < end) {
                break;
            }
        }
        count
    }
}
