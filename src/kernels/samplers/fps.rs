//! Farthest point sampling: each pick is the point farthest from all earlier picks.
//!
//! With one sector this is exact FPS. With more it is AFPS, which runs the same search in each sector.

use std::hint::cold_path;

use super::sectors::{Distances, Farthest, Lot, Pick, Plan, Search};
use crate::Result;
use crate::kernels::geometry::{IS_CLOSER, measure_again, squared_distance};
use crate::kernels::{Job, Sample, Sampler};
use crate::program::legacy::{Core, Device, Probe, blocks};

pub struct Fps {
    pub sectors: usize,
}

impl Sampler for Fps {
    fn sample(&self, device: &mut Device, job: Job) -> Result<Sample> {
        let plan = Plan::new(device, job, self.sectors)?;
        let search = FullSearch(Distances::new(device, &plan));
        let picks = plan.run(device, &search)?;
        let untouched = search.0.untouched(&picks);
        Ok(Sample::new(picks, untouched))
    }
}

struct FullSearch<'a>(Distances<'a>);

blocks! {
    BEGIN { Branch; Int * 4 }
    KEEP_CLOSER { FloatMove(d) -> nearest; Store(d) }
    NEXT_POINT { Int -> i; Int * 2; Branch(i) }
}

impl Search for FullSearch<'_> {
    async fn begin<P: Probe>(&self, core: &mut Core<'_, P>, lot: &Lot) {
        let slice = self.0.slice(lot);
        core.hold(&slice.spans()).await;
        slice.reset(core).await;
    }

    async fn step<P: Probe>(&self, core: &mut Core<'_, P>, lot: &Lot, pick: Pick) -> Farthest {
        let slice = self.0.slice(lot);
        slice.strike_out(core, pick);
        let (points, distances, centre) = (slice.points, slice.distances, pick.load(core, slice.points));
        let matters = move |farthest: &Farthest, point, nearest| {
            (squared_distance(point, centre) < nearest) | (nearest > farthest.distance)
        };

        core.run(&BEGIN);
        core.sift((points, distances), &NEXT_POINT, Farthest::NONE, matters, move |core, farthest, i| {
            let (distance, mut nearest) = measure_again(core, (points, i), (distances, i), centre);
            if core.branch(&IS_CLOSER, distance < nearest) {
                cold_path();
                core.store(&KEEP_CLOSER, distances, i, distance);
                nearest = distance;
            }
            farthest.or(core, nearest, i)
        })
        .await
    }
}
