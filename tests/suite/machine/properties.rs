//! What holds on any machine.

use rand::seq::IndexedRandom;
use tilesim::machine::{Config, Counts, Phase};
use tilesim::program::Mode;

use super::random_script;
use crate::support::{cases, grouped, play, random_cloud, random_machine, simulate};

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
