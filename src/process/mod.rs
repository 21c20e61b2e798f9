//! A guest program: a static Linux process with a thread to a GPE, or a kernel that is called on every core.
//!
//! A [`Process`] is a [`Source`] of steps. Each thread runs ahead of its timing until it could see another core or the
//! clock. Timing then gives that instruction its turn, and the thread goes on. `docs/programs.md` is the user's guide.

mod executable;
mod executors;
mod faults;
mod heap;
mod identity;
mod launch;
mod linux;
mod options;
mod polls;
mod private;
mod running;
mod services;
mod spinning;
mod symbols;
mod thread;
mod unwind;

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::ops::Range;

pub use executable::Executable;
use executors::Executors;
use heap::Heap;
use launch::Launch;
pub use linux::FileRead;
use linux::Linux;
pub use options::{Limits, Options, Streams};
use polls::Polls;
pub use private::PrivateFolder;
use spinning::Spinning;
pub use symbols::{Location, Symbols};
use thread::{State, Thread};

use crate::error::require;
use crate::program::{
    Allocation, Arrays, Chunk, CoreId, Cycle, Executed, Extension, Mode, Program, Source, Timer, Topology, intern,
};
pub use crate::riscv::{InstructionProfile, Translation};
use crate::riscv::{Memory, PAGE, Protection, Settings};
use crate::{Error, Progress, Result};

/// The phase of a program that has no regions of interest.
const WHOLE_PROGRAM: &str = "program";

/// A program in memory.
pub struct Process {
    id: u64,
    executable: Executable,
    options: Options,
    memory: Memory,
    executors: Executors,
    arrays: Arrays,
    /// Those that it has given to regions and arrays.
    names: BTreeSet<&'static str>,
    names_all_data: bool,
    linux: Linux,
    topology: Topology,
    clock_mhz: u64,
    extension: Option<&'static Extension>,
    /// The cycle of the refill that is under way, and the cores that it has woken.
    now: Cycle,
    wakes: Vec<CoreId>,
    /// By core.
    threads: Vec<Thread>,
    /// The words in each queue. Timing sees to it that a push waits for room.
    queues: Vec<VecDeque<u32>>,
    sync_words: Vec<u32>,
    polls: Polls,
    spinning: Spinning,
    launch: Option<Launch>,
    /// What is being timed, if anything.
    phase: Option<&'static str>,
    /// Once there is one, every core stops at the end of its chunk.
    pause: Option<Pause>,
    /// On all cores.
    instructions: u64,
    progress: Option<(usize, usize)>,
}

/// What happens while all cores stand still.
#[derive(Clone, Copy)]
enum Pause {
    /// The phase changes.
    Phase(Option<&'static str>),
    /// The caches are emptied, and their banks get these modes.
    Reconfigure(Mode, Mode),
    Exit(u8),
}

/// What a program's code has cost, apart from the stalls that a machine's observers see.
#[derive(Clone)]
#[non_exhaustive]
pub struct Profile {
    /// The program.
    pub executable: Executable,
    /// By address.
    pub instructions: BTreeMap<u64, InstructionProfile>,
}

/// How a program has ended.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Outcome {
    /// What it returned from `main`.
    pub exit_code: u8,
    /// Its standard output, if that was captured.
    pub stdout: Vec<u8>,
    /// Its standard error, if that was captured.
    pub stderr: Vec<u8>,
    /// What it read of the host's standard input, if that was recorded.
    pub input: Vec<u8>,
    /// On all cores, timed or not.
    pub instructions: u64,
    /// The most cores that it used at once.
    pub threads: usize,
    /// What its user should know, such as a file that it was refused.
    pub notes: Vec<String>,
}

impl Process {
    /// Loads `executable`.
    pub fn new(executable: &Executable, options: Options) -> Result<Self> {
        let mut memory = Memory::new(options.limits.memory);
        executable.load(&mut memory)?;
        let (translation, is_lockstep) = (options.translation, options.is_lockstep);
        let tracks_flags = executable.features().reads_flags;
        let settings = Settings { translation, is_lockstep, tracks_flags, ..Settings::default() };
        Ok(Self {
            id: identity::next_id(),
            executors: Executors::new(executable, settings, memory.code_version),
            linux: Linux::new(executable, &options)?,
            executable: executable.clone(),
            options,
            memory,
            arrays: Arrays::default(),
            names: BTreeSet::new(),
            names_all_data: false,
            topology: Topology::NATIVE,
            clock_mhz: 1,
            extension: None,
            now: 0,
            wakes: Vec::new(),
            threads: Vec::new(),
            queues: Vec::new(),
            sync_words: Vec::new(),
            polls: Polls::default(),
            spinning: Spinning::default(),
            launch: None,
            phase: None,
            pause: None,
            instructions: 0,
            progress: None,
        })
    }

    /// Runs it as a Linux program, from its start until it exits.
    pub fn run(&mut self, timer: &mut dyn Timer, progress: &dyn Progress) -> Result<Outcome> {
        self.connect(timer)?;
        self.start_main_thread()?;
        self.phase = Some(WHOLE_PROGRAM).filter(|_| !self.executable.features().has_regions);
        let executable = self.executable.clone();
        let mut heap = self.names_all_data.then(|| Heap::watch(self, &executable));
        let ending = self.run_cores(timer, progress, heap.as_mut());
        let outcome = self.linux.outcome(ending.as_ref().map_or(0, |code| code.unwrap_or(0)), self.instructions);
        if let Some(private) = &self.options.private_folder {
            private.save([&outcome.stdout, &outcome.stderr], &self.linux.reads())?;
        }
        ending.map(|_| outcome)
    }

