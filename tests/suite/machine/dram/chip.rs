//! Memory models on a whole machine, as users choose and read them.

use tilesim::machine::memory::dram::Standard;
use tilesim::machine::memory::{MemoryModel, MemoryRequest, Replies};
use tilesim::machine::{Cycle, Machine};
use tilesim::program::{Mode, Timer};

use crate::machine::{load, store};
use crate::support::{Scratch, config, play, play_on};

const JOB: &str = "--sampler fps --points 2048 --samples 8";

fn json(folder: &Scratch, options: &str) -> serde_json::Value {
    serde_json::from_str(&folder.output(&format!("run {JOB} --json {options}"))).unwrap()
}

#[test]
fn a_core_waits_for_the_caches_and_then_for_dram() {
    // An instruction, 10 cycles to the controller and back, and a row miss, a hit or a conflict.
    let cycles = |lines: &[usize]| {
        let script = lines.iter().map(|&line| load(line)).collect();
        play(&config("gem5-simple", "memory.model=ddr4-2400"), &[script]).counts.cycles
    };
    assert_eq!([cycles(&[0]), cycles(&[0, 1]), cycles(&[0, 4096])], [11 + 52, 63 + 11 + 38, 63 + 11 + 66]);
}

#[test]
fn energy_follows_the_standards_bursts_and_activations() {
    let config = config("transmuter-ddr4", "");
    let energy = config.energy_estimate(&play(&config, &[[0, 1, 4096].map(load).into()]).counts).unwrap();
    let picojoules = |key: &str| 1e12 * energy.items.iter().find(|item| item.key == key).unwrap().amount;
    assert_eq!([picojoules("bit_pj").round(), picojoules("activation_pj").round()], [3.0 * 512.0 * 5.75, 2.0 * 3438.0]);
}

#[test]
fn another_crate_can_add_a_model() {
    struct ByLine;
    impl MemoryModel for ByLine {
        fn access(&mut self, request: MemoryRequest, now: Cycle, replies: &mut Replies) {
            replies.answer(request, now + request.line % 64);
        }
    }
    crate::support::registry().add_memory("by-line", |_| ByLine);
    let phase = play(&config("gem5-simple", "memory.model=by-line memory.channels=2"), &[vec![load(14), load(41)]]);
    assert_eq!(phase.counts.cycles, 11 + 7 + 11 + 20);
}

#[test]
fn a_change_of_mode_leaves_no_write_in_the_controller() {
    let mut machine = Machine::new(&config("transmuter", "memory.model=hbm memory.channels=1"), 1).unwrap();
    play_on(&mut machine, &[(0..200).map(store).collect()]);
    machine.reconfigure(Some("change"), Mode::Private, Mode::Shared).unwrap();
    let change = machine.phases()[1].counts;
    // A line is two bursts of 4 ns.
    assert_eq!((change.memory.writes, change.memory.bursts), (200, 400));
    assert!((1600..2200).contains(&change.cycles), "{change:?}");
}

#[test]
fn a_users_standard_is_found_beside_the_file_that_names_it() {
    let folder = Scratch::new();
    folder.write("hw/copy.toml", folder.output("preset ddr4-2400"));
    folder.write("hw/slow.toml", "version = 1\r\nextends = 'copy.toml'\r\nT_CL_NS = 40\r\n");
    folder.write("hw/chip.toml", "extends = 'transmuter-ddr4'\nmemory.model = 'slow.toml'");
    let cycles = |options| json(&folder, options)["cycles"].as_u64().unwrap();
    let (plain, slow) = (cycles("--hw transmuter-ddr4"), cycles("--hw hw/chip.toml"));
    assert_eq!(plain, cycles("--hw transmuter-ddr4 --set memory.model=hw/copy.toml"));
    assert!(slow > plain);

    let sweep = "hw = 'transmuter-ddr4'\nsampler = 'fps'\npoints = 2048\nsamples = 8\n[axes]\n'memory.model' = ['slow.toml', 'DDR4-2400']";
    folder.write("hw/sweep.toml", sweep);
    let swept = || {
        folder.output("sweep hw/sweep.toml --out out");
        let rows = std::fs::read_to_string(folder.path("out/results.jsonl")).unwrap();
        let rows: Vec<serde_json::Value> = rows.lines().map(|row| serde_json::from_str(row).unwrap()).collect();
        assert!(
            ["row_hit_rate", "memory_gb_s", "memory_queue_cycles"].iter().all(|key| rows[1][key].as_f64() > Some(0.0))
        );
        [0, 1].map(|row| rows[row]["cycles"].as_u64().unwrap())
    };
    assert_eq!(swept(), [slow, plain]);
    // A sweep that resumes notices that the file has changed.
    folder.write("hw/slow.toml", "extends = 'ddr4-2400'");
    assert_eq!(swept(), [plain, plain]);
}

#[test]
fn a_bad_standard_is_refused_with_its_place_and_cause() {
    let folder = Scratch::new();
    for (text, expected) in [
        ("extends = 'hbm'\nt_cl = 3", "bad.toml, line 2: unknown key `t_cl`; did you mean `t_cl_ns`?"),
        ("extends = 'hbm'\nt_cl_ns = -3", "line 2: t_cl_ns: -3 is outside"),
        ("extends = 'hbm'\nbank_groups = 3", "line 2: banks (16) must be a multiple of bank_groups (3)"),
        ("extends = 'hbm'\nt_burst_ns = 5", "line 2: t_ccd_l_ns (4) must be at least t_burst_ns (5)"),
        ("extends = 'hbm'\nt_refi_ns = 3.9", "line 2: t_refi_ns leaves no time between refreshes"),
        ("extends = 'bad.toml'", "in a circle"),
        ("version = 2", "version 1, not 2"),
        ("", "ranks is missing"),
    ] {
        folder.write("bad.toml", text);
        folder.assert_refused("preset transmuter --set memory.model=bad.toml", &[expected]);
    }
    folder.assert_refused("preset transmuter --set memory.model=ddr4", &["did you mean `ddr4-2400`?"]);
    folder.assert_refused("preset transmuter-hbm --set memory.channels=5000", &["4096 channels at most"]);
    folder.assert_refused("preset transmuter --set memory.model=none.toml", &["cannot read none.toml"]);
}

#[test]
fn each_standard_reports_row_hits_bandwidth_and_queueing() {
    let folder = Scratch::new();
    for (name, _) in Standard::BUILT_IN {
        let options = format!("--set memory.model={name} --set memory.channels=1");
        let run = json(&folder, &options);
        let number = |key: &str| run["memory"][key].as_f64().unwrap();
        let gb_s = 64e-9 * (number("reads") + number("writes")) / run["seconds"].as_f64().unwrap();
        assert!((run["memory_gb_s"].as_f64().unwrap() / gb_s - 1.0).abs() < 1e-9);
        assert!(number("row_hits") > 0.0 && number("queue_cycles") > 0.0 && run["machine"]["memory"]["model"] == *name);
        assert!(folder.output(&format!("run {JOB} {options}")).contains("row hits"));
        assert!(folder.output(&format!("run {JOB} {options} --explain")).contains("found their row open"));
    }
}
