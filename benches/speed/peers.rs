//! Whole tilesim processes beside cachegrind and QEMU, on the same work.

use crate::{Bench, TILESIM, Timed, heading};

const PAIRS: usize = 3;
const MACHINES: [&str; 2] = ["gem5-simple", "gem5-minor"];
const CACHEGRIND: &str = "--tool=cachegrind --cache-sim=yes --D1=65536,4,64";
/// Sizes at which each workload runs 100 to 400 million instructions.
const WORKLOADS: [&str; 8] = [
    "gemm 300",
    "stencil 1200",
    "spmv 300000",
    "sort 800000",
    "histogram 1200000",
    "chase 3000000",
    "triad 3000000",
    "fps 100000",
];

pub fn run(bench: &Bench) {
    bench.write("fps.c", include_str!("fps.c"));
    bench.write("programs.c", include_str!("../../tests/reference/programs/programs.c"));
    bench.write("team.h", include_str!("../../tests/reference/programs/team.h"));
    for name in ["fps", "programs"] {
        let flags = format!("-O2 -fno-tree-vectorize -ffp-contract=off -pthread {name}.c");
        bench.once("cc", &format!("{flags} -o {name}"));
        bench.once(TILESIM, &format!("cc {flags} -o {name}.rv"));
    }

    heading(&["Job", "cachegrind", MACHINES[0], "speedup", MACHINES[1], "speedup"]);
    for (points, samples) in [(4096, 4096), (32_768, 512)] {
        let peer = format!("./fps {points} {samples}");
        row(
            bench,
            &format!("`exec` of `fps.c`, {samples} of {points}"),
            &peer,
            "exec",
            &format!("fps.rv {points} {samples}"),
        );
        bench.write_cloud(points);
        let job = format!("--cloud {points}.bin --samples {samples} --sampler fps");
        row(bench, &format!("`run` of FPS on 16 GPEs, {samples} of {points}"), &peer, "run", &job);
    }
    let speedups = WORKLOADS.map(|job| {
        row(
            bench,
            &format!("`exec` of `programs {job} 1`"),
            &format!("./programs {job} 1"),
            "exec",
            &format!("programs.rv {job} 1"),
        )
    });
    let [simple, minor] = [0, 1]
        .map(|machine| speedups.iter().map(|row| row[machine]).product::<f64>().powf(1.0 / speedups.len() as f64));
    println!("| Their geometric mean | | | {simple:.2}× | | {minor:.2}× |");

    heading(&["Untimed", "QEMU", "`exec --untimed`", "speedup"]);
    let (qemu, ours, speedup) =
        pairs(bench, ("qemu-riscv64", "fps.rv 4096 4096"), "exec --untimed --json fps.rv 4096 4096");
    println!("| `fps.c`, 4096 of 4096 | {qemu:.2} s | {ours:.2} s | {speedup:.1}× |");
}

/// Returns the speedup on each machine.
fn row(bench: &Bench, name: &str, native: &str, command: &str, job: &str) -> [f64; 2] {
    let peer = ("valgrind", &*format!("{CACHEGRIND} {native}"));
    let [simple, minor] =
        MACHINES.map(|machine| pairs(bench, peer, &format!("{command} --threads 1 --json --hw {machine} {job}")));
    println!(
        "| {name} | {:.2} s | {:.2} s | {:.2}× | {:.2} s | {:.2}× |",
        simple.0, simple.1, simple.2, minor.1, minor.2
    );
    [simple.2, minor.2]
}

/// Runs the peer and tilesim in turns. Returns the medians of their seconds, and that of the ratios.
fn pairs(bench: &Bench, (program, arguments): (&str, &str), command: &str) -> (f64, f64, f64) {
    let runs: Vec<_> = (0..PAIRS).map(|_| (bench.once(program, arguments), bench.once(TILESIM, command))).collect();
    assert_eq!(checksum(&runs[0].1), runs[0].0.output.trim(), "both must compute the same");
    let median = |of: fn(f64, f64) -> f64| {
        let mut values: Vec<f64> = runs.iter().map(|(peer, ours)| of(peer.seconds, ours.seconds)).collect();
        values.sort_by(f64::total_cmp);
        values[PAIRS / 2]
    };
    (median(|peer, _| peer), median(|_, ours| ours), median(|peer, ours| peer / ours))
}

/// What a program printed, or the sum of a sampler's picks.
fn checksum(ours: &Timed) -> String {
    let run: serde_json::Value = serde_json::from_str(&ours.output).unwrap();
    match run["indices"].as_array() {
        Some(picks) => picks.iter().filter_map(|index| index.as_u64()).sum::<u64>().to_string(),
        None => run["stdout"].as_str().unwrap().trim().into(),
    }
}
