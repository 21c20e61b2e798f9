//! However a sweep's work is split or broken off, its results are those of one unbroken run.

use std::process::{Child, Command, Stdio};
use std::time::Instant;

use rand::{RngExt, SeedableRng};

use super::{GRID, read, spiral, sweep};
use crate::support::{Random, Scratch};

/// A folder with `sweep.toml`, and the CSV of an unbroken run.
fn unbroken() -> (Scratch, String) {
    let scratch = Scratch::new();
    sweep(&scratch, &GRID.replace("samples = 40", "samples = 100"));
    let csv = read(&scratch, "out/results.csv");
    (scratch, csv)
}

fn start(scratch: &Scratch, out: &str, options: &[&str]) -> Child {
    let mut command = Command::new(env!("CARGO_BIN_EXE_tilesim"));
    command.args(["sweep", "sweep.toml", "--out", out]).args(options).current_dir(scratch.path(""));
    command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap()
}

#[test]
fn killed_at_random_moments_and_run_again() {
    let ((scratch, expected), mut random) = (unbroken(), Random::seed_from_u64(1));
    let began = Instant::now();
    scratch.output("sweep sweep.toml --out timed");
    let whole_run = began.elapsed();
    for out in ["a", "b", "c", "d"] {
        for _ in 0..2 {
            let mut child = start(&scratch, out, &[]);
            std::thread::sleep(whole_run.mul_f64(random.random_range(0.0..1.0)));
            child.kill().and_then(|()| child.wait()).unwrap();
        }
        scratch.output(&format!("sweep sweep.toml --out {out} --threads 1"));
        assert_eq!(read(&scratch, &format!("{out}/results.csv")), expected);
    }
}

#[test]
fn three_shards_each_do_a_third() {
    let (scratch, expected) = unbroken();
    for (shard, left) in [(3, "22 tasks"), (1, "11 tasks")] {
        assert!(scratch.output(&format!("sweep sweep.toml --out shared --shard {shard}/3")).contains(left));
        assert!(!scratch.path("shared/results.csv").exists());
    }
    scratch.output("sweep sweep.toml --out shared --shard 2/3");
    assert_eq!(read(&scratch, "shared/results.csv"), expected);
}

#[test]
fn several_processes_share_one_folder() {
    let (scratch, expected) = unbroken();
    for mut child in [(); 3].map(|()| start(&scratch, "shared", &[])) {
        assert!(child.wait().unwrap().success());
    }
    assert_eq!(read(&scratch, "shared/results.csv"), expected);
}

#[test]
fn a_result_that_was_cut_short_is_made_again() {
    let (scratch, expected) = unbroken();
    let first_in = |folder: std::path::PathBuf| folder.read_dir().unwrap().next().unwrap().unwrap().path();
    std::fs::write(first_in(first_in(scratch.path("out/finished"))), "").unwrap();
    assert_eq!(super::to_do(&scratch), "1 simulation");
    scratch.output("sweep sweep.toml --out out");
    assert_eq!(read(&scratch, "out/results.csv"), expected);
}

#[test]
#[ignore = "needs Slurm: run it under `.ci/slurm with`"]
fn a_slurm_array_gives_the_same_and_keeps_names_as_text() {
    let (scratch, name) = (Scratch::new(), "=1+1 <b>$(touch x)'s %j");
    scratch.write(&format!("{name}/{name}.xyz"), spiral(600, 0.3));
    let file = scratch.write(&format!("{name}/{name}.toml"), format!("cloud = \"{name}.xyz\"\n{GRID}"));
    let run = |out: &str, options: &[&str]| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_tilesim"));
        command
            .arg("sweep")
            .arg(&file)
            .args(["--out", out])
            .args(options)
            .current_dir(scratch.path(""))
            .output()
            .unwrap()
    };
    assert!(run("out", &[]).status.success());

    let refused = run(name, &["--slurm", "--", "--partition=none"]);
    assert!(refused.status.code() == Some(1) && String::from_utf8_lossy(&refused.stderr).contains("invalid partition"));
    let done = run(name, &["--slurm", "--", "--array=0-49%2", "--partition=short", "--time=5"]);
    assert!(done.status.success(), "{done:?}");
    assert_eq!(read(&scratch, &format!("{name}/results.csv")), read(&scratch, "out/results.csv"));
    let folders = scratch.path(name).read_dir().unwrap();
    assert_eq!(folders.filter(|folder| folder.as_ref().unwrap().path().join("3.log").exists()).count(), 1);
    assert!(!scratch.path("x").exists());
}
