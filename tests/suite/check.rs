//! The stale-read checker. That the built-in kernels pass it in every mode is part of `kernels`.

use rand::RngExt;
use tilesim::machine::Machine;
use tilesim::program::Strictness::{self, BetweenViews, Strict};
use tilesim::program::{Action, Checker, Mode, Timer, Topology};

use crate::script::{Line, WORDS, run_script};
use crate::support::{Scratch, cases, config};

#[derive(Clone, Copy)]
enum Do {
    /// On a word.
    Write(u64),
    Read(u64),
    Poll(u64),
    Atomic(u64),
    /// On some bytes from an offset.
    WriteBytes(u64, u8),
    ReadBytes(u64, u8),
    /// On the first two lines.
    Flush,
    Invalidate,
    CopyIn,
    CopyOut,
    Discard,
    /// On a word of the synchronisation scratchpad.
    Release(u64),
    Acquire(u64),
    /// Long enough for the other core to get ahead.
    Pause,
    /// All cores take part.
    Barrier,
}

use Do::*;

const INCOHERENT: [(&str, usize); 4] = [("transmuter", 17), ("private-l1", 2), ("private", 40), ("scratchpad", 3)];

fn lines(topology: Topology, core: usize, what: Do) -> Vec<Line> {
    let one = |action, operand| vec![Line::step(action, operand)];
    let bytes = |action, offset, size| vec![Line { size, ..Line::step(action, WORDS + offset) }];
    let each_line = |action| vec![Line::step(action, WORDS), Line::step(action, WORDS + 64)];
    let each_gpe = |action, queue| {
        topology.gpes_of(topology.tile_of(core)).map(move |gpe| Line::step(action, 2 * gpe as u64 + queue))
    };
    match what {
        Write(word) => one(Action::Store, WORDS + 4 * word),
        Read(word) => one(Action::Load, WORDS + 4 * word),
        Poll(word) => one(Action::Poll, WORDS + 4 * word),
        Atomic(word) => one(Action::Atomic, WORDS + 4 * word),
        WriteBytes(offset, size) => bytes(Action::Store, offset, size),
        ReadBytes(offset, size) => bytes(Action::Load, offset, size),
        Flush => each_line(Action::Flush),
        Invalidate => each_line(Action::Invalidate),
        CopyIn => each_line(Action::CopyIn),
        CopyOut => each_line(Action::CopyOut),
        Discard => one(Action::Discard, 0),
        Release(word) => one(Action::SyncStore, word),
        Acquire(word) => one(Action::SyncLoad, word),
        Pause => [vec![Line::gap(); 3000], one(Action::SyncLoad, 999)].concat(),
        Barrier if core < topology.gpes => {
            [one(Action::Push, 2 * core as u64 + 1), one(Action::Pop, 2 * core as u64)].concat()
        }
        Barrier => each_gpe(Action::Pop, 1).chain(one(Action::Barrier, 0)).chain(each_gpe(Action::Push, 0)).collect(),
    }
}

/// Runs one list on the first GPE and another on the last, and says how that went.
fn run(checker: &mut Checker, phase: Option<&'static str>, first: &[Do], last: &[Do]) -> String {
    let (topology, barriers) = (checker.topology(), first.iter().copied().filter(|what| matches!(what, Barrier)));
    let script = |core| {
        let list: Vec<_> = match core {
            0 => first.into(),
            _ if core + 1 == topology.gpes => last.into(),
            _ => barriers.clone().collect(),
        };
        list.into_iter().flat_map(|what| lines(topology, core, what)).collect()
    };
    let waits = run_script(checker, phase, &(0..topology.cores()).map(script).collect::<Vec<_>>());
    waits.map(|waits| assert_eq!(waits, [])).map_or_else(|error| error.to_string(), |()| "passes".into())
}

