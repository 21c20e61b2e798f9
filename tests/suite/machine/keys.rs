//! Every key has an effect in some mode, and a change that has none is refused.

use rayon::prelude::*;
use tilesim::cloud::Source;
use tilesim::kernels::Stage;
use tilesim::machine::{Config, Counts};
use tilesim::program::{Extension, Mode};
use tilesim::study::{Input, replay, simulate};

use crate::support::{Scratch, config, grouped, registry};

/// Small enough for every part to be busy.
const BASE: &str = "tiles=2 gpes_per_tile=4 l1.bank_size=512 l2.bank_size=2KiB l2.banks=4 l2.ports=2 l1.mshrs=3 \
                    l1.prefetcher=next-line l2.prefetcher=next-line l1.replacement=random memory.channel_gb_s=4";

/// The words that the manual lists for `key`, and some numbers.
fn values_of(key: &str) -> Vec<String> {
    let table = Config::key_table();
    let row = table.lines().find(|row| row.starts_with(&format!("| `{key}`"))).unwrap();
    let words = row.split('|').nth(3).unwrap().split('"').skip(1).step_by(2);
    words.chain(["16", "1", "99", "8KiB", "0.5", "0", "idle-unit"]).map(String::from).collect()
}

fn machine(keys: &str) -> Option<Config> {
    Config::load("transmuter", &BASE.split_whitespace().chain(keys.split_whitespace()).collect::<Vec<_>>()).ok()
}

/// Each mode and each model.
fn variants() -> Vec<String> {
    let keys = Config::keys().into_iter().filter(|key| key.ends_with(".mode") || key.ends_with(".model"));
    let variants = keys.flat_map(|key| values_of(&key).into_iter().map(move |value| format!("{key}={value}")));
    variants.filter(|variant| machine(variant).is_some()).collect()
}

/// The counts, and the energy and area, of two kernels.
fn results(config: &Config, input: &Input, group_mode: Option<Mode>) -> [(Counts, [Option<f64>; 2]); 2] {
    ["afps:m=3", "voxel"].map(|sampler| {
        let stage = Stage { group_mode, ..grouped(sampler, 24, "fpc:k=4") };
        let run = simulate(config, config.gpes(), input, &stage, &()).unwrap();
        // No kernel takes a root or divides integers.
        let mut counts = run.total.counts;
        (counts.activity.int_div, counts.activity.float_sqrt) = (1, 1);
        (counts, [config.energy_estimate(&counts).map(|energy| energy.total), run.area_mm2])
    })
}

fn input() -> Input {
    Input::load(&Source::default(), Some(1500), &Default::default()).unwrap()
}

