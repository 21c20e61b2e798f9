//! Our own traces and other tools'.

use std::io::{Read, Write};
use std::process::Command;

use rand::RngExt;
use rand::seq::IndexedRandom;
use serde_json::Value;
use tilesim::cloud::{Cloud, Source};
use tilesim::kernels::Stage;
use tilesim::program::Mode;
use tilesim::study::{Input, Instruments, replay, simulate_with};

use crate::support::{Scratch, cases, config, grouped, random_cloud, random_machine};

fn json(scratch: &Scratch, arguments: &str) -> Value {
    serde_json::from_str(&scratch.output(&format!("replay --json {arguments}"))).unwrap()
}

#[test]
fn a_recorded_run_replays_to_the_same_cycles_and_counters() {
    cases(60, |random| {
        let ((config, gpes), points, scratch) = (random_machine(random), random_cloud(random, 400), Scratch::new());
        let input = Input::new(&Source::default(), Cloud::new(&points).unwrap(), &Default::default());
        let sampler = ["fps", "npdu", "pruned-fps", "voxel", "random"].choose(random).unwrap();
        let group_mode = (config.l1.mode == Mode::Private && random.random()).then_some(Mode::Shared);
        let stage = Stage { group_mode, ..grouped(sampler, points.len().min(12), "kmeans:k=3,iterations=1") };
        let path = scratch.path(["run.trace", "run.trace.gz"].choose(random).unwrap());
        let instruments = Instruments { explain: true, trace: Some(&path), ..Instruments::default() };
        let mut run = simulate_with(instruments, &config, gpes, &input, &stage, &()).unwrap();
        // A trace has no functions or source lines.
        assert!(run.cost.code.take().is_some());
        let replayed = replay(&config, &[path], true, &()).unwrap();
        assert_eq!(replayed.write_conflicts, None);
        assert_eq!(serde_json::to_string(&replayed.cost).unwrap(), serde_json::to_string(&run.cost).unwrap());
    });
}

#[test]
fn a_trace_runs_on_other_caches_unless_they_need_other_flushes() {
    let (scratch, job) = (Scratch::new(), "run --points 600 --samples 20 --gpes 16 --sampler fps --json");
    scratch.output(&format!("{job} --trace fps.trace"));
    let other = "--hw gem5-simple --set l1.bank_size=512 --set core.instruction_cycles=2";
    let run: Value = serde_json::from_str(&scratch.output(&format!("{job} {other}"))).unwrap();
    assert_eq!(json(&scratch, &format!("{other} fps.trace"))["cycles"], run["cycles"]);
    scratch.assert_refused("replay --set line_size=32 fps.trace", &["line_size = 64", "record it again"]);
    scratch.assert_refused("replay --hw private-l1 fps.trace", &["fps.trace", "l1.mode = shared", "record it again"]);
}

#[test]
fn a_trace_from_the_first_release_replays_as_it_did_then() {
    let counts =
        replay(&config("gem5-simple", ""), &["traces/fps.trace.gz".into()], false, &()).unwrap().cost.total.counts;
    assert_eq!([counts.cycles, counts.instructions, counts.l1.accesses, counts.l1.misses], [5562, 11_568, 2081, 17]);
}

/// Threads that sleep, spin and call through pointers, then a launch and a change of mode, in and out of regions.
const PROGRAM: &str = r#"#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <tilesim.h>
#include <unistd.h>
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static volatile int go, total;
static _Alignas(64) char bytes[4][256];
static int order(const void *a, const void *b) { return *(const char *)a - *(const char *)b; }
static void *thread(void *own) {
    while (!go) {}
    for (int i = 0; i < 200; i++) ((char *)own)[i] = i * 37;
    qsort(own, 200, 1, order);
    pthread_mutex_lock(&lock);
    total += ((volatile struct __attribute__((packed)) { char skip[61]; long word; } *)own)->word;
    pthread_mutex_unlock(&lock);
    return own;
}
static void count(void *unused) {
    (void)unused;
    tilesim_sync_add(1, 1);
    while (tilesim_sync_load(1) < tilesim_gpes() + tilesim_tiles()) {}
    tilesim_barrier();
}
int main(void) {
    pthread_t threads[3];
    tilesim_name("bytes", bytes, sizeof bytes);
    pthread_create(&threads[0], NULL, thread, bytes[0]);
    tilesim_region_begin("threads");
    for (int i = 1; i < 3; i++) pthread_create(&threads[i], NULL, thread, bytes[i]);
    usleep(3);
    go = 1;
    for (int i = 0; i < 3; i++) pthread_join(threads[i], NULL);
    tilesim_region_end();
    tilesim_launch(count, count, NULL);
    tilesim_sync_store(1, 0);
    tilesim_region_begin("null");
    tilesim_set_modes(TILESIM_PRIVATE, TILESIM_SHARED);
    tilesim_launch(count, count, NULL);
    tilesim_region_end();
}
"#;

