//! Nearest-point distance updating: FPS that updates only the pick's neighbours in memory.
//!
//! Until every point has been touched, the farthest is always the first untouched one. So the picks walk the array in
//! steps of `window / 2 + 1`, whatever the geometry.

use super::geometry::{IS_CLOSER, LOAD_AND_SQUARE, LOAD_AND_SUBTRACT, squared_distance};
use super::sectors::{self, Farthest, Pick, Search, Slice};
use super::{Job, Sample, Sampler};
use crate::Result;
use crate::program::{Core, Device, Probe, blocks, share};

pub struct Npdu {
    pub sectors: usize,
    pub window: usize,
}

blocks! {
    STARTS_INSIDE { Int; Branch }
    ENDS_BEYOND { Int -> end; Branch(end) }
    CLIP { Int }
    HAS_POINTS { Branch }
    BEGIN_WINDOW { Int * 8 }
    KEEP_CLOSER { Store(d) }
    NEXT_NEIGHBOUR { Int -> i; Int; Branch(i) }

    BEGIN_SCAN { Int * 3; Branch }
    LOAD_DISTANCE { Load -> nearest }
    NEXT_DISTANCE { Int -> i; Int; Branch(i) }
}

impl Search for Npdu {
    async fn step<P: Probe>(&self, core: &mut Core<'_, P>, slice: &Slice<'_>, pick: Pick) -> Farthest {
        let (before, after) = (self.window.div_ceil(2), self.window / 2);
        let mut window = slice.start..pick.index + after + 1;
        if core.branch(&STARTS_INSIDE, pick.index > slice.start + before) {
            core.run(&CLIP);
            window.start = pick.index - before;
        }
        if core.branch(&ENDS_BEYOND, window.end > slice.end) {
            core.run(&CLIP);
            window.end = slice.end;
        }
        if core.branch(&HAS_POINTS, !window.is_empty()) {
            core.run(&BEGIN_WINDOW);
            core.for_each(window, &NEXT_NEIGHBOUR, |core, i| {
                let point = core.load(&LOAD_AND_SUBTRACT, slice.points, i);
                let nearest = core.load(&LOAD_AND_SQUARE, slice.distances, i);
                let distance = squared_distance(point, pick.point);
                if core.branch(&IS_CLOSER, distance < nearest) {
                    core.store(&KEEP_CLOSER, slice.distances, i, distance);
                }
            })
            .await;
        }

        core.run(&BEGIN_SCAN);
        core.fold(slice.range(), &NEXT_DISTANCE, Farthest::NONE, |core, farthest, i| {
            let nearest = core.load(&LOAD_DISTANCE, slice.distances, i);
            farthest.or(core, nearest, i)
        })
        .await
    }
}

impl Sampler for Npdu {
    fn sample(&self, device: &mut Device, job: Job) -> Result<Sample> {
        sectors::sample(device, job, self.sectors, self)
    }

    fn remedy(&self, job: Job) -> Option<String> {
        let covering_window = |sector| {
            let size = share(0..job.size(), self.sectors, sector).len();
            let steps = share(0..job.samples, self.sectors, sector).len() - 1;
            match (steps, job.seed) {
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
