//! Fewer sectors than GPEs: a team of GPEs searches each sector, a lot each, and reports to its LCPs.
//!
//! In a round, each LCP sends the latest picks to its GPEs and takes the farthest of their answers. Where a team spans
//! tiles, the LCP of its first GPE leads: the others post their answers in the synchronisation scratchpad, and the
//! leader posts the winner.

use super::{Pick, Plan, Search};
use crate::Result;
use crate::program::legacy::{Core, Device, Kernel, Parts, Probe, Queue, SyncArray, blocks};

struct Teams<'a, S> {
    plan: Plan<'a>,
    search: &'a S,
    picks: &'a Parts<u32>,
    /// By tile: its answer for the team that an earlier tile leads, and the latest pick of the team that it leads on.
    distances_posted: SyncArray,
    indices_posted: SyncArray,
    winners: SyncArray,
}

pub fn run(device: &mut Device, plan: Plan, search: &impl Search, picks: &Parts<u32>) -> Result<()> {
    let [distances_posted, indices_posted, winners] = [(); 3].map(|()| device.sync_array(plan.target.tiles()));
    device.launch(&Teams { plan, search, picks, distances_posted, indices_posted, winners })
}

blocks! {
    ENTER { Int * 36; IntMul * 4; FloatMove; Spill; Branch * 4 }
    SET_UP { Int * 15; IntMul * 2; FloatMove; Branch }
    BEGIN_ROUND { Int * 2 }
    UNPACK_PICK { Int(word) -> word; Branch(word); Int * 3 }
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

    fn or<S: Search, P: Probe>(self, core: &mut Core<'_, P>, bits: u32, index: u32) -> Self {
        let bits = bits.cast_signed();
        if core.branch(&IS_FARTHER, bits > self.bits)
            || !S::ANSWERS_IN_ORDER
                && core.branch(&IS_FARTHER, bits == self.bits)
                && core.branch(&IS_FARTHER, index < self.index)
        {
            core.run(&KEEP_FARTHER);
            return Self { bits, index };
        }
        self
    }
}

impl<S: Search> Kernel for Teams<'_, S> {
    async fn gpe<P: Probe>(&self, core: &mut Core<'_, P>) {
        let (gpe, lot) = (core.id(), self.plan.lot(core.id()));
        let rounds = self.plan.picks_of(self.plan.sector_of(gpe)).len();

        core.run(&ENTER);
        self.search.begin(core, &lot).await;
        core.run(&SET_UP);
        for round in 1..rounds {
            core.run(&BEGIN_ROUND);
            let pick = Pick { index: core.pop(Queue::work(gpe)).await as usize, number: round - 1 };
            core.run(&UNPACK_PICK);
            let farthest = self.search.step(core, &lot, pick).await;
            core.run(&PACK_DISTANCE);
            core.push(Queue::status(gpe), farthest.distance.to_bits()).await;
            core.run(&PACK_INDEX);
            core.push(Queue::status(gpe), farthest.index).await;
            core.repeat(&NEXT_ROUND, round + 1 < rounds);
            core.progress(round, rounds);
        }
        self.search.end(core, &lot).await;
        core.run(&EXIT);
    }

    async fn lcp<P: Probe>(&self, core: &mut Core<'_, P>) {
        let (tile, plan) = (core.tile(), &self.plan);
        let led = plan.sectors_on(tile).filter(|&sector| !plan.follows(tile, sector));
        let teams_span_tiles = (1..core.target().tiles()).any(|tile| plan.follows(tile, plan.sectors_on(tile).start));

        core.run(&LCP_ENTER);
        for sector in led.clone() {
            let first = plan.first_pick(core, sector);
            core.store(&STORE_FIRST_PICK, self.picks.part(sector), plan.picks_of(sector).start, first);
        }
        let rounds = plan.picks_of(0).len();
        for round in 1..rounds {
            let unfinished = plan.sectors_on(tile).filter(|&sector| round < plan.picks_of(sector).len());
            core.run(&BEGIN_SENDING);
            for sector in unfinished.clone() {
                self.send_latest(core, sector, round).await;
            }

            core.run(&BEGIN_GATHERING);
            let mut unsettled = None;
            for sector in unfinished {
                let answer = self.gather(core, sector).await;
                if plan.follows(tile, sector) {
                    core.write_sync(&self.distances_posted, tile, answer.bits.cast_unsigned());
                    core.write_sync(&self.indices_posted, tile, answer.index);
                } else if plan.tiles_of(sector).len() > 1 {
                    unsettled = Some((sector, answer));
                } else {
                    self.store_pick(core, sector, round, answer.index);
                }
                core.run(&NEXT_TO_GATHER);
            }

            if teams_span_tiles {
                core.barrier().await;
                if let Some((sector, answer)) = unsettled {
                    let winner = self.settle(core, sector, answer).await;
                    core.write_sync(&self.winners, tile, winner);
                    self.store_pick(core, sector, round, winner);
                }
                core.barrier().await;
            }
            core.repeat(&LCP_NEXT_ROUND, round + 1 < rounds);
        }
        for picks in led.map(|sector| self.picks.part(sector)) {
            core.publish(picks, picks.range()).await;
        }
        core.run(&EXIT);
    }
}

/// The LCP's steps.
impl<S: Search> Teams<'_, S> {
    fn store_pick<P: Probe>(&self, core: &mut Core<'_, P>, sector: usize, round: usize, pick: u32) {
        let picks = self.picks.part(sector);
        core.store(&STORE_PICK, picks, picks.range().start + round, pick);
    }

    async fn send_latest<P: Probe>(&self, core: &mut Core<'_, P>, sector: usize, round: usize) {
        let (tile, picks) = (core.tile(), self.picks.part(sector));
        let latest = if !self.plan.follows(tile, sector) {
            core.load(&LOAD_LATEST, picks, picks.range().start + round - 1)
        } else if round == 1 {
            self.plan.first_pick(core, sector)
        } else {
            core.read_sync(&self.winners, self.plan.tiles_of(sector).start)
        };
        let members = self.plan.members_on(tile, sector);
        for gpe in members.clone() {
            core.run(&ADDRESS_QUEUE);
            core.push(Queue::work(gpe), latest).await;
            core.repeat(&NEXT_MEMBER, gpe + 1 < members.end);
        }
        core.run(&NEXT_TO_SEND);
    }

    /// The farthest point that this tile's members of the team found.
    async fn gather<P: Probe>(&self, core: &mut Core<'_, P>, sector: usize) -> Answer {
        let members = self.plan.members_on(core.tile(), sector);
        let mut best = Answer::NONE;
        core.run(&BEGIN_TEAM);
        for gpe in members.clone() {
            let bits = core.pop(Queue::status(gpe)).await;
            core.run(&UNPACK_DISTANCE);
            let index = core.pop(Queue::status(gpe)).await;
            core.run(&UNPACK_INDEX);
            best = best.or::<S, P>(core, bits, index);
            core.repeat(&NEXT_ANSWER, gpe + 1 < members.end);
        }
        best
    }

    /// The farthest of the leader's own answer and those that the other tiles posted.
    async fn settle<P: Probe>(&self, core: &mut Core<'_, P>, sector: usize, own: Answer) -> u32 {
        let followers = core.tile() + 1..self.plan.tiles_of(sector).end;
        let best = core.fold(followers, &NEXT_MEMBER, own, |core, best, tile| {
            let bits = core.read_sync(&self.distances_posted, tile);
            let index = core.read_sync(&self.indices_posted, tile);
            best.or::<S, P>(core, bits, index)
        });
        best.await.index
    }
}
