//! What a user waits for, command by command.

use std::time::Instant;

use tilesim::cloud::Source;
use tilesim::kernels::{Registry, Stage};
use tilesim::machine::Config;
use tilesim::study::{Input, simulate};

use crate::{Bench, TILESIM, heading};

/// Two in five of its L1s are too small for the data, and many have too few banks.
const CRAMPED_SWEEP: &str = r#"
points = 2048
sampler = "fps"
gpes = 16

[axes]
"l1.bank_size" = ["1KiB", "2KiB", "4KiB", "8KiB", "16KiB"]
"l1.banks" = [2, 4, 8, 16, 32]
"l1.ways" = [1, 2, 4, 8]
"l2.bank_size" = ["4KiB", "64KiB"]
"memory.latency_ns" = [40, 60, 80, 100, 150]
"#;

pub fn run(bench: &Bench) {
    heading(&["Command", "Seconds", "Peak MB"]);
    let row = |name: &str, runs, command: &str| {
        let timed = bench.best(runs, TILESIM, command);
        println!(
            "| {} | {:.3} | {:.0} |",
            if name.is_empty() { format!("`{command}`") } else { name.into() },
            timed.seconds,
            timed.peak_mb
        );
    };
    bench.write_cloud(1 << 20);
    bench.write("sweep.toml", include_str!("../../examples/sweeps/1000-machines.toml"));
    bench.write("cramped.toml", CRAMPED_SWEEP);
    row("", 20, "run --points 2048 --gpes 16 --sampler afps");
    library_row();
    row("", 3, "sample --sampler fps --samples 4096");
    row("", 3, "sample --cloud 1048576.bin --sampler pruned-fps:sort=true --samples 4096");
    row("`sweep examples/sweeps/1000-machines.toml`", 1, "sweep sweep.toml --out sweep");
    row("the same again, with nothing left to do", 1, "sweep sweep.toml --out sweep");
    row("the same job on 1,000 machines of which 400 thrash L1", 1, "sweep cramped.toml --out cramped");
    row("", 1, "report");
    if cfg!(feature = "model") {
        row("", 1, "eval --model transformer-rooms --sampler fps");
    }
    if cfg!(feature = "train") {
        let mut recipe: toml::Table = include_str!("../../weights/transformer-rooms.toml").parse().unwrap();
        recipe["training"]["steps"] = 50.into();
        bench.write("recipe.toml", recipe.to_string());
        row("`train`, 50 steps of transformer-rooms", 1, "train recipe.toml --out weights.safetensors");
    }
}

fn library_row() {
    let input = Input::load(&Source::default(), Some(2048), &Default::default()).unwrap();
    let config = Config::load(Config::DEFAULT, &[""; 0]).unwrap();
    let (stage, start) = (Stage::new(Registry::default().sampler("afps").unwrap(), 512), Instant::now());
    (0..100).for_each(|_| drop(simulate(&config, 16, &input, &stage, &()).unwrap()));
    println!(
        "| the same by `study::simulate`, with the cloud loaded | {:.3} | |",
        start.elapsed().as_secs_f64() / 100.0
    );
}
