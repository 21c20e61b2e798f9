//! What several tests need.

use std::{path::PathBuf, process::Command};

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rayon::prelude::*;
use tilesim::cloud::{Cloud, Point};
use tilesim::kernels::{Device, Picked, Registry, Stage};
use tilesim::machine::{Config, Machine, Phase};
use tilesim::program::Action;

use crate::script::{Line, WORDS, run_script};

pub fn config(preset: &str, changes: &str) -> Config {
    Config::load(preset, &changes.split_whitespace().collect::<Vec<_>>()).unwrap()
}

/// The keys are listed first, so that the manual's table never holds a test's parts.
pub fn registry() -> &'static tilesim::machine::Registry {
    Config::keys();
    &tilesim::machine::REGISTRY
}

pub fn stage(sampler: &str, samples: usize) -> Stage {
    Stage::new(Registry::default().sampler(sampler).unwrap(), samples)
}

pub fn grouped(sampler: &str, samples: usize, group: &str) -> Stage {
    Stage { grouper: Some(Registry::default().grouper(group).unwrap()), ..stage(sampler, samples) }
}

pub fn native(stage: &Stage, points: &[Point]) -> Picked {
    stage.run_native(points).unwrap()
}

/// The real scans, which are not part of the repository.
pub fn scans() -> Vec<PathBuf> {
    let scans: Vec<_> = std::fs::read_dir("../shared/data/scans").unwrap().map(|entry| entry.unwrap().path()).collect();
    assert!(!scans.is_empty());
    scans
}

pub type Random = rand_pcg::Pcg64Mcg;

/// Runs a property on `count` seeded cases.
pub fn cases(count: u64, property: impl Fn(&mut Random) + Sync) {
    (0..count).into_par_iter().for_each(|seed| property(&mut Random::seed_from_u64(seed)));
}

/// Often on a coarse lattice, so that there are many ties and duplicates, and in any order.
pub fn random_cloud(random: &mut Random, most_points: usize) -> Vec<Point> {
    let most = *[5, 80, most_points, most_points].choose(random).unwrap();
    let (size, steps) = (random.random_range(1..=most), *[1, 3, 10, 1 << 20].choose(random).unwrap());
    let rows: Vec<Point> =
        (0..size).map(|_| [(); 3].map(|()| 5.0 * random.random_range(0..steps) as f32 / steps as f32)).collect();
    let order = ["stored", "shuffled", "sorted", "binned:bin=7", "morton"].choose(random).unwrap();
    Cloud::new(&rows).unwrap().ordered(&order.parse().unwrap()).points().into()
}

/// A small machine of any shape and mode, and how many of its GPEs to use.
pub fn random_machine(random: &mut Random) -> (Config, usize) {
    let (tiles, gpes_per_tile) = (random.random_range(1..=5), random.random_range(1..=9));
    let mut keys =
        format!("tiles={tiles} gpes_per_tile={gpes_per_tile} l2.banks={}", tiles * random.random_range(1..3));
    let choices: [(&str, &[&str]); 21] = [
        ("core.model", &["simple", "pipelined"]),
        ("line_size", &["16", "64", "64", "128"]),
        ("l1.mode", &["shared", "shared", "private", "coherent", "scratchpad", "perfect", "off"]),
        ("l2.mode", &["shared", "shared", "private", "perfect", "off"]),
        ("l1.bank_size", &["768", "1536", "6KiB"]),
        ("l2.bank_size", &["1KiB", "16KiB"]),
        ("l1.ways", &["1", "2", "3"]),
        ("l1.mapping", &["interleaved", "xor"]),
        ("l1.replacement", &["lru", "fifo", "random", "tree-plru", "srrip"]),
        ("l2.replacement", &["lru", "srrip"]),
        ("l2.prefetcher", &["none", "none", "next-line", "stride"]),
        ("l1.prefetch_queue", &["1", "32"]),
        ("l1.prefetcher", &["none", "none", "next-line", "stride"]),
        ("l1.ports", &["1", "1", "2"]),
        ("l2.ports", &["1", "3"]),
        ("l1.mshrs", &["1", "2", "8"]),
        ("l2.mshrs", &["1", "8"]),
        ("l1.read_cycles", &["0", "1", "3"]),
        ("core.outstanding", &["1", "2", "2", "5"]),
        ("core.store_buffer", &["0", "1", "5"]),
        ("queue.depth", &["1", "4"]),
    ];
    choices.iter().for_each(|(key, values)| keys += &format!(" {key}={}", values.choose(random).unwrap()));
    keys += &match ["0", "100", "9000", "ddr4-2400", "hbm2"].choose(random).unwrap() {
        latency @ (&"0" | &"100" | &"9000") => format!(" memory.latency_ns={latency}"),
        dram => format!(" memory.model={dram} memory.channels={}", random.random_range(1..4)),
    };
    let config = config("transmuter", &keys.replace("coherent l2.mode=private", "coherent"));
    let gpes = random.random_range(1..=config.gpes());
    (config, gpes)
}

pub fn simulate(config: &Config, gpes: usize, stage: &Stage, points: &[Point]) -> (Picked, Vec<Phase>) {
    let mut machine = Machine::new(config, gpes).unwrap();
    let picked = stage.run(&mut Device::simulated(&mut machine), points).unwrap();
    (picked, machine.phases().to_vec())
}

/// A load or a store of the word at a byte offset, after `gap` other instructions.
#[derive(Clone, Copy, Debug)]
pub struct Touch {
    pub offset: usize,
    pub stores: bool,
    pub gap: usize,
}

/// Times one list of accesses on each GPE.
pub fn play(config: &Config, by_gpe: &[Vec<Touch>]) -> Phase {
    play_on(&mut Machine::new(config, by_gpe.len()).unwrap(), by_gpe)
}

pub fn play_on(machine: &mut Machine, by_gpe: &[Vec<Touch>]) -> Phase {
    let lines = |&Touch { offset, stores, gap }: &Touch| {
        let access = Line::step(if stores { Action::Store } else { Action::Load }, WORDS + (offset as u64 & !3));
        std::iter::repeat_n(Line::gap(), gap).chain([access])
    };
    let by_core: Vec<_> = by_gpe.iter().map(|touches| touches.iter().flat_map(lines).collect()).collect();
    run_script(machine, Some("script"), &by_core).unwrap();
    machine.phases()[0].clone()
}

/// A folder that goes when it is dropped.
pub struct Scratch(tempfile::TempDir);

impl Scratch {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, contents).unwrap();
        path
    }

    /// Runs tilesim in this folder, and returns its exit code, output and errors.
    pub fn run(&self, arguments: &str) -> (i32, String, String) {
        let mut command = Command::new(env!("CARGO_BIN_EXE_tilesim"));
        let output = command.args(arguments.split_whitespace()).current_dir(&self.0).output().unwrap();
        let [out, errors] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        (output.status.code().unwrap(), out, errors)
    }

    /// The output of a command that must succeed.
    pub fn output(&self, arguments: &str) -> String {
        let (code, out, errors) = self.run(arguments);
        assert_eq!(code, 0, "{arguments}: {errors}");
        out
    }

    /// Checks that a command exits with 2, prints no result, and says all of `expected`.
    pub fn assert_refused(&self, arguments: &str, expected: &[&str]) {
        let (code, out, errors) = self.run(arguments);
        assert_eq!((code, out.as_str()), (2, ""), "{arguments}: {errors}");
        assert!(expected.iter().all(|words| errors.contains(words)), "{arguments}: {errors} lacks one of {expected:?}");
    }
}
