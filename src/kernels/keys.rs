//! The picked points, which groupers call keys.

use super::Xyz;
use crate::Result;
use crate::program::legacy::{Array, Core, Device, Kernel, Parts, Probe, blocks};

blocks! {
    LOAD_PICK { Load -> pick }
    LOAD_POINT { Int(pick) -> at; Int * 3; Load(at) -> x; Load -> y; Load -> z }
    STORE_KEY { Store(x); Store(y); Store(z) }
    NEXT_KEY { Int -> n; Int; Branch(n) }
}

/// The position of pick number `n`.
pub async fn load_pick<P: Probe>(core: &mut Core<'_, P>, picks: &Parts<u32>, n: usize) -> u32 {
    let part = picks.holding(n);
    core.acquire(part, n..n + 1).await;
    core.load(&LOAD_PICK, part, n)
}

/// The point that is pick number `n`.
pub async fn load_key<P: Probe>(core: &mut Core<'_, P>, points: &Array<Xyz>, picks: &Parts<u32>, n: usize) -> Xyz {
    let pick = load_pick(core, picks, n).await;
    core.load(&LOAD_POINT, points, pick as usize)
}

/// The keys that this GPE writes. Between caches a share must be whole lines, and a quarter as many keys as a line has
/// bytes fill three.
pub fn share_of<P: Probe>(core: &Core<'_, P>, keys: &Array<Xyz>) -> std::ops::Range<usize> {
    let (target, count) = (core.target(), keys.range().end);
    let unit = if target.is_coherent() { 1 } else { target.line_size / 4 };
    let units = core.share(count.div_ceil(unit));
    count.min(units.start * unit)..count.min(units.end * unit)
}

/// Makes what each GPE wrote of `keys` readable by all. The LCPs must meet too.
pub async fn exchange<P: Probe>(core: &mut Core<'_, P>, keys: &Array<Xyz>) {
    core.publish(keys, share_of(core, keys)).await;
    core.meet_all().await;
    core.acquire(keys, keys.range()).await;
}

/// Copies the keys into a dense array, in pick order, so that an inner loop can stream through it.
pub fn gather_keys(device: &mut Device, points: &Array<Xyz>, picks: &Parts<u32>) -> Result<Array<Xyz>> {
    let keys = device.array("keys", picks.values().count());
    device.launch(&Gather { points, picks, keys: &keys })?;
    Ok(keys)
}

struct Gather<'a> {
    points: &'a Array<Xyz>,
    picks: &'a Parts<u32>,
    keys: &'a Array<Xyz>,
}

impl Kernel for Gather<'_> {
    async fn gpe<P: Probe>(&self, core: &mut Core<'_, P>) {
        let mine = share_of(core, self.keys);
        for n in mine.clone() {
            let key = load_key(core, self.points, self.picks, n).await;
            core.store(&STORE_KEY, self.keys, n, key);
            core.repeat(&NEXT_KEY, n + 1 < mine.end);
            core.end_chunk().await;
        }
        exchange(core, self.keys).await;
    }

    async fn lcp<P: Probe>(&self, core: &mut Core<'_, P>) {
        core.meet_all().await;
    }
}
