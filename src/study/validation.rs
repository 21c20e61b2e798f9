//! Compares the simulator with jobs that were timed on gem5. `docs/validation.md` describes them.

use std::collections::HashMap;

use rayon::prelude::*;

use super::{Input, simulate};
use crate::cloud::{Cloud, Order, Point, Source};
use crate::kernels::{Named, Registry, Sampler, Stage};
use crate::machine::{Config, Counts};
use crate::progress::Tally;
use crate::{Progress, Result};

const KERNELS: &str = include_str!("../../tests/reference/kernels.csv");
/// `tests/reference/kernel.c`, as `tilesim cc --kernel` built it with GCC 12.2 and `-g0`.
const KERNEL_PROGRAM: &[u8] = include_bytes!("../../tests/reference/kernel.elf");
/// The kinds of core in the table. Each has a preset, `gem5-` and its name.
pub const CORES: [&str; 2] = ["simple", "minor"];

/// One job of a table of gem5's results. Its methods panic at a column that the table lacks.
pub struct Reference(HashMap<String, String>);

/// One job's figures on both simulators.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Check {
    /// What ran, in words.
    pub job: String,
    /// What gem5 took.
    pub gem5_cycles: u64,
    /// Ours less gem5's, in percent of gem5's.
    pub cycle_error: f64,
    /// Our L1 hit rate less gem5's, in points.
    pub hit_rate_error: f64,
}

/// The sizes of the errors of several checks.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Errors {
    /// In percent of cycles.
    pub median: f64,
    /// In percent of cycles.
    pub mean: f64,
    /// In percent of cycles.
    pub worst: f64,
    /// In points.
    pub worst_hit_rate: f64,
}

/// Runs the C kernel that gem5 ran, on every job that was timed on `core`, which is one of [`CORES`].
pub fn check_kernels(core: &str, progress: &dyn Progress) -> Result<Vec<Check>> {
    let registry = Registry::default();
    check_sampler(core, |m, k| registry.compiled_sampler(&format!("kernel.elf:m={m},k={k}"), KERNEL_PROGRAM), progress)
}

/// The same jobs with the `sampler` for that many sectors and that window, where a window of 0 means no NPDU.
pub fn check_sampler(
    core: &str,
    sampler: impl Fn(usize, usize) -> Result<Named<dyn Sampler>> + Sync,
    progress: &dyn Progress,
) -> Result<Vec<Check>> {
    let mut rows = Reference::all(KERNELS);
    rows.retain(|row| row.text("core") == core);
    let tally = Tally::new(progress, "checking against gem5", rows.len());
    let check = |row: &Reference| {
        let [points, samples, m, k, gpes] =
            ["points", "samples", "sectors", "window", "gpes"].map(|key| row.number(key));
        let name = if k == 0 { format!("afps:m={m}") } else { format!("npdu-afps:m={m},k={k}") };
        let input = Input::new(&Source::default(), Cloud::new(&cloud(points))?, &Order::default());
        let run = simulate(&row.machine(core)?, gpes, &input, &Stage::new(sampler(m, k)?, samples), &())?;
        tally.step();
        Ok(row.check(format!("{name}, {samples} of {points} on {gpes}"), &run.total.counts))
    };
    rows.par_iter().with_max_len(1).map(check).collect()
}

/// The generator behind the inputs of the gem5 runs: 24-bit values.
pub fn generator(mut state: u32) -> impl FnMut() -> u32 {
    move || {
        state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        state >> 8
    }
}

/// The cloud of the gem5 runs: sorted along x, uniform in y and z.
pub fn cloud(size: usize) -> Vec<Point> {
    let mut draw = generator(1);
    let mut unit = move || draw() as f32 / (1 << 24) as f32;
    (0..size).map(|i| [i as f32 / size as f32, unit(), unit()]).collect()
}

impl Reference {
    /// The rows of a table in CSV.
    pub fn all(table: &str) -> Vec<Self> {
        csv::Reader::from_reader(table.as_bytes()).deserialize().map(|row| Self(row.expect("a row is whole"))).collect()
    }

    /// A cell as it is.
    pub fn text(&self, column: &str) -> &str {
        &self.0[column]
    }

    /// A cell that holds a count.
    pub fn number(&self, column: &str) -> usize {
        self.text(column).parse().expect("the column holds counts")
    }

    /// The machine that it ran on, with cores of the kind `core`.
    pub fn machine(&self, core: &str) -> Result<Config> {
        Config::load(&format!("gem5-{core}"), &self.settings())
    }

    /// How its machine differs from the preset, each as `KEY=VALUE`.
    pub fn settings(&self) -> Vec<String> {
        let keys = [
            ("tiles", "tiles"),
            ("gpes_per_tile", "gpes"),
            ("l1.mode", "l1_mode"),
            ("l1.banks", "l1_banks"),
            ("l1.bank_size", "l1_bank_bytes"),
            ("l1.ways", "l1_ways"),
            ("l1.prefetcher", "prefetcher"),
            ("l1.prefetch_degree", "prefetch_degree"),
            ("l2.banks", "l2_banks"),
            ("l2.bank_size", "l2_bank_bytes"),
            ("l2.ways", "l2_ways"),
            ("memory.channels", "channels"),
        ];
        let cell = |column: &str| self.0.get(column).map(String::as_str).filter(|cell| !cell.is_empty());
        let setting = |(key, column)| Some(format!("{key}={}", cell(column)?));
        let memory = match cell("dram") {
            None => [("memory.latency_ns", "memory_ns"), ("memory.channel_gb_s", "memory_gb_s")].map(setting).to_vec(),
            Some("DDR4_2400_8x8") => vec![Some("memory.model=ddr4-2400".into())],
            Some("HBM_1000_4H_1x64") => vec![Some("memory.model=hbm".into())],
            Some(other) => panic!("no standard stands for {other}"),
        };
        keys.map(setting).into_iter().chain(memory).flatten().collect()
    }

    /// Compares our counts for the job with gem5's.
    pub fn check(&self, job: String, ours: &Counts) -> Check {
        let [cycles, hits, merged, misses] =
            ["cycles", "l1_hits", "l1_merged", "l1_misses"].map(|column| self.number(column) as f64);
        Check {
            job,
            gem5_cycles: cycles as u64,
            cycle_error: 100.0 * (ours.cycles as f64 / cycles - 1.0),
            hit_rate_error: 100.0 * (ours.l1.hit_rate().unwrap_or(0.0) - hits / (hits + merged + misses)),
        }
    }
}

impl Errors {
    /// Of at least one check.
    pub fn of(checks: &[Check]) -> Self {
        let mut sizes: Vec<f64> = checks.iter().map(|check| check.cycle_error.abs()).collect();
        sizes.sort_by(f64::total_cmp);
        Self {
            median: sizes[sizes.len() / 2],
            mean: sizes.iter().sum::<f64>() / sizes.len() as f64,
            worst: sizes[sizes.len() - 1],
            worst_hit_rate: checks.iter().map(|check| check.hit_rate_error.abs()).fold(0.0, f64::max),
        }
    }
}
