//! The stale-read checker.
//!
//! The hardware has no coherence, but a kernel's values come from host memory, so a missing flush would go unseen and
//! look fast. The checker judges by happens-before, not by what the caches happened to hold.

mod order;
mod shadow;

use order::Order;
use shadow::{Fault, Hazard, Shadow};

use super::{Class, CoreId, Execution, Launch, Mode, Op, Timer, Topology, WORD, watched};
use crate::{Error, Result};

/// Passes kernels on to a machine, and fails a launch in which one core may miss what another wrote.
pub struct Checker<'a> {
    machine: &'a mut dyn Timer,
    order: Order,
    shadow: Shadow,
}

/// The first of the faults of one kind in one array.
struct Finding {
    hazard: Hazard,
    array: &'static str,
    first: String,
    count: u64,
}

impl<'a> Checker<'a> {
    /// Checks all that `machine` is given from now on.
    pub fn new(machine: &'a mut dyn Timer) -> Self {
        Self { order: Order::new(machine.target()), shadow: Shadow::new(machine.target()), machine }
    }
}

impl Timer for Checker<'_> {
    fn target(&self) -> Topology {
        self.machine.target()
    }

    fn time(&mut self, launch: Launch, execution: &mut dyn Execution) -> Result<()> {
        let (target, mut findings) = (self.target(), Vec::new());
        let watch = |core, ops: &[Op], _| {
            for &op in ops {
                if let Err(fault) = follow(&mut self.order, &mut self.shadow, core, op) {
                    note(&mut findings, launch, target, core, fault);
                }
            }
        };
        self.machine.time(launch, &mut watched(execution, watch))?;
        if findings.is_empty() {
            return Ok(());
        }
        let line = |Finding { first, count, .. }| match count {
            1 => format!("\n  {first}"),
            _ => format!("\n  {first} (and {} more like it)", count - 1),
        };
        let lines: String = findings.into_iter().map(line).collect();
        Err(Error::Failure(format!("the kernel could read stale data in the phase `{}`:{lines}", launch.phase)))
    }

    /// Emptying the caches makes everything visible.
    fn reconfigure(&mut self, phase: &'static str, l1: Mode, l2: Mode) -> Result<()> {
        self.machine.reconfigure(phase, l1, l2)?;
        self.shadow = Shadow::new(self.target());
        Ok(())
    }
}

fn follow(order: &mut Order, shadow: &mut Shadow, core: CoreId, Op { block, operand }: Op) -> Result<(), Fault> {
    let now = order.step(core);
    let words = |count| (operand..).step_by(WORD).take(count);
    match block.effect() {
        Some(Class::Load) => words(block.loads).try_for_each(|address| shadow.load(now, address))?,
        Some(Class::Store) => {
            words(block.stores).map(|address| shadow.store(now, address)).fold(Ok(()), Result::and)?
        }
        Some(class @ (Class::Flush | Class::Invalidate)) => shadow.flush(now, operand, class == Class::Flush),
        Some(Class::CopyIn) => shadow.copy_in(now, operand),
        Some(Class::CopyOut) => shadow.copy_out(core, operand),
        Some(Class::Discard) => shadow.discard(core)?,
        Some(Class::Push) => order.push(core, operand as usize),
        Some(Class::Pop) => order.pop(core, operand as usize),
        Some(Class::Barrier) => order.meet(core),
        _ => {}
    }
    Ok(())
}

#[cold]
fn note(findings: &mut Vec<Finding>, launch: Launch, target: Topology, core: CoreId, (address, hazard, other): Fault) {
    // The start of a line may lie before its array's.
    let allocation = &launch.arrays[launch.arrays.partition_point(|array| array.addresses.end <= address)];
    let array = allocation.name;
    if let Some(finding) = findings.iter_mut().find(|finding| (finding.hazard, finding.array) == (hazard, array)) {
        finding.count += 1;
        return;
    }
    let index =
        allocation.first + address.saturating_sub(allocation.addresses.start) as usize / allocation.element_size;
    let (core, other, place) = (target.name_of(core), target.name_of(other), format!("{array}[{index}]"));
    let first = match hazard {
        Hazard::Unordered => format!("{core} uses {place}, which {other} writes, with no queue or barrier in between"),
        Hazard::Overtaken => format!("{other} reads {place}, which {core} writes, with no queue or barrier in between"),
        Hazard::Unpublished => format!("{core} reads {place}, which {other} wrote and has not published"),
        Hazard::Unacquired => format!("{core} reads {place}, which {other} published, and has not acquired it since"),
        Hazard::BothDirty => {
            format!(
                "{core} writes {place} in a line that {other} wrote through another cache, so both may hold it dirty"
            )
        }
        Hazard::NeverCopiedOut => {
            format!("{core} wrote the line of {place} in its scratchpad, and held it for reading only")
        }
    };
    findings.push(Finding { hazard, array, first, count: 1 });
}
