//! The pipelined core against closed forms.

use rand::{RngExt, SeedableRng};
use tilesim::machine::Machine;
use tilesim::program::{Action, Class::*};

use crate::script::{Block, Line, WORDS, run_script};
use crate::support::{Random, config};

/// What a miss to memory adds to a hit on `gem5-minor`.
const MISS: u64 = 107;
const BRANCH: Block = &[(Branch, &[], None)];

fn cycles(keys: &str, lines: Vec<Line>) -> u64 {
    let mut machine = Machine::new(&config("gem5-minor", keys), 1).unwrap();
    run_script(&mut machine, Some("script"), &[lines]).unwrap();
    machine.phases()[0].counts.cycles
}

/// The cycles that `lines` take each further time, where every access hits.
fn steady_cycles(keys: &str, lines: &[Line]) -> f64 {
    let [short, long] = [100, 200].map(|times| cycles(&format!("l1.mode=perfect {keys}"), lines.repeat(times)));
    (long - short) as f64 / 100.0
}

fn access(action: Action, line: u64) -> Line {
    Line::step(action, WORDS + 64 * line)
}

#[test]
fn an_instruction_waits_only_for_what_it_needs() {
    let keys = "core.float_latency=5 core.divide_latency=13 core.sqrt_latency=17 core.multiply_latency=7 core.int_divide_latency=11";
    let each = |block: Block| steady_cycles(keys, &[Line::of(block, WORDS)]);
    assert_eq!(each(&[(Int, &[1], Some(1))]), 1.0);
    assert_eq!((each(&[(FloatMul, &[1], Some(2))]), each(&[(FloatMul, &[1], Some(1))])), (1.0, 5.0));
    assert_eq!((each(&[(IntMul, &[1], Some(2))]), each(&[(IntMul, &[1], Some(1))])), (1.0, 7.0));
    assert_eq!((each(&[(FloatDiv, &[1], Some(1))]), each(&[(FloatSqrt, &[1], Some(1))])), (13.0, 17.0));
    assert_eq!(each(&[(IntDiv, &[1], Some(2))]), 11.0);
}

#[test]
fn a_chain_of_loads_pays_the_hit_latency_and_others_hide_it() {
    let chained = [Line::of(&[(Load, &[1], Some(1))], WORDS)];
    assert_eq!(steady_cycles("", &chained), 1.0 + 3.0);
    assert_eq!(steady_cycles("core.load_use_penalty=2", &chained), 1.0 + 3.0 + 2.0);
    let among_others = [vec![Line::gap(); 7], vec![access(Action::Load, 0)]].concat();
    assert_eq!(steady_cycles("", &among_others), 8.0);
}

#[test]
fn independent_misses_overlap_as_far_as_the_core_has_room() {
    let misses = |keys: &str, block: Block, count: u64| {
        let loads = (0..count).map(|line| Line::of(block, WORDS + 64 * line));
        // The division keeps the first load from being the oldest instruction until the second has gone out.
        cycles(keys, [Line::of(&[(IntDiv, &[], None)], 0)].into_iter().chain(loads).collect()) / MISS
    };
    let (independent, chained): (Block, Block) = (&[(Load, &[], Some(1))], &[(Load, &[1], Some(1))]);
    assert_eq!((misses("", independent, 2), misses("", chained, 2)), (1, 2));
    assert_eq!(misses("core.outstanding=1", independent, 2), 2);
    assert_eq!((misses("core.outstanding=4", independent, 8), misses("core.outstanding=8", independent, 8)), (2, 1));
}

#[test]
fn a_store_that_misses_stops_the_core_only_without_a_buffer_or_at_a_fence() {
    let store_then =
        |keys: &str, next: Line| cycles(keys, [vec![access(Action::Store, 0), next], vec![Line::gap(); 200]].concat());
    assert_eq!(store_then("", Line::gap()), 202);
    assert_eq!(store_then("core.store_buffer=0", Line::gap()), 202 + MISS);
    assert!(store_then("", Line::of(&[(Fence, &[], None)], 0)) >= 200 + MISS);
}

#[test]
fn hits_go_on_under_a_miss() {
    let warm_up = [access(Action::Load, 1), access(Action::Store, 0)];
    let hits = [Line::gap(), Line::gap(), Line::gap(), access(Action::Load, 1)].repeat(50);
    let with = |keys| cycles(keys, [&warm_up[..], &hits].concat());
    assert!(with("") < 220 + MISS && with("core.outstanding=1") > 200 + 2 * MISS);
}

#[test]
fn a_taken_branch_leaves_a_gap_that_a_stall_hides() {
    let (taken, divide) = (Line::of(BRANCH, 1), Line::of(&[(IntDiv, &[], None)], 0));
    assert_eq!(steady_cycles("core.taken_penalty=3", &[taken]), 1.0 + 3.0);
    assert_eq!(steady_cycles("core.taken_penalty=3", &[divide, taken]), 9.0);
}

#[test]
fn a_pattern_of_branches_is_learnt_and_random_ones_are_not() {
    let keys = "core.taken_penalty=0 core.mispredict_penalty=100";
    assert_eq!(steady_cycles(keys, &[1, 1, 1, 1, 0, 1, 0].map(|taken| Line::of(BRANCH, taken))), 7.0);
    let mut random = Random::seed_from_u64(1);
    let mispredicted =
        (cycles(keys, (0..2000).map(|_| Line::of(BRANCH, random.random_range(0..2))).collect()) - 2000) / 100;
    assert!((900..1100).contains(&mispredicted), "{mispredicted}");
}