/// Checks that the result of a pair of lists has some words.
fn judge(strictness: Strictness, preset: &str, keys: &str, gpes: usize) -> impl Fn(&[Do], &[Do], &str) + use<> {
    let (config, name) = (config(preset, keys), format!("{preset} {keys} {strictness:?}"));
    move |first, last, words| {
        let mut machine = Machine::new(&config, gpes).unwrap();
        let message = run(&mut Checker::new(&mut machine, strictness), Some("test"), first, last);
        assert!(message.contains(words), "{name}: `{message}` lacks `{words}`");
    }
}

#[test]
fn a_handover_between_caches_fails_without_any_one_of_its_steps() {
    let strict = INCOHERENT.map(|machine| (Strict, machine));
    for (strictness, (preset, gpes)) in
        strict.into_iter().chain(INCOHERENT[..3].iter().map(|&machine| (BetweenViews, machine)))
    {
        let says = judge(strictness, preset, "", gpes);
        says(&[Write(5), Flush, Barrier], &[Barrier, Invalidate, Read(5)], "passes");
        says(
            &[Write(5), Barrier],
            &[Barrier, Invalidate, Read(5)],
            &format!("GPE {} reads words[5], which GPE 0 wrote and has not flushed", gpes - 1),
        );
        says(&[Write(5), Flush, Barrier], &[Barrier, Read(5)], "has not invalidated");
        says(&[Write(5), Flush, Barrier], &[Invalidate, Barrier, Read(5)], "has not invalidated");
        says(&[Flush, Write(5), Barrier], &[Barrier, Invalidate, Read(5)], "has not flushed");
        // However the caches happen to stand, nothing makes these flushes come first.
        says(&[Write(5), Barrier, Flush], &[Barrier, Invalidate, Read(5)], "has not flushed");
        says(&[Write(5), Flush], &[Invalidate, Read(5)], "no queue or barrier");
        says(&[Invalidate, Read(5)], &[Write(5), Flush], "no queue or barrier");
    }
}

#[test]
fn two_caches_may_not_write_one_line_at_once() {
    for strictness in [Strict, BetweenViews] {
        let says = judge(strictness, "private-l1", "", 2);
        says(&[Write(0)], &[Write(1)], "GPE 1 writes words[1] in a line that GPE 0 wrote");
        says(&[Write(0)], &[Write(16)], "passes");
        says(&[Write(0), Flush, Barrier], &[Barrier, Invalidate, Write(1)], "passes");
        judge(strictness, "private-l1", "line_size=128", 2)(&[Write(0)], &[Write(16)], "both may hold it dirty");
        judge(strictness, "private-l1", "line_size=16", 2)(&[Write(0)], &[Write(4)], "passes");
    }
}

#[test]
fn one_shared_cache_needs_no_flush_but_still_needs_an_order() {
    let says = judge(Strict, "transmuter", "", 16);
    says(&[Write(0), Barrier], &[Write(1), Barrier, Read(0)], "passes");
    says(&[Write(0)], &[Read(0)], "no queue or barrier");
    judge(BetweenViews, "transmuter", "", 16)(&[Write(0)], &[Read(0), Write(0)], "passes");
}

#[test]
fn accesses_race_exactly_where_their_bytes_overlap() {
    let says = judge(Strict, "transmuter", "", 2);
    cases(200, |random| {
        let [(a, a_size), (b, b_size)] =
            [(); 2].map(|()| (random.random_range(54..70), 1 << random.random_range(0..4)));
        let overlap = a < b + u64::from(b_size) && b < a + u64::from(a_size);
        let (write, other) =
            (WriteBytes(a, a_size), [ReadBytes(b, b_size), WriteBytes(b, b_size)][random.random_range(0..2)]);
        says(&[write], &[other], if overlap { "no queue or barrier" } else { "passes" });
        says(&[other], &[write], if overlap { "no queue or barrier" } else { "passes" });
    });
}

