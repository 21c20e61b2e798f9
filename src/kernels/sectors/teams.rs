//! Fewer sectors than GPEs: a team of GPEs searches each sector, a slice each, and reports to its LCPs.
//!
//! In a round, each LCP sends the latest picks to its GPEs and takes the farthest of their answers. Where a team spans
//! tiles, the LCP of its first GPE leads: the others post their answers in the synchronisation scratchpad, and the
//! leader posts the winner.

use std::ops::Range;

use super::roster::Roster;
use super::{Memory, Search, Sectors};
use crate::Result;
use crate::program::{Core, Device, Kernel, Probe, Queue, SyncArray, blocks};

struct Teams<'a, S> {
    roster: Roster<'a>,
    search: &'a S,
    memory: &'a Memory,
    /// By tile: its answer for the team that an earlier tile leads, and the latest pick of the team that it leads on.
    distances_posted: SyncArray,
    indices_posted: SyncArray,
    winners: SyncArray,
}

pub fn run(device: &mut Device, sectors: Sectors, search: &impl Search) -> Result<Memory> {
    let target = device.target();
    let roster = Roster { sectors, target };
    let points_on = |tile| {
        let gpes = target.gpes_of(tile);
        roster.points_of(gpes.start).start..roster.points_of(gpes.end - 1).end
    };
    let memory = Memory { distances: device.per_tile(points_on), picks: device.per_tile(|tile| roster.picks_on(tile)) };
    let [distances_posted, indices_posted, winners] = [(); 3].map(|()| device.sync_array(target.tiles()));
    device.launch(&Teams { roster, search, memory: &memory, distances_posted, indices_posted, winners })?;
    Ok(memory)
}

blocks! {
    ENTER { Int * 36; IntMul * 4; FloatMove; Spill; Branch * 4 }
    SET_UP { Int * 15; IntMul * 2; FloatMove; Branch }
    BEGIN_ROUND { Int * 2 }
    IS_MINE { Int(word); Branch(word); Int * 3; Int -> offset; Branch(offset) }
    PACK_DISTANCE { FloatMove(farthest) -> word; Int(word) }
    PACK_INDEX { Int }
    NEXT_ROUND { Int * 2; Branch }
    EXIT { Int * 3 }

    LCP_ENTER { Int * 33; IntMul * 3; Spill; Branch * 6 }
    STORE_FIRST_PICK { Store; Int * 3; Branch }
    BEGIN_SENDING { Int * 4; Branch }
    LOAD_LATEST { Int; Load -> word; Branch; Int(word) }
    ADDRESS_QUEUE { Int * 2 }
    NEXT_MEMBER { Int -> i; Branch(i) }
    NEXT_TO_SEND { Int * 3; Branch * 2 }
    BEGIN_GATHERING { Int * 5 }
    BEGIN_TEAM { Int * 6; Branch }
    UNPACK_DISTANCE { Int(word); Branch(word); Int }
    UNPACK_INDEX { Int(word); Branch(word) }
    NEXT_ANSWER { Int -> i; Int * 2; Branch(i) }
    IS_FARTHER { Branch }
    KEEP_FARTHER { Int * 2 }
    STORE_PICK { Store }
    NEXT_TO_GATHER { Int * 4; Branch }
    LCP_NEXT_ROUND { Int * 3; Branch }
}

/// A GPE's answer, as the LCP sees it. The LCP compares distances by their bits.
#[derive(Clone, Copy)]
struct Answer {
    bits: i32,
    index: u32,
}

impl Answer {
    const NONE: Self = Self { bits: -1, index: 0 };

    fn or<P: Probe>(self, core: &mut Core<'_, P>, bits: u32, index: u32) -> Self {
        if core.branch(&IS_FARTHER, bits.cast_signed() > self.bits) {
            core.run(&KEEP_FARTHER);
            return Self { bits: bits.cast_signed(), index };
        }
        self
    }
}

