//! Which GPEs and tiles work on which sector, when there are fewer sectors than GPEs.

use std::ops::Range;

use super::Sectors;
use crate::program::{Target, share};

/// Teams are contiguous, and the first few have one GPE more. So are the slices within a team.
#[derive(Clone, Copy)]
pub struct Roster<'a> {
    pub sectors: Sectors<'a>,
    pub target: Target,
}

impl Roster<'_> {
    pub fn team(&self, sector: usize) -> Range<usize> {
        share(0..self.target.gpes, self.sectors.count, sector)
    }

    pub fn sector_of(&self, gpe: usize) -> usize {
        let (size, larger) = (self.target.gpes / self.sectors.count, self.target.gpes % self.sectors.count);
        if gpe < larger * (size + 1) { gpe / (size + 1) } else { (gpe - larger) / size }
    }

    pub fn points_of(&self, gpe: usize) -> Range<usize> {
        let sector = self.sector_of(gpe);
        let team = self.team(sector);
        share(self.sectors.points_of(sector), team.len(), gpe - team.start)
    }

    /// The sectors that have a GPE on `tile`.
    pub fn sectors_on(&self, tile: usize) -> Range<usize> {
        let gpes = self.target.gpes_of(tile);
        self.sector_of(gpes.start)..self.sector_of(gpes.end - 1) + 1
    }

    /// The tiles that have a GPE in the sector's team. The first one leads.
    pub fn tiles_of(&self, sector: usize) -> Range<usize> {
        let team = self.team(sector);
        self.target.tile_of(team.start)..self.target.tile_of(team.end - 1) + 1
    }

    /// The picks of the sectors that `tile` leads.
    pub fn picks_on(&self, tile: usize) -> Range<usize> {
        let sectors = self.sectors_on(tile);
        let first = self.sectors.picks_of(sectors.start);
        let start = if self.tiles_of(sectors.start).start == tile { first.start } else { first.end };
        start..self.sectors.picks_of(sectors.end - 1).end
    }
}
