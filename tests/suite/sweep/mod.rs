//! `tilesim sweep`, as its users run it.

mod clusters;
mod fronts;
mod mistakes;
mod page;
mod programs;
#[cfg(feature = "model")]
mod scored;
#[cfg(unix)]
mod slurm;

use std::collections::HashMap;

use serde_json::Value;

use crate::support::Scratch;

/// 48 points of a few milliseconds, of which 16 cannot exist.
const GRID: &str = r#"
points = 600
samples = 40
[axes]
sampler = ["fps", "afps"]
"sampler.m" = [2, 8, 32]
gpes_per_tile = [2, 5]
l1.bank_size = ["1KiB", 1000, "2 kB"]
tiles = [1, 2]
"#;

type Row = HashMap<String, String>;

/// Runs the sweep `text` into the folder `out`.
fn sweep(scratch: &Scratch, text: &str) -> Vec<Row> {
    scratch.write("sweep.toml", text);
    scratch.output("sweep sweep.toml --out out");
    rows_in(scratch)
}

fn rows_in(scratch: &Scratch) -> Vec<Row> {
    csv::Reader::from_path(scratch.path("out/results.csv")).unwrap().deserialize().map(Result::unwrap).collect()
}

fn read(scratch: &Scratch, name: &str) -> String {
    std::fs::read_to_string(scratch.path(name)).unwrap()
}

fn column<'a>(rows: &'a [Row], name: &str) -> Vec<&'a str> {
    rows.iter().map(|row| row[name].as_str()).collect()
}

fn number(row: &Row, name: &str) -> f64 {
    row[name].parse().unwrap()
}

fn to_do(scratch: &Scratch) -> String {
    let plan = scratch.output("sweep sweep.toml --out out --dry-run");
    plan.split_once("To do now: ").unwrap().1.split_once('.').unwrap().0.into()
}

/// `count` points on a spiral.
fn spiral(count: usize, turn: f32) -> String {
    (0..count).map(|i| i as f32).map(|i| format!("{} {} {}\n", i * (i * turn).cos(), i * (i * turn).sin(), i)).collect()
}

#[test]
fn each_row_equals_the_run_that_its_command_names() {
    let scratch = Scratch::new();
    let rows = sweep(
        &scratch,
        &format!(
            "seed = 3\norder = \"morton\"\ngroup = \"knn:k=4\"\ngroup-mode = \"private\"\nset = [\"l1.ways=2\"]\n{GRID}"
        ),
    );
    assert_eq!(rows.len(), 48);
    assert_eq!(column(&rows, "sampler.m").into_iter().step_by(12).collect::<Vec<_>>(), ["", "2", "8", "32"]);
    for (row, line) in rows.iter().zip(read(&scratch, "out/results.jsonl").lines()).step_by(5) {
        let line: Value = serde_json::from_str(line).unwrap();
        let command = shlex::split(line["command"].as_str().unwrap()).unwrap()[1..].join(" ").replace("2 kB", "2kB");
        if row["l1.bank_size"] == "1000" {
            assert!(row["status"] == "impossible" && row["cycles"].is_empty());
            scratch.assert_refused(&command, &[&row["note"]]);
            continue;
        }
        let run: Value = serde_json::from_str(&scratch.output(&format!("{command} --json"))).unwrap();
        assert_eq!(row["cycles"], run["cycles"].to_string());
        for field in ["cycles", "seconds", "instructions", "energy_joules", "area_mm2", "coverage_radius", "gpes"] {
            assert_eq!(line[field], run[field], "{field} of {command}");
        }
    }
}

#[test]
fn a_point_that_cannot_exist_does_not_stop_the_rest() {
    let text = "points = 100\n[axes]\nsampler = [\"afps:m=20\"]\nsamples = [10, 50, 101]\ngpes = [4, 65]";
    let rows = sweep(&Scratch::new(), text);
    assert_eq!(
        rows.iter().map(|row| row["status"] == "ok").collect::<Vec<_>>(),
        [false, false, true, false, false, false]
    );
    assert!(
        rows[0]["note"].contains("20") && rows[3]["note"].contains("65 GPEs") && rows[4]["note"].contains("101 of 100")
    );
}

