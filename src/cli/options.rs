//! Options that several commands share.

use clap::Args;

use crate::Result;
use crate::cloud::{Order, Source};
use crate::kernels::{Registry, Stage};
use crate::machine::Config;
use crate::study::{Job, SamplingJob, Work};

pub const SAMPLER_HELP: &str =
    "fps, afps:m=32, npdu:k=8, npdu-afps:m=32,k=16, pruned-fps, voxel:grid=40, random, stride, or your own ./FILE.elf";

#[derive(Args)]
pub struct CloudOptions {
    /// A point-cloud file, or room:seed=S,scanner=spinning|stepping for a generated one
    #[arg(long, value_name = "FILE", default_value = "room")]
    cloud: String,
    #[command(flatten)]
    raw: RawOptions,
    #[command(flatten)]
    order: OrderOption,
}

#[derive(Args)]
pub struct RawOptions {
    /// For a raw .bin file [default: 5 if its name ends in .pcd.bin, else 4]
    #[arg(long, value_name = "N")]
    floats_per_point: Option<usize>,
}

#[derive(Args)]
pub struct OrderOption {
    /// stored, shuffled, sorted:axis=z, binned:axis=x,bin=128 or morton. Reordering is not timed
    #[arg(long, default_value = "stored")]
    order: String,
}

#[derive(Args)]
pub struct MachineOptions {
    /// A machine: a preset's name or a TOML file
    #[arg(long, default_value = Config::DEFAULT)]
    pub hw: String,
    /// Changes one key of the machine; may be repeated
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,
}

#[derive(Args)]
pub struct StageOptions {
    /// Thins the cloud evenly to this many points
    #[arg(long, value_name = "N")]
    pub points: Option<usize>,
    /// Points to pick. With 512,128, a second level picks 128 of the 512 by exact FPS, as in PointNet++
    #[arg(long, value_name = "C", default_value = "512", value_delimiter = ',')]
    samples: Vec<usize>,
    /// Gathers a patch around each pick: fpc:k=64, knn:k=64, ball:r=0.2,k=64 or kmeans:k=64. One for all levels, or one each
    #[arg(long, value_name = "SPEC")]
    group: Vec<String>,
    /// Drives a sampler's random choices, and makes each sector start at a random point
    #[arg(long, value_name = "S")]
    seed: Option<u64>,
}

impl CloudOptions {
    pub fn source(&self) -> Result<Source> {
        self.raw.source(&self.cloud)
    }

    pub fn order(&self) -> Result<Order> {
        self.order.order()
    }
}

impl RawOptions {
    pub fn source(&self, cloud: &str) -> Result<Source> {
        Source::new(cloud, self.floats_per_point)
    }
}

impl OrderOption {
    pub fn order(&self) -> Result<Order> {
        self.order.parse()
    }
}

impl MachineOptions {
    pub fn config(&self) -> Result<Config> {
        Config::load(&self.hw, &self.set)
    }

    /// `work` on all GPEs of this machine.
    pub fn job(&self, work: Work) -> Job {
        Job { hw: self.hw.clone(), set: self.set.clone(), ..Job::new(work) }
    }

    /// The machine, as output names it.
    pub fn name(&self) -> String {
        if self.set.is_empty() { self.hw.clone() } else { format!("{} with {}", self.hw, self.set.join(", ")) }
    }
}

impl StageOptions {
    pub fn job(&self, cloud: &CloudOptions, sampler: &str) -> SamplingJob {
        SamplingJob {
            cloud: cloud.cloud.clone().into(),
            floats_per_point: cloud.raw.floats_per_point,
            points: self.points,
            order: cloud.order.order.clone(),
            sampler: sampler.into(),
            samples: self.samples.clone(),
            group: self.group.clone(),
            group_mode: None,
            seed: self.seed,
        }
    }

    pub fn stage(&self, registry: &Registry, sampler: &str) -> Result<Stage> {
        Ok(Stage { seed: self.seed, ..registry.stage(sampler, &self.samples, &self.group)? })
    }
}

/// `stride` never looks at a point, so a comparison that people read always has it as a baseline.
pub fn with_baseline(samplers: &[String], json: bool) -> impl Iterator<Item = &str> {
    let lacks_it = !samplers.iter().any(|spec| spec.trim().eq_ignore_ascii_case("stride"));
    samplers.iter().map(String::as_str).chain((!json && samplers.len() > 1 && lacks_it).then_some("stride"))
}
