//! Keeps a thread that waits in a loop from seeing another's store too early or too late.
//!
//! Plain loads and stores are made as soon as their core has run ahead to them. The executor knows the usual polling
//! loops by their code. Others, with a call or a counter in them, are found here: a core repeats the same accesses
//! until another stores to one of those words. From then on that load and that store wait for their turn.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use super::Process;
use crate::program::{Action, Chunk, Class, CoreId, Cycle, Site, Step};
use crate::riscv::{Instruction, Op};

/// The most steps in one round of a polling loop.
const LONGEST_ROUND: usize = 16;
/// A core repeats itself once this many rounds have been alike.
const ROUNDS: usize = 3;
/// Words are followed up to this many.
const MOST_POLLED: usize = 1 << 16;

#[derive(Default)]
pub struct Polls {
    /// By address.
    words: FxHashMap<u64, PolledWord>,
    /// By core: its last steps, the latest first.
    recent: Vec<VecDeque<Step>>,
}

#[derive(Default)]
struct PolledWord {
    /// The earliest cycle at which its last store can have happened.
    stored_at: Cycle,
    /// The last core that has read it round after round.
    reader: Option<CoreId>,
}

impl Polls {
    /// Notes the words that `core` reads round after round.
    fn note_loads(&mut self, core: CoreId, steps: &[Step]) {
        let recent = &mut self.recent[core];
        steps[steps.len().saturating_sub(ROUNDS * LONGEST_ROUND)..].iter().for_each(|&step| recent.push_front(step));
        recent.truncate(ROUNDS * LONGEST_ROUND);
        for load in repeated_loads(recent) {
            if self.words.len() < MOST_POLLED {
                self.words.entry(word_at(load.operand)).or_default().reader = Some(core);
            }
        }
    }

    /// Notes when `core`, from the cycle `now` on, stores to polled words. Returns the plain loads and stores by which
    /// it ends another core's wait.
    fn note_stores(&mut self, core: CoreId, steps: &[Step], mut now: Cycle) -> Vec<Site> {
        let mut sites = Vec::new();
        for step in steps {
            now += step.delay();
            if step.action().writes()
                && let Some(word) = self.words.get_mut(&word_at(step.operand))
            {
                if step.action() == Action::Store {
                    word.stored_at = now;
                }
                let Some(reader) = word.reader.filter(|&reader| reader != core) else { continue };
                let polls = repeated_loads(&self.recent[reader]).filter(|load| load.operand == step.operand);
                let is_plain = |access: &&Step| matches!(access.action(), Action::Load | Action::Store);
                sites.extend(polls.flat_map(|load| [load, step]).filter(is_plain).map(|access| access.site()));
            }
        }
        sites
    }
}

/// The loads of the last round, if `recent` starts with rounds that are alike, but for those of words that it writes.
fn repeated_loads(recent: &VecDeque<Step>) -> impl Iterator<Item = &Step> {
    // A loop with a message in it waits by that, and not by its loads.
    let is_alike = |a: &Step, b: &Step| a.operand == b.operand && a.site() == b.site() && !a.action().is_message();
    let repeats = |&length: &usize| (length..ROUNDS * length).all(|n| is_alike(&recent[n], &recent[n - length]));
    let round = recent.range(..(1..=recent.len() / ROUNDS).find(repeats).unwrap_or(0));
    round.clone().filter(move |load| {
        matches!(load.action(), Action::Load | Action::Poll)
            && !round.clone().any(|step| step.action().writes() && step.operand == load.operand)
    })
}

fn word_at(address: u64) -> u64 {
    address & !3
}

impl Process {
    /// Looks at a chunk that `core` has just filled.
    pub(super) fn watch_for_polls(&mut self, core: CoreId, chunk: &Chunk) {
        if self.options.is_lockstep || !self.executors.current().settings().has_threads {
            return;
        }
        self.polls.recent.resize(self.threads.len(), VecDeque::new());
        if !self.polls.words.is_empty() {
            let sites = self.polls.note_stores(core, &chunk.steps, self.now);
            sites.into_iter().for_each(|site| self.executors.order_access_at(site));
        }
        self.polls.note_loads(core, &chunk.steps);
    }

    /// How much longer a poll must go on so as not to see a plain store before its time.
    pub(super) fn cycles_too_early(&mut self, core: CoreId, instruction: &Instruction) -> Cycle {
        let is_poll = instruction.class() == Class::Load
            && !matches!(instruction.op, Op::Special(_))
            && !self.options.is_lockstep;
        if !is_poll || self.polls.words.len() >= MOST_POLLED {
            return 0;
        }
        let word = self.polls.words.entry(word_at(self.threads[core].hart.address_of(instruction))).or_default();
        word.stored_at.saturating_sub(self.now)
    }
}
