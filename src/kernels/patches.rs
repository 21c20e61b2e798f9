//! Turns each point's owner into patches of exactly K points.
//!
//! GPEs share out the patches, and each reads all the owners. That costs N loads a GPE, but keeps storage order with
//! no sort and no lock.

use super::Job;
use crate::Result;
use crate::program::{Array, Core, Device, Kernel, PerTile, Probe, blocks};

/// The first `size` points of each owner. A short patch repeats its points, and an empty one, whose key coincides with
/// an earlier key, repeats its key.
pub fn collect(
    device: &mut Device,
    job: Job,
    picks: &PerTile<u32>,
    owners: &PerTile<u32>,
    size: usize,
) -> Result<PerTile<u32>> {
    let target = device.target();
    let patches_on = |tile| target.tile_share(job.samples, tile);
    let counts = device.per_tile(patches_on);
    let members = device.per_tile(|tile| patches_on(tile).start * size..patches_on(tile).end * size);
    device.launch(&Collect { job, size, picks, owners, counts: &counts, members: &members })?;
    Ok(members)
}

struct Collect<'a> {
    job: Job<'a>,
    size: usize,
    picks: &'a PerTile<u32>,
    owners: &'a PerTile<u32>,
    counts: &'a PerTile<u32>,
    members: &'a PerTile<u32>,
}

blocks! {
    CLEAR_COUNT { Store }
    LOAD_OWNER { Load -> patch }
    IS_MINE { Int(patch) -> offset; Branch(offset) }
    LOAD_COUNT { Int(patch) -> at; Int(at) -> at; Load(at) -> count }
    HAS_ROOM { Branch(count) }
    ADD_MEMBER { IntMul(patch) -> slot; Int * 3; Store(slot) }
    STORE_COUNT { Int(count) -> count; Store(count) }
    IS_EMPTY { Branch(count) }
    LOAD_WORD { Load -> member }
    STORE_WORD { Store(member) }
    NEXT { Int -> i; Int; Branch(i) }
}

impl Kernel for Collect<'_> {
    async fn gpe<P: Probe>(&self, core: &mut Core<'_, P>) {
        let (counts, members) = (self.counts.on(core.tile()), self.members.on(core.tile()));
        let mine = core.share(self.job.samples);
        if !mine.is_empty() {
            core.for_each(mine.clone(), &NEXT, |core, patch| core.store(&CLEAR_COUNT, counts, patch, 0)).await;
            for (owners, points) in self.owners.parts_within(0..self.job.size()) {
                core.acquire(owners, points.clone()).await;
                core.for_each(points, &NEXT, |core, i| {
                    let patch = core.load(&LOAD_OWNER, owners, i) as usize;
                    if core.branch(&IS_MINE, mine.contains(&patch)) {
                        let count = core.load(&LOAD_COUNT, counts, patch);
                        if core.branch(&HAS_ROOM, (count as usize) < self.size) {
                            core.store(&ADD_MEMBER, members, patch * self.size + count as usize, i as u32);
                            core.store(&STORE_COUNT, counts, patch, count + 1);
                        }
                    }
                })
                .await;
            }
        }
        for patch in mine.clone() {
            let count = core.load(&LOAD_COUNT, counts, patch) as usize;
            self.fill_up(core, members, patch, count).await;
            core.branch(&NEXT, patch + 1 < mine.end);
        }
        core.publish(members, mine.start * self.size..mine.end * self.size).await;
        core.meet_all().await;
    }

    async fn lcp<P: Probe>(&self, core: &mut Core<'_, P>) {
        core.meet_all().await;
    }
}

impl Collect<'_> {
    async fn fill_up<P: Probe>(&self, core: &mut Core<'_, P>, members: &Array<u32>, patch: usize, count: usize) {
        let start = patch * self.size;
        if core.branch(&IS_EMPTY, count == 0) {
            let picks = self.picks.holding(patch);
            core.acquire(picks, patch..patch + 1).await;
            let key = core.load(&LOAD_WORD, picks, patch);
            core.store(&STORE_WORD, members, start, key);
        }
        let count = count.max(1);
        core.for_each(start + count..start + self.size, &NEXT, |core, slot| {
            let member = core.load(&LOAD_WORD, members, slot - count);
            core.store(&STORE_WORD, members, slot, member);
        })
        .await;
    }
}
