//! Coherent L1s against a plain MOESI, closed forms, and the textbook's example of false sharing.

use std::collections::{BTreeMap, HashMap};

use rand::RngExt;
use rand::seq::IndexedRandom;
use tilesim::machine::{Cause, Config, Machine, Phase, Slot};

use super::{load, store};
use crate::support::{Scratch, Touch, cases, config, play, play_on};

/// Gives each access of a GPE a thousand cycles to itself, so that they happen in the order of the list.
fn in_turns(gpes: usize, accesses: &[(usize, Touch)]) -> Vec<Vec<Touch>> {
    let (mut scripts, mut last_turns) = (vec![Vec::new(); gpes], vec![0; gpes]);
    for (turn, &(gpe, touch)) in accesses.iter().enumerate() {
        scripts[gpe].push(Touch { gap: 1000 * (turn - std::mem::replace(&mut last_turns[gpe], turn)), ..touch });
    }
    scripts
}

fn quick_chip(keys: &str) -> Config {
    config("coherent", &format!("core.model=simple memory.latency_ns=0 {keys}"))
}

fn state_of(slot: &Slot) -> char {
    [['E', 'S'], ['M', 'O']][usize::from(slot.is_dirty())][usize::from(slot.is_shared())]
}

/// By line, then by cache.
type States = BTreeMap<u64, BTreeMap<usize, char>>;

fn states_in(machine: &Machine) -> States {
    let mut states = States::new();
    for (cache, slot) in machine.l1_contents() {
        assert_eq!(states.entry(slot.line() % 1024).or_default().insert(cache, state_of(&slot)), None);
    }
    states
}

#[test]
fn accesses_in_turn_leave_the_states_and_traffic_of_a_plain_moesi() {
    cases(100, |random| {
        let gpes = random.random_range(2..7);
        let mut draw = |_| {
            let touch = load(random.random_range(0..3));
            (random.random_range(0..gpes), Touch { stores: random.random_bool(0.4), ..touch })
        };
        let accesses: Vec<_> = (0..25).map(&mut draw).collect();

        let (mut states, mut traffic) = (States::new(), HashMap::<_, u64>::new());
        for &(gpe, touch) in &accesses {
            let copies = states.entry(touch.offset as u64 / 64).or_default();
            let own = copies.remove(&gpe);
            let answer = match own {
                Some('S' | 'O') if touch.stores => "upgrade",
                Some(_) => "hit",
                None if copies.values().any(|state| "MO".contains(*state)) => "transfer",
                None => "l2",
            };
            *traffic.entry(answer).or_default() += 1;
            if touch.stores {
                *traffic.entry("invalidation").or_default() += std::mem::take(copies).len() as u64;
            }
            copies.values_mut().for_each(|state| *state = if "MO".contains(*state) { 'O' } else { 'S' });
            let new = if copies.is_empty() { 'E' } else { 'S' };
            copies.insert(gpe, if touch.stores { 'M' } else { own.unwrap_or(new) });
        }

        let mut machine = Machine::new(&quick_chip("gpes_per_tile=2"), gpes).unwrap();
        let counts = play_on(&mut machine, &in_turns(gpes, &accesses)).counts;
        assert_eq!(states_in(&machine), states);
        let coherence = counts.coherence;
        assert_eq!(
            [counts.l1.hits, counts.l2.accesses, coherence.upgrades, coherence.transfers, coherence.invalidations],
            ["hit", "l2", "upgrade", "transfer", "invalidation"].map(|kind| traffic.get(kind).copied().unwrap_or(0))
        );
    });
}

#[test]
fn racing_cores_leave_one_writer_or_many_readers_for_every_line() {
    cases(1000, |random| {
        let choices: [(&str, &[&str]); 8] = [
            ("core.model", &["simple", "pipelined"]),
            ("l1.bank_size", &["128", "4KiB"]),
            ("l1.prefetcher", &["none", "next-line", "stride"]),
            ("l1.mshrs", &["1", "8"]),
            ("l2.mshrs", &["1", "8"]),
            ("l2.mode", &["shared", "perfect", "off"]),
            ("l2.crossbar_latency", &["0", "3", "9"]),
            ("memory.latency_ns", &["0", "30"]),
        ];
        let keys = choices.map(|(key, values)| format!("{key}={}", values.choose(random).unwrap())).join(" ");
        let (gpes, lines, length) = (random.random_range(2..9), random.random_range(1..6), random.random_range(1..30));
        let mut touch = |_| Touch {
            stores: random.random_bool(0.3),
            gap: random.random_range(0..6),
            ..load(random.random_range(0..lines))
        };
        let scripts: Vec<Vec<_>> = (0..gpes).map(|_| (0..length).map(&mut touch).collect()).collect();
        let mut machine =
            Machine::new(&config("coherent", &format!("gpes_per_tile=2 l1.ways=2 {keys}")), gpes).unwrap();
        let counts = play_on(&mut machine, &scripts).counts;

        for (line, copies) in states_in(&machine) {
            let count = |states: &str| copies.values().filter(|state| states.contains(**state)).count();
            assert!(copies.len() == 1 || count("ME") == 0 && count("O") <= 1, "{keys}: line {line} is {copies:?}");
            // No store is lost.
            let is_written = scripts.iter().flatten().any(|touch| touch.stores && touch.offset as u64 == 64 * line);
            assert!(count("MO") == usize::from(is_written) || is_written && counts.l1.write_backs_out > 0, "{keys}");
        }
    });
}

