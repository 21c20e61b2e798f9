//! What FPS and its approximations have in common: the cloud is cut into sectors, and each is searched pick by pick.
//!
//! With a sector or more per GPE, each GPE works [`alone`]. With fewer, GPEs form [`teams`].

mod alone;
mod farthest;
mod roster;
mod slice;
mod teams;

use std::ops::Range;

pub use farthest::{Farthest, PICKED};
pub use slice::{Distances, Slice};

use crate::Result;
use crate::error::require;
use crate::kernels::{Job, Xyz, draw};
use crate::program::legacy::{Array, Core, Device, Parts, Probe, Topology, blocks, share};

/// One way to find the next pick.
pub trait Search {
    /// Whether a later member of a team always has later points, so that the first answer wins a tie.
    const ANSWERS_IN_ORDER: bool = true;

    /// Gets ready for the first pick.
    async fn begin<P: Probe>(&self, core: &mut Core<'_, P>, lot: &Lot);

    /// Takes in the latest pick, then finds the farthest point of `lot`.
    async fn step<P: Probe>(&self, core: &mut Core<'_, P>, lot: &Lot, pick: Pick) -> Farthest;

    /// Publishes anything that it leaves behind.
    async fn end<P: Probe>(&self, _core: &mut Core<'_, P>, _lot: &Lot) {}
}

/// One GPE's work on one sector.
pub struct Lot {
    /// Among all lots of the job.
    pub number: usize,
    /// The sector's points.
    pub sector: Range<usize>,
    /// The GPE's place in the sector's team.
    pub member: usize,
    pub members: usize,
}

impl Lot {
    /// Its points, where the team cuts the sector into contiguous slices.
    pub fn slice(&self) -> Range<usize> {
        share(self.sector.clone(), self.members, self.member)
    }
}

/// The latest pick of a sector. It may lie in another GPE's lot.
#[derive(Clone, Copy)]
pub struct Pick {
    pub index: usize,
    /// How many picks of the sector came before it.
    pub number: usize,
}

blocks! {
    LOAD_PICK { Int(word) -> at; Int * 3; Load(at) * 3; FloatMove; Branch }
    DRAW_START { Int * 8; IntMul * 4 }
}

impl Pick {
    pub fn load<P: Probe>(self, core: &mut Core<'_, P>, points: &Array<Xyz>) -> Xyz {
        core.load(&LOAD_PICK, points, self.index)
    }
}

/// A job, cut into sectors and lots.
#[derive(Clone, Copy)]
pub struct Plan<'a> {
    job: Job<'a>,
    sectors: usize,
    target: Topology,
}

impl<'a> Plan<'a> {
    pub fn new(device: &Device, job: Job<'a>, sectors: usize) -> Result<Self> {
        let samples = job.samples;
        require!(
            sectors <= samples,
            "each of {sectors} sectors needs a sample, but there are {samples}; set m to {samples} or less"
        );
        Ok(Self { job, sectors, target: device.target() })
    }

    /// Runs `search` in every lot, and returns the picks.
    pub fn run(&self, device: &mut Device, search: &impl Search) -> Result<Parts<u32>> {
        let picks = device.parts("picks", (0..self.sectors).map(|sector| self.picks_of(sector)));
        if self.has_teams() {
            teams::run(device, *self, search, &picks)?;
        } else {
            device.launch(&alone::Alone { plan: *self, search, picks: &picks })?;
        }
        Ok(picks)
    }

    pub fn lots(&self) -> impl Iterator<Item = Lot> {
        (0..self.sectors.max(self.target.gpes)).map(|number| self.lot(number))
    }

    /// The points of sectors that have one sample, and so no search.
    pub fn unsearched(&self) -> usize {
        (0..self.sectors)
            .filter(|&sector| self.picks_of(sector).len() == 1)
            .map(|sector| self.points_of(sector).len() - 1)
            .sum()
    }

    fn has_teams(&self) -> bool {
        self.sectors < self.target.gpes
    }

    /// In teams there is a lot for each GPE, and otherwise one for each sector.
    fn lot(&self, number: usize) -> Lot {
        if !self.has_teams() {
            return Lot { number, sector: self.points_of(number), member: 0, members: 1 };
        }
        let sector = self.sector_of(number);
        let team = self.team(sector);
        Lot { number, sector: self.points_of(sector), member: number - team.start, members: team.len() }
    }

    fn points_of(&self, sector: usize) -> Range<usize> {
        share(0..self.job.size(), self.sectors, sector)
    }

    /// Where the sector's picks go in the output.
    fn picks_of(&self, sector: usize) -> Range<usize> {
        share(0..self.job.samples, self.sectors, sector)
    }

    fn first_pick<P: Probe>(&self, core: &mut Core<'_, P>, sector: usize) -> u32 {
        let points = self.points_of(sector);
        let Some(seed) = self.job.seed else { return points.start as u32 };
        core.run(&DRAW_START);
        (points.start + draw(seed, sector, 0, points.len())) as u32
    }
}
