//! Sweep files as people write them, and output folders as people have them.

use super::{GRID, column, read, sweep};
use crate::support::Scratch;

#[test]
fn a_mistake_is_refused_with_its_line_and_cause() {
    let scratch = Scratch::new();
    for (text, expected) in [
        ("sampels = 4", "did you mean `samples`"),
        ("[axes]\n\"l1.size\" = [1]", "did you mean `l1.bank_size`"),
        ("[axis]\ntiles = [1]", "unknown key `axis.tiles`"),
        ("tiles = [1, 2]", "move it under [axes]"),
        ("[axes]\ntiles = [1]\nmax_seconds = 0.1", "move it above [axes]"),
        ("[axes]\ntiles = []", "has no values"),
        ("[axes]\ntiles = [[1]]", "numbers or text"),
        ("[axes]\nsampler = [\"afps\"]", "set twice"),
        ("[axes]\norder = [\"stored\", \"sroted\"]", "did you mean `sorted`"),
        ("[axes]\ngroup = [\"knn\", \"bal\"]", "did you mean `ball`"),
        ("[axes]\n\"sampler.m\" = [2]", "no `sampler` of this sweep takes m"),
        ("[axes]\n\"group.k\" = [2]", "no `group` of this sweep takes k"),
        ("[axes]\npoints = [-1]", "`-1` is not a whole number"),
        ("[axes]\n\"l1.bank_size\" = [4KiB]", "needs quotes"),
        (r#"cloud = "C:\Users\a.xyz""#, "'single' quotes"),
        ("objectives = [\"speed\"]", "unknown objective `speed`"),
        ("max_accuracy_loss = 2", "as 0.02"),
        ("max_seconds = nan", "not a number of 0 or more"),
        ("cloud = \"missing.xyz\"", "there is no missing.xyz"),
        ("hw = \"transmutter\"", "did you mean `transmuter`"),
        ("show = [\"cycle\"]", "did you mean `cycles`"),
        ("up = \"w\"", "unknown axis `w`"),
        ("version = 2", "version 1, not 2"),
    ] {
        scratch.write("bad.toml", format!("sampler = \"fps\"\n{text}"));
        let place = format!("bad.toml, line {}", 1 + text.lines().count());
        scratch.assert_refused("sweep bad.toml --out out", &[&place, expected]);
    }
    scratch.write("bad.toml", "sampler = \"fps\"\n\"l1.ways\" = 3");
    scratch.assert_refused("sweep bad.toml --out out", &["no point can exist", "l1.ways"]);
    scratch.assert_refused("sweep bad.toml --out out --shard 0/3", &["I from 1 to N"]);
    assert!(!scratch.path("out").exists());
}

#[test]
fn a_grid_past_the_limit_is_refused_but_may_be_drawn_from() {
    let scratch = Scratch::new();
    let keys =
        ["clock_mhz", "memory.latency_ns", "memory.channels", "queue.depth", "queue.latency", "sync.latency", "seed"];
    let axes = keys.map(|key| format!("\"{key}\" = {:?}\n", (1..=1000).collect::<Vec<_>>())).concat();
    let text = format!("sampler = \"stride\"\n[axes]\n{axes}");
    scratch.write("sweep.toml", &text);
    scratch.assert_refused("sweep sweep.toml --out out", &["past the limit of 100000"]);
    assert_eq!(sweep(&scratch, &format!("random = 3\n{text}")).len(), 3);
}

#[test]
fn a_file_saved_on_windows_gives_the_same_results() {
    let scratch = Scratch::new();
    let expected = sweep(&scratch, GRID);
    let typed = format!("\u{feff}{}", GRID.replace('\n', "\r\n").replace("samples", "Samples"));
    assert_eq!(sweep(&scratch, &typed), expected);
    scratch.write("wide.toml", typed.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    scratch.output("sweep wide.toml --out wide");
    assert_eq!(read(&scratch, "wide/results.csv"), read(&scratch, "out/results.csv"));
}

#[test]
fn paths_start_from_the_sweep_file() {
    let scratch = Scratch::new();
    scratch.write("study/a.xyz", super::spiral(50, 0.3));
    scratch.write("study/chip.toml", "tiles = 1\ngpes_per_tile = 3");
    scratch.write("study/sweep.toml", "cloud = \"a.xyz\"\nhw = \"chip.toml\"\nsampler = \"fps\"\nsamples = 5");
    scratch.output("sweep study/sweep.toml --out out");
    assert!(read(&scratch, "out/results.csv").contains("fps,a.xyz,stored,50,5,,3,"));
}

#[test]
fn files_that_tilesim_did_not_write_are_never_replaced() {
    for name in ["results.csv", "results.jsonl", "index.html", "pareto-area-vs-latency.svg"] {
        let scratch = Scratch::new();
        scratch.write("sweep.toml", GRID);
        scratch.write(&format!("out/{name}"), "mine");
        scratch.assert_refused("sweep sweep.toml --out out", &[name]);
        assert_eq!(read(&scratch, &format!("out/{name}")), "mine");
    }
    let scratch = Scratch::new();
    scratch.write("out/notes.csv", "mine");
    sweep(&scratch, GRID);
    assert!(scratch.path("out/latency-by-tiles.svg").exists());
    std::fs::remove_file(scratch.path("out/index.html")).unwrap();
    assert_eq!(column(&sweep(&scratch, "sampler = \"stride\""), "sampler"), ["stride"]);
    assert!(!scratch.path("out/latency-by-tiles.svg").exists());
    assert_eq!(read(&scratch, "out/notes.csv"), "mine");
}