#[test]
#[ignore = "needs a cross compiler"]
fn a_recorded_program_replays_to_the_same_cycles_and_counters() {
    let scratch = Scratch::new();
    scratch.write("program.c", PROGRAM);
    scratch.output("cc program.c -o program");
    let phases = |command: String| serde_json::from_str::<Value>(&scratch.output(&command)).unwrap()["phases"].take();
    let cores = ["--set core.model=pipelined --set l1.prefetcher=stride", "--set core.model=simple"];
    for (core, other) in [(cores[0], cores[1]), (cores[1], cores[0])] {
        let options = "--json --set tiles=2 --set gpes_per_tile=4";
        let plain = phases(format!("exec {options} {core} ./program"));
        assert_eq!(plain.as_array().unwrap().len(), 2);
        assert_eq!(phases(format!("exec {options} {core} --trace t ./program")), plain);
        assert_eq!(phases(format!("replay {options} {core} t")), plain);
        // Its threads sleep and spin as they did, on a machine where they would not have.
        assert_eq!(phases(format!("replay {options} {other} t"))[0]["instructions"], plain[0]["instructions"]);
    }
}

#[test]
fn the_three_foreign_forms_agree_however_they_are_saved() {
    let scratch = Scratch::new();
    let lackey = "==7== Lackey\nI  0401000,3\n L 7ffd00001000,4\nI  0401003,5\nI  0401008,2\n S ffffffffffff0040,4\n L 7ffd00001004,4\n==7==\n";
    let mut packer = flate2::write::GzEncoder::new(Vec::new(), Default::default());
    packer.write_all(lackey.as_bytes()).unwrap();
    let forms: [Vec<u8>; 6] = [
        lackey.into(),
        packer.finish().unwrap(),
        format!("\u{feff}{}", lackey.to_lowercase().replace('\n', "\r\n\r\n")).into(),
        lackey.replace('\n', "\r").into(),
        "2 401000\n0 7ffd00001001 a comment\n2 401003\n2 401008\n1\t0xFFFFFFFFFFFF0040\n0 7ffd00001004".into(),
        "i 401000 3\nr 7ffd00001000 4\nI 401003 5\ni 401008 2\nW 0xffffffffffff0040 0x4\nm 7ffd00001004 4\n".into(),
    ];
    for form in forms {
        scratch.write("trace", form);
        let result = json(&scratch, "--hw gem5-simple trace");
        assert_eq!([&result["instructions"], &result["cycles"], &result["l1"]["misses"]], [3, 3 + 110 + 110 + 3, 2]);
    }
}

#[test]
fn sizes_are_decimal_in_lackey_and_hexadecimal_in_dinero_and_may_straddle_lines() {
    let scratch = Scratch::new();
    let counts = |line: &str| {
        scratch.write("trace", line);
        let result = json(&scratch, "trace");
        [&result["l1"]["accesses"], &result["l1"]["misses"], &result["missed_references"]]
            .map(|count| count.as_u64().unwrap())
    };
    assert_eq!(counts(" L 1030,16"), [1, 1, 1]);
    assert_eq!(counts("r 1030 16"), [2, 2, 1]);
    assert_eq!(counts(" M 103c,8"), [4, 2, 1]);
    assert_eq!(counts(" L 1040,4\n L 1000,192\n L 10fc,8"), [6, 5, 3]);
    assert_eq!(counts(" L 1000,4\n L 10000001000,4\n L 1000,4"), [3, 2, 2]);
    assert_eq!(counts("r 1000 4\nv 1000 4\nr 1000 4"), [2, 2, 2]);
}

