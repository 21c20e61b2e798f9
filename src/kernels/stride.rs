//! Evenly spaced positions: the baseline that every other sampler has to beat.

use super::Job;
use super::blind::Blind;
use crate::program::{Core, Probe, blocks};

pub struct Stride;

blocks! {
    SCALE { IntMul -> pick; IntMul(pick) -> pick }
}

impl Blind for Stride {
    fn pick<P: Probe>(&self, core: &mut Core<'_, P>, job: Job, n: usize) -> usize {
        core.run(&SCALE);
        (n as u64 * job.size() as u64 / job.samples as u64) as usize
    }
}