#[test]
fn every_key_changes_some_result() {
    registry().add_extension("idle-unit", Extension { area_um2: 1.0, instructions: Vec::new() });
    let input = input();
    let results = |config: &Config| {
        let can_change_mode = config.l1.mode == Mode::Shared && config.l1.banks.is_multiple_of(config.gpes_per_tile);
        results(config, &input, can_change_mode.then_some(Mode::Private))
    };
    let variants = [String::new(), "queue.poll_cycles=40".into()].into_iter().chain(variants());
    let variants: Vec<_> = variants.map(|variant| (variant, std::sync::OnceLock::new())).collect();
    let has_effect = |key: &String| {
        // A key of the machine proper must change its timing, and not just its estimates.
        let is_cost =
            ["energy.", "area.", "_pj", "_mw", "_mm2", "_nm", "extension"].iter().any(|part| key.contains(part));
        variants.iter().any(|(variant, before)| {
            let changed = values_of(key).into_iter().filter_map(|value| machine(&format!("{variant} {key}={value}")));
            let is_used = |config: &Config| config.unused_keys(&[]).iter().all(|unused| unused.key != *key);
            changed.filter(is_used).any(|config| {
                let (before, after) = (before.get_or_init(|| results(&machine(variant).unwrap())), results(&config));
                if is_cost { *before != after } else { before.map(|run| run.0) != after.map(|run| run.0) }
            })
        })
    };
    let replayed = |keys| replay(&config("gem5-simple", keys), &["traces/fps.trace.gz".into()], false, &()).unwrap();
    assert!(replayed("").cost.total.counts.cycles < replayed("core.spill_latency=9").cost.total.counts.cycles);
    // Only compressed code meets the first key, and the tests of programs have some. Only old traces meet the second.
    // `pipelined` has the roots and divisions for the rest.
    let elsewhere = ["core.split_fetch_cycles", "core.spill_latency", "core.sqrt_latency", "core.int_divide_latency"];
    let is_met = |key: &String| !elsewhere.contains(&key.as_str());
    let keys = Config::keys().into_iter().filter(is_met);
    assert_eq!(keys.filter(|key| !has_effect(key)).collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn a_key_that_is_called_unused_changes_no_result() {
    let (input, mut variants) = (input(), variants());
    variants.push("l1.prefetcher=none l2.prefetcher=none l1.replacement=lru".into());
    let count_unused = |variant: &String| {
        let unused_change = |key: &String| {
            let changes = values_of(key).into_iter().map(|value| format!("{key}={value}"));
            changes.take(3).find(|change| {
                let config = machine(&format!("{variant} {change}"));
                config.is_some_and(|config| config.unused_keys(&[]).iter().any(|unused| unused.key == *key))
            })
        };
        let changes: Vec<_> = Config::keys().iter().filter_map(unused_change).collect();
        let [before, after] = ["", &changes.join(" ")].map(|changes| machine(&format!("{variant} {changes}")).unwrap());
        assert!(results(&before, &input, None) == results(&after, &input, None), "{variant}: {changes:?}");
        changes.len()
    };
    assert!(variants.par_iter().map(count_unused).sum::<usize>() > 50);
}

#[test]
fn a_change_that_does_nothing_is_refused() {
    let (scratch, run) = (Scratch::new(), "run --sampler stride --points 600");
    scratch.write("reads.txt", "r 0x1000\n");
    for command in [run, "replay reads.txt"] {
        let expected = ["--set l1.prefetcher=stride", "does nothing while l1.mode is scratchpad"];
        scratch.assert_refused(&format!("{command} --hw scratchpad --set l1.prefetcher=stride"), &expected);
    }
    scratch.assert_refused(&format!("{run} --hw gem5-simple --set core.taken_penalty=5"), &["core.model is simple"]);
    scratch.assert_refused(&format!("{run} --set l2.prefetch_degree=4"), &["l2.prefetcher is none"]);
    scratch.assert_refused(&format!("{run} --hw no-cache --set l1.bank_size=8KiB"), &["l1.mode is off"]);

    scratch.output(&format!("{run} --hw scratchpad --set l1.prefetcher=stride --group fpc:k=4 --group-mode shared"));
    assert!(config("no-cache", "l1.bank_size=4096 l1.prefetcher=NONE").unused_keys(&[]).is_empty());
    assert!(config("transmuter", "l1.ways=8 l1.mode=scratchpad l1.ways=8").unused_keys(&[]).is_empty());
}

#[test]
fn files_that_change_such_a_key_still_open_and_say_so() {
    let scratch = Scratch::new();
    scratch.write("hw.toml", "version = 1\nl1.mode = 'scratchpad'\nl1.prefetcher = 'stride'");
    let text = scratch.output("run --sampler stride --points 600 --hw hw.toml");
    assert!(text.contains("hw.toml, line 3: l1.prefetcher does nothing"), "{text}");

    let axes = "'l1.mode' = ['shared', 'scratchpad']\n'l1.prefetcher' = ['none', 'stride']";
    scratch.write("sweep.toml", format!("version = 1\nsampler = 'stride'\npoints = 600\n[axes]\n{axes}"));
    scratch.output("sweep sweep.toml --out out");
    let lines = std::fs::read_to_string(scratch.path("out/results.jsonl")).unwrap();
    let rows: Vec<serde_json::Value> = lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let is_noted = |row: &serde_json::Value| row["note"].as_str().unwrap().contains("l1.prefetcher does nothing");
    assert_eq!(rows.iter().map(is_noted).collect::<Vec<_>>(), [false, false, false, true]);
    let command = shlex::split(rows[3]["command"].as_str().unwrap()).unwrap()[1..].join(" ");
    let run: serde_json::Value = serde_json::from_str(&scratch.output(&format!("{command} --json"))).unwrap();
    assert!(rows[3]["status"] == "ok" && run["cycles"] == rows[3]["cycles"]);
}
