//! What a sweep compares, and what its table shows.

use serde_json::Value;

use super::{column, number, read, spiral, sweep};
use crate::support::Scratch;

fn printed(scratch: &Scratch, text: &str) -> String {
    scratch.write("sweep.toml", text);
    scratch.output("sweep sweep.toml --out out")
}

#[test]
fn each_size_of_job_has_its_own_front() {
    let scratch = Scratch::new();
    for (fixed, axis, values) in [
        ("samples = 64", "points", ["256", "4096"]),
        ("points = 600", "samples", ["8", "64"]),
        ("points = 600", "samples", ["\"64\"", "\"64,32\""]),
        ("points = 600\nsamples = 32", "group", ["\"none\"", "\"knn:k=8\""]),
        ("points = 600\nsamples = 32\ngroup = \"knn\"", "\"group.k\"", ["2", "32"]),
    ] {
        let front = |values: &[&str]| {
            let text = format!(
                "sampler = \"fps\"\nobjectives = [\"latency\", \"area\"]\n{fixed}\n[axes]\n{axis} = [{}]\ntiles = [1, 2]",
                values.join(", ")
            );
            column(&sweep(&scratch, &text), "pareto").join(" ")
        };
        assert_eq!(front(&values), format!("{} {}", front(&values[..1]), front(&values[1..])), "{axis}");
    }
}

#[test]
fn groupers_and_samplers_that_do_one_job_compete() {
    let text = "points = 600\nsamples = 32\nobjectives = [\"latency\"]\n[axes]\nsampler = [\"fps\", \"stride\"]\n\
                group = [\"knn:k=8\", \"ball:r=1,k=8\"]";
    assert_eq!(sweep(&Scratch::new(), text).iter().filter(|row| row["pareto"] == "true").count(), 1);
}

#[test]
fn each_job_has_its_own_best_rows_and_plots() {
    let scratch = Scratch::new();
    let said = printed(&scratch, include_str!("../../reference/front-points.toml"));
    assert!(said.contains("Best area for 256 points: points = 256, tiles = 1"), "{said}");
    assert!(said.contains("Best area for 4,096 points: points = 4096, tiles = 1"), "{said}");
    assert!(read(&scratch, "out/pareto-area-vs-latency-2.svg").contains("for 4,096 points"));

    scratch.write("metres.xyz", spiral(100, 0.3));
    scratch.write("millimetres.xyz", spiral(100, 0.3).replace(' ', "e3 ").replace('\n', "e3\n"));
    let text = "samples = 9\n[axes]\ncloud = [\"metres.xyz\", \"millimetres.xyz\"]\nsampler = [\"stride\", \"fps\"]";
    let said = printed(&scratch, text);
    for cloud in ["metres.xyz", "millimetres.xyz"] {
        assert!(said.contains(&format!("Best coverage for {cloud}: cloud = {cloud}, sampler = ")), "{said}");
    }
    assert!(!said.contains("Best coverage:") && !scratch.path("out/coverage-by-cloud.svg").exists());
}

#[test]
fn a_chip_that_ever_shares_its_l1_pays_for_the_crossbar() {
    let scratch = Scratch::new();
    let run = |options: &str| -> Value {
        let job = "run --points 256 --samples 32 --sampler fps --group knn:k=4 --json";
        serde_json::from_str(&scratch.output(&format!("{job} {options}"))).unwrap()
    };
    // Leakage is counted in mm² times seconds.
    let leaking_area = |run: &Value| {
        let mut items = run["energy"]["items"].as_array().unwrap().iter();
        let leakage = items.find(|item| item["key"] == "energy.leakage_mw").unwrap();
        leakage["count"].as_f64().unwrap() / run["seconds"].as_f64().unwrap()
    };
    let shared = run("");
    for options in [
        "--set l1.mode=private --group-mode shared",
        "--set l1.mode=scratchpad --group-mode shared",
        "--group-mode private",
    ] {
        let switching = run(options);
        assert_eq!(switching["area_mm2"], shared["area_mm2"], "{options}");
        assert!((leaking_area(&switching) / leaking_area(&shared) - 1.0).abs() < 1e-9, "{options}");
    }
    assert!(run("--set l1.mode=private --group-mode scratchpad")["area_mm2"].as_f64() < shared["area_mm2"].as_f64());

    let rows = sweep(&scratch, include_str!("../../reference/free-crossbar.toml"));
    assert_eq!(rows.iter().map(|row| number(row, "area_mm2")).collect::<Vec<_>>(), [number(&rows[0], "area_mm2"); 3]);
    assert!(read(&scratch, "out/index.html").contains("Latency is that of sampling and grouping"));
}

#[test]
fn the_table_shows_seconds_where_clocks_differ_and_what_the_constraints_test() {
    let scratch = Scratch::new();
    scratch.write("slow.toml", "clock_mhz = 10");
    for (keys, expected) in [
        ("[axes]\ntiles = [1, 2]", "tiles cycles energy"),
        ("[axes]\nclock_mhz = [10, 1000]", "clock_mhz cycles energy latency"),
        ("[axes]\nhw = [\"transmuter\", \"slow.toml\"]", "hw cycles energy latency"),
        ("max_seconds = 1\nmax_area_mm2 = 1", "cycles energy latency area_mm2"),
    ] {
        let said = printed(&scratch, &format!("sampler = \"stride\"\npoints = 600\nobjectives = [\"energy\"]\n{keys}"));
        let header: Vec<&str> = said.trim_start().lines().next().unwrap().split_whitespace().collect();
        assert_eq!(header.join(" "), format!("{expected} pareto status"));
    }
}
