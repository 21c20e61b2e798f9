//! Observers agree with the totals and with simulated caches, and change nothing.

use rand::RngExt;
use rand::seq::IndexedRandom;
use tilesim::cloud::{Cloud, Source};
use tilesim::kernels::Stage;
use tilesim::machine::{ArrayCounts, Cause, Config, Machine, Observations, Stalls};
use tilesim::program::Mode;
use tilesim::study::{Input, Instruments, simulate, simulate_with};

use super::{load, random_script};
use crate::support::{Touch, cases, config, grouped, play, play_on, random_cloud, random_machine, stage};

const EXPLAIN: Instruments = Instruments { explain: true, check: false, no_check: false, trace: None };

fn observe(config: &Config, script: Vec<Touch>) -> Observations {
    let mut machine = Machine::observed(config, 1).unwrap();
    play_on(&mut machine, &[script]);
    machine.observations().unwrap()
}

#[test]
fn the_shortcut_for_hits_changes_no_count_and_nothing_that_is_observed() {
    cases(120, |random| {
        let (config, gpes) = random_machine(random);
        let scripts: Vec<_> = (0..gpes).map(|_| random_script(random)).collect();
        let observed = || Machine::observed(&config, gpes).unwrap();
        let [fast, slow] = [observed(), observed().without_shortcuts()].map(|mut machine| {
            let (phase, seen) = (play_on(&mut machine, &scripts), machine.observations().unwrap());
            let curve: Vec<_> = (0..=seen.l1.lines_needed()).map(|lines| seen.l1.misses_with(lines)).collect();
            (phase, serde_json::to_value(&seen).unwrap(), curve, seen.sites)
        });
        assert_eq!(fast, slow);
    });
}

#[test]
fn a_wait_for_an_mshr_is_counted_at_its_level() {
    // Each of 4 GPEs misses a line of its own at once. One MSHR makes the nth wait for n fetches from memory.
    let run = |keys: &str| {
        let free = "l1.read_cycles=0 l2.read_cycles=0 l1.fill_cycles=0 l2.fill_cycles=0";
        let config = config("transmuter", &format!("tiles=1 l1.banks=1 l2.banks=1 {free} {keys}"));
        let mut machine = Machine::observed(&config, 4).unwrap();
        let phase = play_on(&mut machine, &[0, 1, 2, 3].map(|line| vec![load(line)]));
        let seen = machine.observations().unwrap();
        (phase.stalls, [seen.l1.mshr_cycles, seen.l2.mshr_cycles], config.l2.hit_latency())
    };
    let (stalls, by_level, l2_latency) = run("");
    let miss = stalls[0][Cause::Memory];
    assert_eq!(by_level, [0, 0]);
    for (keys, level, held) in [("l1.mshrs=1", 0, miss), ("l2.mshrs=1", 1, miss - l2_latency)] {
        for mode in ["shared", "off"] {
            let (stalls, by_level, _) = run(&format!("{keys} l1.mode={mode}"));
            for (n, stalls) in (0..4).zip(stalls) {
                let waits = [Cause::Mshr, Cause::Memory, Cause::BankConflict].map(|cause| stalls[cause]);
                assert_eq!(waits, [n * held, miss, 0], "{keys}, {mode}, GPE {n}");
            }
            assert_eq!((by_level[level], by_level[1 - level]), (6 * held, 0));
        }
    }
}

