//! Replacement, mapping and prefetching on one core.

use rand::RngExt;

use super::{load, random_script};
use crate::support::{Touch, cases, config, play};

/// Each set is a list with its next victim first.
fn plain_misses(script: &[Touch], set_of: impl Fn(usize) -> (usize, usize), ways: usize, is_lru: bool) -> (u64, u64) {
    let (mut sets, mut misses, mut write_backs) = (std::collections::HashMap::<_, Vec<(usize, bool)>>::new(), 0, 0);
    for touch in script {
        let line = ((1 << 30) + touch.offset) / 64;
        let set = sets.entry(set_of(line)).or_default();
        match set.iter().position(|&(other, _)| other == line) {
            Some(way) => {
                set[way].1 |= touch.stores;
                if is_lru {
                    set[way..].rotate_left(1);
                }
            }
            None => {
                misses += 1;
                write_backs += u64::from(set.len() == ways && set.remove(0).1);
                set.push((line, touch.stores));
            }
        }
    }
    (misses, write_backs)
}

#[test]
fn any_shape_misses_as_a_plain_cache_does() {
    cases(200, |random| {
        let (banks, sets, ways) = (random.random_range(1..8), random.random_range(2..8), random.random_range(1..6));
        let (is_xor, is_lru, script) = (random.random(), random.random(), random_script(random));
        let keys = format!(
            "l1.banks={banks} l1.bank_size={} l1.ways={ways} l1.mapping={} l1.replacement={}",
            64 * sets * ways,
            if is_xor { "xor" } else { "interleaved" },
            if is_lru { "lru" } else { "fifo" },
        );
        let set_of =
            |n: usize| if is_xor { ((n ^ (n / sets)) % banks, n % sets) } else { (n % banks, n / banks % sets) };
        let expected = plain_misses(&script, set_of, ways, is_lru);
        let l1 = play(&config("transmuter", &keys), &[script]).counts.l1;
        assert_eq!((l1.misses, l1.write_backs_out), expected, "{keys}");
    });
}

#[test]
fn random_replacement_keeps_part_of_a_loop_that_lru_loses() {
    let script = [(0..5000).map(|n| load(n % 5)).collect()];
    let hits = |keys: &str| {
        play(&config("transmuter", &format!("l1.banks=1 l1.bank_size=256 {keys}")), &script).counts.l1.hits
    };
    assert_eq!(hits("l1.replacement=lru"), 0);
    // The victim is needed again after 1 to 4 accesses, so one in 2.5 misses.
    assert!((2900..3100).contains(&hits("l1.replacement=random")));
}

#[test]
fn prefetchers_hide_the_misses_of_the_strides_that_they_follow() {
    let counts = |prefetcher: &str, stride: usize, gap| {
        let script = (0..100).map(|n| Touch { gap, ..load(n * stride) }).collect();
        let counts =
            play(&config("transmuter", &format!("l1.prefetcher={prefetcher} l1.prefetch_degree=1")), &[script]).counts;
        (counts.l1.misses, counts.prefetches.useful, counts.prefetches.late, counts.prefetches.useless)
    };
    assert_eq!(counts("none", 1, 200), (100, 0, 0, 0));
    assert_eq!(counts("next-line", 1, 200), (1, 99, 0, 1));
    assert_eq!(counts("next-line", 3, 200), (100, 0, 0, 100));
    assert_eq!(counts("stride", 3, 200), (3, 97, 0, 1));
    let (misses, useful, late, _) = counts("stride", 3, 0);
    assert!(misses == 3 && useful + late == 97 && late > 40);
}
