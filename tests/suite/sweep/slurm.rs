//! What `--slurm` asks of a cluster, seen through scripts that stand in for its commands.

use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use super::{GRID, read, sweep};
use crate::support::Scratch;

/// Runs the array's jobs one by one, and notes its options and what each job says.
const SBATCH: &str = r#"#!/bin/sh
echo "$@" > options
for word; do
  case $word in --array=1-*) last=${word#--array=1-} ;; esac
done
last=${last%\%*}
for index in $(seq "${last:-1}"); do
  SLURM_CPUS_ON_NODE=1 SLURM_ARRAY_TASK_ID=${last:+$index} sh "$word" || exit
done > jobs 2>&1
"#;

/// Returns the `--array` options that sbatch got, and the simulations that each job had to do.
fn submit(scratch: &Scratch, config: &str, options: &str) -> (Vec<String>, Vec<usize>) {
    for (name, script) in [("bin/sbatch", SBATCH), ("bin/scontrol", &format!("#!/bin/sh\necho '{config}'"))] {
        scratch.write("script", script);
        // A file that this process had open for writing could be busy when another thread starts a program.
        std::fs::create_dir_all(scratch.path("bin")).unwrap();
        assert!(Command::new("cp").args([scratch.path("script"), scratch.path(name)]).status().unwrap().success());
        std::fs::set_permissions(scratch.path(name), PermissionsExt::from_mode(0o755)).unwrap();
    }
    let path = format!("{}:{}", scratch.path("bin").display(), std::env::var("PATH").unwrap());
    let mut command = Command::new(env!("CARGO_BIN_EXE_tilesim"));
    command.args("sweep sweep.toml --out cluster --slurm".split(' ')).args(options.split_whitespace());
    let output = command.env("PATH", path).current_dir(scratch.path("")).output().unwrap();
    assert!(output.status.success(), "{options}: {output:?}");
    assert_eq!(read(scratch, "cluster/results.csv"), read(scratch, "out/results.csv"));
    std::fs::remove_dir_all(scratch.path("cluster")).unwrap();

    let (options, jobs) = (read(scratch, "options"), read(scratch, "jobs"));
    let arrays = options.split_whitespace().filter(|word| word.starts_with("--array") || word.starts_with("-a"));
    let shares = jobs.split("To do now: ").skip(1).map(|rest| rest.split(' ').next().unwrap().parse().unwrap());
    (arrays.map(Into::into).collect(), shares.collect())
}

#[test]
fn a_second_submission_shares_out_what_remains() {
    let scratch = Scratch::new();
    sweep(&scratch, GRID);
    // As if the last of four jobs had failed.
    for shard in 1..=3 {
        scratch.output(&format!("sweep sweep.toml --out cluster --shard {shard}/4"));
    }
    assert_eq!(submit(&scratch, "", "--shards 4").1, [2, 2, 2, 2]);
}

#[test]
fn the_array_keeps_to_the_users_throttle_and_the_clusters_limits() {
    let scratch = Scratch::new();
    sweep(&scratch, "sampler = \"stride\"\npoints = 600\n[axes]\ngpes = [1, 2, 3, 4, 5, 6]");
    for (config, options, array, shares) in [
        ("", "-- --array=1-16%2", "--array=1-6%2", &[1; 6][..]),
        ("", "--shards 50 -- --array 0-2%1 --time=5", "--array=1-3%1", &[2; 3]),
        ("", "-- -a7,10-12:2", "--array=1-3", &[2; 3]),
        ("", "--shards 2 -- -a %1", "--array=1-2%1", &[3; 2]),
        ("MaxArraySize            = 4", "", "--array=1-3", &[2; 3]),
        ("MaxArraySize = 9\nSchedulerParameters = max_array_tasks=2,defer", "", "--array=1-2", &[3; 2]),
        ("MaxArraySize = 0", "", "", &[6]),
    ] {
        let (arrays, done) = submit(&scratch, config, options);
        assert_eq!((arrays.join(" ").as_str(), &done[..]), (array, shares), "{config} {options}");
    }
    let (code, _, errors) = scratch.run("sweep sweep.toml --out cluster --slurm -- --array=9-1");
    assert!(code == 2 && errors.contains("--array=9-1"), "{errors}");
}

#[test]
#[ignore = "needs a RISC-V compiler"]
fn jobs_share_out_a_programs_points_and_give_the_same_table() {
    let scratch = super::programs::with_worker();
    scratch.write("1.txt", "one");
    sweep(&scratch, "program = \"worker\"\nargs = \"read {n}.txt\"\n[axes]\n\"args.n\" = [1, 2, 3, 4]");
    assert_eq!(submit(&scratch, "", "--shards 2").1, [2, 2]);
}
