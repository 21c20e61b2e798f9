//! Samplers that never look at a point. Each GPE works out its share of the picks.

use super::{Job, Sample, Sampler};
use crate::Result;
use crate::program::{Core, Device, Kernel, PerTile, Probe, blocks};

/// A sampler whose picks follow from their numbers alone.
pub trait Blind: Send + Sync {
    /// The position of pick `n`.
    fn pick<P: Probe>(&self, core: &mut Core<'_, P>, job: Job, n: usize) -> usize;
}

struct Fill<'a, B> {
    sampler: &'a B,
    job: Job<'a>,
    picks: &'a PerTile<u32>,
}

blocks! {
    ENTER { Int * 25; IntMul * 3; Branch * 2 }
    STORE_PICK { Store(pick) }
    NEXT_PICK { Int -> n; Int; Branch(n) }
}

impl<B: Blind> Kernel for Fill<'_, B> {
    async fn gpe<P: Probe>(&self, core: &mut Core<'_, P>) {
        let (picks, mine) = (self.picks.on(core.tile()), core.share(self.job.samples));
        core.run(&ENTER);
        core.for_each(mine.clone(), &NEXT_PICK, |core, n| {
            let pick = self.sampler.pick(core, self.job, n);
            core.store(&STORE_PICK, picks, n, pick as u32);
        })
        .await;
        core.publish(picks, mine).await;
        core.meet_all().await;
    }

    async fn lcp<P: Probe>(&self, core: &mut Core<'_, P>) {
        core.meet_all().await;
    }
}

impl<B: Blind> Sampler for B {
    fn sample(&self, device: &mut Device, job: Job) -> Result<Sample> {
        let target = device.target();
        let picks = device.per_tile(|tile| target.tile_share(job.samples, tile));
        device.launch(&Fill { sampler: self, job, picks: &picks })?;
        Ok(Sample { picks, untouched: job.size() - job.samples })
    }
}
