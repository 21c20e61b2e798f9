//! What holds on any machine.

use rand::seq::IndexedRandom;
use tilesim::cloud::Source;
use tilesim::kernels::Stage;
use tilesim::machine::{Config, Counts, Phase};
use tilesim::program::Mode;
use tilesim::study::{Input, simulate as study};

use super::random_script;
use crate::support::{cases, config, grouped, play, random_cloud, random_machine, simulate};

fn assert_balanced(Phase { counts, stalls, .. }: &Phase, config: &Config) {
    let Counts { cycles, l1, l2, memory, prefetches, l2_prefetches, coherence, .. } = *counts;
    assert_eq!(l1.hits + l1.merged + l1.misses, l1.accesses);
    assert_eq!(l2.hits + l2.merged + l2.misses, l2.accesses);
    if config.l1.mode == Mode::Coherent {
        assert_eq!(l2.accesses + coherence.upgrades + coherence.transfers, coherence.requests);
        // A store that merges with a load's miss may have to ask again.
        assert!((0..=l1.merged).contains(&(coherence.requests - l1.misses - prefetches.issued)));
    } else {
        assert_eq!(l1.misses + prefetches.issued, l2.accesses);
    }
    assert_eq!(l1.write_backs_out, l2.write_backs_in);
    let passed_on = if config.l2.mode == Mode::Off { l2.stores } else { 0 };
    assert_eq!(
        (l2.misses + l2_prefetches.issued - passed_on, l2.write_backs_out + passed_on),
        (memory.reads, memory.writes)
    );
    for prefetches in [prefetches, l2_prefetches] {
        assert_eq!(prefetches.useful + prefetches.late + prefetches.useless, prefetches.issued);
    }
    assert!(stalls.iter().all(|core| core.total() == cycles));
}

#[test]
fn traffic_and_cycles_add_up_for_any_accesses() {
    cases(200, |random| {
        let (config, gpes) = random_machine(random);
        assert_balanced(&play(&config, &(0..gpes).map(|_| random_script(random)).collect::<Vec<_>>()), &config);
    });
}

#[test]
fn traffic_and_cycles_add_up_for_kernels() {
    cases(100, |random| {
        let ((config, gpes), points) = (random_machine(random), random_cloud(random, 600));
        let sampler = ["fps", "npdu", "pruned-fps", "voxel"].choose(random).unwrap();
        let (_, phases) =
            simulate(&config, gpes, &grouped(sampler, points.len().min(20), "kmeans:k=4,iterations=1"), &points);
        phases.iter().for_each(|phase| assert_balanced(phase, &config));
    });
}

const OLD_TRACE: &str = "traces/fps.trace.gz";

#[test]
fn every_key_changes_some_result() {
    let input = Input::load(&Source::default(), Some(1500), &Default::default()).unwrap();
    let stages = ["afps:m=3", "voxel"]
        .map(|sampler| Stage { group_mode: Some(Mode::Private), ..grouped(sampler, 24, "fpc:k=4") });
    let results = |keys: &str| {
        let base = "tiles=2 gpes_per_tile=4 l1.bank_size=512 l2.bank_size=2KiB l2.banks=4 l2.ports=2 l1.mshrs=3 l1.prefetcher=next-line \
                    l1.replacement=random l2.prefetcher=next-line memory.channel_gb_s=4";
        let config = config("transmuter", &format!("{base} {keys}"));
        stages.each_ref().map(|stage| {
            let run = study(&config, config.gpes(), &input, stage, &()).unwrap();
            // No kernel takes a root or divides integers.
            let mut counts = run.total.counts;
            (counts.activity.int_div, counts.activity.float_sqrt) = (1, 1);
            (run.total.counts, config.energy_estimate(&counts).map(|energy| energy.total), run.area_mm2)
        })
    };
    let usual = results("");
    let replayed =
        |keys| tilesim::study::replay(&config("gem5-simple", keys), &[OLD_TRACE.into()], false, &()).unwrap();
    assert!(replayed("").cost.total.counts.cycles < replayed("core.spill_latency=9").cost.total.counts.cycles);
    // Only compressed code meets the first key, and the tests of programs have some. Only old traces meet the second.
    // `pipelined` has the roots and divisions for the rest.
    let elsewhere = ["core.split_fetch_cycles", "core.spill_latency", "core.sqrt_latency", "core.int_divide_latency"];
    let is_met = |key: &String| !elsewhere.contains(&key.as_str());
    for key in Config::keys().into_iter().filter(is_met) {
        let name = key.rsplit('.').next().unwrap();
        let value = match name {
            "model" if key == "memory.model" => "hbm",
            "model" => "simple",
            "mode" => "private",
            "mapping" => "xor",
            "replacement" => "fifo",
            "prefetcher" => "stride",
            "line_size" => "32",
            "bank_size" => "8KiB",
            "ways" | "mshrs" | "depth" | "channels" | "prefetch_queue" | "outstanding" => "1",
            "banks" => "16",
            "store_buffer" => "0",
            "bandwidth_share" => "0.1",
            "divide_latency" | "mispredict_penalty" => "99",
            _ => "9",
        };
        let (before, after) = match name {
            "snoop_pj" | "snoop_filter_um2" => {
                (results("l1.mode=coherent"), results(&format!("l1.mode=coherent {key}=9")))
            }
            "depth" => (results("queue.poll_cycles=40"), results("queue.poll_cycles=40 queue.depth=1")),
            _ => (usual, results(&format!("{key}={value}"))),
        };
        // A key of the machine proper must change its timing, and not just its estimates.
        let is_cost = key.starts_with("energy.")
            || key.starts_with("area.")
            || ["_pj", "_mw", "_mm2", "_nm"].iter().any(|unit| key.ends_with(unit));
        assert!(if is_cost { before != after } else { before.map(|run| run.0) != after.map(|run| run.0) }, "{key}");
    }
}