#[test]
fn each_kind_of_answer_takes_the_cycles_that_it_does_in_gem5() {
    let chip = config("gem5-simple", "l1.mode=coherent");
    let last_wait = |accesses: &[(usize, Touch)], cause: Cause| {
        let waits = |accesses| play(&chip, &in_turns(2, accesses)).stalls[0][cause];
        waits(accesses) - waits(&accesses[..accesses.len() - 1])
    };
    let (read, write) = (load(0), store(0));
    assert_eq!(last_wait(&[(0, read), (0, write)], Cause::Coherence), 0);
    assert_eq!(last_wait(&[(1, read), (0, read)], Cause::L2), 5);
    assert_eq!(last_wait(&[(1, write), (0, read)], Cause::Coherence), 4);
    assert_eq!(last_wait(&[(1, read), (0, read), (0, write)], Cause::Coherence), 3);
    assert_eq!(last_wait(&[(1, write), (0, read), (0, write)], Cause::Coherence), 4);

    // Stores in one cycle: the first waits for memory, and each passes the line on to the next.
    let Phase { stalls, counts, .. } = play(&chip, &vec![vec![write]; 4]);
    let first = stalls[0][Cause::Memory];
    assert_eq!([1, 2, 3].map(|gpe| stalls[gpe][Cause::Coherence] - first), [3, 6, 9]);
    assert_eq!((counts.memory.reads, counts.coherence.transfers), (1, 3));
}

/// The sequence of Hennessy and Patterson's example, after two reads that make the line shared.
#[test]
fn sharing_is_true_where_a_line_of_one_word_would_miss_too() {
    let word = |gpe, word: usize, stores| (gpe, Touch { offset: 4 * word, stores, gap: 0 });
    let accesses = [
        word(0, 1, false),
        word(1, 1, false),
        word(0, 1, true),
        word(1, 2, false),
        word(0, 1, true),
        word(1, 2, true),
        word(0, 2, false),
    ];
    let expected = [(0, 0), (1, 0), (1, 1), (1, 2), (1, 3), (2, 3)];
    for (length, expected) in (2..).zip(expected) {
        let mut machine = Machine::observed(&quick_chip(""), 2).unwrap();
        play_on(&mut machine, &in_turns(2, &accesses[..length]));
        let seen = machine.observations().unwrap();
        let by_array = seen.arrays[0].l1;
        assert_eq!((by_array.compulsory, (by_array.true_sharing, by_array.false_sharing)), (2, expected));
        let sum = |(a, b), (c, d)| (a + c, b + d);
        let by_site = seen.sites.values().map(|site| (site.l1.true_sharing, site.l1.false_sharing));
        let by_line = seen.shared_lines.iter().map(|line| (line.true_sharing, line.false_sharing));
        assert_eq!((by_site.fold((0, 0), sum), by_line.fold((0, 0), sum)), (expected, expected));
    }
}

#[test]
fn a_core_that_shares_nothing_misses_as_on_a_private_l1() {
    cases(50, |random| {
        let script = [super::random_script(random)];
        let [private, coherent] = ["private-l1", "coherent"].map(|preset| play(&config(preset, ""), &script).counts);
        assert_eq!((private.l1, private.l2.accesses), (coherent.l1, coherent.l2.accesses));
    });
}

#[test]
fn coherence_costs_area_and_energy() {
    let [private, coherent] = ["private-l1", "coherent"].map(|preset| config(preset, ""));
    assert!(coherent.area_mm2() > private.area_mm2());
    let counts = play(&coherent, &in_turns(2, &[(0, store(0)), (1, load(0))])).counts;
    let energy = coherent.energy_estimate(&counts).unwrap();
    // Two requests look at the filter, and the second at the first's tags.
    assert_eq!(energy.items.iter().find(|item| item.key == "energy.snoop_pj").unwrap().count, 3.0);
}

#[test]
fn only_l1_is_coherent_and_only_above_one_l2() {
    let scratch = Scratch::new();
    scratch.assert_refused("preset coherent --set l2.mode=private", &["coherent", "l2.mode = \"shared\""]);
    scratch.assert_refused("preset transmuter --set l2.mode=coherent", &["l2.mode"]);
}
