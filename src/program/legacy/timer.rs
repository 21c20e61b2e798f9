//! The other side of a [`Device`](super::Device): what a machine sees of a program.

use super::{Allocation, CoreId, Mode, Op, Topology};
use crate::Result;

/// A machine that times kernels, or something that watches them on their way to one.
pub trait Timer {
    /// The cores that it offers.
    fn target(&self) -> Topology;
    /// Runs `execution` to its end.
    fn time(&mut self, launch: Launch, execution: &mut dyn Execution) -> Result<()>;
    /// Empties the caches and gives their banks new modes, at the expense of `phase`.
    fn reconfigure(&mut self, phase: &'static str, l1: Mode, l2: Mode) -> Result<()>;
}

/// What is known of a kernel before it runs.
#[derive(Clone, Copy)]
pub struct Launch<'a> {
    /// The phase that it counts under.
    pub phase: &'static str,
    /// Every array and part so far, by address.
    pub arrays: &'a [Allocation],
}

impl Launch<'_> {
    /// The place in [`arrays`](Self::arrays) of the one that holds `address`.
    pub fn array_at(&self, address: u64) -> Option<usize> {
        let place = self.arrays.partition_point(|array| array.addresses.end <= address);
        self.arrays.get(place)?.addresses.contains(&address).then_some(place)
    }
}

/// A launched kernel.
pub trait Execution {
    /// Runs cores until each has ended, waits for another, or is not wanted by `sink`.
    fn advance(&mut self, sink: &mut dyn OpSink);
}

/// Takes the operations that cores record. What one core waited for has been taken before what it does next.
pub trait OpSink {
    /// Whether `core` should run further for now.
    fn wants(&self, core: CoreId) -> bool;
    /// Takes the next operations of `core`; its last ones if `ended`.
    fn take(&mut self, core: CoreId, ops: &[Op], ended: bool);
}
