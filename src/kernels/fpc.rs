//! Farthest point clustering: each point joins its nearest key, and each key's patch keeps its first K members.

use super::geometry::{FAR, IS_CLOSER, LOAD_AND_SUBTRACT, Xyz, squared_distance};
use super::keys::gather_keys;
use super::{Grouper, Job};
use crate::Result;
use crate::program::{Array, Core, Device, Kernel, PerTile, Probe, blocks};

pub struct Fpc {
    pub patch_size: usize,
}

impl Grouper for Fpc {
    fn patch_size(&self) -> usize {
        self.patch_size
    }

    fn group(&self, device: &mut Device, job: Job, picks: &PerTile<u32>) -> Result<PerTile<u32>> {
        let target = device.target();
        let keys = gather_keys(device, job, picks)?;
        let owners = device.per_tile(|tile| target.tile_share(job.size(), tile));
        device.launch(&Assign { job, keys: &keys, owners: &owners })?;
        super::patches::collect(device, job, picks, &owners, self.patch_size)
    }
}

/// Finds each point's nearest key. GPEs share out the points.
struct Assign<'a> {
    job: Job<'a>,
    keys: &'a PerTile<Xyz>,
    owners: &'a PerTile<u32>,
}

blocks! {
    LOAD_POINT { Load * 3; FloatMove; Int * 3 }
    SQUARE { FloatMul(x) -> x; FloatMul(y) -> y; FloatMul(z) -> z; FloatAdd(x, y) -> d; FloatAdd(d, z) -> d }
    KEEP_CLOSER { FloatMove(d) -> nearest; Int }
    NEXT_KEY { Int -> key; Int; Branch(key) }
    STORE_OWNER { Store }
    NEXT_POINT { Int -> i; Int; Branch(i) }
}

impl Kernel for Assign<'_> {
    async fn gpe<P: Probe>(&self, core: &mut Core<'_, P>) {
        let (keys, owners) = (self.keys.on(core.tile()), self.owners.on(core.tile()));
        let mine = core.share(self.job.size());
        for i in mine.clone() {
            let point = core.load(&LOAD_POINT, self.job.points, i);
            let owner = nearest_key(core, keys, point).await;
            core.store(&STORE_OWNER, owners, i, owner as u32);
            core.branch(&NEXT_POINT, i + 1 < mine.end);
            core.progress(i, mine.end);
        }
        core.publish(owners, mine).await;
    }
}

/// The earliest key wins a tie.
async fn nearest_key<P: Probe>(core: &mut Core<'_, P>, keys: &Array<Xyz>, point: Xyz) -> usize {
    let nearest = core.fold(keys.range(), &NEXT_KEY, (FAR, 0), |core, (nearest, owner), key| {
        let distance = squared_distance(core.load(&LOAD_AND_SUBTRACT, keys, key), point);
        core.run(&SQUARE);
        if core.branch(&IS_CLOSER, distance < nearest) {
            core.run(&KEEP_CLOSER);
            return (distance, key);
        }
        (nearest, owner)
    });
    nearest.await.1
}
