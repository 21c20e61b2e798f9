//! Simulated accesses per host second, in every corner.

use std::fmt::Write;

use crate::{Bench, TILESIM, heading};

/// What a job has unless it says otherwise.
const USUAL: [(&str, &str); 5] =
    [("--hw", "transmuter"), ("--gpes", "16"), ("--cloud", "4096.bin"), ("--samples", "2048"), ("--sampler", "fps")];

const JOBS: &[&str] = &[
    "--sampler fps",
    "--sampler npdu-afps --cloud 16384.bin --samples 16384",
    "--sampler pruned-fps --cloud room --samples 8192",
    "--sampler voxel --cloud 1048576.bin",
    "--sampler stride --group knn",
    "--hw private --gpes 64",
    "--hw scratchpad",
    "--set l1.prefetcher=stride",
    "--set l1.ports=2 --set l1.replacement=srrip",
    "--gpes 4096 --set tiles=64 --set gpes_per_tile=64 --cloud 262144.bin --samples 64",
    "--cloud 32768.bin --samples 256",
    "--cloud 32768.bin --samples 256 --hw transmuter-hbm",
    "--cloud 32768.bin --samples 256 --hw private-l1",
    "--cloud 32768.bin --samples 256 --set l1.mode=coherent",
    "--cloud 1048576.bin --samples 8",
    "--cloud 1048576.bin --samples 80",
    "--explain",
    "--check",
    "--trace fps.trace",
];

pub fn run(bench: &Bench) {
    [4096, 16_384, 32_768, 262_144, 1_048_576].into_iter().for_each(|points| bench.write_cloud(points));
    heading(&["Job", "Accesses (millions)", "L1 hits", "Million a second", "Peak MB"]);
    for job in JOBS {
        let usual = USUAL.iter().filter(|(option, _)| !job.split(' ').any(|word| word == *option));
        row(
            bench,
            job,
            &usual.fold(format!("run {job}"), |command, (option, value)| format!("{command} {option} {value}")),
        );
    }
    let lines = (0..4_000_000_u64).fold(String::new(), |mut text, n| {
        writeln!(
            text,
            "I  {:08x},4\n {} {:08x},8",
            0x40_0000 + n % 64 * 4,
            if n % 4 == 0 { 'S' } else { 'L' },
            0x1f_fe00_0000 + n * 24 % 40_000
        )
        .unwrap();
        text
    });
    bench.write("generated.lackey", lines);
    for job in ["replay fps.trace", "replay generated.lackey"] {
        row(bench, job, job);
    }
}

fn row(bench: &Bench, name: &str, command: &str) {
    let timed = bench.best(2, TILESIM, &format!("{command} --json"));
    let run: serde_json::Value = serde_json::from_str(&timed.output).unwrap();
    let [accesses, hits] = ["accesses", "hits"].map(|key| run["l1"][key].as_f64().unwrap() / 1e6);
    println!(
        "| `{name}` | {accesses:.1} | {:.0}% | {:.0} | {:.0} |",
        100.0 * hits / accesses,
        accesses / timed.seconds,
        timed.peak_mb
    );
}
