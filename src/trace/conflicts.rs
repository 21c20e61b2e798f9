//! Finds the lines that cores write through two caches that are not kept coherent.
//!
//! Each cache would write its own copy of such a line back whole, and the later copy would undo the other's stores.
//! The timing model holds no data, so it cannot notice.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

use crate::Result;
use crate::program::{Action, BlockTimer, Chunk, CoreId, Mode, Source, Timer, Topology, Wait, intercepted};

/// Lines whose data real hardware could lose.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct WriteConflicts {
    /// How many there are.
    pub lines: usize,
    /// Where the lowest starts, in hexadecimal.
    pub first_address: String,
    /// Two cores that write it, such as `GPE 0`.
    pub cores: [String; 2],
}

/// Passes steps on to a machine, and notes their [`WriteConflicts`].
pub struct ConflictDetector<'a> {
    machine: &'a mut dyn Timer,
    /// Two writers, by the line's address.
    conflicts: BTreeMap<u64, [CoreId; 2]>,
    last_stores: FxHashMap<u64, Store>,
    cores: Vec<CoreState>,
}

/// A cache that only some cores use.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Cache {
    L1(usize),
    L2(usize),
}

struct Store {
    core: CoreId,
    cache: Cache,
    /// The core that has flushed the line since, and how many signals it had sent by then.
    flush: Option<(CoreId, u64)>,
}

#[derive(Clone, Default)]
struct CoreState {
    /// Its pushes, barriers, stores to the synchronisation scratchpad and ends so far.
    /// No other core can know of its flush before the next.
    signals: u64,
    /// The addresses of the lines in its scratchpad.
    scratchpad: FxHashSet<u64>,
}

impl<'a> ConflictDetector<'a> {
    /// Watches all that `machine` is given from now on.
    pub fn new(machine: &'a mut dyn Timer) -> Self {
        let cores = vec![CoreState::default(); machine.topology().cores()];
        Self { machine, conflicts: BTreeMap::new(), last_stores: FxHashMap::default(), cores }
    }

    /// What it has found, if anything.
    pub fn conflicts(&self) -> Option<WriteConflicts> {
        let (address, cores) = self.conflicts.first_key_value()?;
        let cores = cores.map(|core| self.topology().name_of(core));
        Some(WriteConflicts { lines: self.conflicts.len(), first_address: format!("{address:#x}"), cores })
    }
}

impl Timer for ConflictDetector<'_> {
    fn topology(&self) -> Topology {
        self.machine.topology()
    }

    fn clock_mhz(&self) -> u64 {
        self.machine.clock_mhz()
    }

    fn extension(&self) -> &'static crate::program::Extension {
        self.machine.extension()
    }

    fn block_timer(&self, is_timed: bool) -> Box<dyn BlockTimer> {
        self.machine.block_timer(is_timed)
    }

    fn run(&mut self, phase: Option<&'static str>, source: &mut dyn Source) -> Result<Vec<(CoreId, Wait)>> {
        let (target, Self { machine, conflicts, last_stores, cores }) = (self.topology(), self);
        if target.is_coherent() {
            return machine.run(phase, source);
        }
        let mut follow = |core: CoreId, action, address: u64| {
            let line = address & !(target.line_size as u64 - 1);
            match action {
                Action::Store | Action::RestOfStore | Action::Atomic => {
                    let Some(cache) = cache_of(target, core, cores[core].scratchpad.contains(&line)) else { return };
                    let Some(last) = last_stores.insert(line, Store { core, cache, flush: None }) else { return };
                    let is_handed_over = last.flush.is_some_and(|(core, signals)| cores[core].signals > signals);
                    if last.core != core && last.cache != cache && !is_handed_over {
                        conflicts.entry(line).or_insert([core.min(last.core), core.max(last.core)]);
                    }
                }
                Action::Flush | Action::Invalidate | Action::CopyOut => {
                    let last = last_stores.get_mut(&line);
                    if let Some(last) = last.filter(|last| target.view_of(last.core) == target.view_of(core)) {
                        last.flush.get_or_insert((core, cores[core].signals));
                    }
                }
                Action::Push | Action::Barrier | Action::SyncStore | Action::SyncAdd => cores[core].signals += 1,
                Action::CopyIn => _ = cores[core].scratchpad.insert(line),
                Action::Discard => cores[core].scratchpad.clear(),
                _ => {}
            }
        };
        let watch = |source: &mut dyn Source, core, now, chunk: &mut Chunk| {
            source.refill(core, now, chunk)?;
            chunk.steps.iter().for_each(|step| follow(core, step.action(), step.operand));
            Ok(())
        };
        let waits = machine.run(phase, &mut intercepted(source, watch))?;
        cores.iter_mut().for_each(|core| core.signals += 1);
        Ok(waits)
    }

    /// A change of mode writes every line back.
    fn reconfigure(&mut self, phase: Option<&'static str>, l1: Mode, l2: Mode) -> Result<()> {
        self.last_stores.clear();
        self.cores.iter_mut().for_each(|core| core.scratchpad.clear());
        self.machine.reconfigure(phase, l1, l2)
    }
}

/// Where a store by `core` stays, unless all cores see it there.
fn cache_of(target: Topology, core: CoreId, is_in_scratchpad: bool) -> Option<Cache> {
    if target.l1.is_cache() || is_in_scratchpad {
        return Some(Cache::L1(target.l1_of(core)));
    }
    (target.l2 == Mode::Private).then(|| Cache::L2(target.l2_of(core)))
}
