//! What a replay counts, what it warns of, and which machines and files it takes.

use rand::RngExt;
use rand::seq::IndexedRandom;
use serde_json::{Value, json};
use tilesim::machine::{Cause, Config};
use tilesim::study::{Replay, replay};

use crate::support::{Scratch, cases, config};

/// Replays one text on each GPE, with the observers on.
fn replayed(config: &Config, texts: &[impl AsRef<str>]) -> Replay {
    let scratch = Scratch::new();
    let paths: Vec<_> = (0..).zip(texts).map(|(gpe, text)| scratch.write(&gpe.to_string(), text.as_ref())).collect();
    replay(config, &paths, true, &()).unwrap()
}

fn json_of(scratch: &Scratch, command: &str) -> Value {
    serde_json::from_str(&scratch.output(&format!("{command} --json"))).unwrap()
}

/// The memory stall of each GPE, where each loads one address at one cycle.
fn memory_stalls(config: &Config, loads: &[(u64, usize)]) -> Vec<u64> {
    let text = |&(address, cycle): &(u64, usize)| format!("{} L {address:x},4\n", "I  0,4\n".repeat(cycle));
    let stalls = replayed(config, &loads.iter().map(text).collect::<Vec<_>>()).cost.total.core_stalls;
    stalls[..loads.len()].iter().map(|stalls| stalls[Cause::Memory]).collect()
}

#[test]
fn a_fill_wakes_the_core_that_asked_for_it() {
    let loads = [(0x1000, 1), (0x2000, 10), (0x2000, 100)];
    assert_eq!(memory_stalls(&config("no-cache", "core.model=simple"), &loads), [107; 3]);
}

#[test]
fn where_nothing_merges_no_load_is_faster_than_one_alone() {
    cases(60, |random| {
        let l1 = ["off", "scratchpad", "private"].choose(random).unwrap();
        let machine = config("no-cache", &format!("core.model=simple gpes_per_tile=4 l1.mode={l1}"));
        let alone = memory_stalls(&machine, &[(0, 1)])[0];
        let loads: Vec<_> = (0..8).map(|_| (0x1000 * random.random_range(1..4), random.random_range(1..200))).collect();
        let stalls = memory_stalls(&machine, &loads);
        assert!(stalls.iter().all(|&stall| stall >= alone), "{l1}: {stalls:?} for {loads:?}");
    });
}

#[test]
fn a_recorded_run_replays_as_the_kernel_would_run_or_is_refused() {
    let machines = [
        "",
        "--hw private-l1",
        "--hw private-l2",
        "--hw no-cache",
        "--set l2.mode=off",
        "--set line_size=32",
        "--hw scratchpad --set l1.bank_size=1KiB",
        "--hw scratchpad --set l1.bank_size=16KiB",
    ];
    let scratch = Scratch::new();
    for options in ["--gpes 4", "--gpes 4 --group-mode private", "--gpes 1 --group-mode private"] {
        let job = format!("run --points 400 --samples 6 --sampler fps --group fpc:k=4 {options}");
        let traces = (0..).map(|number| format!("{number}.trace"));
        let run = |(machine, trace)| scratch.run(&format!("{job} {machine} --json --trace {trace}"));
        let runs: Vec<_> = machines.into_iter().zip(traces).map(run).collect();
        for recorded in [0, 6].into_iter().filter(|&recorded| runs[recorded].0 == 0) {
            for (number, (machine, (_, run, _))) in machines.iter().zip(&runs).enumerate() {
                let (code, out, errors) = scratch.run(&format!("replay --json {machine} {recorded}.trace"));
                let case = format!("{options}, recorded on `{}`, on `{machine}`: {errors}", machines[recorded]);
                assert!(code == 0 || code == 2 && number != recorded, "{case}");
                if code == 0 {
                    let [ours, theirs] = [&out, run].map(|text| serde_json::from_str::<Value>(text).expect(&case));
                    assert_eq!(ours["phases"], theirs["phases"], "{case}");
                }
            }
        }
    }
}

