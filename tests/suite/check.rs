//! The stale-read checker. That the built-in kernels pass it in every mode is part of `kernels`.

use tilesim::machine::Machine;
use tilesim::program::legacy::{Array, Checker, Core, Device, Kernel, Probe, blocks};

use crate::support::config;

blocks! {
    LOAD { Load }
    STORE { Store }
}

#[derive(Clone, Copy)]
enum Step {
    Write(usize),
    Read(usize),
    Publish,
    Acquire,
    Hold,
    Meet,
}

use Step::*;

/// What the first and the last GPE do. All cores take part in a meeting.
struct Pair<'a>([&'a [Step]; 2], Array<u32>);

impl Kernel for Pair<'_> {
    async fn gpe<P: Probe>(&self, core: &mut Core<'_, P>) {
        let (words, id) = (&self.1, core.id());
        for &step in self.0[usize::from(id > 0)] {
            match step {
                Meet => core.meet_all().await,
                _ if id > 0 && id + 1 < core.target().gpes => {}
                Write(i) => core.store(&STORE, words, i, 1),
                Read(i) => _ = core.load(&LOAD, words, i),
                Publish => core.publish(words, words.range()).await,
                Acquire => core.acquire(words, words.range()).await,
                Hold => _ = core.hold(&[words.reading(words.range())]).await,
            }
        }
    }

    async fn lcp<P: Probe>(&self, core: &mut Core<'_, P>) {
        for _ in self.0[0].iter().filter(|step| matches!(step, Meet)) {
            core.meet_all().await;
        }
    }
}

fn check(preset: &str, gpes: usize, first: &[Step], last: &[Step]) -> String {
    let mut machine = Machine::new(&config(preset, ""), gpes).unwrap();
    let mut checker = Checker::new(&mut machine);
    let mut device = Device::simulated(&mut checker);
    let kernel = Pair([first, last], device.array("words", 32));
    device.launch(&kernel).map_or_else(|error| error.to_string(), |()| "passes".into())
}

#[test]
fn a_handover_between_caches_fails_without_any_one_of_its_steps() {
    for (preset, gpes) in [("transmuter", 17), ("private-l1", 2), ("private", 40), ("scratchpad", 3)] {
        let (reader, says) = (format!("GPE {}", gpes - 1), |first, last, words: &str| {
            let message = check(preset, gpes, first, last);
            assert!(message.contains(words), "{preset}: `{message}` lacks `{words}`");
        });
        says(&[Write(5), Publish, Meet], &[Meet, Acquire, Read(5)], "passes");
        says(
            &[Write(5), Meet],
            &[Meet, Acquire, Read(5)],
            &format!("{reader} reads words[5], which GPE 0 wrote and has not published"),
        );
        says(&[Write(5), Publish, Meet], &[Meet, Read(5)], "has not acquired");
        says(&[Write(5), Publish, Meet], &[Acquire, Meet, Read(5)], "has not acquired");
        says(&[Publish, Write(5), Meet], &[Meet, Acquire, Read(5)], "has not published");
        // However the caches happen to stand, nothing makes these flushes come first.
        says(&[Write(5), Meet, Publish], &[Meet, Acquire, Read(5)], "has not published");
        says(&[Write(5), Publish], &[Acquire, Read(5)], "no queue or barrier");
        says(&[Acquire, Read(5)], &[Write(5), Publish], "no queue or barrier");
    }
}

#[test]
fn two_caches_may_not_write_one_line_at_once() {
    assert!(
        check("private-l1", 2, &[Write(0)], &[Write(1)]).contains("GPE 1 writes words[1] in a line that GPE 0 wrote")
    );
    assert_eq!(check("private-l1", 2, &[Write(0)], &[Write(16)]), "passes");
    assert_eq!(check("private-l1", 2, &[Write(0), Publish, Meet], &[Meet, Acquire, Write(1)]), "passes");
}

#[test]
fn one_shared_cache_needs_no_flush_but_still_needs_an_order() {
    assert_eq!(check("transmuter", 16, &[Write(0), Meet], &[Write(1), Meet, Read(0)]), "passes");
    assert!(check("transmuter", 16, &[Write(0)], &[Read(0)]).contains("no queue or barrier"));
}

#[test]
fn a_scratchpad_holds_what_was_there_when_it_was_filled() {
    assert_eq!(check("scratchpad", 2, &[Write(5), Publish, Meet], &[Meet, Acquire, Hold, Read(5)]), "passes");
    assert!(
        check("scratchpad", 2, &[Write(5), Publish, Meet], &[Hold, Meet, Acquire, Read(5)])
            .contains("has not acquired")
    );
    assert!(check("scratchpad", 2, &[Hold, Write(5)], &[]).contains("held it for reading only"));
}
