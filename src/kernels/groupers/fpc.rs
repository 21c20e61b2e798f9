//! Farthest point clustering: each point joins its nearest key, and each key's patch keeps its first K members.

use super::owners::{assign, collect};
use crate::Result;
use crate::kernels::keys::gather_keys;
use crate::kernels::{Grouper, Job, Sample};
use crate::program::legacy::{Device, Parts};

pub struct Fpc {
    pub patch_size: usize,
}

impl Grouper for Fpc {
    fn patch_size(&self) -> usize {
        self.patch_size
    }

    fn wants_owners(&self) -> bool {
        true
    }

    fn group(&self, device: &mut Device, job: Job, sample: &Sample) -> Result<Parts<u32>> {
        if let Some(owners) = &sample.owners {
            return collect(device, job, &sample.picks, owners, self.patch_size);
        }
        let keys = gather_keys(device, job.points, &sample.picks)?;
        let owners = device.parts("owners", device.target().shares(job.size()));
        assign(device, job, &keys, &owners)?;
        collect(device, job, &sample.picks, &owners, self.patch_size)
    }
}