#[test]
fn a_change_of_l1_leaves_l2_in_its_mode() {
    let (scratch, job) = (Scratch::new(), "run --points 400 --samples 6 --gpes 1 --sampler fps --group fpc:k=4");
    scratch.output(&format!("{job} --group-mode private --trace t"));
    let run = json_of(&scratch, &format!("{job} --group-mode private --hw private-l2"));
    assert_eq!(json_of(&scratch, "replay --hw private-l2 t")["cycles"], run["cycles"]);
    scratch.assert_refused("replay --hw private-l1 t", &["l1.mode from shared to private", "record it again"]);
}

#[test]
fn lines_written_through_two_incoherent_caches_are_reported() {
    let lines = |preset, keys, traces: [&str; 2]| {
        replayed(&config(preset, keys), &traces).write_conflicts.map_or(0, |conflicts| conflicts.lines)
    };
    let neighbours = [" S 1000,4\n S 2000,4\n S 1000,4", " M 1004,4\n S 1ffc,8\n S 3000,4"];
    for (preset, keys, expected) in [
        ("private-l1", "", 2),
        ("private-l1", "line_size=4", 1),
        ("transmuter", "gpes_per_tile=1", 2),
        ("private-l2", "gpes_per_tile=1 l1.mode=off", 2),
        ("private-l2", "gpes_per_tile=1 l1.mode=scratchpad", 2),
        ("transmuter", "", 0),
        ("scratchpad", "", 0),
        ("no-cache", "gpes_per_tile=1", 0),
    ] {
        assert_eq!(lines(preset, keys, neighbours), expected, "{preset} {keys}");
    }
    assert_eq!(lines("private-l1", "", [" S 1000,4", " L 1000,4\n S 1040,4"]), 0);
    // Nothing makes the second core wait for the flush.
    assert_eq!(lines("private-l1", "", ["w 1000 4\nc 1000 4", "w 1004 4"]), 1);

    let scratch = Scratch::new();
    scratch.write("a", neighbours[0]);
    scratch.write("b", neighbours[1]);
    let expected = json!({"lines": 2, "first_address": "0x1000", "cores": ["GPE 0", "GPE 1"]});
    assert_eq!(json_of(&scratch, "replay --hw private-l1 a b")["write_conflicts"], expected);
    assert!(scratch.output("replay --hw private-l1 a b").contains("could lose data here: cores write 2 lines"));
    assert!(!scratch.output("replay a b").contains("lose"));
}

#[test]
fn a_line_that_is_flushed_and_handed_over_is_no_conflict() {
    let conflicts = |flush: &str| {
        let trace = format!(
            "tilesim-trace 1\n\
             target {{\"gpes\":2,\"gpes_per_tile\":16,\"line_size\":64,\"l1\":\"private\",\"l2\":\"shared\",\"scratchpad_size\":0}}\n\
             block 0 WRITE Store\nblock 1 DROP Invalidate\nblock 2 SEND Push\nblock 3 WAIT Pop\nlaunch work\n\
             core 0\n0 1000\n{flush}2 1\nend\ncore 2\n3 1\n2 2\nend\ncore 1\n3 2\n0 1004\nend\nfinish\n"
        );
        replayed(&config("private-l1", ""), &[trace]).write_conflicts.map(|conflicts| conflicts.lines)
    };
    assert_eq!([conflicts("1 1000\n"), conflicts("")], [None, Some(1)]);
}

#[test]
fn an_access_costs_the_energy_of_each_word_that_it_touches() {
    for (access, reads, writes) in [
        ("L 1000,1", 1, 0),
        ("L 1000,4", 1, 0),
        ("L 1002,4", 2, 0),
        ("L 1000,64", 16, 0),
        ("S 1000,32", 0, 8),
        ("M 1038,16", 4, 4),
    ] {
        let counts = |preset| replayed(&config(preset, ""), &[access]).cost.total.counts;
        let (perfect, cached, off) = (counts("perfect-cache"), counts("transmuter"), counts("no-cache"));
        assert_eq!((perfect.activity.l1_reads, perfect.activity.l1_writes), (reads, writes), "{access}");
        assert_eq!((cached.activity.l1_reads, cached.activity.l1_writes), (reads, writes + 16 * cached.l1.misses));
        assert_eq!((off.activity.l1_reads, off.activity.l1_writes), (0, 0), "{access}");
        assert_eq!((cached.activity.l1_crossbar_bits, cached.instructions), (32 * (reads + writes), 1), "{access}");
    }
    let [word, line] = [" L 1000,4", " L 1000,64"].map(|access| replayed(&config("transmuter", ""), &[access]).cost);
    assert!(word.total.counts.cycles == line.total.counts.cycles && word.energy_joules < line.energy_joules);
}

