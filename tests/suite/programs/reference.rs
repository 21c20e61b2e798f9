//! The rows of `tests/reference/programs.csv`, run with the binary that gem5 ran.

use std::process::Command;
use std::sync::LazyLock;

use rayon::prelude::*;
use tilesim::machine::Config;
use tilesim::process::{Executable, Options};
use tilesim::study::validation::{Check, Reference};
use tilesim::study::{Execution, Instruments, ProgramJob, exec};

use crate::gem5::assert_as_documented;
use crate::support::Scratch;

/// Built as `tests/reference/gem5/measure_programs.py` builds it.
static BINARY: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let scratch = Scratch::new();
    let flags = "-O2 -march=rv64imafd -mabi=lp64d -static -pthread -fno-math-errno tests/reference/programs/programs.c";
    let mut compiler = Command::new("riscv64-linux-gnu-gcc");
    assert!(compiler.args(flags.split(' ')).arg("-o").arg(scratch.path("program")).status().unwrap().success());
    std::fs::read(scratch.path("program")).unwrap()
});
static PROGRAM: LazyLock<Executable> = LazyLock::new(|| Executable::parse("program", &BINARY[..]).unwrap());

/// The rows for `simple` or `minor` cores, with a `shared` or a `coherent` L1.
pub fn rows(core: &str, l1_mode: &str) -> Vec<Reference> {
    let mut rows = Reference::all(include_str!("../../reference/programs.csv"));
    rows.retain(|row| row.text("core") == core && row.text("l1_mode") == l1_mode);
    assert!(!rows.is_empty());
    rows
}

/// Runs a row, with `changes` to the keys of its machine, and holds it to its checksum.
pub fn run_row(row: &Reference, changes: &str, options: Options) -> Execution {
    let settings = [row.settings(), changes.split_whitespace().map(String::from).collect()].concat();
    let config = Config::load(&format!("gem5-{}", row.text("core")), &settings).unwrap();
    let arguments = ["workload", "size", "gpes"].map(|column| row.text(column).into()).into();
    let job = ProgramJob { options: Options { arguments, ..options }, ..ProgramJob::default() };
    let execution = exec(Instruments::default(), &config, config.gpes(), &PROGRAM, &job, &()).unwrap();
    assert_eq!((execution.exit_code, execution.stdout.trim()), (0, row.text("checksum")), "{}", name_of(row));
    execution
}

/// Compares each of those [`rows`] with gem5, after `changes` to the keys of its machine.
pub fn check_rows(core: &str, l1_mode: &str, changes: &str) -> Vec<Check> {
    let check = |row: &Reference| row.check(name_of(row), &run_row(row, changes, Options::default()).cost.total.counts);
    rows(core, l1_mode).par_iter().with_max_len(1).map(check).collect()
}

fn name_of(row: &Reference) -> String {
    format!("{} {} on {}", row.text("workload"), row.text("size"), row.text("gpes"))
}

#[test]
#[ignore = "needs GCC for RISC-V"]
fn programs_on_simple_cores_match_gem5() {
    let checks = check_rows("simple", "shared", "");
    assert_eq!(checks.len(), 17);
    assert_as_documented("17 runs of a Linux program", &checks);
}

#[test]
#[ignore = "needs GCC for RISC-V"]
fn programs_on_pipelined_cores_match_gem5() {
    assert_as_documented("The same 17 on MinorCPU", &check_rows("minor", "shared", ""));
}

#[test]
#[ignore = "needs GCC for RISC-V"]
fn programs_on_coherent_l1s_match_gem5() {
    let mut checks = check_rows("simple", "coherent", "");
    // gem5 leaves atomics out of its counts, and here most misses are theirs.
    checks.iter_mut().filter(|check| check.job.starts_with("histogram")).for_each(|check| check.hit_rate_error = 0.0);
    assert_eq!(checks.len(), 12);
    assert_as_documented("12 runs of it on coherent L1s", &checks);
}

#[test]
#[ignore = "needs GCC for RISC-V"]
fn running_ahead_takes_as_long_as_lockstep() {
    rows("simple", "shared").par_iter().filter(|row| row.number("gpes") > 1).for_each(|row| {
        let [ahead, lockstep] = [false, true].map(|is_lockstep| {
            run_row(row, "", Options { is_lockstep, ..Options::default() }).cost.total.counts.cycles
        });
        let error = 100.0 * (ahead as f64 / lockstep as f64 - 1.0);
        println!("{:24} {error:+.3}%", name_of(row));
        assert!(error.abs() <= 0.5, "{}: {error}%", name_of(row));
    });
}

#[test]
#[ignore = "needs GCC for RISC-V"]
fn results_depend_on_neither_the_translator_nor_the_hosts_threads() {
    let scratch = Scratch::new();
    scratch.write("program", &*BINARY);
    for (core, arguments) in [("simple", "fps 500 16"), ("minor", "histogram 3000 4"), ("minor", "gemm 40 3")] {
        let json = |options| scratch.output(&format!("exec --json --hw gem5-{core} {options} program {arguments}"));
        let expected = json("--translate never --threads 1");
        for options in ["--translate always --threads 1", "--threads 1", "--threads 2"] {
            assert!(json(options) == expected, "{arguments} with {options}");
        }
    }
}

#[test]
#[ignore = "needs GCC for RISC-V"]
fn each_split_fetch_costs_its_cycles() {
    let row = &rows("simple", "shared")[0];
    let cycles =
        |cost| run_row(row, &format!("core.split_fetch_cycles={cost}"), Options::default()).cost.total.counts.cycles;
    let [free, usual, dear] = [0, 1, 3].map(cycles);
    assert!(
        free < usual && (dear - free).abs_diff(3 * (usual - free)) < (usual - free) / 10,
        "{free}, {usual}, {dear}"
    );
}
