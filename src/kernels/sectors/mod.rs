//! What FPS and its approximations have in common: the cloud is cut into sectors, and each is searched pick by pick.
//!
//! With a sector or more per GPE, each GPE works [`alone`]. With fewer, GPEs form [`teams`].

mod alone;
mod roster;
mod teams;

use std::ops::Range;

use super::geometry::{FAR, Xyz};
use super::{Job, Sample, draw};
use crate::Result;
use crate::error::require;
use crate::program::{Array, Core, Device, PerTile, Probe, Real, blocks, share};

/// The distance of a picked point: below all others, so that it is not picked again even where points coincide.
const PICKED: Real = Real::new(-1.0);

/// One way to find the next pick.
pub trait Search {
    /// Takes in the latest pick, then finds the farthest point of `slice`.
    async fn step<P: Probe>(&self, core: &mut Core<'_, P>, slice: &Slice<'_>, pick: Pick) -> Farthest;
}

/// The latest pick of a sector. It may lie in another GPE's slice.
#[derive(Clone, Copy)]
pub struct Pick {
    pub index: usize,
    pub point: Xyz,
}

/// The farthest point seen so far.
#[derive(Clone, Copy)]
pub struct Farthest {
    pub distance: Real,
    pub index: usize,
}

/// The part of a sector that one GPE searches.
pub struct Slice<'a> {
    pub points: &'a Array<Xyz>,
    /// From each point to its nearest pick.
    pub distances: &'a Array<Real>,
    pub start: usize,
    pub end: usize,
}

blocks! {
    IS_FARTHER { FloatCompare(farthest, nearest) -> farther; Branch(farther) }
    KEEP_FARTHER { FloatMove(nearest) -> farthest; Int }

    RESET { Store }
    NEXT_RESET { Int -> i; Branch(i) }
    LOAD_PICK { Int * 4; Load * 3; FloatMove; Branch }
    STRIKE_OUT { Int * 2; Store }
    DRAW_START { Int * 8; IntMul * 4 }
}

impl Farthest {
    pub const NONE: Self = Self { distance: PICKED, index: 0 };

    /// The farther of this point and the one at `index`. The earlier wins a tie.
    #[inline(always)]
    pub fn or<P: Probe>(self, core: &mut Core<'_, P>, distance: Real, index: usize) -> Self {
        if core.branch(&IS_FARTHER, distance > self.distance) {
            core.run(&KEEP_FARTHER);
            return Self { distance, index };
        }
        self
    }
}

impl Slice<'_> {
    pub fn range(&self) -> Range<usize> {
        self.start..self.end
    }

    async fn reset<P: Probe>(&self, core: &mut Core<'_, P>) {
        core.for_each(self.range(), &NEXT_RESET, |core, i| core.store(&RESET, self.distances, i, FAR)).await;
    }

    fn strike_out<P: Probe>(&self, core: &mut Core<'_, P>, index: usize) {
        core.store(&STRIKE_OUT, self.distances, index, PICKED);
    }

    fn load_pick<P: Probe>(&self, core: &mut Core<'_, P>, index: usize) -> Pick {
        Pick { index, point: core.load(&LOAD_PICK, self.points, index) }
    }
}

/// A job, cut into sectors.
#[derive(Clone, Copy)]
pub struct Sectors<'a> {
    job: Job<'a>,
    count: usize,
}

impl<'a> Sectors<'a> {
    fn points_of(&self, sector: usize) -> Range<usize> {
        share(0..self.job.size(), self.count, sector)
    }

    /// Where the sector's picks go in the output.
    fn picks_of(&self, sector: usize) -> Range<usize> {
        share(0..self.job.samples, self.count, sector)
    }

    fn first_pick<P: Probe>(&self, core: &mut Core<'_, P>, sector: usize) -> usize {
        let points = self.points_of(sector);
        let Some(seed) = self.job.seed else { return points.start };
        core.run(&DRAW_START);
        points.start + draw(seed, sector, 0, points.len())
    }

    fn slice(&self, distances: &'a Array<Real>, Range { start, end }: Range<usize>) -> Slice<'a> {
        Slice { points: self.job.points, distances, start, end }
    }
}

/// The arrays that a search leaves behind.
pub struct Memory {
    distances: PerTile<Real>,
    picks: PerTile<u32>,
}

/// Runs `search` in each of `count` sectors.
pub fn sample(device: &mut Device, job: Job, count: usize, search: &impl Search) -> Result<Sample> {
    let samples = job.samples;
    require!(
        count <= samples,
        "each of {count} sectors needs a sample, but there are {samples}; set m to {samples} or less"
    );
    let sectors = Sectors { job, count };
    let Memory { distances, picks } = if count >= device.target().gpes {
        alone::run(device, sectors, search)?
    } else {
        teams::run(device, sectors, search)?
    };

    let mut untouched: Vec<bool> = distances.values().map(|distance| distance == FAR).collect();
    picks.values().for_each(|pick| untouched[pick as usize] = false);
    Ok(Sample { picks, untouched: untouched.into_iter().filter(|&untouched| untouched).count() })
}
