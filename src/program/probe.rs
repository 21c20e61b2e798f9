//! The difference between a simulated and a native run: whether operations are written down.

use super::Block;

/// One execution of a block.
#[derive(Clone, Copy, Debug)]
pub struct Op {
    /// The instructions that ran.
    pub block: &'static Block,
    /// The address that they touched, the queue that they used, or the outcome of their branch.
    pub operand: u64,
}

/// Watches a core. Kernels are generic over it and never call it.
pub trait Probe: Default + 'static {
    /// Notes one operation.
    fn record(&mut self, op: Op);
    /// The operations noted since the last [`clear`](Self::clear).
    fn ops(&self) -> &[Op];
    /// Forgets them.
    fn clear(&mut self);
}

/// The native probe.
impl Probe for () {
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
