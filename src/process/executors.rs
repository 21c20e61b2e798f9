//! A process's executors: one for each model of a core that it has run on.
//!
//! A sweep runs one program on many machines, most with the same core. So a process that ends leaves its executors, with
//! their translated code, for the next one on its host thread.

use std::cell::RefCell;
use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::Executable;
use crate::program::{BlockTimer, Cycle, Needs, Site};
use crate::riscv::{Executor, InstructionProfile, Settings};

const MOST_SPARE: usize = 8;

thread_local! {
    /// Each with the hash of its program, the most recently used last.
    static SPARE: RefCell<Vec<(u64, Executor)>> = const { RefCell::new(Vec::new()) };
}

pub struct Executors {
    /// The current one is last.
    all: Vec<Executor>,
    settings: Settings,
    /// The hash of the program, for as long as its code is that of its file.
    program: Option<u64>,
    /// That of the memory when code was last forgotten.
    code_version: u64,
    profile: BTreeMap<u64, InstructionProfile>,
    watched: FxHashSet<u64>,
}

impl Executors {
    pub fn new(executable: &Executable, settings: Settings, code_version: u64) -> Self {
        let program = Some(executable.hash()).filter(|_| !executable.has_writable_code());
        Self {
            all: Vec::new(),
            settings,
            program,
            code_version,
            profile: BTreeMap::new(),
            watched: FxHashSet::default(),
        }
    }

    /// Makes the one for `timer` the current one.
    pub fn select(&mut self, timer: Box<dyn BlockTimer>) {
        let mut executor = self.take(timer.needs()).unwrap_or_else(|| Executor::new(timer, self.settings));
        self.watched.iter().for_each(|&address| executor.watch(address));
        self.all.push(executor);
    }

    /// As [`Executor::watch`]. No other process gets these executors afterwards.
    pub fn watch(&mut self, address: u64) {
        if self.watched.insert(address) {
            self.program = None;
            self.all.iter_mut().for_each(|executor| executor.watch(address));
        }
    }

    /// Counts more cycles of computing for the instruction at `address`.
    pub fn add_cycles(&mut self, address: u64, cycles: Cycle) {
        if self.current().needs.accesses {
            self.profile.entry(address).or_default().compute_cycles += cycles;
        }
    }

    #[inline(always)]
    pub fn current(&mut self) -> &mut Executor {
        self.all.last_mut().expect("a run selects an executor first")
    }

    /// From now on a load may be a poll.
    pub fn expect_threads(&mut self) {
        if !self.settings.has_threads {
            self.restart(Settings { has_threads: true, ..self.settings });
        }
    }

    /// From now on the load or the store at `site` waits for its turn, unless too many do already.
    pub fn order_access_at(&mut self, site: Site) {
        let mut settings = self.settings;
        if let Some(free @ None) = settings.ordered.iter_mut().find(|known| known.is_none_or(|known| known == site)) {
            *free = Some(site);
            self.restart(settings);
        }
    }

    /// Forgets all code if executable pages have come or gone.
    pub fn follow(&mut self, code_version: u64) {
        if std::mem::replace(&mut self.code_version, code_version) != code_version {
            self.forget_code();
        }
    }

    /// What runs from now on may be code that nobody has scanned.
    pub fn forget_code(&mut self) {
        self.program = None;
        self.restart(Settings { tracks_flags: true, ..self.settings });
    }

    /// What each instruction has cost while it was timed.
    pub fn profile(&mut self) -> &BTreeMap<u64, InstructionProfile> {
        for executor in &mut self.all {
            for (address, more) in executor.take_profile().into_iter().filter(|_| executor.needs.accesses) {
                *self.profile.entry(address).or_default() += more;
            }
        }
        &self.profile
    }

    fn restart(&mut self, settings: Settings) {
        self.settings = settings;
        self.all.iter_mut().for_each(|executor| executor.restart(settings));
    }

    fn take(&mut self, needs: Needs) -> Option<Executor> {
        let fits = |executor: &Executor| executor.needs == needs && executor.settings() == self.settings;
        if let Some(own) = self.all.iter().position(fits) {
            return Some(self.all.remove(own));
        }
        SPARE.with_borrow_mut(|spare| {
            let found =
                spare.iter().position(|(program, executor)| Some(*program) == self.program && fits(executor))?;
            Some(spare.remove(found).1)
        })
    }
}

impl Drop for Executors {
    fn drop(&mut self) {
        let Some(program) = self.program else { return };
        SPARE.with_borrow_mut(|spare| {
            for mut executor in self.all.drain(..) {
                executor.forget_counts();
                spare.push((program, executor));
            }
            spare.drain(..spare.len().saturating_sub(MOST_SPARE));
        });
    }
}
