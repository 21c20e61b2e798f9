//! Samplers that users compile. Those that need no compiler use `tests/reference/kernel.elf`.

use std::process::Command;

use serde_json::Value;
use tilesim::cloud::{Point, Source};

use crate::plain::distance;
use crate::support::{Scratch, grouped, native, stage};

const KERNEL: &[u8] = include_bytes!("../reference/kernel.elf");

fn with_kernel(path: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch.write(path, KERNEL);
    scratch
}

fn run(scratch: &Scratch, options: &str) -> Value {
    serde_json::from_str(&scratch.output(&format!("run --json {options}"))).unwrap()
}

#[test]
fn a_compiled_sampler_takes_parameters_and_gives_the_same_picks_timed_and_untimed() {
    let (scratch, job) = (with_kernel("Mine/Kernel.elf"), "--points 1024 --samples 64");
    let sample = |spec| scratch.output(&format!("sample {job} --group knn:k=4 --sampler {spec}"));
    assert_eq!(sample("Mine/Kernel.elf"), sample("fps"));
    assert_eq!(sample("Mine/Kernel.elf:M=4"), sample("afps:m=4"));

    let [own, built_in] = ["Mine/Kernel.elf:m=4", "afps:m=4"]
        .map(|spec| run(&scratch, &format!("{job} --gpes 16 --check --group fpc --sampler {spec}")));
    assert_eq!(own["sampler"], "Mine/Kernel.elf:k=0,m=4");
    assert_eq!((&own["indices"], &own["patches"]), (&built_in["indices"], &built_in["patches"]));
}

#[test]
fn a_spec_that_names_no_sampler_is_refused_with_its_cause() {
    let scratch = with_kernel("k.elf");
    scratch.write("k.c", "int main() {}");
    scratch.write("cut.elf", &KERNEL[..200]);
    scratch.write("built-in.elf", include_bytes!("../../kernels/kernels.elf"));
    for (spec, cause) in [
        ("./none.elf", "cannot read ./none.elf"),
        ("k.c", "tilesim cc --kernel"),
        ("cut.elf", "cut.elf"),
        ("built-in.elf", "no symbol `tilesim_sampler`"),
        ("k.elf:look=8", "unknown parameter `look`"),
        ("k.elf:m=0", "m must be a whole number from 1 to 100000000"),
    ] {
        scratch.assert_refused(&format!("sample --points 64 --samples 8 --sampler {spec}"), &[cause]);
    }
    scratch.assert_refused("run --points 64 --samples 8 --sampler k.elf:m=2 --trace k.elf", &["k.elf"]);
}

#[test]
fn a_sweep_finds_a_sampler_beside_its_file_and_runs_it_again_once_it_changes() {
    let scratch = with_kernel("study/k.elf");
    let axes = "[axes]\nsampler = [\"./k.elf\", \"fps\"]\n\"sampler.m\" = [2, 16]";
    scratch.write("study/sweep.toml", format!("points = 1024\nsamples = 64\ngpes = 16\n{axes}"));
    let finished = || {
        scratch.output("sweep study/sweep.toml --out out");
        let folders = std::fs::read_dir(scratch.path("out/finished")).unwrap();
        folders.map(|folder| std::fs::read_dir(folder.unwrap().path()).map_or(0, Iterator::count)).sum::<usize>()
    };
    assert_eq!([finished(), finished()], [3, 3]);
    let results = std::fs::read_to_string(scratch.path("out/results.jsonl")).unwrap();
    let row: Value = serde_json::from_str(results.lines().next().unwrap()).unwrap();
    let again = run(&scratch, &row["command"].as_str().unwrap().split_once(" run ").unwrap().1.replace('\'', ""));
    assert_eq!(row["cycles"].as_f64(), again["cycles"].as_f64());

    scratch.write("study/k.elf", [KERNEL, &[0]].concat());
    assert_eq!(finished(), 5);
}

#[test]
fn the_report_shows_a_compiled_sampler_beside_the_built_in_ones() {
    let scratch = with_kernel("k.elf");
    scratch.output("report --only samplers --sampler ./k.elf:m=16 --out out");
    assert!(std::fs::read_to_string(scratch.path("out/index.html")).unwrap().contains("k.elf:k=0,m=16"));
}

#[test]
#[cfg(feature = "model")]
fn a_compiled_sampler_scores_as_the_built_in_one_with_its_picks() {
    let scores =
        with_kernel("k.elf").output("eval --model pointnet2-rooms --limit 2 --seeds 1 --json --sampler k.elf stride");
    let means: Vec<Value> =
        scores.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()["mean"].clone()).collect();
    assert!(means[0].as_f64().unwrap() > 0.3 && means[0] != means[1], "{means:?}");
}

