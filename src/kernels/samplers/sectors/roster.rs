//! Which GPEs and tiles work on which sector, when there are fewer sectors than GPEs.

use std::ops::Range;

use super::Plan;
use crate::program::share;

impl Plan<'_> {
    /// Teams are contiguous, and the first few have one GPE more.
    pub(super) fn team(&self, sector: usize) -> Range<usize> {
        share(0..self.target.gpes, self.sectors, sector)
    }

    pub(super) fn sector_of(&self, gpe: usize) -> usize {
        let (size, larger) = (self.target.gpes / self.sectors, self.target.gpes % self.sectors);
        if gpe < larger * (size + 1) { gpe / (size + 1) } else { (gpe - larger) / size }
    }

    /// The sectors that have a GPE on `tile`.
    pub(super) fn sectors_on(&self, tile: usize) -> Range<usize> {
        let gpes = self.target.gpes_of(tile);
        self.sector_of(gpes.start)..self.sector_of(gpes.end - 1) + 1
    }

    /// The tiles that have a GPE in the sector's team. The first one leads.
    pub(super) fn tiles_of(&self, sector: usize) -> Range<usize> {
        let team = self.team(sector);
        self.target.tile_of(team.start)..self.target.tile_of(team.end - 1) + 1
    }

    /// Whether an earlier tile than `tile` leads the sector.
    pub(super) fn follows(&self, tile: usize, sector: usize) -> bool {
        self.tiles_of(sector).start < tile
    }

    /// The sector's GPEs on `tile`.
    pub(super) fn members_on(&self, tile: usize, sector: usize) -> Range<usize> {
        let (team, gpes) = (self.team(sector), self.target.gpes_of(tile));
        team.start.max(gpes.start)..team.end.min(gpes.end)
    }
}
