//! What a user waits for, command by command.

use std::time::Instant;

use tilesim::cloud::Source;
use tilesim::kernels::{Registry, Stage};
use tilesim::machine::Config;
use tilesim::study::{Input, simulate};

use crate::{Bench, TILESIM, heading};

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
    row("", 20, "run --points 2048 --gpes 16 --sampler afps");
    library_row();
    bench.write("hello.c", "#include <stdio.h>\nint main(void) { puts(\"hello\"); }");
    bench.write("gemm.c", include_str!("../../examples/programs/gemm.c"));
    bench.write("matrices.h", include_str!("../../examples/programs/matrices.h"));
    ["hello", "gemm"].iter().for_each(|name| drop(bench.once(TILESIM, &format!("cc {name}.c -o {name}"))));
    row("", 20, "exec hello");
    row("", 1, "exec gemm 256 16");
    row("", 1, "exec --explain gemm 256 16");
    row("", 3, "sample --sampler fps --samples 4096");
    row("", 3, "sample --cloud 1048576.bin --sampler pruned-fps:sort=true --samples 4096");
    row("`sweep examples/sweeps/1000-machines.toml`", 1, "sweep sweep.toml --out sweep");
    row("the same again, with nothing left to do", 1, "sweep sweep.toml --out sweep");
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