#[test]
fn the_front_is_the_best_of_the_rows_that_meet_the_constraints() {
    let scratch = Scratch::new();
    let mut areas: Vec<f64> = sweep(&scratch, GRID).iter().filter_map(|row| row["area_mm2"].parse().ok()).collect();
    areas.sort_by(f64::total_cmp);
    let (most_area, most_seconds) = (areas[20], 1e-4);
    let rows = sweep(&scratch, &format!("max_area_mm2 = {most_area}\nmax_seconds = {most_seconds}\n{GRID}"));

    let costs = |row: &Row| ["seconds", "area_mm2", "coverage_radius"].map(|name| number(row, name));
    let is_allowed =
        |row: &Row| !row["cycles"].is_empty() && costs(row)[0] <= most_seconds && costs(row)[1] <= most_area;
    let beats = |a: &Row, b: &Row| costs(a) != costs(b) && (0..3).all(|i| costs(a)[i] <= costs(b)[i]);
    for row in &rows {
        let is_best = is_allowed(row) && !rows.iter().any(|other| is_allowed(other) && beats(other, row));
        assert_eq!((row["status"] == "ok", row["pareto"] == "true"), (is_allowed(row), is_best));
    }
    assert!(column(&rows, "pareto").contains(&"true") && column(&rows, "status").contains(&"over"));
}

#[test]
fn a_reordered_row_stays_off_the_front_unless_the_sensor_delivers_that_order() {
    let (scratch, text) = (Scratch::new(), "sampler = \"fps\"\npoints = 600\n[axes]\norder = [\"sorted\", \"morton\"]");
    let rows = sweep(&scratch, text);
    assert_eq!(column(&rows, "pareto"), ["false", "false"]);
    assert_eq!(column(&rows, "note"), ["the sort was not timed"; 2]);
    let rows = sweep(&scratch, &format!("sensor_order = \"sorted:axis=z\"\n{text}"));
    assert_eq!(column(&rows, "pareto"), ["true", "false"]);
}

#[test]
fn a_random_subset_follows_its_seed_and_grows_without_losing_points() {
    let scratch = Scratch::new();
    let drawn = |keys: &str| {
        let axes = ["sampler.m", "gpes_per_tile", "l1.bank_size", "tiles"];
        sweep(&scratch, &format!("{keys}\n{GRID}"))
            .iter()
            .map(|row| axes.map(|axis| row[axis].clone()))
            .collect::<Vec<_>>()
    };
    let (few, more) = (drawn("random = 10"), drawn("random = 30"));
    assert_eq!((few.len(), more.len()), (10, 30));
    assert!(few.iter().all(|point| more.contains(point)));
    assert_ne!(few, drawn("random = 10\nrandom_seed = 1"));
    assert_eq!(drawn("random = 1000"), drawn(""));
}

#[test]
fn a_folder_of_frames_gives_the_mean_and_the_worst() {
    let scratch = Scratch::new();
    let cycles = [100, 400, 200].map(|size| {
        scratch.write(&format!("frames/{size}.xyz"), spiral(size, 0.3));
        let run = scratch.output(&format!("run --cloud frames/{size}.xyz --sampler fps --samples 20 --gpes 2 --json"));
        serde_json::from_str::<Value>(&run).unwrap()["cycles"].as_f64().unwrap()
    });
    scratch.write("frames/README.md", "Not a cloud.");
    scratch.write("frames/._100.xyz", "What macOS leaves.");
    let (mean, worst) = (cycles.iter().sum::<f64>() / 3.0, cycles[1]);
    let text =
        format!("cloud = \"frames\"\nsampler = \"fps\"\nsamples = 20\ngpes = 2\nmax_seconds = {}", 0.99e-9 * worst);
    let row = &sweep(&scratch, &text)[0];
    assert_eq!(["frames", "cycles", "worst_cycles"].map(|name| number(row, name)), [3.0, mean.round(), worst]);
    assert_eq!(row["status"], "over");
    assert!(read(&scratch, "out/results.jsonl").contains("400.xyz"));
}

