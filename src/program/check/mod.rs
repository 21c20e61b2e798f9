//! The stale-read checker.
//!
//! The hardware has no coherence, but a program's values come from host memory, so a missing flush would go unseen and
//! look fast. The checker judges by happens-before, not by what the caches happened to hold.

mod block;
mod findings;
mod order;
mod shadow;

use findings::Findings;
use order::HappensBefore;
use shadow::ShadowMemory;

use super::{Action, Arrays, BlockTimer, Chunk, CoreId, Mode, Source, Step, Timer, Topology, Wait, intercepted};
use crate::Result;

/// What a [`Checker`] counts as a fault.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Strictness {
    /// Only what the lack of coherence could break. Cores that share every cache are left alone.
    BetweenViews,
    /// Also races between cores that share every cache, and all that is left in a scratchpad without a copy out.
    Strict,
}

/// Passes steps on to a machine, and fails a run in which one core may miss what another wrote.
pub struct Checker<'a> {
    machine: &'a mut dyn Timer,
    strictness: Strictness,
    order: HappensBefore,
    shadow: ShadowMemory,
    /// By core: the step that ended its last chunk, and takes effect once timing has served it.
    pending: Vec<Option<Step>>,
    /// The [id](super::Program::id) of the program that ran last.
    program: Option<u64>,
}

impl<'a> Checker<'a> {
    /// Checks all that `machine` is given from now on.
    pub fn new(machine: &'a mut dyn Timer, strictness: Strictness) -> Self {
        let topology = machine.topology();
        Self {
            machine,
            strictness,
            order: HappensBefore::new(topology),
            shadow: ShadowMemory::new(topology, strictness),
            pending: vec![None; topology.cores()],
            program: None,
        }
    }

    /// Whether a run of `source` could show a fault. Outside a launch, a program's threads all have one view.
    fn is_needed_for(&self, source: &dyn Source) -> bool {
        let spans_views =
            !self.topology().is_coherent() && source.program().is_none_or(|program| program.is_launched());
        self.strictness == Strictness::Strict || spans_views || self.shadow.has_lost_stores()
    }
}

impl Timer for Checker<'_> {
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
        if !self.is_needed_for(source) {
            return self.machine.run(phase, source);
        }
        let program = source.program().map(|program| program.id());
        if std::mem::replace(&mut self.program, program) != program {
            self.shadow.keep_only(source.arrays());
        }
        // An untimed run has steps for its messages alone, so any store may be flushed or overwritten unseen.
        if !self.block_timer(phase.is_some()).needs().accesses {
            self.shadow = ShadowMemory::new(self.topology(), self.strictness);
        }
        self.order.synchronise_all();

        let (Self { machine, order, shadow, pending, .. }, mut findings) = (self, Findings::default());
        let watch = |source: &mut dyn Source, core: CoreId, now, chunk: &mut Chunk| {
            source.refill(core, now, chunk)?;
            let arrays = source.arrays();
            Follower { core, order, shadow, findings: &mut findings, arrays }.follow(&mut pending[core], chunk);
            Ok(())
        };
        let waits = machine.run(phase, &mut intercepted(source, watch))?;
        findings.report(phase, machine.topology(), source).map(|()| waits)
    }

    /// Emptying the caches makes everything visible.
    fn reconfigure(&mut self, phase: Option<&'static str>, l1: Mode, l2: Mode) -> Result<()> {
        self.machine.reconfigure(phase, l1, l2)?;
        self.shadow.empty_caches(self.machine.topology());
        Ok(())
    }
}

/// Follows one chunk.
struct Follower<'a> {
    core: CoreId,
    order: &'a mut HappensBefore,
    shadow: &'a mut ShadowMemory,
    findings: &'a mut Findings,
    arrays: &'a Arrays,
}

impl Follower<'_> {
    fn follow(&mut self, pending: &mut Option<Step>, chunk: &Chunk) {
        if let Some(step) = pending.take() {
            self.perform(step);
        }
        for &step in &chunk.steps {
            match step.action() {
                Action::Load | Action::Store => self.access(step),
                // An access's first step has its whole size.
                Action::RestOfLoad | Action::RestOfStore => {}
                Action::Delay | Action::Refill | Action::Sleep | Action::End => {}
                Action::Barrier => {
                    self.order.arrive_at_barrier(self.core);
                    *pending = Some(step);
                }
                action if action.ends_chunk() => *pending = Some(step),
                _ => self.perform(step),
            }
        }
    }

    #[inline(always)]
    fn access(&mut self, step: Step) {
        if let Err(violation) = self.shadow.access(self.order, self.core, step) {
            self.findings.add(self.core, step, violation, self.arrays);
        }
    }

    /// Any step but a plain load or store.
    fn perform(&mut self, step: Step) {
        let (core, operand) = (self.core, step.operand);
        match step.action() {
            Action::Poll | Action::Atomic => self.access(step),
            Action::Flush => self.shadow.flush(self.order.now(core), operand, false),
            Action::Invalidate => self.shadow.flush(self.order.now(core), operand, true),
            Action::CopyIn => self.shadow.copy_in(self.order.now(core), operand),
            Action::CopyOut => self.shadow.copy_out(self.order.now(core), operand),
            Action::Discard => {
                if let Err(violation) = self.shadow.discard(core) {
                    self.findings.add(core, step, violation, self.arrays);
                }
            }
            Action::Push => self.order.push(core, operand as usize),
            Action::Pop => self.order.pop(core, operand as usize),
            Action::Barrier => self.order.leave_barrier(core),
            Action::SyncLoad => self.order.acquire(core, operand),
            Action::SyncStore => self.order.release(core, operand),
            Action::SyncAdd => {
                self.order.acquire(core, operand);
                self.order.release(core, operand);
            }
            _ => {}
        }
        self.order.advance(core);
    }
}