#[test]
fn a_scratchpad_holds_what_was_there_when_it_was_filled() {
    for strictness in [Strict, BetweenViews] {
        let says = judge(strictness, "scratchpad", "", 2);
        says(&[Write(5), Flush, Barrier], &[Barrier, Invalidate, CopyIn, Read(5)], "passes");
        says(&[Write(5), Flush, Barrier], &[CopyIn, Barrier, Invalidate, Read(5)], "may have made before GPE 0 wrote");
        says(&[CopyIn, Write(5), Flush, Barrier], &[Barrier, Invalidate, Read(5)], "has not copied out");
        says(&[CopyIn, Write(5), CopyOut, Flush, Barrier], &[Barrier, Invalidate, Read(5)], "passes");
        says(&[CopyIn, Write(5), CopyOut], &[Write(6)], "both may hold it dirty");
    }
    judge(Strict, "scratchpad", "", 2)(&[CopyIn, Write(5), Discard], &[], "words[5] and has not copied it out");

    // By default, temporaries may stay in a scratchpad, and a shared L2 needs no flush.
    let says = judge(BetweenViews, "scratchpad", "", 2);
    says(&[CopyIn, Write(5), Read(5), Discard], &[], "passes");
    says(&[CopyIn, Write(5), Discard, Read(5)], &[], "never copied out");
    says(&[CopyIn, Write(5), Discard, Write(5), Read(5)], &[], "passes");
    says(&[CopyIn, Write(5), CopyOut, Write(40), Barrier], &[Write(41), Barrier, CopyIn, Read(5), Read(40)], "passes");
}

#[test]
fn a_word_of_the_synchronisation_scratchpad_orders_those_who_use_it() {
    for (preset, gpes) in INCOHERENT {
        let says = judge(Strict, preset, "", gpes);
        says(&[Write(5), Flush, Release(3)], &[Pause, Acquire(3), Invalidate, Read(5)], "passes");
        says(&[Write(5), Flush, Release(3)], &[Pause, Acquire(4), Invalidate, Read(5)], "no queue or barrier");
        says(&[Write(5), Release(3), Flush], &[Pause, Acquire(3), Invalidate, Read(5)], "has not flushed");
        says(&[Write(5), Flush, Release(3)], &[Pause, Invalidate, Acquire(3), Read(5)], "has not invalidated");
        says(&[Pause, Write(5), Flush, Release(3)], &[Acquire(3), Pause, Pause, Invalidate, Read(5)], "no queue or");
    }
}

#[test]
fn atomics_and_polls_order_cores_only_where_they_share_every_cache() {
    let says = judge(Strict, "transmuter", "", 2);
    says(&[Write(5), Atomic(40)], &[Pause, Atomic(40), Read(5)], "passes");
    says(&[Write(5), Write(40)], &[Pause, Poll(40), Read(5)], "passes");
    says(&[Write(5), Atomic(40)], &[Pause, Atomic(41), Read(5)], "words[5], which GPE 0 writes");
    says(&[Atomic(40), Write(5)], &[Pause, Atomic(40), Read(5)], "words[5], which GPE 0 writes");

    let says = judge(BetweenViews, "transmuter", "", 17);
    says(&[Atomic(40)], &[Atomic(40)], "words[40] for an atomic or a poll");
    says(&[Write(40), Flush], &[Pause, Poll(40)], "words[40] for an atomic or a poll");
    says(&[Pause, Write(40), Flush], &[Poll(40)], "words[40] for an atomic or a poll");
    says(&[Atomic(5), Flush, Barrier], &[Barrier, Invalidate, Atomic(5)], "passes");
    says(&[Poll(40)], &[Poll(40)], "passes");
}

#[test]
fn a_store_stays_hidden_from_one_run_to_the_next_unless_it_could_have_been_flushed() {
    let after = |between: fn(&mut Checker)| {
        let mut machine = Machine::new(&config("private-l1", ""), 2).unwrap();
        let mut checker = Checker::new(&mut machine, Strict);
        assert_eq!(run(&mut checker, Some("write"), &[Write(5)], &[]), "passes");
        between(&mut checker);
        run(&mut checker, Some("read"), &[], &[Read(5)])
    };
    assert!(
        after(|_| {}).contains("in the phase `read`:\n  GPE 1 reads words[5], which GPE 0 wrote and has not flushed")
    );
    assert_eq!(after(|checker| checker.reconfigure(None, Mode::Private, Mode::Shared).unwrap()), "passes");
    assert_eq!(after(|checker| _ = run(checker, None, &[Flush, Barrier], &[Barrier, Invalidate])), "passes");
}

