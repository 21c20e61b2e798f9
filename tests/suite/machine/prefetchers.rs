//! Prefetchers and their queues, on one core.

use tilesim::machine::{Config, Counts, Demand, Found, Prefetcher};

use super::load;
use crate::support::{Touch, config, play};

/// Loads of `count` lines, `stride` apart, with `gap` instructions before each.
fn walk(keys: &str, count: usize, stride: usize, gap: usize) -> Counts {
    play(&config("transmuter", keys), &[(0..count).map(|n| Touch { gap, ..load(n * stride) }).collect()]).counts
}

#[test]
fn prefetchers_hide_the_misses_of_the_strides_that_they_follow_at_either_level() {
    for level in ["l1", "l2"] {
        let counts = |prefetcher: &str, stride, gap| {
            let counts = walk(&format!("{level}.prefetcher={prefetcher} {level}.prefetch_degree=1"), 100, stride, gap);
            let (cache, prefetches) =
                if level == "l1" { (counts.l1, counts.prefetches) } else { (counts.l2, counts.l2_prefetches) };
            (cache.misses, prefetches.useful, prefetches.late, prefetches.useless)
        };
        assert_eq!(counts("none", 1, 200), (100, 0, 0, 0));
        assert_eq!(counts("next-line", 1, 200), (1, 99, 0, 1));
        assert_eq!(counts("next-line", 3, 200), (100, 0, 0, 100));
        assert_eq!(counts("stride", 3, 200), (3, 97, 0, 1));
        let (misses, useful, late, _) = counts("stride", 3, 0);
        assert!(misses == 3 && useful + late == 97 && late > 40);
    }
}

#[test]
fn prefetches_wait_for_mshrs_and_a_full_queue_drops_its_oldest() {
    let keys = "l1.banks=1 l1.mshrs=4 l1.prefetcher=next-line l1.prefetch_degree=20";
    let outcome = |queue: usize| {
        let prefetches = walk(&format!("{keys} l1.prefetch_queue={queue}"), 1, 1, 0).prefetches;
        (prefetches.issued, prefetches.dropped)
    };
    assert_eq!((outcome(32), outcome(8)), ((20, 0), (8, 12)));

    let script = [vec![load(0), Touch { gap: 2000, ..load(13) }]];
    assert_eq!(play(&config("transmuter", &format!("{keys} l1.prefetch_queue=8")), &script).counts.l1.hits, 1);
}

#[test]
fn a_demand_miss_goes_ahead_of_queued_prefetches() {
    let cycles = |prefetcher: &str| {
        walk(&format!("l1.banks=1 l1.mshrs=4 l1.prefetch_degree=20 l1.prefetcher={prefetcher}"), 10, 1000, 0).cycles
    };
    // Only the return path and the channels are shared, for a few cycles a miss.
    assert!((cycles("none")..cycles("none") + 10 * 10).contains(&cycles("next-line")));
}

/// Fetches the other line of an aligned pair.
struct Buddy;

impl Prefetcher for Buddy {
    fn observe(&mut self, demand: &Demand, wanted: &mut Vec<u64>) {
        wanted.extend((demand.found == Found::Nothing).then_some(demand.address ^ 64));
    }

    fn bits(&self) -> usize {
        0
    }
}

#[test]
fn another_crate_can_add_a_prefetcher() {
    // The manual lists the names that are known when it is first made, and another test holds it to the docs.
    Config::keys();
    crate::support::registry().add_prefetcher("buddy", |_| Buddy);
    let counts = walk("l1.prefetcher=Buddy", 100, 1, 200);
    assert_eq!((counts.l1.misses, counts.prefetches.useful), (50, 50));
}
