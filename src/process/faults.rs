//! What to say when a program cannot go on.

use super::executable::HOW_TO_BUILD;
use super::thread::Futex;
use super::{Process, State, Symbols, Thread};
use crate::Error;
use crate::program::{self, Class, CoreId, NEVER, Wait};
use crate::riscv::{Fault, PAGE, Protection, RA, SP, TP, follows_call, is_vector};

/// How far up the stack to look for the user's code.
const STACK_WORDS_SEARCHED: u64 = 2048;

/// Why a thread is stopped.
pub enum Trouble {
    Fault(Fault),
    NoCode,
    Illegal(u32),
    Breakpoint,
    InstructionLimit,
    /// What it does, in words that follow the core's name.
    Other(String),
}

impl From<Fault> for Trouble {
    fn from(fault: Fault) -> Self {
        Self::Fault(fault)
    }
}

impl From<String> for Trouble {
    fn from(words: String) -> Self {
        Self::Other(words)
    }
}

impl From<&str> for Trouble {
    fn from(words: &str) -> Self {
        Self::Other(words.into())
    }
}

impl Process {
    #[cold]
    pub(super) fn stopped(&mut self, core: CoreId, trouble: Trouble) -> Error {
        let (pc, stack) = (self.threads[core].hart.pc, self.threads[core].hart.get(SP));
        let what = match trouble {
            Trouble::Fault(Fault::Load(address) | Fault::Store(address)) if self.overflows(stack, address) => {
                format!("overflows its stack at {address:#x}; recurse less deeply, or put large arrays on the heap")
            }
            Trouble::Fault(fault) => self.describe_fault(fault),
            Trouble::NoCode => format!("jumps to {pc:#x}, where there is no code"),
            Trouble::Illegal(bits) if is_vector(bits) => {
                format!("runs the vector instruction {bits:#010x}, which these cores lack; {HOW_TO_BUILD}")
            }
            Trouble::Illegal(bits) if bits & 0x7f == 0b0101011 => {
                format!(
                    "runs the custom instruction {bits:#010x}, which these cores lack; core.extension chooses theirs"
                )
            }
            Trouble::Illegal(bits) => {
                format!("runs {bits:#010x}, which is no instruction of RV64GC, Zba or Zbb; {HOW_TO_BUILD}")
            }
            Trouble::Breakpoint => "runs ebreak, which compilers put at a trap or at a sure null dereference".into(),
            Trouble::InstructionLimit => {
                format!(
                    "is still running after {} instructions; --max-instructions raises that limit",
                    self.options.limits.instructions
                )
            }
            Trouble::Other(words) => words,
        };
        let executable = self.executable.clone();
        let place = self.place_of(core, &Symbols::of(&executable));
        Error::Failure(format!(
            "{}: {} {what}\n  {place}, pc = {pc:#x}",
            executable.name(),
            self.topology.name_of(core)
        ))
    }

    pub(super) fn describe_fault(&self, fault: Fault) -> String {
        let why = |address: u64| match self.memory.protection_at(address) {
            _ if address < PAGE => "through a null pointer",
            Some(protection) if protection.allows(Protection::READ) => "which is read-only",
            Some(_) => "which is protected",
            None => "which is not mapped",
        };
        match fault {
            Fault::Load(address) => format!("reads {address:#x}, {}", why(address)),
            Fault::Store(address) => format!("writes {address:#x}, {}", why(address)),
            Fault::MisalignedAtomic(address) => format!("makes an atomic access to {address:#x}, which is misaligned"),
            Fault::RoundingMode(mode) => format!("computes in the rounding mode {mode}, which is reserved"),
            Fault::OutOfMemory => {
                format!(
                    "runs out of memory; the limit is {} MiB, and --max-memory raises it if the host has more",
                    self.options.limits.memory >> 20
                )
            }
        }
    }

