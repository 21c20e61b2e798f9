//! Samplers that never look at a point. Each GPE works out its share of the picks.

use crate::random::Shuffle;
use crate::{Core, Sampling};

/// Evenly spaced positions: the baseline that every other sampler has to beat.
pub fn stride(core: &Core, job: Sampling) {
    let (size, samples) = (job.points.len() as u64, job.picks.shares().total() as u64);
    fill(core, job, |n| (n as u64 * size / samples) as usize);
}

/// Distinct positions, uniformly at random.
pub fn random(core: &Core, job: Sampling) {
    let shuffle = Shuffle::new(job.seed, 0, job.points.len());
    fill(core, job, |n| shuffle.place(n));
}

fn fill(core: &Core, job: Sampling, pick_number: impl Fn(usize) -> usize) {
    let picks = job.picks.part(core.gpe());
    for (pick, n) in picks.iter().zip(job.picks.shares().of(core.gpe())) {
        pick.set(pick_number(n) as u32);
    }
    core.flush(picks);
}