const HANDOVER: &str = r#"#include <stdio.h>
#include <string.h>
#include <tilesim.h>
_Alignas(64) volatile long table[8], sum[8];
static const char *skip;
static void work(void *unused) {
    (void)unused;
    if (tilesim_core() == 0) {
        table[3] = 42;
        if (strcmp(skip, "flush")) tilesim_flush((void *)table, sizeof table);
        tilesim_sync_store(7, 1);
    } else if (tilesim_core() == tilesim_gpes() - 1) {
        while (!tilesim_sync_load(7)) {}
        if (strcmp(skip, "invalidate")) tilesim_invalidate((void *)table, sizeof table);
        sum[0] = table[3];
    }
}
int main(int count, char **arguments) {
    skip = arguments[count - 1];
    tilesim_launch(work, NULL, NULL);
    printf("%ld\n", sum[0]);
}
"#;

#[test]
#[ignore = "needs a cross compiler"]
fn a_program_is_checked_by_default_and_told_its_lines() {
    let scratch = Scratch::new();
    scratch.write("handover.c", HANDOVER);
    scratch.output("cc handover.c -o handover");
    for passing in [
        "./handover nothing",
        "--gpes 16 ./handover flush",
        "--no-check ./handover flush",
        "--untimed ./handover flush",
    ] {
        assert_eq!(scratch.output(&format!("exec {passing}")), "42\n");
    }
    for (skipped, words) in [("flush", "wrote and has not flushed"), ("invalidate", "flushed, and has not invalidated")]
    {
        let (code, out, errors) = scratch.run(&format!("exec ./handover {skipped}"));
        assert_eq!((code, out.as_str()), (1, ""));
        assert!(errors.contains(&format!("GPE 63 reads byte 24 of `table`, which GPE 0 {words}")), "{errors}");
        assert!(errors.contains("in work (handover.c:15); written in work (handover.c:9)"), "{errors}");
    }
}

/// Each tile counts under a spin lock, and its first GPE hands the count to GPE 5.
const COUNT: &str = r#"#include <stdatomic.h>
#include <stdio.h>
#include <tilesim.h>
static struct { _Alignas(64) atomic_int lock; atomic_size_t arrived; long count; } tiles[4];
static _Alignas(64) long total[8];
static void work(void *unused) {
    (void)unused;
    __typeof__(*tiles) *own = &tiles[tilesim_tile()];
    for (int round = 0; round < 5; round++) {
        for (int free = 0; !atomic_compare_exchange_weak(&own->lock, &free, 1);) free = 0;
        own->count++;
        atomic_store(&own->lock, 0);
    }
    atomic_fetch_add(&own->arrived, 1);
    if (tilesim_core() == tilesim_first_gpe()) {
        while (atomic_load(&own->arrived) < 16) {}
        tilesim_flush(own, sizeof *own);
        tilesim_sync_add(0, 1);
    } else if (tilesim_core() == 5) {
        while (tilesim_sync_load(0) < 4) {}
        tilesim_invalidate(tiles, sizeof tiles);
        for (int tile = 0; tile < 4; tile++) total[0] += tiles[tile].count;
    }
}
int main(void) {
    tilesim_launch(work, NULL, NULL);
    printf("%ld\n", total[0]);
}
"#;

#[test]
#[ignore = "needs a cross compiler"]
fn locks_within_a_tile_pass_however_they_are_compiled() {
    let scratch = Scratch::new();
    scratch.write("count.c", COUNT);
    for level in ["-O0", "-O2"] {
        scratch.output(&format!("cc count.c -o count {level}"));
        for options in ["", "--lockstep"] {
            assert_eq!(scratch.output(&format!("exec {options} ./count")), "320\n");
        }
        let (code, _, errors) = scratch.run("exec --hw private-l1 ./count");
        assert!(code == 1 && errors.contains("of `tiles` for an atomic or a poll"), "{errors}");
    }
}