#[test]
fn the_parts_add_up_to_the_totals_of_an_unobserved_run() {
    cases(120, |random| {
        let ((config, gpes), points) = (random_machine(random), random_cloud(random, 700));
        let input = Input::new(&Source::default(), Cloud::new(&points).unwrap(), &Default::default());
        let sampler = ["fps", "npdu:argmax=tree", "pruned-fps", "voxel"].choose(random).unwrap();
        let group_mode = (config.l1.mode == Mode::Private && random.random()).then_some(Mode::Scratchpad);
        let stage = Stage { group_mode, ..grouped(sampler, points.len().min(20), "fpc:k=4") };
        let (plain, run) =
            (simulate(&config, gpes, &input, &stage, &()), simulate_with(EXPLAIN, &config, gpes, &input, &stage, &()));
        let (plain, run) = (plain.unwrap(), run.unwrap());
        assert_eq!((plain.total.counts, plain.total.gpe_stalls), (run.total.counts, run.total.gpe_stalls));

        let (seen, counts) = (run.explanation.as_ref().unwrap(), run.total.counts);
        let (mut l1, mut l2) = (ArrayCounts::default(), ArrayCounts::default());
        for array in &seen.arrays {
            l1 += array.l1;
            l2 += array.l2;
            assert_ne!(array.name, "other");
        }
        for (parts, level, totals) in [(l1, &seen.l1, counts.l1), (l2, &seen.l2, counts.l2)] {
            assert_eq!((parts.hits, parts.merged, parts.misses()), (totals.hits, totals.merged, totals.misses));
            assert_eq!(level.bank_loads.iter().sum::<u64>(), totals.accesses + totals.write_backs_in);
        }
        let (code, mut stalls) = (run.code.as_ref().unwrap().total(), run.total.core_stalls.iter().sum::<Stalls>());
        stalls[Cause::Idle] = 0;
        assert_eq!((code.instructions, code.stalls, code.l1, code.l2), (counts.instructions, stalls, l1, l2));
        // The timeline sees each wait as it happens, and so also checks the conflicts that the totals infer.
        for (core, &(mut expected)) in run.total.core_stalls.iter().enumerate() {
            expected[Cause::Compute] += std::mem::take(&mut expected[Cause::L1]);
            let slices: Vec<Stalls> = seen.timeline.slices(core).map(|(_, stalls)| stalls).collect();
            assert_eq!(slices.iter().sum::<Stalls>(), expected);
            assert!(slices.len() <= 2048);
        }
    });
}

#[test]
fn fps_reads_each_point_and_the_pick_once_a_round() {
    let input = Input::load(&Source::default(), Some(1001), &Default::default()).unwrap();
    let run = simulate_with(EXPLAIN, &config("gem5-simple", ""), 16, &input, &stage("fps", 10), &()).unwrap();
    let arrays = &run.explanation.as_ref().unwrap().arrays;
    assert_eq!((arrays[0].name, arrays[0].bytes, arrays[0].l1.accesses()), ("points", 12_012, 9 * 3 * (1001 + 16)));
}

#[test]
fn the_miss_ratio_curve_equals_simulated_fully_associative_caches() {
    cases(30, |random| {
        let script: Vec<Touch> = (0..12).flat_map(|_| random_script(random)).collect();
        let seen = observe(&config("gem5-simple", "gpes_per_tile=1"), script.clone());
        for lines in [1, 2, 7, 64, 300, 2000] {
            let keys = format!("gpes_per_tile=1 l1.ways={lines} l1.bank_size={}", 64 * lines);
            assert_eq!(
                seen.l1.misses_with(lines),
                play(&config("gem5-simple", &keys), std::slice::from_ref(&script)).counts.l1.misses
            );
        }
    });
}

#[test]
fn misses_fall_in_the_textbook_classes() {
    let classes = |lines: &[usize]| {
        let script = lines.iter().map(|&line| load(line)).collect();
        let l1 = observe(&config("transmuter", "l1.banks=1 l1.ways=1 l1.bank_size=256"), script).arrays[0].l1;
        (l1.compulsory, l1.capacity, l1.conflict)
    };
    assert_eq!(classes(&[0, 1, 2, 3, 0, 1]), (4, 0, 0));
    assert_eq!(classes(&[0, 4, 0, 4]), (2, 0, 2));
    assert_eq!(classes(&[0, 1, 2, 3, 4, 0]), (5, 1, 0));
}
