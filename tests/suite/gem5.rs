//! Holds the simulator against gem5. Run with `--nocapture` for the error of each row.

use std::collections::HashMap;

use rayon::prelude::*;
use tilesim::machine::{Config, Counts};

use crate::support::{Touch, config, lcg, play, reference_cloud, simulate, stage};

struct Row(HashMap<String, String>);

impl Row {
    fn all(table: &str) -> Vec<Self> {
        csv::Reader::from_reader(table.as_bytes()).deserialize().map(|row| Self(row.unwrap())).collect()
    }

    fn number(&self, column: &str) -> usize {
        self.0[column].parse().unwrap()
    }

    fn machine(&self) -> Config {
        let keys = [
            ("tiles", "tiles"),
            ("gpes_per_tile", "gpes"),
            ("l1.banks", "l1_banks"),
            ("l1.bank_size", "l1_bank_bytes"),
            ("l1.ways", "l1_ways"),
            ("l2.banks", "l2_banks"),
            ("l2.bank_size", "l2_bank_bytes"),
            ("l2.ways", "l2_ways"),
            ("memory.latency_ns", "memory_ns"),
            ("memory.channel_gb_s", "memory_gb_s"),
        ];
        config("gem5-simple", &keys.map(|(key, column)| format!("{key}={}", self.0[column])).join(" "))
    }

    /// In percent of gem5's cycles, and in points of L1 hit rate.
    fn errors(&self, job: &str, ours: Counts) -> (f64, f64) {
        let accesses = self.number("l1_hits") + self.number("l1_merged") + self.number("l1_misses");
        let cycles = 100.0 * (ours.cycles as f64 / self.number("cycles") as f64 - 1.0);
        let hit_rate = 100.0 * (ours.l1.hit_rate().unwrap() - self.number("l1_hits") as f64 / accesses as f64);
        println!("{job:42} {:>8} cycles in gem5 {cycles:+6.2}%, L1 hit rate {hit_rate:+.3}", self.0["cycles"]);
        (cycles.abs(), hit_rate.abs())
    }
}

struct Summary {
    median: f64,
    mean: f64,
    worst: f64,
    worst_hit_rate: f64,
}

fn summarise(errors: Vec<(f64, f64)>) -> Summary {
    let (mut cycles, hit_rates): (Vec<f64>, Vec<f64>) = errors.into_iter().unzip();
    cycles.sort_by(f64::total_cmp);
    let (median, worst) = (cycles[cycles.len() / 2], cycles[cycles.len() - 1]);
    let (mean, worst_hit_rate) =
        (cycles.iter().sum::<f64>() / cycles.len() as f64, hit_rates.into_iter().fold(0.0, f64::max));
    println!("median {median:.2}%, mean {mean:.2}%, worst {worst:.2}%; L1 hit rate within {worst_hit_rate:.3} points");
    Summary { median, mean, worst, worst_hit_rate }
}

fn kernel_errors(row: &Row) -> (f64, f64) {
    let [points, samples, sectors, window, gpes] =
        ["points", "samples", "sectors", "window", "gpes"].map(|key| row.number(key));
    let sampler = if window == 0 { format!("afps:m={sectors}") } else { format!("npdu-afps:m={sectors},k={window}") };
    let (_, phases) = simulate(&row.machine(), gpes, &stage(&sampler, samples), &reference_cloud(points));
    row.errors(&format!("{sampler}, {samples} of {points} on {gpes}"), phases[0].counts)
}

#[test]
fn kernels_on_simple_cores_match_gem5() {
    let mut rows = Row::all(include_str!("../reference/kernels.csv"));
    rows.retain(|row| row.0["core"] == "simple");
    assert_eq!(rows.len(), 30);
    let errors = summarise(rows.par_iter().map(kernel_errors).collect());
    assert!(errors.mean <= 2.0 && errors.worst <= 5.0 && errors.worst_hit_rate <= 1.0);
}

fn pattern_errors(row: &Row) -> (f64, f64) {
    let [accesses, span, gap, store_every] = ["accesses", "span", "gap", "store_every"].map(|key| row.number(key));
    let (pattern, gpes) = (row.0["pattern"].as_str(), row.number("tiles") * row.number("gpes"));
    let script = |gpe: usize| {
        let mut draw = lcg(gpe as u32 + 1);
        let touch = move |j: usize| {
            let offset = match pattern {
                "stream" => gpe * span + 4 * j % span,
                "stride" => gpe * span + 64 * j % span,
                "shared" => 4 * j % span,
                _ => 4 * ((draw() as usize * (span / 4)) >> 24),
            };
            Touch { offset, stores: store_every > 0 && j % store_every == store_every - 1, gap }
        };
        (0..accesses).map(touch).collect()
    };
    let phase = play(&row.machine(), &(0..gpes).map(script).collect::<Vec<_>>());
    row.errors(&format!("{pattern} over {span} bytes on {gpes}"), phase.counts)
}

#[test]
fn access_patterns_on_up_to_four_tiles_match_gem5() {
    let errors = summarise(Row::all(include_str!("../reference/traces.csv")).par_iter().map(pattern_errors).collect());
    assert!(errors.median <= 1.0 && errors.mean <= 4.0 && errors.worst <= 30.0);
}