fn compile(scratch: &Scratch, source: &str) {
    scratch.write("mine.c", source);
    scratch.output("cc --kernel mine.c -o mine.elf -Wall -Werror");
}

/// What both examples do.
fn medoids(points: &[Point], samples: usize, look: usize) -> Vec<u32> {
    let medoid = |n: usize| {
        let first = n * points.len() / samples;
        let run = &points[first..((n + 1) * points.len() / samples).min(first + look)];
        let mean = [0, 1, 2].map(|axis| run.iter().map(|point| point[axis]).sum::<f32>() / run.len() as f32);
        let nearest = (0..run.len()).min_by(|&a, &b| distance(run[a], mean).total_cmp(&distance(run[b], mean)));
        (first + nearest.unwrap()) as u32
    };
    (0..samples).map(medoid).collect()
}

fn check_example(scratch: &Scratch, program: &str) {
    let room = Source::default().load().unwrap().thinned(3001).unwrap();
    let spec = format!("{program}:look=8");
    let picked = native(&grouped(&spec, 100, "fpc"), room.points());
    assert_eq!((picked.picks, picked.untouched), (medoids(room.points(), 100, 8), 2201));
    assert_eq!(native(&stage(program, 100), room.points()).picks, medoids(room.points(), 100, 16));

    let job = format!("--points 3001 --samples 100 --sampler {spec}");
    let untimed: Vec<u32> =
        scratch.output(&format!("sample {job}")).lines().map(|line| line.parse().unwrap()).collect();
    for machine in ["transmuter --gpes 7", "transmuter --gpes 64", "private", "scratchpad"] {
        let timed = run(scratch, &format!("{job} --group ball --check --hw {machine}"));
        assert_eq!(timed["indices"], Value::from(untimed.clone()), "{machine}");
    }
}

#[test]
#[ignore = "needs a RISC-V compiler"]
fn the_example_in_c_picks_medoids_on_any_machine() {
    let scratch = Scratch::new();
    compile(&scratch, include_str!("../../examples/samplers/medoid.c"));
    check_example(&scratch, scratch.path("mine.elf").to_str().unwrap());
}

#[test]
#[ignore = "needs the source of Rust's library"]
fn the_example_in_rust_picks_medoids_on_any_machine() {
    let scratch = Scratch::new();
    let mut build = Command::new(std::fs::canonicalize("kernels/build").unwrap());
    build
        .args(["cargo", "build", "--release", "--target-dir"])
        .arg(scratch.path(""))
        .current_dir("examples/samplers/medoid");
    assert!(build.status().unwrap().success());
    check_example(&scratch, scratch.path("riscv64gc-unknown-none-elf/release/medoid").to_str().unwrap());
}

#[test]
#[ignore = "needs a RISC-V compiler"]
fn wrong_picks_and_faults_are_refused_by_name() {
    let scratch = Scratch::new();
    compile(
        &scratch,
        "#include <tilesim.h>
        TILESIM_PARAMETER(int, fault, 0, -1, 5);
        TILESIM_PARAMETER(float, step, 1, 0, 2.5);
        void tilesim_gpe(const tilesim_job *job) {
            if (fault == 5) job->picks[tilesim_core() % job->samples] = 0;
            if (tilesim_core() > 0) return;
            for (size_t n = 0; n < job->samples - (fault == 1); n++) job->picks[n] = n * step;
            if (fault == 2) job->picks[5] = 3;
            if (fault == 3) job->picks[6] = job->size;
            if (fault == 4) job->picks[1 << 26] = 0;
        }",
    );
    let job = "--points 64 --samples 8 --sampler ./mine.elf";
    assert_eq!(scratch.output(&format!("sample {job}:fault=-1,step=2.5")).lines().count(), 8);
    for (command, fault, cause) in [
        ("sample", 1, "too few picks: it made 7 of 8, and never wrote picks[7]"),
        ("run", 2, "a pick is repeated: picks[3] and picks[5] are both 3"),
        ("sample", 3, "a pick is out of range: picks[6] is 64, and there are 64 points"),
        ("run", 4, "mine.c:10"),
        ("run --hw private", 5, "stale"),
    ] {
        let (code, _, errors) = scratch.run(&format!("{command} {job}:fault={fault}"));
        assert!(code == 1 && errors.contains(cause) && errors.contains("./mine.elf"), "{code}: {errors}");
    }
}
