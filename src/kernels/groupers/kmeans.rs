//! Lloyd's k-means, started from the picks: as FPC, but each key first moves to the mean of its points a few times.

use std::array::from_fn;

use super::owners::{assign, collect, for_each_member};
use crate::Result;
use crate::kernels::geometry::{LOAD_POINT, Xyz};
use crate::kernels::keys::{exchange, gather_keys, share_of};
use crate::kernels::{Grouper, Job, Sample};
use crate::program::legacy::{Array, Core, Device, Kernel, Parts, Probe, Real, blocks};

pub struct KMeans {
    pub patch_size: usize,
    pub iterations: usize,
}

impl Grouper for KMeans {
    fn patch_size(&self) -> usize {
        self.patch_size
    }

    fn group(&self, device: &mut Device, job: Job, sample: &Sample) -> Result<Parts<u32>> {
        let keys = gather_keys(device, job.points, &sample.picks)?;
        let owners = device.parts("owners", device.target().shares(job.size()));
        let sums = device.array("sums", job.samples);
        assign(device, job, &keys, &owners)?;
        for _ in 0..self.iterations {
            device.launch(&MoveKeys { points: job.points, owners: &owners, sums: &sums, keys: &keys })?;
            assign(device, job, &keys, &owners)?;
        }
        collect(device, job, &sample.picks, &owners, self.patch_size)
    }
}

/// One GPE sums a key's points, in storage order, so the mean does not depend on the number of GPEs.
struct MoveKeys<'a> {
    points: &'a Array<Xyz>,
    owners: &'a Parts<u32>,
    /// Of each key's points, and their count.
    sums: &'a Array<(Xyz, u32)>,
    keys: &'a Array<Xyz>,
}

blocks! {
    LOAD_SUM { Int(patch) -> at; Int(at) -> at; Load(at); Load * 2; Load -> count }
    ADD_AND_STORE { FloatAdd * 3; Int(count); Store * 4 }
    CLEAR_SUM { Store * 4 }
    HAS_POINTS { Branch(count) }
    DIVIDE_AND_STORE { FloatMove -> n; FloatDiv(n) -> x; FloatDiv -> y; FloatDiv -> z; Store(x); Store(y); Store(z) }
    NEXT_KEY { Int -> i; Int; Branch(i) }
}

impl Kernel for MoveKeys<'_> {
    async fn gpe<P: Probe>(&self, core: &mut Core<'_, P>) {
        let mine = share_of(core, self.keys);
        core.for_each(mine.clone(), &NEXT_KEY, |core, key| core.store(&CLEAR_SUM, self.sums, key, Default::default()))
            .await;
        for_each_member(core, self.owners, mine.clone(), |core, key, i| {
            let point = core.load(&LOAD_POINT, self.points, i);
            let (sum, count) = core.load(&LOAD_SUM, self.sums, key);
            core.store(&ADD_AND_STORE, self.sums, key, (from_fn(|axis| sum[axis] + point[axis]), count + 1));
        })
        .await;
        core.for_each(mine, &NEXT_KEY, |core, key| {
            let (sum, count) = core.load(&LOAD_SUM, self.sums, key);
            if core.branch(&HAS_POINTS, count > 0) {
                core.store(&DIVIDE_AND_STORE, self.keys, key, sum.map(|sum| sum / Real::new(count as f32)));
            }
        })
        .await;
        exchange(core, self.keys).await;
    }

    async fn lcp<P: Probe>(&self, core: &mut Core<'_, P>) {
        core.meet_all().await;
    }
}
