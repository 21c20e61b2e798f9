//! What several tests need.

use tilesim::cloud::Point;
use tilesim::kernels::{Picked, Registry, Stage};
use tilesim::machine::{Config, Machine, Phase};
use tilesim::program::{Array, Core, Device, Kernel, Probe, blocks};

pub fn config(preset: &str, changes: &str) -> Config {
    Config::load(preset, &changes.split_whitespace().collect::<Vec<_>>()).unwrap()
}

pub fn stage(sampler: &str, samples: usize) -> Stage {
    Stage::new(Registry::default().sampler(sampler).unwrap(), samples)
}

pub fn simulate(config: &Config, gpes: usize, stage: &Stage, points: &[Point]) -> (Picked, Vec<Phase>) {
    let mut machine = Machine::new(config, gpes).unwrap();
    let picked = stage.run(&mut Device::simulated(&mut machine), points).unwrap();
    (picked, machine.phases().to_vec())
}

/// The generator behind the inputs of the gem5 runs: 24-bit values.
pub fn lcg(mut state: u32) -> impl FnMut() -> u32 {
    move || {
        state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        state >> 8
    }
}

/// The cloud of the gem5 runs: sorted along x, uniform in y and z.
pub fn reference_cloud(size: usize) -> Vec<Point> {
    let mut draw = lcg(1);
    let mut unit = move || draw() as f32 / (1 << 24) as f32;
    (0..size).map(|i| [i as f32 / size as f32, unit(), unit()]).collect()
}

/// A load or a store of the word at a byte offset, after `gap` other instructions.
#[derive(Clone, Copy, Debug)]
pub struct Touch {
    pub offset: usize,
    pub stores: bool,
    pub gap: usize,
}

struct Script<'a> {
    words: Array<u32>,
    by_gpe: &'a [Vec<Touch>],
}

blocks! {
    GAP { Int }
    LOAD { Load }
    STORE { Store }
}

impl Kernel for Script<'_> {
    async fn gpe<P: Probe>(&self, core: &mut Core<'_, P>) {
        for touch in &self.by_gpe[core.id()] {
            (0..touch.gap).for_each(|_| core.run(&GAP));
            if touch.stores {
                core.store(&STORE, &self.words, touch.offset / 4, 0);
            } else {
                core.load(&LOAD, &self.words, touch.offset / 4);
            }
        }
    }
}

/// Times one list of accesses on each GPE.
pub fn play(config: &Config, by_gpe: &[Vec<Touch>]) -> Phase {
    let mut machine = Machine::new(config, by_gpe.len()).unwrap();
    let mut device = Device::simulated(&mut machine);
    let last = by_gpe.iter().flatten().map(|touch| touch.offset / 4).max().unwrap_or(0);
    let words = device.upload(std::iter::repeat_n(0, last + 1));
    device.launch(&Script { words, by_gpe }).unwrap();
    machine.phases()[0].clone()
}
