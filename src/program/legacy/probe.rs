//! The difference between a simulated and a native run: whether operations are written down.

use super::Block;

/// One execution of a block.
#[derive(Clone, Copy, Debug)]
pub struct Op {
    /// The instructions that ran.
    pub block: &'static Block,
    /// The address that they touched, the queue that they used, or 1 if their last branch was taken.
    pub operand: u64,
}

/// Watches a core. Kernels are generic over it and never call it.
pub trait Probe: Default + 'static {
    /// Whether it keeps anything.
    const IS_TIMED: bool;
    /// Loop iterations between two chances to hand the operations over.
    const CHUNK: usize = if Self::IS_TIMED { 128 } else { usize::MAX };

    /// Notes one operation.
    fn record(&mut self, op: Op);
    /// The operations noted since the last [`clear`](Self::clear).
    fn ops(&self) -> &[Op];
    /// Forgets them.
    fn clear(&mut self);
}

/// The native probe.
impl Probe for () {
    const IS_TIMED: bool = false;

    #[inline(always)]
    fn record(&mut self, _: Op) {}

    #[inline(always)]
    fn ops(&self) -> &[Op] {
        &[]
    }

    fn clear(&mut self) {}
}

/// The simulating probe.
impl Probe for Vec<Op> {
    const IS_TIMED: bool = true;

    #[inline(always)]
    fn record(&mut self, op: Op) {
        self.push(op);
    }

    #[inline(always)]
    fn ops(&self) -> &[Op] {
        self
    }

    fn clear(&mut self) {
        Vec::clear(self);
    }
}
