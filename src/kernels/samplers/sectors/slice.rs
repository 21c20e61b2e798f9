//! Each point's distance to its nearest pick, cut into a contiguous slice for each lot.

use std::ops::Range;

use super::{Farthest, Lot, PICKED, Pick, Plan};
use crate::kernels::geometry::{FAR, Xyz};
use crate::program::legacy::{Array, Core, Device, Parts, Probe, Real, Span, blocks};

pub struct Distances<'a> {
    points: &'a Array<Xyz>,
    by_lot: Parts<Real>,
}

impl<'a> Distances<'a> {
    pub fn new(device: &mut Device, plan: &Plan<'a>) -> Self {
        Self { points: plan.job.points, by_lot: device.parts("distances", plan.lots().map(|lot| lot.slice())) }
    }

    pub fn slice(&self, lot: &Lot) -> Slice<'_> {
        Slice { points: self.points, distances: self.by_lot.part(lot.number), is_in_team: lot.members > 1 }
    }

    /// How many points were neither picked nor measured.
    pub fn untouched(&self, picks: &Parts<u32>) -> usize {
        let mut untouched: Vec<bool> = self.by_lot.values().map(|distance| distance == FAR).collect();
        picks.values().for_each(|pick| untouched[pick as usize] = false);
        untouched.into_iter().filter(|&untouched| untouched).count()
    }
}

/// The points that one GPE searches.
pub struct Slice<'a> {
    pub points: &'a Array<Xyz>,
    pub distances: &'a Array<Real>,
    is_in_team: bool,
}

blocks! {
    RESET { Store }
    NEXT_RESET { Int -> i; Branch(i) }
    IS_MINE { Int -> offset; Branch(offset) }
    STRIKE_OUT { Int * 2; Store }
    BEGIN_SCAN { Int * 3; Branch }
    LOAD_DISTANCE { Load -> nearest }
    NEXT_DISTANCE { Int -> i; Int; Branch(i) }
}

impl Slice<'_> {
    pub fn range(&self) -> Range<usize> {
        self.distances.range()
    }

    /// Its points and its distances.
    pub fn spans(&self) -> [Span; 2] {
        [self.points.reading(self.range()), self.distances.updating(self.range())]
    }

    pub async fn reset<P: Probe>(&self, core: &mut Core<'_, P>) {
        let all = [self.distances.updating(self.range())];
        core.stream(all, &NEXT_RESET, (), |core, (), i| core.store(&RESET, self.distances, i, FAR)).await;
    }

    pub fn strike_out<P: Probe>(&self, core: &mut Core<'_, P>, pick: Pick) {
        if !self.is_in_team || core.branch(&IS_MINE, self.range().contains(&pick.index)) {
            core.store(&STRIKE_OUT, self.distances, pick.index, PICKED);
        }
    }

    /// The farthest point of `range`.
    pub async fn scan<P: Probe>(&self, core: &mut Core<'_, P>, range: Range<usize>) -> Farthest {
        let distances = self.distances;
        core.run(&BEGIN_SCAN);
        core.stream([distances.reading(range)], &NEXT_DISTANCE, Farthest::NONE, move |core, farthest, i| {
            let nearest = core.load(&LOAD_DISTANCE, distances, i);
            farthest.or(core, nearest, i)
        })
        .await
    }
}