#[test]
fn a_bad_line_is_named_with_its_file_and_likely_format() {
    let scratch = Scratch::new();
    for (text, expected) in [
        ("I  400,3\n L 10zz,4\n", ["line 2", "likely lackey"]),
        ("I  400,3\n\nr 1000 4\n", ["line 3", "looks like extended Dinero"]),
        ("0 1000\n7 1000\n", ["line 2", "likely Dinero"]),
        ("r 1000 zz\n", ["line 1", "likeliest is extended Dinero"]),
        (" L 1000,0\n", ["line 1", "0 bytes"]),
        (" L ffffffffffffffff,8\n", ["line 1", "below 2^64"]),
        (" L 1ffffffffffffffff,8\n", ["line 1", "lackey"]),
        ("==1== nothing else\n", ["bad.trace", "no instruction or access"]),
        ("tilesim-trace 3\n", ["line 1", "version 1 to 2"]),
    ] {
        scratch.write("bad.trace", text);
        scratch.assert_refused("replay bad.trace", &["bad.trace", expected[0], expected[1]]);
    }
    scratch.write("long.trace", vec![b'0'; 3 << 20]);
    scratch.assert_refused("replay long.trace", &["line 1", "over 1 MiB"]);
}

#[test]
fn damaged_traces_give_an_error_or_a_result_and_never_a_panic() {
    let (scratch, machine) = (Scratch::new(), config("scratchpad", "tiles=2 gpes_per_tile=2"));
    let usual = config("transmuter", "");
    scratch.output("run --hw scratchpad --set tiles=2 --set gpes_per_tile=2 --points 20 --samples 3 --sampler fps --group fpc:k=2 --trace t");
    let [recorded, foreign] =
        [scratch.path("t"), "traces/by-hand.lackey".into()].map(|path| std::fs::read(path).unwrap());
    let mut released = Vec::new();
    flate2::read::GzDecoder::new(&include_bytes!("../../traces/fps.trace.gz")[..]).read_to_end(&mut released).unwrap();
    let originals = [(&recorded, &machine), (&recorded, &machine), (&released, &usual), (&foreign, &usual)];
    cases(600, |random| {
        let &(original, machine) = originals.choose(random).unwrap();
        let (mut bytes, scratch) = (original.clone(), Scratch::new());
        let (at, is_cut) = (random.random_range(0..bytes.len() - 1), random.random_bool(0.1));
        if is_cut {
            bytes.truncate(at);
        } else {
            bytes.splice(
                at..=at,
                (0..random.random_range(0..12)).map(|_| *b"0123456789af \n*(,>".choose(random).unwrap()),
            );
        }
        let is_ours = bytes.starts_with(b"tilesim-trace");
        let result = replay(machine, &[scratch.write("t", bytes)], at % 2 == 0, &());
        assert!(result.is_err() || !(is_cut && is_ours));
    });
}

#[test]
fn the_examples_give_what_their_notes_say() {
    let result = |name: &str, keys| {
        replay(&config("gem5-simple", keys), &[format!("traces/{name}").into()], false, &()).unwrap().cost.total.counts
    };
    let by_hand = result("by-hand.lackey", "l1.banks=1 l1.bank_size=128 l1.ways=1");
    assert_eq!((by_hand.cycles, by_hand.l1.hits, by_hand.l1.misses, by_hand.l1.write_backs_out), (350, 2, 4, 1));
    let misses = |name| result(name, "l1.banks=1 l1.bank_size=1KiB").l1.misses;
    assert_eq!([misses("rows.din.gz"), misses("columns.din.gz")], [64, 1024]);
    assert!(result("fps.trace.gz", "").l1.accesses > 4 * 64 * 7);
}

#[test]
#[ignore = "needs valgrind"]
fn a_real_program_misses_as_often_as_cachegrind_says() {
    let scratch = Scratch::new();
    scratch.write("numbers", (0..3000).map(|n| format!("{}\n", n * 7919 % 3001)).collect::<String>());
    let valgrind = |options: &str| {
        let mut command = Command::new("valgrind");
        command.args(options.split(' ')).args(["sort", "-n", "--parallel=1", "numbers"]).current_dir(scratch.path(""));
        String::from_utf8(command.output().unwrap().stderr).unwrap()
    };
    valgrind("--tool=lackey --trace-mem=yes --log-file=sort.lackey");
    for (size, ways) in [(4096, 2), (32_768, 8)] {
        let report = valgrind(&format!("--tool=cachegrind --cache-sim=yes --D1={size},{ways},64"));
        let theirs = report.split("D1  misses:").nth(1).unwrap().split_whitespace().next().unwrap();
        let theirs: f64 = theirs.replace(',', "").parse().unwrap();
        let ours = &json(
            &scratch,
            &format!("--set l1.banks=1 --set l1.bank_size={size} --set l1.ways={ways} sort.lackey"),
        )["missed_references"];
        println!("{size} bytes, {ways} ways: cachegrind {theirs}, tilesim {ours}");
        assert!((ours.as_f64().unwrap() / theirs - 1.0).abs() <= 0.005);
    }
}
