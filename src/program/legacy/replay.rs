//! Runs operations that were recorded, in place of a kernel's code.

use super::device::turns;
use super::execution::Shared;
use super::{Class, Core, CoreId, Kernel, Launch, Op, Probe, Queue, Timer};
use crate::Result;

/// Times one launch in which each core runs what `next` gives it, until that is nothing.
///
/// Cores block at queues and barriers as a kernel's would, so none is asked for more before it could go on.
pub fn replay(timer: &mut dyn Timer, launch: Launch, next: impl Fn(CoreId) -> Option<Op>) -> Result<()> {
    let shared = Shared::<Vec<Op>>::new(timer.target(), &|_, _| {});
    timer.time(launch, &mut turns(&Recording(next), &shared, false))
}

struct Recording<F>(F);

impl<F: Fn(CoreId) -> Option<Op>> Kernel for Recording<F> {
    async fn gpe<P: Probe>(&self, core: &mut Core<'_, P>) {
        while let Some(op) = self.0(core.id()) {
            match op.block.effect() {
                Some(Class::Push) => core.push(Queue(op.operand as usize), 0).await,
                Some(Class::Pop) => _ = core.pop(Queue(op.operand as usize)).await,
                Some(Class::Barrier) => core.barrier().await,
                _ => core.probe.record(op),
            }
            core.end_chunk().await;
        }
    }

    async fn lcp<P: Probe>(&self, core: &mut Core<'_, P>) {
        self.gpe(core).await;
    }
}