    /// Calls the function at the address `function` on every core, with up to 8 `arguments`, until all have returned.
    ///
    /// That takes no time in itself, and flushes nothing.
    pub fn call(
        &mut self,
        timer: &mut dyn Timer,
        phase: &'static str,
        function: u64,
        arguments: &[u64],
        progress: &dyn Progress,
    ) -> Result<()> {
        self.connect(timer)?;
        self.start_on_every_core(function, arguments);
        self.phase = Some(phase);
        match self.run_cores(timer, progress, None)? {
            Some(code) => Err(Error::Failure(format!("the kernel exits with the code {code}, and does not return"))),
            None => Ok(()),
        }
    }

    /// Makes `addresses` memory that can be read and written. What is new of it holds zeros.
    pub fn map(&mut self, addresses: Range<u64>) {
        self.memory
            .protect(addresses.start / PAGE * PAGE..addresses.end.next_multiple_of(PAGE), Protection::READ_WRITE);
    }

    /// Copies `bytes` into its memory.
    pub fn write(&mut self, address: u64, bytes: &[u8]) -> Result<()> {
        self.memory.write(address, bytes).map_err(|fault| Error::Failure(self.describe_fault(fault)))
    }

    /// Copies `bytes` out of its memory.
    pub fn read(&mut self, address: u64, bytes: &mut [u8]) -> Result<()> {
        self.memory.read(address, bytes).map_err(|fault| Error::Failure(self.describe_fault(fault)))
    }

    /// Gives some of its memory a name, for observers and messages.
    pub fn name_array(&mut self, allocation: Allocation) {
        self.arrays.insert(allocation);
    }

    /// Names its globals now, and its threads' stacks and what it allocates as it runs. That changes no result.
    pub fn name_all_data(&mut self) {
        self.names_all_data = true;
        for (name, addresses) in Symbols::of(&self.executable).globals() {
            let name = if ["stack", "other"].contains(&&*name) { format!("{name} (global)") } else { name };
            self.arrays.insert(Allocation::of_bytes(intern(&name), addresses));
        }
    }

    /// What its code has cost while it was timed.
    pub fn profile(&mut self) -> Profile {
        Profile { executable: self.executable.clone(), instructions: self.executors.profile().clone() }
    }

    fn connect(&mut self, timer: &dyn Timer) -> Result<()> {
        (self.topology, self.clock_mhz) = (timer.topology(), timer.clock_mhz());
        self.extension = Some(timer.extension());
        let size = self.topology.line_size;
        require!(size >= 16, "line_size = {size} is for other tools' traces; a kernel or a program needs 16 or more");
        self.threads.resize_with(self.topology.cores(), Thread::default);
        self.queues.resize(2 * self.topology.gpes, VecDeque::new());
        Ok(())
    }

    /// Returns the exit code, or nothing if every thread has ended without one.
    fn run_cores(
        &mut self,
        timer: &mut dyn Timer,
        progress: &dyn Progress,
        mut heap: Option<&mut Heap>,
    ) -> Result<Option<u8>> {
        loop {
            self.topology = timer.topology();
            self.executors.select(timer.block_timer(self.phase.is_some()));
            self.threads.iter_mut().for_each(|thread| thread.hart.pipeline = Default::default());
            let waits = timer.run(self.phase, &mut Watched { process: self, progress, heap: heap.as_deref_mut() })?;
            match self.pause.take() {
                Some(Pause::Phase(phase)) => self.phase = phase,
                Some(Pause::Reconfigure(l1, l2)) => {
                    timer.reconfigure(self.phase, l1, l2).map_err(|error| error.at(self.executable.name()))?;
                    self.threads.iter_mut().for_each(|thread| thread.scratchpad.clear());
                }
                Some(Pause::Exit(code)) => return Ok(Some(code)),
                None if self.threads.iter().all(|thread| matches!(thread.state, State::Free)) => return Ok(None),
                None => return Err(self.deadlock(&waits)),
            }
        }
    }

    /// Makes every core stop soon. Those that sleep are woken, and go back to sleep afterwards.
    fn pause_for(&mut self, pause: Pause) {
        self.pause = Some(pause);
        let sleeps = |&core: &CoreId| matches!(self.threads[core].state, State::Asleep { .. });
        self.wakes.extend((0..self.threads.len()).filter(sleeps));
    }
}

/// A process, and who to tell of its progress.
struct Watched<'a, 'b> {
    process: &'a mut Process,
    progress: &'a dyn Progress,
    heap: Option<&'a mut Heap<'b>>,
}

impl Source for Watched<'_, '_> {
    fn refill(&mut self, core: CoreId, now: Cycle, chunk: &mut Chunk) -> Result<()> {
        self.process.refill(core, now, chunk, self.heap.as_deref_mut())?;
        if let Some((done, total)) = self.process.progress.take() {
            self.progress.update(self.process.phase.unwrap_or(WHOLE_PROGRAM), done.min(total), total);
        }
        Ok(())
    }

    fn take_executed(&mut self) -> Executed {
        self.process.executors.current().take_executed()
    }

    fn arrays(&self) -> &Arrays {
        &self.process.arrays
    }

    fn program(&self) -> Option<&dyn Program> {
        Some(self.process)
    }
}
