//! Nearest-point distance updating: FPS that updates only the pick's neighbours in memory.
//!
//! Until every point has been touched, the farthest is always the first untouched one. So the picks walk the array in
//! steps of `window / 2 + 1`, whatever the geometry.

use std::ops::Range;

use super::sectors::{Distances, Farthest, Lot, Pick, Plan, Search, Slice};
use super::tournament::{Shape, Tournament};
use crate::Result;
use crate::kernels::geometry::{IS_CLOSER, Xyz, measure, measure_again};
use crate::kernels::{Job, Sample, Sampler};
use crate::program::legacy::{Core, Device, Parts, Probe, blocks, share};

pub struct Npdu {
    pub sectors: usize,
    pub window: usize,
    /// Finds the farthest point with a tournament, and not with a scan.
    pub has_tree: bool,
    /// Updates the whole sector for its first pick.
    pub primes: bool,
}

impl Sampler for Npdu {
    fn sample(&self, device: &mut Device, job: Job) -> Result<Sample> {
        let plan = Plan::new(device, job, self.sectors)?;
        let distances = Distances::new(device, &plan);
        let nodes = plan.lots().map(|lot| 0..Shape::over(lot.slice().len()).nodes());
        let search =
            WindowSearch { options: self, winners: self.has_tree.then(|| device.parts("tree", nodes)), distances };
        let picks = plan.run(device, &search)?;
        let untouched = if self.primes { plan.unsearched() } else { search.distances.untouched(&picks) };
        Ok(Sample::new(picks, untouched))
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

struct WindowSearch<'a> {
    options: &'a Npdu,
    distances: Distances<'a>,
    winners: Option<Parts<Farthest>>,
}

blocks! {
    STARTS_INSIDE { Int; Branch }
    ENDS_BEYOND { Int -> end; Branch(end) }
    CLIP { Int }
    HAS_POINTS { Branch }
    BEGIN_WINDOW { Int * 8 }
    KEEP_CLOSER { Store(d) }
    NEXT_NEIGHBOUR { Int -> i; Int; Branch(i) }
}

impl Search for WindowSearch<'_> {
    async fn begin<P: Probe>(&self, core: &mut Core<'_, P>, lot: &Lot) {
        let slice = self.distances.slice(lot);
        let [points, distances] = slice.spans();
        let _ = core.hold(&[points, distances.clone()]).await || core.hold(&[distances]).await;
        if !self.options.primes {
            slice.reset(core).await;
            if let Some(tournament) = self.tournament(lot) {
                tournament.reset(core, slice.range().start).await;
            }
        }
    }

    async fn step<P: Probe>(&self, core: &mut Core<'_, P>, lot: &Lot, pick: Pick) -> Farthest {
        let slice = self.distances.slice(lot);
        let centre = pick.load(core, slice.points);
        let changed = if self.options.primes && pick.number == 0 {
            prime(core, &slice, centre).await;
            slice.strike_out(core, pick);
            slice.range()
        } else {
            slice.strike_out(core, pick);
            self.update_window(core, &slice, pick.index, centre).await
        };
        match self.tournament(lot) {
            Some(tournament) => tournament.replay_over(core, &slice, changed).await,
            None => slice.scan(core, slice.range()).await,
        }
    }
}

impl WindowSearch<'_> {
    fn tournament(&self, lot: &Lot) -> Option<Tournament<'_>> {
        Some(Tournament { winners: self.winners.as_ref()?.part(lot.number), shape: Shape::over(lot.slice().len()) })
    }

    /// Returns the part of the window that lies in the slice.
    async fn update_window<P: Probe>(
        &self,
        core: &mut Core<'_, P>,
        slice: &Slice<'_>,
        pick: usize,
        centre: Xyz,
    ) -> Range<usize> {
        let (before, after) = (self.options.window.div_ceil(2), self.options.window / 2);
        let mut window = slice.range().start..pick + after + 1;
        if core.branch(&STARTS_INSIDE, pick > window.start + before) {
            core.run(&CLIP);
            window.start = pick - before;
        }
        if core.branch(&ENDS_BEYOND, window.end > slice.range().end) {
            core.run(&CLIP);
            window.end = slice.range().end;
        }
        if !core.repeat(&HAS_POINTS, window.is_empty()) {
            core.run(&BEGIN_WINDOW);
            core.for_each(window.clone(), &NEXT_NEIGHBOUR, |core, i| {
                let (distance, nearest) = measure_again(core, (slice.points, i), (slice.distances, i), centre);
                if core.branch(&IS_CLOSER, distance < nearest) {
                    core.store(&KEEP_CLOSER, slice.distances, i, distance);
                }
            })
            .await;
        }
        window
    }
}

/// Every point is closer to the first pick than to none, so this takes the place of the reset.
async fn prime<P: Probe>(core: &mut Core<'_, P>, slice: &Slice<'_>, centre: Xyz) {
    core.run(&BEGIN_WINDOW);
    core.stream(slice.spans(), &NEXT_NEIGHBOUR, (), |core, (), i| {
        let distance = measure(core, slice.points, i, centre);
        core.store(&KEEP_CLOSER, slice.distances, i, distance);
    })
    .await;
}
