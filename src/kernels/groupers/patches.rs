//! Patches of exactly K points, which the GPEs share out.

use crate::Result;
use crate::kernels::keys::{load_key, load_pick};
use crate::kernels::{Job, Xyz};
use crate::program::legacy::{Array, Core, Device, Kernel, Parts, Probe, blocks};

pub struct Patches<'a> {
    picks: &'a Parts<u32>,
    pub size: usize,
    /// A part for each GPE.
    pub members: Parts<u32>,
}

blocks! {
    IS_EMPTY { Branch(count) }
    LOAD_WORD { Load -> member }
    STORE_WORD { Store(member) }
    BEGIN_QUERY { Int * 6; IntMul }
    NEXT { Int -> i; Int; Branch(i) }
}

impl<'a> Patches<'a> {
    pub fn new(device: &mut Device, job: Job, picks: &'a Parts<u32>, size: usize) -> Self {
        let slots = device.target().shares(job.samples).map(|patches| patches.start * size..patches.end * size);
        Self { picks, size, members: device.parts("patches", slots) }
    }

    /// A short patch repeats its `count` points. An empty one, whose key coincides with an earlier key, repeats its key.
    pub async fn fill_up<P: Probe>(&self, core: &mut Core<'_, P>, patch: usize, count: usize) {
        let (members, start) = (self.members.part(core.id()), patch * self.size);
        if core.branch(&IS_EMPTY, count == 0) {
            let key = load_pick(core, self.picks, patch).await;
            core.store(&STORE_WORD, members, start, key);
        }
        let count = count.max(1);
        core.for_each(start + count..start + self.size, &NEXT, |core, slot| {
            let member = core.load(&LOAD_WORD, members, slot - count);
            core.store(&STORE_WORD, members, slot, member);
        })
        .await;
    }

    /// Runs `query` for each key.
    pub fn query(self, device: &mut Device, job: Job, query: &impl Query) -> Result<Parts<u32>> {
        device.launch(&EachKey { job, patches: &self, query })?;
        Ok(self.members)
    }
}

/// A way to find one key's patch without regard to the other keys.
pub trait Query {
    /// Stores the patch's points in `members` from `start` on, and returns how many it found.
    async fn find<P: Probe>(
        &self,
        core: &mut Core<'_, P>,
        points: &Array<Xyz>,
        key: Xyz,
        members: &Array<u32>,
        start: usize,
    ) -> usize;
}

struct EachKey<'a, Q> {
    job: Job<'a>,
    patches: &'a Patches<'a>,
    query: &'a Q,
}

impl<Q: Query> Kernel for EachKey<'_, Q> {
    async fn gpe<P: Probe>(&self, core: &mut Core<'_, P>) {
        let (points, patches) = (self.job.points, self.patches);
        let (mine, members) = (core.share(self.job.samples), patches.members.part(core.id()));
        for patch in mine.clone() {
            let key = load_key(core, points, patches.picks, patch).await;
            core.run(&BEGIN_QUERY);
            let count = self.query.find(core, points, key, members, patch * patches.size).await;
            patches.fill_up(core, patch, count).await;
            core.repeat(&NEXT, patch + 1 < mine.end);
            core.progress(patch, mine.end);
        }
        core.publish(members, members.range()).await;
    }
}
