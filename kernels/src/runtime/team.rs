//! How GPEs share a search for farthest points. The cloud is cut into sectors, and a team searches each, pick by pick.
//!
//! With a sector or more for each GPE, a team is one GPE, which works alone. With fewer, its members report to their
//! LCP, which runs [`coordinate_teams`](super::coordinate_teams).

use core::{cell::Cell, ops::Range};

use super::{Core, Parts, Shares, Winner};
use crate::{Point, random::draw};

/// What a sampler is asked to do.
#[derive(Clone, Copy)]
pub struct Sampling<'a> {
    /// The cloud.
    pub points: &'a [Point],
    /// For the positions of the picks. A search by teams has a sector for each part.
    pub picks: Parts<'a, u32>,
    /// Drives random choices. Without it, a search starts at its sector's first point.
    pub seed: Option<u64>,
}

impl Sampling<'_> {
    pub(super) fn sectors(&self) -> usize {
        self.picks.shares().count()
    }

    pub(super) fn sector(&self, number: usize) -> Range<usize> {
        Shares::new(self.points.len(), self.sectors()).of(number)
    }

    pub(super) fn first_pick(&self, number: usize) -> usize {
        let sector = self.sector(number);
        sector.start + self.seed.map_or(0, |seed| draw(seed, number, 0, sector.len()))
    }
}

/// One GPE's place in the search of one sector.
pub struct Team<'a> {
    core: &'a Core<'a>,
    sector: Range<usize>,
    member: usize,
    members: usize,
    first_pick: usize,
    /// Whether this GPE writes the picks, and not an LCP.
    is_alone: bool,
    picks: &'a [Cell<u32>],
    picked: usize,
}

impl Core<'_> {
    /// The teams that this GPE is a member of, one after another.
    pub fn teams<'a>(&'a self, job: Sampling<'a>) -> impl Iterator<Item = Team<'a>> {
        let is_alone = self.gpes() == 1 || job.sectors() >= self.gpes();
        let (mut number, mut member, mut members) = (self.gpe(), 0, 1);
        if !is_alone {
            let teams = Shares::new(self.gpes(), job.sectors());
            number = teams.holding(self.gpe());
            (member, members) = (self.gpe() - teams.of(number).start, teams.len_of(number));
        }
        core::iter::from_fn(move || {
            if number >= job.sectors() {
                return None;
            }
            let (sector, first_pick, picks) = (job.sector(number), job.first_pick(number), job.picks.part(number));
            if is_alone {
                picks[0].set(first_pick as u32);
            }
            number += self.gpes();
            Some(Team { core: self, sector, member, members, first_pick, is_alone, picks, picked: 1 })
        })
    }
}

impl Team<'_> {
    /// The positions of the sector's points.
    pub fn sector(&self) -> Range<usize> {
        self.sector.clone()
    }

    /// This GPE's number in the team.
    pub fn member(&self) -> usize {
        self.member
    }

    /// GPEs in the team.
    pub fn members(&self) -> usize {
        self.members
    }

    /// This GPE's even share of the sector.
    pub fn share(&self) -> Range<usize> {
        let share = Shares::new(self.sector.len(), self.members).of(self.member);
        self.sector.start + share.start..self.sector.start + share.end
    }

    /// The position of the sector's first pick.
    pub fn first_pick(&self) -> usize {
        self.first_pick
    }

    /// Whether the sector has fewer picks than its share.
    pub fn needs_more_picks(&self) -> bool {
        self.picked < self.picks.len()
    }

    /// Offers this GPE's farthest point, and returns the next pick: the team's farthest, and the first on a tie.
    pub fn pick_farthest(&mut self, position: usize, distance: f32) -> usize {
        let (core, number) = (self.core, self.picked);
        self.picked += 1;
        core.progress(number, self.picks.len());
        if self.is_alone {
            self.picks[number].set(position as u32);
            return position;
        }
        for word in Winner::new(position, distance).words() {
            core.push(core.gpe(), word);
        }
        core.pop(core.gpe()) as usize
    }
}

impl Drop for Team<'_> {
    fn drop(&mut self) {
        if self.is_alone {
            self.core.flush(self.picks);
        }
    }
}