    /// Whether a fault at `address` is where the stack pointer has left its stack.
    fn overflows(&self, stack: u64, address: u64) -> bool {
        let is_usable =
            |address| self.memory.protection_at(address).is_some_and(|protection| protection.allows(Protection::WRITE));
        stack >= PAGE && !is_usable(stack) && (stack - PAGE..stack.saturating_add(1 << 30)).contains(&address)
    }

    /// The error for threads that all wait. Timing knows the `waits` of those at queues and at the barrier.
    pub(super) fn deadlock(&mut self, waits: &[(CoreId, Wait)]) -> Error {
        let (executable, topology) = (self.executable.clone(), self.topology);
        let symbols = Symbols::of(&executable);
        let line = |core: CoreId| {
            let wait = waits.binary_search_by_key(&core, |&(core, _)| core).ok().map(|found| waits[found].1);
            let what = match (wait.or(self.wait_of(core)), self.threads[core].state) {
                (Some(wait), _) => format!("waits for {}", wait.describe(topology)),
                (_, State::Free | State::Joining) => return None,
                (_, State::Asleep { futex: Some(futex), .. }) => self.describe_futex(futex, &symbols),
                (_, State::Asleep { deadline: NEVER, .. }) => "sleeps for ever".into(),
                (_, State::Pending(instruction)) if instruction.access_size().is_some() => {
                    format!("spins on {}", name_of(self.threads[core].hart.address_of(&instruction), &symbols))
                }
                (_, State::Pending(instruction)) if instruction.class() == Class::Sync => {
                    let word = self.threads[core].hart.get(instruction.rs1);
                    format!("spins on word {word} of the synchronisation scratchpad")
                }
                _ => "spins".into(),
            };
            Some(format!("{} {what}, {}", topology.name_of(core), self.place_of(core, &symbols)))
        };
        program::deadlock("program", (0..topology.cores()).filter_map(line)).at(executable.name())
    }

    fn describe_futex(&mut self, Futex { address, .. }: Futex, symbols: &Symbols) -> String {
        // glibc's `pthread_join` waits on the thread's number, and musl's on a word just below its thread pointer.
        let is_joined =
            |thread: &Thread| thread.id_address == address || thread.hart.get(TP).wrapping_sub(address) < 256;
        if let Some(other) = self.threads.iter().position(|thread| thread.is_live() && is_joined(thread)) {
            return format!("waits for {} to end", self.topology.name_of(other));
        }
        // A mutex of glibc has its owner's number in its third word.
        let owner = self.memory.load(address.wrapping_add(8), 4).unwrap_or(0);
        match self.threads.iter().position(|thread| thread.is_live() && owner != 0 && u64::from(thread.id) == owner) {
            Some(other) => {
                format!("waits for {} to unlock {}", self.topology.name_of(other), name_of(address, symbols))
            }
            None => format!("waits for a wake-up on {}", name_of(address, symbols)),
        }
    }

    /// Where a thread stands and, if that is in a library, the user's line that most likely led there.
    fn place_of(&mut self, core: CoreId, symbols: &Symbols) -> String {
        let hart = &self.threads[core].hart;
        let (here, link, stack) = (symbols.locate(hart.pc), hart.get(RA), hart.get(SP));
        if here.is_users() {
            return here.to_string();
        }
        let saved = (0..STACK_WORDS_SEARCHED).map_while(|word| self.memory.load(stack.wrapping_add(8 * word), 8).ok());
        let candidates: Vec<u64> = std::iter::once(link).chain(saved).collect();
        let mut calls = candidates
            .into_iter()
            .filter(|&address| follows_call(&mut self.memory, address))
            .map(|address| symbols.locate(address - 1));
        match calls.find(|call| call.is_users()) {
            Some(call) => format!("{here}, from a call {call}"),
            None => here.to_string(),
        }
    }
}

fn name_of(address: u64, symbols: &Symbols) -> String {
    symbols.global_at(address).map_or(format!("{address:#x}"), |(name, _)| format!("`{name}`"))
}
