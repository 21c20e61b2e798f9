//! What runs on one core.

use rustc_hash::FxHashSet;

use crate::program::Cycle;
use crate::riscv::{Hart, Instruction};

pub struct Thread {
    pub hart: Hart,
    pub state: State,
    /// Linux's number for it.
    pub id: u32,
    /// The word that is cleared when it ends, on which `pthread_join` waits.
    pub id_address: u64,
    /// The addresses of the lines that it has copied in.
    pub scratchpad: FxHashSet<u64>,
}

#[derive(Clone, Copy)]
pub enum State {
    /// The core has no thread.
    Free,
    Running,
    /// It stands at this instruction, whose step is being timed.
    Pending(Instruction),
    /// In a system call, until `deadline` or until another thread wakes it through the futex.
    Asleep {
        deadline: Cycle,
        futex: Option<Futex>,
    },
    /// It has launched a function on every core, and waits for the others to return.
    Joining,
}

/// A word of memory on which threads sleep, and the bits that a wake-up must share.
#[derive(Clone, Copy)]
pub struct Futex {
    pub address: u64,
    pub bits: u32,
}

impl Default for Thread {
    fn default() -> Self {
        Self { state: State::Free, ..Self::running(Hart::new(0), 0) }
    }
}

impl Thread {
    pub fn running(hart: Hart, id: u32) -> Self {
        Self { hart, state: State::Running, id, id_address: 0, scratchpad: FxHashSet::default() }
    }

    pub fn is_live(&self) -> bool {
        !matches!(self.state, State::Free)
    }
}
