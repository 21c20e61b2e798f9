//! `--what-if` reports what a run with that change really gives, and a program's user sees one run.

use std::io::Write;
use std::process::{Command, Stdio};

use serde_json::Value;

use crate::support::Scratch;

fn record(scratch: &Scratch, command: &str) -> Value {
    serde_json::from_str(&scratch.output(command)).unwrap()
}

fn changes(run: &Value, list: &str) -> Vec<String> {
    run["what_if"][list].as_array().unwrap().iter().map(|entry| entry["change"].as_str().unwrap().into()).collect()
}

/// Repeats each trial of `run` with the command that `with` makes of its change.
fn assert_repeatable(scratch: &Scratch, run: &Value, with: impl Fn(&str) -> String) {
    let trials = run["what_if"]["trials"].as_array().unwrap();
    assert!(trials.len() > 12 && trials.is_sorted_by_key(|trial| trial["cycles"].as_u64()));
    for trial in trials {
        let again = record(scratch, &with(trial["change"].as_str().unwrap()));
        for field in ["cycles", "area_mm2", "energy_joules"] {
            assert_eq!(trial[field], again[field], "{trial}");
        }
        let speedup = run["cycles"].as_f64().unwrap() / again["cycles"].as_f64().unwrap();
        assert!((trial["speedup"].as_f64().unwrap() - speedup).abs() < 1e-12);
    }
}

#[test]
fn each_trial_is_the_run_that_its_options_give() {
    let (scratch, job) = (Scratch::new(), "run --json --points 600 --samples 6 --sampler fps --set tiles=1");
    let run = record(&scratch, &format!("{job} --what-if"));
    assert_eq!(run["cycles"], record(&scratch, job)["cycles"]);
    assert_repeatable(&scratch, &run, |change| format!("{job} {change}"));
    for change in ["tiles=2", "gpes_per_tile=32", "l1.bank_size=8KiB", "l2.mshrs=16", "l1.prefetcher=stride"] {
        assert!(changes(&run, "trials").contains(&format!("--set {change}")), "{change}");
    }
    assert!(changes(&record(&scratch, &format!("{job} --gpes 4 --what-if")), "trials").contains(&"--gpes 8".into()));
}

#[test]
fn the_resource_that_bounds_a_job_is_ranked_first() {
    let scratch = Scratch::new();
    // Each core reads lines that are new and far apart, so that only misses under way together can help.
    let files = (0..8).map(|core: u64| {
        let name = format!("core{core}");
        scratch
            .write(&name, (0..200).map(|n| format!("r {:#x} 4\n", (core * 200 + n).pow(2) * 4160)).collect::<String>());
        name
    });
    let job =
        format!("replay --hw gem5-simple --set l2.banks=1 --set l2.mshrs=1 {}", files.collect::<Vec<_>>().join(" "));
    let run = record(&scratch, &format!("{job} --what-if --json"));
    assert_repeatable(&scratch, &run, |change| format!("{job} {change} --json"));
    assert_eq!(changes(&run, "trials")[0], "--set l2.mshrs=2");
    assert!((run["what_if"]["trials"][0]["speedup"].as_f64().unwrap() - 2.0).abs() < 0.05);

    let text = scratch.output(&format!("{job} --what-if --explain --out why"));
    let page = std::fs::read_to_string(scratch.path("why/index.html")).unwrap();
    for words in
        ["bottleneck is waiting for free MSHRs", "of that wait is at L2", "fastest was with `--set l2.mshrs=2`"]
    {
        assert!(text.contains(words) && page.contains(words), "{text} lacks {words}");
    }
}

#[test]
fn a_change_that_makes_no_machine_is_named_with_its_reason() {
    let scratch = Scratch::new();
    scratch.write("trace", "r 0x40 4\n");
    let text = scratch.output("replay trace --what-if --set l1.ports=64");
    assert!(text.contains("No row for --set l1.ports=128: l1.ports") && !text.contains("bottleneck"), "{text}");
    #[cfg(unix)]
    scratch.assert_refused("replay /dev/null --what-if", &["save it to a file"]);
}

/// Its work depends on its input and on a file, which it then changes. It starts a thread for each processor.
const COUNTER: &str = r#"
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>
long rounds, more, threads;
void *work(void *unused) { for (volatile long i = 0; i < rounds * more / threads; i++) {} return 0; }
int main(int count, char **arguments) {
    FILE *file = fopen("count.txt", "r");
    if (scanf("%ld", &more) != 1 || !file || fscanf(file, "%ld", &rounds) != 1) return 1;
    pthread_t others[64];
    threads = count > 1 ? 1 : sysconf(_SC_NPROCESSORS_ONLN);
    for (int i = 1; i < threads; i++) pthread_create(&others[i], 0, work, 0);
    work(0);
    for (int i = 1; i < threads; i++) pthread_join(others[i], 0);
    fprintf(fopen("count.txt", "w"), "%ld", 2 * rounds);
    fputs("ran\n", fopen("log.txt", "a"));
    remove("old.txt");
    fputs("a warning\n", stderr);
    printf("%ld\n", rounds * more);
    return 7;
}
"#;

#[test]
#[ignore = "needs GCC for RISC-V"]
fn every_rerun_of_a_program_gets_the_same_input_and_leaves_no_trace() {
    let scratch = Scratch::new();
    scratch.write("counter.c", COUNTER);
    scratch.output("cc counter.c -o counter");
    let exec = |arguments: &str| {
        for (name, text) in [("count.txt", "1000"), ("log.txt", ""), ("old.txt", "")] {
            scratch.write(name, text);
        }
        let mut command = Command::new(env!("CARGO_BIN_EXE_tilesim"));
        command.args("exec --set gpes_per_tile=2".split(' ').chain(arguments.split(' '))).current_dir(scratch.path(""));
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        child.stdin.take().unwrap().write_all(b"90").unwrap();
        let output = child.wait_with_output().unwrap();
        let files = ["count.txt", "log.txt"].map(|name| std::fs::read_to_string(scratch.path(name)).unwrap());
        assert_eq!((files, scratch.path("old.txt").exists()), (["2000".into(), "ran\n".into()], false));
        assert_eq!(String::from_utf8_lossy(&output.stderr).matches("a warning").count(), 1);
        output
    };
    let output = exec("--what-if ./counter");
    assert_eq!((output.status.code(), &output.stdout[..]), (Some(7), &b"90000\n"[..]));

    let json = |arguments: &str| serde_json::from_slice::<Value>(&exec(&format!("--json {arguments}")).stdout).unwrap();
    let run = json("--what-if ./counter");
    assert_eq!(run["cycles"], json("./counter")["cycles"]);
    assert_eq!(changes(&run, "trials")[0], "--set gpes_per_tile=4");
    assert_eq!(run["what_if"]["trials"][0]["cycles"], json("--set gpes_per_tile=4 ./counter")["cycles"]);
    assert!(changes(&json("--what-if ./counter alone"), "skipped").contains(&"--set gpes_per_tile=4".into()));
}