#[test]
fn a_second_run_does_only_what_is_missing_and_never_trusts_a_changed_input() {
    let scratch = Scratch::new();
    let text = |sizes| {
        format!(
            "hw = \"chip.toml\"\ncloud = \"a.xyz\"\nsampler = \"fps\"\nsamples = 9\n[axes]\n\"l1.bank_size\" = {sizes}"
        )
    };
    scratch.write("a.xyz", spiral(200, 0.3));
    scratch.write("chip.toml", "tiles = 1");
    let before = sweep(&scratch, &text("[1024, 2048]"));
    assert_eq!(to_do(&scratch), "0 simulations");
    scratch.write("sweep.toml", text("[\"1KiB\", 2048, 4096]"));
    assert_eq!(to_do(&scratch), "1 simulation");

    scratch.write("a.xyz", spiral(200, 0.7));
    assert_eq!(to_do(&scratch), "3 simulations");
    let after = sweep(&scratch, &text("[1024, 2048]"));
    assert_ne!(column(&before, "coverage_radius"), column(&after, "coverage_radius"));
    scratch.write("chip.toml", "tiles = 2");
    assert_eq!(to_do(&scratch), "2 simulations");
}

#[test]
#[cfg(target_os = "linux")]
fn another_build_runs_everything_again() {
    let scratch = Scratch::new();
    sweep(&scratch, GRID);
    let script = "cp \"$0\" other && echo >> other && ./other sweep sweep.toml --out out --dry-run";
    let mut shell = std::process::Command::new("sh");
    let output = shell.args(["-c", script, env!("CARGO_BIN_EXE_tilesim")]).current_dir(scratch.path("")).output();
    assert!(String::from_utf8(output.unwrap().stdout).unwrap().contains("To do now: 32 simulations"));
}

#[test]
#[cfg(feature = "model")]
fn accuracy_is_scored_once_for_each_job_and_equals_that_of_eval() {
    let scratch = Scratch::new();
    let text = "model = \"transformer-rooms\"\nlimit = 2\nseeds = 1\npoints = 2048\nmax_accuracy_loss = 0.05\n\
                [axes]\nsampler = [\"npdu:k=2\", \"pruned-fps\"]\ngpes = [4, 8, 16]";
    scratch.write("sweep.toml", text);
    assert_eq!(to_do(&scratch), "6 simulations and 3 scores");
    let rows = sweep(&scratch, text);
    let scores = scratch
        .output("eval --model transformer-rooms --limit 2 --seeds 1 --points 2048 --sampler npdu:k=2 fps --json");
    let means: Vec<f64> =
        scores.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()["mean"].as_f64().unwrap()).collect();
    assert!((number(&rows[0], "accuracy") - means[0]).abs() < 1e-12);
    assert!((number(&rows[0], "accuracy_loss") - (means[1] - means[0])).abs() < 1e-12);
    assert_eq!(column(&rows, "status"), ["over", "over", "over", "ok", "ok", "ok"]);
}

#[test]
fn the_example_sweeps_can_be_planned() {
    let scratch = Scratch::new();
    for (name, points) in [("lidar-10hz", "36 points: "), ("1000-machines", "1,000 points: ")] {
        scratch.write("sweep.toml", std::fs::read(format!("examples/sweeps/{name}.toml")).unwrap());
        assert!(scratch.output("sweep sweep.toml --out out --dry-run").starts_with(points));
    }
    assert!(!scratch.path("out").exists());
}
