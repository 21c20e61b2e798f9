//! At least one sector per GPE: each samples whole sectors, with no traffic in between.

use super::{Pick, Plan, Search};
use crate::program::legacy::{Core, Kernel, Parts, Probe, Queue, blocks};

pub struct Alone<'a, S> {
    pub plan: Plan<'a>,
    pub search: &'a S,
    pub picks: &'a Parts<u32>,
}

blocks! {
    ENTER { Int * 25; IntMul * 2; Spill; Branch * 3 }
    SET_UP { Int * 32; IntMul * 8; FloatMove * 2; Branch * 2 }
    BEGIN_SECTOR { Int * 2; Branch }
    STORE_PICK { Int; Store }
    HAS_MORE_PICKS { Int; Branch }
    BEGIN_SEARCH { Int * 7; Spill * 3 }
    NEXT_PICK { Branch; Int -> n; Branch(n) }
    END_SEARCH { Spill * 2 }
    NEXT_SECTOR { Int * 6; Branch }
    FINISH { Int * 2 }
    EXIT { Int * 3; Branch }

    NEXT_TO_START { Int * 3; Branch }
    NEXT_TO_JOIN { Branch(word); Int * 3; Branch * 2 }
}

impl<S: Search> Kernel for Alone<'_, S> {
    async fn gpe<P: Probe>(&self, core: &mut Core<'_, P>) {
        let mine = (core.id()..self.plan.sectors).step_by(core.target().gpes);
        let turns = mine.len();

        core.run(&ENTER);
        core.pop(Queue::work(core.id())).await;
        core.run(&SET_UP);
        for (turn, sector) in mine.enumerate() {
            let (lot, picks) = (self.plan.lot(sector), self.picks.part(sector));
            let out = picks.range();
            core.run(&BEGIN_SECTOR);
            self.search.begin(core, &lot).await;
            let mut latest = self.plan.first_pick(core, sector);
            core.store(&STORE_PICK, picks, out.start, latest);

            if core.branch(&HAS_MORE_PICKS, out.len() > 1) {
                core.run(&BEGIN_SEARCH);
                for n in 1..out.len() {
                    latest = self.search.step(core, &lot, Pick { index: latest as usize, number: n - 1 }).await.index;
                    core.store(&STORE_PICK, picks, out.start + n, latest);
                    core.repeat(&NEXT_PICK, n + 1 < out.len());
                    core.progress(turn * out.len() + n, turns * out.len());
                }
                core.run(&END_SEARCH);
            }
            self.search.end(core, &lot).await;
            core.publish(picks, out).await;
            core.repeat(&NEXT_SECTOR, turn + 1 < turns);
        }
        core.run(&FINISH);
        core.push(Queue::status(core.id()), 0).await;
        core.run(&EXIT);
    }

    async fn lcp<P: Probe>(&self, core: &mut Core<'_, P>) {
        let gpes = core.tile_gpes();
        core.run(&ENTER);
        for gpe in gpes.clone() {
            core.push(Queue::work(gpe), 0).await;
            core.repeat(&NEXT_TO_START, gpe + 1 < gpes.end);
        }
        for gpe in gpes.clone() {
            core.pop(Queue::status(gpe)).await;
            core.repeat(&NEXT_TO_JOIN, gpe + 1 < gpes.end);
        }
        core.run(&EXIT);
    }
}
