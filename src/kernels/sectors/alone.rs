//! At least one sector per GPE: each samples whole sectors, with no traffic in between.

use super::{Memory, Search, Sectors};
use crate::Result;
use crate::program::{Core, Device, Kernel, Probe, Queue, blocks};

struct Alone<'a, S> {
    sectors: Sectors<'a>,
    search: &'a S,
    memory: &'a Memory,
}

/// Gives each tile a run of sectors, which its GPEs take in turn.
pub fn run(device: &mut Device, sectors: Sectors, search: &impl Search) -> Result<Memory> {
    let target = device.target();
    let ends = |tile| {
        let run = target.tile_share(sectors.count, tile);
        (run.start, run.end - 1)
    };
    let memory = Memory {
        distances: device.per_tile(|tile| sectors.points_of(ends(tile).0).start..sectors.points_of(ends(tile).1).end),
        picks: device.per_tile(|tile| sectors.picks_of(ends(tile).0).start..sectors.picks_of(ends(tile).1).end),
    };
    device.launch(&Alone { sectors, search, memory: &memory })?;
    Ok(memory)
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
        let (tile, neighbours) = (core.tile(), core.tile_gpes());
        let (distances, picks) = (self.memory.distances.on(tile), self.memory.picks.on(tile));
        let run = core.target().tile_share(self.sectors.count, tile);
        let mine = run.clone().skip(core.id() - neighbours.start).step_by(neighbours.len());
        let turns = mine.len();

        core.run(&ENTER);
        core.pop(Queue::work(core.id())).await;
        core.run(&SET_UP);
        for (turn, sector) in mine.enumerate() {
            let slice = self.sectors.slice(distances, self.sectors.points_of(sector));
            let out = self.sectors.picks_of(sector);
            core.run(&BEGIN_SECTOR);
            slice.reset(core).await;
            let mut latest = self.sectors.first_pick(core, sector);
            core.store(&STORE_PICK, picks, out.start, latest as u32);

            if core.branch(&HAS_MORE_PICKS, out.len() > 1) {
                core.run(&BEGIN_SEARCH);
                for n in 1..out.len() {
                    slice.strike_out(core, latest);
                    let pick = slice.load_pick(core, latest);
                    latest = self.search.step(core, &slice, pick).await.index;
                    core.store(&STORE_PICK, picks, out.start + n, latest as u32);
                    core.branch(&NEXT_PICK, n + 1 < out.len());
                    core.progress(turn * out.len() + n, turns * out.len());
                }
                core.run(&END_SEARCH);
            }
            core.publish(picks, out).await;
            core.branch(&NEXT_SECTOR, turn + 1 < turns);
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
            core.branch(&NEXT_TO_START, gpe + 1 < gpes.end);
        }
        for gpe in gpes.clone() {
            core.pop(Queue::status(gpe)).await;
            core.branch(&NEXT_TO_JOIN, gpe + 1 < gpes.end);
        }
        core.run(&EXIT);
    }
}
