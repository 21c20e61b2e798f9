//! Gives each point to its nearest key, and turns those owners into patches.

use std::{hint::cold_path, ops::Range};

use super::patches::Patches;
use crate::Result;
use crate::kernels::Job;
use crate::kernels::geometry::{FAR, IS_CLOSER, Xyz, measure};
use crate::program::legacy::{Array, Core, Device, Kernel, Parts, Probe, blocks};

blocks! {
    LOAD_POINT { Load * 3; FloatMove; Int * 3 }
    KEEP_CLOSER { FloatMove(d) -> nearest; Int }
    STORE_WORD { Store }
    NEXT { Int -> i; Int; Branch(i) }

    LOAD_OWNER { Load -> patch }
    IS_MINE { Int(patch) -> offset; Branch(offset) }
    LOAD_COUNT { Int(patch) -> at; Int(at) -> at; Load(at) -> count }
    HAS_ROOM { Branch(count) }
    ADD_MEMBER { IntMul(patch) -> slot; Int * 3; Store(slot) }
    STORE_COUNT { Int(count) -> count; Store(count) }
}

/// Each GPE fills its part of `owners`. The earliest key wins a tie.
pub fn assign(device: &mut Device, job: Job, keys: &Array<Xyz>, owners: &Parts<u32>) -> Result<()> {
    device.launch(&Assign { points: job.points, keys, owners })
}

struct Assign<'a> {
    points: &'a Array<Xyz>,
    keys: &'a Array<Xyz>,
    owners: &'a Parts<u32>,
}

impl Kernel for Assign<'_> {
    async fn gpe<P: Probe>(&self, core: &mut Core<'_, P>) {
        let (keys, owners) = (self.keys, self.owners.part(core.id()));
        let mine = owners.range();
        core.hold(&[keys.reading(keys.range())]).await;
        for i in mine.clone() {
            let point = core.load(&LOAD_POINT, self.points, i);
            let nearest =
                core.stream([keys.reading(keys.range())], &NEXT, (FAR, 0), move |core, (nearest, owner), key| {
                    let distance = measure(core, keys, key, point);
                    if core.branch(&IS_CLOSER, distance < nearest) {
                        cold_path();
                        core.run(&KEEP_CLOSER);
                        return (distance, key as u32);
                    }
                    (nearest, owner)
                });
            let (_, owner) = nearest.await;
            core.store(&STORE_WORD, owners, i, owner);
            core.repeat(&NEXT, i + 1 < mine.end);
            core.progress(i, mine.end);
        }
        core.publish(owners, mine).await;
    }
}

/// Calls `visit` with the owner and the position of each point that one of the keys `mine` owns, in storage order.
///
/// Each GPE reads all the owners. That costs N loads a GPE, but keeps the order with no sort and no lock.
pub async fn for_each_member<'a, P: Probe>(
    core: &mut Core<'a, P>,
    owners: &Parts<u32>,
    mine: Range<usize>,
    mut visit: impl FnMut(&mut Core<'a, P>, usize, usize),
) {
    for owners in owners.iter().take_while(|_| !mine.is_empty()) {
        core.acquire(owners, owners.range()).await;
        core.stream([owners.reading(owners.range())], &NEXT, (), |core, (), i| {
            let owner = core.load(&LOAD_OWNER, owners, i) as usize;
            if core.branch(&IS_MINE, mine.contains(&owner)) {
                visit(core, owner, i);
            }
        })
        .await;
    }
}

/// The first `size` points of each owner.
pub fn collect(
    device: &mut Device,
    job: Job,
    picks: &Parts<u32>,
    owners: &Parts<u32>,
    size: usize,
) -> Result<Parts<u32>> {
    let counts = device.parts("counts", device.target().shares(job.samples));
    let kernel = Collect { owners, counts, patches: Patches::new(device, job, picks, size) };
    device.launch(&kernel)?;
    Ok(kernel.patches.members)
}

struct Collect<'a> {
    owners: &'a Parts<u32>,
    counts: Parts<u32>,
    patches: Patches<'a>,
}

impl Kernel for Collect<'_> {
    async fn gpe<P: Probe>(&self, core: &mut Core<'_, P>) {
        let (counts, members, size) =
            (self.counts.part(core.id()), self.patches.members.part(core.id()), self.patches.size);
        let mine = counts.range();
        core.for_each(mine.clone(), &NEXT, |core, patch| core.store(&STORE_WORD, counts, patch, 0)).await;
        for_each_member(core, self.owners, mine.clone(), |core, patch, i| {
            let count = core.load(&LOAD_COUNT, counts, patch);
            if core.branch(&HAS_ROOM, (count as usize) < size) {
                core.store(&ADD_MEMBER, members, patch * size + count as usize, i as u32);
                core.store(&STORE_COUNT, counts, patch, count + 1);
            }
        })
        .await;
        for patch in mine.clone() {
            let count = core.load(&LOAD_COUNT, counts, patch) as usize;
            self.patches.fill_up(core, patch, count).await;
            core.repeat(&NEXT, patch + 1 < mine.end);
        }
        core.publish(members, members.range()).await;
    }
}
