//! Whole `tilesim run` processes beside cachegrind, on the same FPS.

use crate::{Bench, TILESIM, heading};

const RUNS: usize = 9;

pub fn run(bench: &Bench) {
    bench.write("fps.c", include_str!("fps.c"));
    bench.once("cc", "-O2 -fno-tree-vectorize -ffp-contract=off fps.c -o fps");
    heading(&["FPS on 16 GPEs", "cachegrind", "two threads", "its speedup", "one thread", "its speedup"]);
    for (points, samples) in [(4096, 4096), (32_768, 512)] {
        bench.write_cloud(points);
        let peer = bench.best(
            RUNS,
            "valgrind",
            &format!("--tool=cachegrind --cache-sim=yes --D1=65536,4,64 ./fps {points} {samples}"),
        );
        for machine in ["gem5-simple", "gem5-minor"] {
            let job = format!("run --hw {machine} --cloud {points}.bin --samples {samples} --sampler fps --json");
            let cells = [2, 1].map(|threads| {
                let ours = bench.best(RUNS, TILESIM, &format!("{job} --threads {threads}"));
                let run: serde_json::Value = serde_json::from_str(&ours.output).unwrap();
                let sum: u64 = run["indices"].as_array().unwrap().iter().filter_map(|index| index.as_u64()).sum();
                assert_eq!(sum.to_string(), peer.output.trim(), "both must pick the same points");
                format!("{:.2} s | {:.2}×", ours.seconds, peer.seconds / ours.seconds)
            });
            println!("| {samples} of {points}, {machine} | {:.2} s | {} |", peer.seconds, cells.join(" | "));
        }
    }
}
