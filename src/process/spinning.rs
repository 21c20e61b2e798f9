//! Threads that wait by polling: when they see a store, and when they would wait for ever.

use rustc_hash::FxHashMap;

use super::{Process, State};
use crate::program::{Action, Chunk, Class, CoreId, Cycle, NEVER};
use crate::riscv::{Instruction, Op};

/// After this many polls with no progress anywhere, we look whether any is still possible.
const POLLS_UNTIL_CHECK: u64 = 1 << 18;
/// A thread that has come round to the same state this often is spinning.
const ROUNDS_TO_SPIN: u64 = 16;
/// Polled addresses are followed up to this many.
const MOST_POLLED: usize = 1 << 16;

#[derive(Default)]
pub struct Spinning {
    /// By each word that has been polled: the earliest cycle at which its last store can have happened.
    stored_at: FxHashMap<u64, Cycle>,
    /// Rises whenever any thread does something new.
    progress: u64,
    polls_since_progress: u64,
    /// By core.
    histories: Vec<History>,
}

#[derive(Clone, Copy, Default)]
struct History {
    /// Checksums of its registers at its last few stops.
    states: [u64; 4],
    /// How often it has stopped in one of those since the given progress.
    rounds: (u64, u64),
}

impl Spinning {
    pub fn note_progress(&mut self) {
        (self.progress, self.polls_since_progress) = (self.progress + 1, 0);
    }

    /// Whether it is time to look for a deadlock.
    #[inline(always)]
    pub fn has_lasted(&mut self) -> bool {
        let is_due = self.polls_since_progress >= POLLS_UNTIL_CHECK;
        self.polls_since_progress %= POLLS_UNTIL_CHECK;
        is_due
    }

    pub fn is_spinning(&self, core: CoreId) -> bool {
        self.histories
            .get(core)
            .is_some_and(|history| history.rounds.0 >= ROUNDS_TO_SPIN && history.rounds.1 == self.progress)
    }
}

impl Process {
    /// Looks at a chunk that `core` has just filled.
    pub(super) fn watch_for_spinning(&mut self, core: CoreId, chunk: &Chunk) {
        const LONGEST_ROUND: usize = 16;
        let (spinning, thread) = (&mut self.spinning, &self.threads[core]);
        if !spinning.stored_at.is_empty() {
            let mut cycle = self.now;
            for step in &chunk.steps {
                cycle += step.delay();
                if step.action_number() == Action::Store as usize {
                    spinning.stored_at.entry(step.operand & !3).and_modify(|stored_at| *stored_at = cycle);
                }
            }
        }

        let may_spin = matches!(thread.state, State::Pending(_))
            && chunk.steps.len() <= LONGEST_ROUND
            && chunk
                .steps
                .iter()
                .all(|step| !matches!(step.action(), Action::Store | Action::Push | Action::Pop | Action::Barrier));
        if !may_spin {
            return spinning.note_progress();
        }
        spinning.histories.resize(self.threads.len(), History::default());
        let (history, state) = (&mut spinning.histories[core], thread.hart.checksum());
        if history.states.contains(&state) {
            let (rounds, since) = history.rounds;
            history.rounds = (if since == spinning.progress { rounds + 1 } else { 1 }, spinning.progress);
            spinning.polls_since_progress += 1;
        } else {
            history.states = [state, history.states[0], history.states[1], history.states[2]];
            spinning.note_progress();
        }
    }

    /// A plain store is made as soon as its core has run ahead to it. This is how much longer a poll must go on so as
    /// not to see it before its time.
    pub(super) fn cycles_too_early(&mut self, core: CoreId, instruction: &Instruction) -> Cycle {
        let is_poll = instruction.class() == Class::Load
            && !matches!(instruction.op, Op::Special(_))
            && !self.options.is_lockstep;
        let stored_at = &mut self.spinning.stored_at;
        if !is_poll || stored_at.len() >= MOST_POLLED {
            return 0;
        }
        stored_at.entry(self.threads[core].hart.address_of(instruction) & !3).or_default().saturating_sub(self.now)
    }

    /// Whether every thread spins, or waits for one that does.
    pub(super) fn is_stuck(&self) -> bool {
        self.threads.iter().enumerate().all(|(core, thread)| match thread.state {
            State::Free | State::Joining => true,
            State::Asleep { deadline, .. } => deadline == NEVER,
            State::Pending(instruction) if matches!(instruction.class(), Class::Pop | Class::Barrier) => true,
            _ => self.spinning.is_spinning(core),
        })
    }
}
