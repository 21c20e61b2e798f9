//! Replacement and mapping on one core.

use std::collections::HashMap;

use rand::RngExt;
use rand::seq::IndexedRandom;
use tilesim::machine::{Config, Replacement, Slot};

use super::{load, random_script};
use crate::support::{Touch, cases, config, play};

#[derive(Clone, Copy)]
struct Way {
    line: usize,
    is_dirty: bool,
    arrived: usize,
    used: usize,
    /// SRRIP's re-reference prediction value.
    rrpv: usize,
}

/// Tree-PLRU with no tree: go on in the half that does not hold the latest use.
fn plru_victim(ways: &[Way]) -> usize {
    let (lower, upper) = ways.split_at(ways.len() / 2);
    let latest = |half: &[Way]| half.iter().map(|way| way.used).max();
    match lower {
        [] => 0,
        _ if latest(lower) < latest(upper) => plru_victim(lower),
        _ => lower.len() + plru_victim(upper),
    }
}

fn plain_victim(policy: &str, ways: &mut [Way]) -> usize {
    let least = |ways: &[Way], key: fn(&Way) -> usize| (0..ways.len()).min_by_key(|&way| key(&ways[way])).unwrap();
    match policy {
        "lru" => least(ways, |way| way.used),
        "fifo" => least(ways, |way| way.arrived),
        "most-recent" => least(ways, |way| !way.used),
        "tree-plru" => plru_victim(ways),
        _ => {
            let victim = least(ways, |way| 3 - way.rrpv);
            let ageing = 3 - ways[victim].rrpv;
            ways.iter_mut().for_each(|way| way.rrpv += ageing);
            victim
        }
    }
}

/// The misses and the write-backs.
fn plain_misses(script: &[Touch], set_of: impl Fn(usize) -> (usize, usize), ways: usize, policy: &str) -> (u64, u64) {
    let (mut sets, mut misses, mut write_backs) = (HashMap::<_, Vec<Way>>::new(), 0, 0);
    for (now, touch) in script.iter().enumerate() {
        let line = ((1 << 30) + touch.offset) / 64;
        let set = sets.entry(set_of(line)).or_default();
        if let Some(way) = set.iter_mut().find(|way| way.line == line) {
            *way = Way { is_dirty: way.is_dirty || touch.stores, used: now, rrpv: 0, ..*way };
            continue;
        }
        misses += 1;
        let new = Way { line, is_dirty: touch.stores, arrived: now, used: now, rrpv: 2 };
        if set.len() < ways {
            set.push(new);
        } else {
            let victim = plain_victim(policy, set);
            write_backs += u64::from(std::mem::replace(&mut set[victim], new).is_dirty);
        }
    }
    (misses, write_backs)
}

/// A policy from outside the crate, which knows only what it is told.
struct MostRecent(Vec<usize>);

impl Replacement for MostRecent {
    fn victim(&mut self, set: usize, _: &[Slot]) -> usize {
        self.0[set]
    }

    fn on_fill(&mut self, set: usize, way: usize) {
        self.0[set] = way;
    }

    fn on_hit(&mut self, set: usize, way: usize) {
        self.0[set] = way;
    }
}

#[test]
fn any_shape_and_policy_misses_as_a_plain_cache_does() {
    // The manual lists the names that are known when it is first made, and another test holds it to the docs.
    Config::keys();
    crate::support::registry().add_replacement("most-recent", |setup| MostRecent(vec![0; setup.sets]));
    cases(400, |random| {
        let (banks, sets, ways) = (random.random_range(1..5), random.random_range(2..6), random.random_range(1..10));
        let policy = *["lru", "fifo", "tree-plru", "srrip", "most-recent"].choose(random).unwrap();
        let (is_xor, script) = (random.random(), random_script(random));
        let keys = format!(
            "core.model=simple l1.banks={banks} l1.bank_size={} l1.ways={ways} l1.mapping={} l1.replacement={policy}",
            64 * sets * ways,
            if is_xor { "xor" } else { "interleaved" },
        );
        let set_of =
            |n: usize| if is_xor { ((n ^ (n / sets)) % banks, n % sets) } else { (n % banks, n / banks % sets) };
        let expected = plain_misses(&script, set_of, ways, policy);
        let l1 = play(&config("transmuter", &keys), &[script]).counts.l1;
        assert_eq!((l1.misses, l1.write_backs_out), expected, "{keys}");
    });
}

#[test]
fn srrip_keeps_lines_in_use_through_a_scan_that_lru_loses_them_to() {
    let script = [[0, 1, 0, 1, 10, 11, 12, 13, 0, 1].map(load).to_vec()];
    let hits = |policy: &str| {
        let keys = format!("l1.banks=1 l1.bank_size=256 l1.replacement={policy}");
        play(&config("transmuter", &keys), &script).counts.l1.hits
    };
    assert_eq!((hits("lru"), hits("srrip")), (2, 4));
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
