//! `run`, `sample` and the small commands, as a user calls them.

use std::process::{Command, Stdio};

use serde_json::Value;

use crate::support::Scratch;

fn objects(output: &str) -> Vec<Value> {
    output.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn output_is_the_same_on_one_and_two_threads() {
    let scratch = Scratch::new();
    for machine in ["transmuter", "private --set l1.prefetcher=stride --set l1.replacement=random", "scratchpad"] {
        let job = format!(
            "run --hw {machine} --points 6000 --samples 64 --sampler fps pruned-fps voxel --group fpc --json --explain"
        );
        assert_eq!(scratch.output(&format!("{job} --threads 1")), scratch.output(&format!("{job} --threads 2")));
    }
}

#[test]
fn json_has_an_object_for_each_sampler_with_the_picks_of_sample() {
    let (scratch, job) = (Scratch::new(), "--points 999 --samples 40 --order morton --seed 3");
    let runs = objects(&scratch.output(&format!("run {job} --sampler npdu:k=4 --sampler random --json")));
    assert_eq!([&runs[0]["sampler"], &runs[1]["sampler"], &runs[0]["order"]], ["npdu:k=4", "random", "morton"]);
    for key in [
        "points",
        "dropped",
        "untouched",
        "cycles",
        "seconds",
        "instructions",
        "coverage_radius",
        "energy_joules",
        "area_mm2",
    ] {
        assert!(runs[0][key].is_number(), "{key}");
    }
    assert_eq!(runs[0]["machine"]["l1"]["banks"], 16);
    assert_eq!(runs[0]["indices"], Value::from(objects(&scratch.output(&format!("sample {job} --sampler npdu:k=4")))));
}

#[test]
fn a_table_has_a_baseline_and_warns_of_untouched_points() {
    let table =
        Scratch::new().output("run --points 4096 --samples 64 --gpes 16 --sampler fps npdu --set l1.bank_size=5KiB");
    for words in ["speedup over fps", "\n stride", "never looked at", "would cover them", "estimates", "interpolated"] {
        assert!(table.contains(words), "{table} lacks {words}");
    }
}

#[test]
fn patches_are_measured_and_written_level_by_level() {
    let scratch = Scratch::new();
    scratch.write("line.xyz", (0..10).map(|x| format!("{x} 0 0\n")).collect::<String>());
    let job = "--cloud line.xyz --sampler stride --samples 2,1 --group ball:r=3.5,k=5 --group knn:k=2";
    assert_eq!(scratch.output(&format!("sample {job}")), "0 1 2 3 0\n2 3 4 5 6\n\n0 5\n");
    let run = &objects(&scratch.output(&format!("run {job} --json")))[0];
    assert_eq!(run["patches"], serde_json::json!({"covered": 7, "coverage": 0.7, "overlap": 2.0 / 7.0}));
    assert_eq!(
        (&run["deeper"][0]["patches"]["coverage"], &run["phases"][3]["name"]),
        (&1.0.into(), &"grouping 2".into())
    );
    scratch.assert_refused(&format!("run {job} --group fpc"), &["once for each of the 2 levels"]);
}

#[test]
fn an_explanation_names_the_bottleneck_and_predicts_nothing() {
    let explain =
        |job: &str| Scratch::new().output(&format!("run --hw gem5-simple --samples 64 --sampler fps --explain {job}"));
    for (job, sentences) in [
        ("--points 2048", ["bottleneck is the cores' own work", "The data fits in L1", "It is approximate"]),
        ("--points 16384", ["bottleneck is waiting for memory", "does not fit in L1", "The array `points`"]),
        (
            "--points 2048 --set l1.banks=1 --set l1.bank_size=64KiB",
            ["bottleneck is L1's banks", "Bank conflicts take", "our assumption"],
        ),
        ("--points 8192", ["The costliest function is", " samplers/fps.rs:", "instructions"]),
        ("--points 64", ["bottleneck is waiting on the queues", "compulsory", "CACTI"]),
        ("--points 64 --set gpes_per_tile=1", ["It is exact", "No line is asked of L2 twice", "rests on assumptions"]),
    ] {
        let text = explain(job);
        assert!(sentences.iter().all(|words| text.contains(words)), "{text} lacks one of {sentences:?}");
        let mut findings = text.lines().filter(|line| line.starts_with("- "));
        assert!(findings.all(|line| ["would", "could", "help", "difference"].iter().all(|word| !line.contains(word))));
    }
}

#[test]
fn a_timeline_covers_each_cores_whole_run_in_bounded_space() {
    let scratch = Scratch::new();
    scratch.write(
        "=1+1 <b>.xyz".replace(' ', "").as_str(),
        (0..3000).map(|x| format!("{x} {} 0\n", x % 7)).collect::<String>(),
    );
    let run = &objects(&scratch.output("run --cloud =1+1<b>.xyz --gpes 20 --sampler fps --json --out why"))[0];
    assert!(!std::fs::read_to_string(scratch.path("why/index.html")).unwrap().contains("<b>"));
    let trace: Value = serde_json::from_slice(&std::fs::read(scratch.path("why/timeline.json")).unwrap()).unwrap();
    let events = trace["traceEvents"].as_array().unwrap();
    assert!(events.len() < 1 << 16);
    for thread in 1..=23 {
        let spans = events.iter().filter(|event| event["ph"] == "X" && event["tid"] == thread);
        let microseconds: f64 = spans.map(|span| span["dur"].as_f64().unwrap()).sum();
        assert_eq!((1e3 * microseconds).round(), run["cycles"].as_f64().unwrap());
    }
}

#[test]
fn a_closed_pipe_ends_cleanly() {
    let mut command = Command::new(env!("CARGO_BIN_EXE_tilesim"));
    let mut child = command
        .args(["sample", "--sampler", "stride", "--samples", "30000"])
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    drop(child.stdout.take());
    assert!(child.wait().unwrap().success());
}

#[test]
fn every_command_has_examples_and_completions() {
    let scratch = Scratch::new();
    let (help, script) = (scratch.output("--help"), scratch.output("completions bash"));
    let commands = help.lines().skip_while(|&line| line != "Commands:").skip(1).take_while(|line| !line.is_empty());
    let commands: Vec<_> = commands
        .filter_map(|line| line.strip_prefix("  ")?.split(' ').next())
        .filter(|&name| !["", "help"].contains(&name))
        .collect();
    assert!(commands.len() >= 10);
    for command in commands {
        assert!(scratch.output(&format!("{command} --help")).contains(&format!("  tilesim {command}")), "{command}");
        assert!(script.contains(command));
    }
}
