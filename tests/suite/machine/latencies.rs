//! Unloaded latencies equal their formulas.

use rand::RngExt;
use tilesim::machine::{Cause, Machine};
use tilesim::program::{Action, Mode, Timer};

use super::{load, store};
use crate::script::{Line, WORDS, run_script};
use crate::support::{cases, config, play};

#[test]
fn an_access_pays_each_level_that_it_reaches() {
    cases(40, |random| {
        let [l1, l1_bar, l2, l2_bar, link, memory] = [(); 6].map(|()| random.random_range(2..40));
        for (mode, hit) in [("shared", l1 + l1_bar), ("private", l1)] {
            let keys = format!(
                "gpes_per_tile=1 l1.mode={mode} l1.bank_size=64 l1.ways=1 l1.fill_cycles=0 l1.latency={l1} l1.crossbar_latency={l1_bar} \
                 l2.latency={l2} l2.crossbar_latency={l2_bar} memory.link_latency={link} memory.latency_ns={memory}"
            );
            let cycles = |lines: &[usize]| {
                play(&config("gem5-simple", &keys), &[lines.iter().map(|&line| load(line)).collect()]).counts.cycles
            };
            let from_memory = 1 + hit + l2 + l2_bar + link + memory;
            assert_eq!(cycles(&[0]), from_memory);
            assert_eq!(cycles(&[0, 0]), from_memory + 1 + hit);
            assert_eq!(cycles(&[0, 1, 0]), 2 * from_memory + 1 + hit + l2 + l2_bar);
        }
    });
}

#[test]
fn a_perfect_cache_always_hits_and_no_cache_never_does() {
    let script = [vec![load(0), load(0), store(0), load(900)]];
    let perfect = play(&config("perfect-cache", "core.model=simple"), &script).counts;
    assert_eq!((perfect.cycles, perfect.l1.hits, perfect.l2.accesses), (4 * (1 + 3), 4, 0));
    let none = play(&config("no-cache", "core.model=simple"), &script).counts;
    assert_eq!((none.cycles, none.l1.hits, none.l2.hits, none.memory.reads, none.memory.writes), (4 * 111, 0, 0, 3, 1));
}

#[test]
fn a_bank_serves_as_many_cores_in_a_cycle_as_it_has_ports() {
    for ports in [1_u64, 2, 3, 12] {
        let phase =
            play(&config("perfect-cache", &format!("core.model=simple l1.ports={ports}")), &vec![vec![load(0)]; 12]);
        let waits: Vec<u64> = phase.stalls[..12].iter().map(|stalls| stalls[Cause::BankConflict]).collect();
        assert_eq!(waits, (0..12).map(|core| core / ports).collect::<Vec<_>>());
    }
}

#[test]
fn a_channel_moves_no_more_than_its_bandwidth() {
    let scripts: Vec<Vec<_>> = (0..16).map(|gpe| (0..100).map(|n| load(100 * gpe + n)).collect()).collect();
    let cycles = play(&config("gem5-simple", "memory.channel_gb_s=2"), &scripts).counts.cycles;
    assert_eq!(cycles, 1599 * 32 + 111);
}

/// The one GPE pops that many words from its work queue, and its LCP pushes that many. Says who is left waiting.
fn pass_words(machine: &mut Machine, pushes: usize, pops: usize) -> Vec<(usize, String)> {
    let lines = [vec![Line::step(Action::Pop, 0); pops], vec![Line::step(Action::Push, 0); pushes]];
    let waits = run_script(machine, Some("words"), &lines).unwrap();
    waits.into_iter().map(|(core, wait)| (core, wait.describe(machine.topology()))).collect()
}

#[test]
fn a_word_is_popped_at_the_first_poll_after_its_push() {
    let mut machine = Machine::new(&config("gem5-simple", "queue.poll_cycles=10 queue.latency=5"), 1).unwrap();
    assert_eq!(pass_words(&mut machine, 1, 1), []);
    assert_eq!(machine.phases()[0].counts.cycles, 1 + 10 + 5);
}

#[test]
fn a_deadlock_says_who_waits_for_whom() {
    let waits = |pushes, pops| pass_words(&mut Machine::new(&config("transmuter", ""), 1).unwrap(), pushes, pops);
    assert_eq!(waits(1, 2), [(0, "LCP 0 to push to work queue 0".into())]);
    assert_eq!(waits(9, 1), [(1, "GPE 0 to pop from work queue 0".into())]);
}

#[test]
fn a_change_of_mode_writes_every_dirty_line_to_memory() {
    let mut machine = Machine::new(&config("transmuter", ""), 1).unwrap();
    let stores = (0..16 * 40).map(|word| Line::step(Action::Store, WORDS + 4 * word)).collect();
    run_script(&mut machine, Some("stores"), &[stores]).unwrap();
    machine.reconfigure(Some("change"), Mode::Private, Mode::Shared).unwrap();
    assert!(machine.reconfigure(None, Mode::Perfect, Mode::Shared).unwrap_err().to_string().contains("cannot change"));
    let change = machine.phases()[1].counts;
    assert_eq!((change.l1.write_backs_out, change.memory.writes), (40, 40));
    // Ten lines go through each L2 bank at 5 cycles each, and then to memory.
    assert!((9 * 5 + 103 + 10..300).contains(&change.cycles), "{change:?}");
}