impl<S: Search> Kernel for Teams<'_, S> {
    async fn gpe<P: Probe>(&self, core: &mut Core<'_, P>) {
        let (gpe, sectors) = (core.id(), self.roster.sectors);
        let slice = sectors.slice(self.memory.distances.on(core.tile()), self.roster.points_of(gpe));
        let rounds = sectors.picks_of(self.roster.sector_of(gpe)).len();

        core.run(&ENTER);
        slice.reset(core).await;
        core.run(&SET_UP);
        for round in 1..rounds {
            core.run(&BEGIN_ROUND);
            let latest = core.pop(Queue::work(gpe)).await as usize;
            if core.branch(&IS_MINE, slice.range().contains(&latest)) {
                slice.strike_out(core, latest);
            }
            let pick = slice.load_pick(core, latest);
            let farthest = self.search.step(core, &slice, pick).await;
            core.run(&PACK_DISTANCE);
            core.push(Queue::status(gpe), farthest.distance.to_bits()).await;
            core.run(&PACK_INDEX);
            core.push(Queue::status(gpe), farthest.index as u32).await;
            core.branch(&NEXT_ROUND, round + 1 < rounds);
            core.progress(round, rounds);
        }
        core.run(&EXIT);
    }

    async fn lcp<P: Probe>(&self, core: &mut Core<'_, P>) {
        let (tile, sectors) = (core.tile(), self.roster.sectors);
        let picks = self.memory.picks.on(tile);
        let rounds = sectors.picks_of(0).len();
        let teams_span_tiles =
            (1..core.target().tiles()).any(|tile| self.follows(tile, self.roster.sectors_on(tile).start));

        core.run(&LCP_ENTER);
        for sector in self.roster.sectors_on(tile).filter(|&sector| !self.follows(tile, sector)) {
            let first = sectors.first_pick(core, sector);
            core.store(&STORE_FIRST_PICK, picks, sectors.picks_of(sector).start, first as u32);
        }
        for round in 1..rounds {
            let unfinished = self.roster.sectors_on(tile).filter(|&sector| round < sectors.picks_of(sector).len());
            core.run(&BEGIN_SENDING);
            for sector in unfinished.clone() {
                self.send_latest(core, sector, round).await;
            }

            core.run(&BEGIN_GATHERING);
            let mut unsettled = None;
            for sector in unfinished {
                let answer = self.gather(core, sector).await;
                if self.follows(tile, sector) {
                    core.write_sync(&self.distances_posted, tile, answer.bits.cast_unsigned());
                    core.write_sync(&self.indices_posted, tile, answer.index);
                } else if self.roster.tiles_of(sector).len() > 1 {
                    unsettled = Some((sector, answer));
                } else {
                    core.store(&STORE_PICK, picks, sectors.picks_of(sector).start + round, answer.index);
                }
                core.run(&NEXT_TO_GATHER);
            }

            if teams_span_tiles {
                core.barrier().await;
                if let Some((sector, answer)) = unsettled {
                    let winner = self.settle(core, sector, answer).await;
                    core.write_sync(&self.winners, tile, winner);
                    core.store(&STORE_PICK, picks, sectors.picks_of(sector).start + round, winner);
                }
                core.barrier().await;
            }
            core.branch(&LCP_NEXT_ROUND, round + 1 < rounds);
        }
        core.publish(picks, picks.range()).await;
        core.run(&EXIT);
    }
}

/// The LCP's steps.
impl<S> Teams<'_, S> {
    /// Whether an earlier tile than `tile` leads the sector.
    fn follows(&self, tile: usize, sector: usize) -> bool {
        self.roster.tiles_of(sector).start < tile
    }

    /// The sector's GPEs on this LCP's tile.
    fn members<P: Probe>(&self, core: &Core<'_, P>, sector: usize) -> Range<usize> {
        let (team, gpes) = (self.roster.team(sector), core.tile_gpes());
        team.start.max(gpes.start)..team.end.min(gpes.end)
    }

    async fn send_latest<P: Probe>(&self, core: &mut Core<'_, P>, sector: usize, round: usize) {
        let (tile, sectors) = (core.tile(), self.roster.sectors);
        let latest = if !self.follows(tile, sector) {
            core.load(&LOAD_LATEST, self.memory.picks.on(tile), sectors.picks_of(sector).start + round - 1)
        } else if round == 1 {
            sectors.first_pick(core, sector) as u32
        } else {
            core.read_sync(&self.winners, self.roster.tiles_of(sector).start)
        };
        let members = self.members(core, sector);
        for gpe in members.clone() {
            core.run(&ADDRESS_QUEUE);
            core.push(Queue::work(gpe), latest).await;
            core.branch(&NEXT_MEMBER, gpe + 1 < members.end);
        }
        core.run(&NEXT_TO_SEND);
    }

    /// The farthest point that this tile's members of the team found.
    async fn gather<P: Probe>(&self, core: &mut Core<'_, P>, sector: usize) -> Answer {
        let members = self.members(core, sector);
        let mut best = Answer::NONE;
        core.run(&BEGIN_TEAM);
        for gpe in members.clone() {
            let bits = core.pop(Queue::status(gpe)).await;
            core.run(&UNPACK_DISTANCE);
            let index = core.pop(Queue::status(gpe)).await;
            core.run(&UNPACK_INDEX);
            best = best.or(core, bits, index);
            core.branch(&NEXT_ANSWER, gpe + 1 < members.end);
        }
        best
    }

    /// The farthest of the leader's own answer and those that the other tiles posted.
    async fn settle<P: Probe>(&self, core: &mut Core<'_, P>, sector: usize, own: Answer) -> u32 {
        let followers = core.tile() + 1..self.roster.tiles_of(sector).end;
        let best = core.fold(followers, &NEXT_MEMBER, own, |core, best, tile| {
            let bits = core.read_sync(&self.distances_posted, tile);
            let index = core.read_sync(&self.indices_posted, tile);
            best.or(core, bits, index)
        });
        best.await.index
    }
}
