//! Between the chip's cycles and DRAM's picoseconds.

use crate::program::Cycle;

/// A time or a duration. A program may sleep for more of these than 64 bits hold.
pub type Picoseconds = u128;

const IN_MICROSECOND: Picoseconds = 1_000_000;

#[derive(Clone, Copy)]
pub struct Clock {
    pub mhz: u128,
}

impl Clock {
    pub fn start_of(self, cycle: Cycle) -> Picoseconds {
        u128::from(cycle) * IN_MICROSECOND / self.mhz
    }

    /// The first cycle that starts no sooner than `time`.
    pub fn cycle_from(self, time: Picoseconds) -> Cycle {
        (time * self.mhz).div_ceil(IN_MICROSECOND) as Cycle
    }
}
