//! Farthest point sampling: each pick is the point farthest from all earlier picks.
//!
//! With one sector this is exact FPS. With more it is AFPS, which runs the same search in each sector.

use super::geometry::{IS_CLOSER, LOAD_AND_SQUARE, LOAD_AND_SUBTRACT, squared_distance};
use super::sectors::{self, Farthest, Pick, Search, Slice};
use super::{Job, Sample, Sampler};
use crate::Result;
use crate::program::{Core, Device, Probe, blocks};

pub struct Fps {
    pub sectors: usize,
}

blocks! {
    BEGIN { Branch; Int * 4 }
    KEEP_CLOSER { FloatMove(d) -> nearest; Store(d) }
    NEXT_POINT { Int -> i; Int * 2; Branch(i) }
}

impl Search for Fps {
    async fn step<P: Probe>(&self, core: &mut Core<'_, P>, slice: &Slice<'_>, pick: Pick) -> Farthest {
        core.run(&BEGIN);
        core.fold(slice.range(), &NEXT_POINT, Farthest::NONE, |core, farthest, i| {
            let point = core.load(&LOAD_AND_SUBTRACT, slice.points, i);
            let mut nearest = core.load(&LOAD_AND_SQUARE, slice.distances, i);
            let distance = squared_distance(point, pick.point);
            if core.branch(&IS_CLOSER, distance < nearest) {
                core.store(&KEEP_CLOSER, slice.distances, i, distance);
                nearest = distance;
            }
            farthest.or(core, nearest, i)
        })
        .await
    }
}

impl Sampler for Fps {
    fn sample(&self, device: &mut Device, job: Job) -> Result<Sample> {
        sectors::sample(device, job, self.sectors, self)
    }
}