#[test]
fn traces_take_lines_from_two_bytes_and_kernels_from_sixteen() {
    let counts = |line_size: usize, trace: &str| {
        let machine = config("transmuter", &format!("line_size={line_size} l1.banks=1 l1.bank_size=32 l1.ways=1"));
        let l1 = replayed(&machine, &[trace]).cost.total.counts.l1;
        [l1.hits, l1.misses, l1.evictions]
    };
    let trace = " L 0,4\n L 4,4\n L 8,4\n S 20,4\n L 0,4\n";
    assert_eq!([counts(8, trace), counts(4, trace), counts(2, trace)], [[1, 4, 2], [0, 5, 2], [0, 10, 4]]);
    assert_eq!(counts(2, " L fffffffffffffffe,2\n L ffffffffffffffff,1\n L 1e,1"), [1, 2, 1]);

    let (scratch, job) = (Scratch::new(), "run --points 50 --samples 3 --gpes 1 --sampler fps");
    scratch.output(&format!("{job} --trace t"));
    for command in [job, "replay t"] {
        scratch.assert_refused(&format!("{command} --set line_size=8"), &["line_size = 8", "16 or more"]);
    }
}

#[test]
fn a_trace_without_sizes_is_read_once_its_radix_is_known() {
    let scratch = Scratch::new();
    let counts = |text: &str, options: &str| {
        scratch.write("t", text);
        let l1 = &json_of(&scratch, &format!("replay t {options}"))["l1"];
        ["accesses", "stores", "misses"].map(|name| l1[name].as_u64().unwrap())
    };
    for text in [
        "r 0x1000\nw 0x1004\nr 0x2000\nr 0x1008\n",
        "R 1000\r\nW 1004\r\nR 2000\r\nR 103F\r\n",
        "l 0X1000\ns\t1004\nload 2000\nl 1008",
        "0x1000 R\n0x1004 W\n0x2000 R\n0x1008 R\n",
        "read,0x1000\nwrite,0x1004\nread, 0x2000\n\"read\",\"0x1008\"\n",
    ] {
        assert_eq!(counts(text, ""), [4, 1, 2], "{text}");
    }
    scratch.assert_refused("replay t --radix 10", &["line 1", "hexadecimal, but --radix is 10"]);
    assert_eq!(["--radix 16", "--radix 10"].map(|radix| counts("r 1000\nr 1030\n", radix)[2]), [1, 2]);
    assert_eq!(counts("r 1000\nw 1004\nr 2000\nr 1008\n", "--radix 16"), [4, 1, 2]);
    scratch.assert_refused("replay t", &["--radix 16", "--radix 10"]);
    scratch.write("t", "r 1000\n".repeat(20_000));
    scratch.assert_refused("replay t", &["line 10001", "--radix"]);
}

#[test]
fn a_programs_output_in_its_trace_is_named() {
    let scratch = Scratch::new();
    for (text, line) in [
        ("==1== start\nI  400000,4\n L 1000,8\ngood morning\nI  400004,4\n S 1008,8\n", "line 4"),
        ("==1== start\ngood morning\nI  400000,4\n", "line 2"),
        ("==1== start\nI  400000,4\n1 2\n", "line 3"),
        ("I  400000,4\nname? I  400004,4\n", "line 2"),
    ] {
        scratch.write("t", text);
        scratch.assert_refused("replay t", &[line, "the program's output is mixed in", "--log-file"]);
    }
}
