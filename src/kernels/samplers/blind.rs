//! Samplers that never look at a point. Each GPE works out its share of the picks.

use crate::Result;
use crate::kernels::chance::Shuffle;
use crate::kernels::{Job, Sample, Sampler};
use crate::program::legacy::{Core, Device, Kernel, Parts, Probe, blocks};

/// Evenly spaced positions: the baseline that every other sampler has to beat.
pub struct Stride;

/// Distinct positions, uniformly at random.
pub struct Random;

impl Sampler for Stride {
    fn sample(&self, device: &mut Device, job: Job) -> Result<Sample> {
        fill(device, job, None)
    }
}

impl Sampler for Random {
    fn sample(&self, device: &mut Device, job: Job) -> Result<Sample> {
        fill(device, job, Some(Shuffle::new(job.seed, 0, job.size())))
    }
}

fn fill(device: &mut Device, job: Job, shuffle: Option<Shuffle>) -> Result<Sample> {
    let picks = device.parts("picks", device.target().shares(job.samples));
    device.launch(&Fill { job, shuffle, picks: &picks })?;
    Ok(Sample::new(picks, job.size() - job.samples))
}

struct Fill<'a> {
    job: Job<'a>,
    shuffle: Option<Shuffle>,
    picks: &'a Parts<u32>,
}

blocks! {
    ENTER { Int * 25; IntMul * 3; Branch * 2 }
    SCALE { IntMul -> pick; IntMul(pick) -> pick }
    STORE_PICK { Store(pick) }
    NEXT_PICK { Int -> n; Int; Branch(n) }
}

impl Kernel for Fill<'_> {
    async fn gpe<P: Probe>(&self, core: &mut Core<'_, P>) {
        let picks = self.picks.part(core.id());
        core.run(&ENTER);
        core.for_each(picks.range(), &NEXT_PICK, |core, n| {
            let pick = if let Some(shuffle) = &self.shuffle {
                shuffle.place(core, n) as u32
            } else {
                core.run(&SCALE);
                (n as u64 * self.job.size() as u64 / self.job.samples as u64) as u32
            };
            core.store(&STORE_PICK, picks, n, pick);
        })
        .await;
        core.publish(picks, picks.range()).await;
    }
}
