//! Finds threads that would spin for ever.
//!
//! A thread spins if it comes round to the same registers again and again. It may still be counting in memory, so a
//! program is stuck only if its memory also comes round to what it was, while all its threads spin or wait.

use super::{Process, State};
use crate::program::{Class, CoreId, NEVER};

/// After this many instructions with no progress anywhere, we look whether any is still possible.
const INSTRUCTIONS_UNTIL_CHECK: u64 = 1 << 19;
/// An instruction takes about as long as hashing this many bytes.
const BYTES_PER_INSTRUCTION: u64 = 64;
/// A thread that has come round to the same state this often is spinning.
const ROUNDS_TO_SPIN: u64 = 16;
/// How many states of a thread, and of memory, are remembered.
const STATES: usize = 8;

#[derive(Default)]
pub struct Spinning {
    /// Rises whenever any thread does something new, and at each look at memory.
    epoch: u64,
    /// Since the last progress or check.
    instructions: u64,
    /// Hashes of memory since the last progress.
    memories: States,
    /// By core.
    histories: Vec<History>,
}

#[derive(Clone, Copy, Default)]
struct History {
    /// Hashes of its registers at its last stops.
    states: States,
    /// How often it has stopped in one of those during `epoch`.
    rounds: u64,
    epoch: u64,
}

/// The last few hashes that were new.
#[derive(Clone, Copy, Default)]
struct States([u64; STATES]);

impl States {
    /// Says whether `state` is new.
    fn insert(&mut self, state: u64) -> bool {
        let is_new = !self.0.contains(&state);
        if is_new {
            self.0.copy_within(..STATES - 1, 1);
            self.0[0] = state;
        }
        is_new
    }
}

impl Spinning {
    /// A thread has done or seen something that its registers and memory need not show.
    pub fn note_progress(&mut self) {
        (self.epoch, self.instructions, self.memories) = (self.epoch + 1, 0, States::default());
    }

    fn is_spinning(&self, core: CoreId) -> bool {
        self.histories.get(core).is_some_and(|history| history.rounds >= ROUNDS_TO_SPIN && history.epoch == self.epoch)
    }
}

impl Process {
    /// Looks at `core`, which has just run that many `instructions`.
    pub(super) fn watch_for_spinning(&mut self, core: CoreId, instructions: u64) {
        let spinning = &mut self.spinning;
        spinning.histories.resize(self.threads.len(), History::default());
        let history = &mut spinning.histories[core];
        if history.states.insert(self.threads[core].hart.checksum()) {
            return spinning.note_progress();
        }
        history.rounds = if history.epoch == spinning.epoch { history.rounds + 1 } else { 1 };
        history.epoch = spinning.epoch;
        spinning.instructions += instructions;
    }

    /// Whether the program will never get any further. It takes a while to say so.
    #[inline(always)]
    pub(super) fn is_stuck(&mut self) -> bool {
        let interval = INSTRUCTIONS_UNTIL_CHECK + self.memory.frames().len() as u64 / BYTES_PER_INSTRUCTION;
        self.spinning.instructions >= interval && self.repeats_itself()
    }

    #[cold]
    fn repeats_itself(&mut self) -> bool {
        self.spinning.instructions = 0;
        if !(0..self.threads.len()).all(|core| self.spins_or_waits(core)) {
            return false;
        }
        self.spinning.epoch += 1;
        !self.spinning.memories.insert(twox_hash::XxHash64::oneshot(0, self.memory.frames()))
    }

    fn spins_or_waits(&self, core: CoreId) -> bool {
        match self.threads[core].state {
            State::Free | State::Joining | State::Asleep { deadline: NEVER, .. } => true,
            State::Pending(instruction) if matches!(instruction.class(), Class::Pop | Class::Barrier) => {
                self.wait_of(core).is_some()
            }
            _ => self.spinning.is_spinning(core),
        }
    }
}
