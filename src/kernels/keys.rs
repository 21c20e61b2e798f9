//! Copies the picked points into a dense array, so that a grouper's inner loop streams through it.

use super::Job;
use super::geometry::Xyz;
use crate::Result;
use crate::program::{Core, Device, Kernel, PerTile, Probe, blocks, share};

/// Gives every tile a whole copy of its own, in pick order.
pub fn gather_keys(device: &mut Device, job: Job, picks: &PerTile<u32>) -> Result<PerTile<Xyz>> {
    let keys = device.per_tile(|_| 0..job.samples);
    device.launch(&Gather { job, picks, keys: &keys })?;
    Ok(keys)
}

struct Gather<'a> {
    job: Job<'a>,
    picks: &'a PerTile<u32>,
    keys: &'a PerTile<Xyz>,
}

blocks! {
    LOAD_PICK { Load -> pick }
    LOAD_POINT { Int(pick) -> at; Int * 3; Load(at) -> x; Load -> y; Load -> z }
    STORE_KEY { Store(x); Store(y); Store(z) }
    NEXT_KEY { Int -> n; Int; Branch(n) }
}

impl Kernel for Gather<'_> {
    async fn gpe<P: Probe>(&self, core: &mut Core<'_, P>) {
        let (keys, neighbours) = (self.keys.on(core.tile()), core.tile_gpes());
        let mine = share(keys.range(), neighbours.len(), core.id() - neighbours.start);
        for (picks, numbers) in self.picks.parts_within(mine) {
            core.acquire(picks, numbers.clone()).await;
            core.for_each(numbers, &NEXT_KEY, |core, n| {
                let pick = core.load(&LOAD_PICK, picks, n);
                let point = core.load(&LOAD_POINT, self.job.points, pick as usize);
                core.store(&STORE_KEY, keys, n, point);
            })
            .await;
        }
    }
}
