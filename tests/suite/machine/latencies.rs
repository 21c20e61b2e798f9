//! Unloaded latencies equal their formulas.

use rand::RngExt;
use tilesim::machine::{Cause, Machine};
use tilesim::program::legacy::{Array, Block, Core, Device, Kernel, Mode, Probe, Queue, blocks};

use super::{load, store};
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

blocks! {
    APART { FloatMul -> a; FloatMul -> b; Int; Int }
    CHAIN { FloatMul -> a; FloatAdd(a) -> a; IntMul -> n; Int(n) }
    LOAD { Load -> a }
    USE { FloatAdd(a) }
    BRANCH { Branch }
}

/// Runs blocks on one GPE, each with its branch taken or not.
struct Blocks<'a>(&'a [(&'static Block, bool)], Array<u32>);

impl Kernel for Blocks<'_> {
    async fn gpe<P: Probe>(&self, core: &mut Core<'_, P>) {
        for &(block, taken) in self.0 {
            if block.name() == "LOAD" {
                core.load(block, &self.1, 0);
            } else {
                core.repeat(block, taken);
            }
        }
    }
}

#[test]
fn a_pipeline_waits_only_for_what_an_instruction_needs() {
    let keys = "core.float_latency=5 core.multiply_latency=7 core.load_use_penalty=2 core.access_interval=4 \
                core.taken_penalty=3 core.mispredict_penalty=50";
    let cycles = |blocks: &[(&'static Block, bool)]| {
        let mut machine = Machine::new(&config("perfect-cache", keys), 1).unwrap();
        let mut device = Device::simulated(&mut machine);
        let kernel = Blocks(blocks, device.array("word", 1));
        device.launch(&kernel).unwrap();
        machine.phases()[0].counts.cycles
    };
    assert_eq!(cycles(&[(&APART, false)]), 4);
    assert_eq!(cycles(&[(&CHAIN, false)]), 5 + 1 + 7 + 1);
    assert_eq!(cycles(&[(&LOAD, false), (&USE, false)]), 1 + 3 + 2 + 1);
    assert_eq!(cycles(&[(&LOAD, false), (&BRANCH, false), (&BRANCH, false), (&USE, false)]), 1 + 3 + 2 + 1);
    assert_eq!(cycles(&[(&LOAD, false); 3]), 4 + 4 + 1);
    // A loop's counter guesses wrong on the way in and on the way out.
    let turns: Vec<_> = (1..=10).map(|turn| (&BRANCH, turn < 10)).collect();
    assert_eq!(cycles(&turns), 10 + 9 * 3 + 2 * 50);
}

/// Each LCP pushes that many words, and each GPE pops that many.
struct Words(usize, usize);

impl Kernel for Words {
    async fn gpe<P: Probe>(&self, core: &mut Core<'_, P>) {
        for _ in 0..self.1 {
            core.pop(Queue::work(core.id())).await;
        }
    }

    async fn lcp<P: Probe>(&self, core: &mut Core<'_, P>) {
        for _ in 0..self.0 {
            core.push(Queue::work(core.tile_gpes().start), 0).await;
        }
    }
}

#[test]
fn a_word_is_popped_at_the_first_poll_after_its_push() {
    let mut machine = Machine::new(&config("gem5-simple", "queue.poll_cycles=10 queue.latency=5"), 1).unwrap();
    Device::simulated(&mut machine).launch(&Words(1, 1)).unwrap();
    assert_eq!(machine.phases()[0].counts.cycles, 1 + 10 + 5);
}

#[test]
fn a_deadlock_says_who_waits_for_whom() {
    let message = |kernel: Words| {
        let mut machine = Machine::new(&config("transmuter", ""), 1).unwrap();
        Device::simulated(&mut machine).launch(&kernel).unwrap_err().to_string()
    };
    assert_eq!(message(Words(1, 2)), "the kernel deadlocks: GPE 0 waits for LCP 0 to push to work queue 0");
    assert_eq!(message(Words(9, 1)), "the kernel deadlocks: LCP 0 waits for GPE 0 to pop from work queue 0");
    assert_eq!(Device::native().launch(&Words(1, 2)).unwrap_err().to_string(), message(Words(1, 2)));
}

struct Dirty(Array<u32>);

impl Kernel for Dirty {
    async fn gpe<P: Probe>(&self, core: &mut Core<'_, P>) {
        blocks! { STORE { Store } }
        self.0.range().for_each(|i| core.store(&STORE, &self.0, i, 1));
    }
}

#[test]
fn a_change_of_mode_writes_every_dirty_line_to_memory() {
    let mut machine = Machine::new(&config("transmuter", ""), 1).unwrap();
    let mut device = Device::simulated(&mut machine);
    let kernel = Dirty(device.array("words", 16 * 40));
    device.launch(&kernel).unwrap();
    device.begin_phase("change");
    device.reconfigure(Mode::Private, Mode::Shared).unwrap();
    assert!(device.reconfigure(Mode::Perfect, Mode::Shared).unwrap_err().to_string().contains("cannot change"));
    let change = machine.phases()[1].counts;
    assert_eq!((change.l1.write_backs_out, change.memory.writes), (40, 40));
    // Ten lines go through each L2 bank at 5 cycles each, and then to memory.
    assert!((9 * 5 + 103 + 10..300).contains(&change.cycles), "{change:?}");
}
