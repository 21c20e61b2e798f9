//! Between the chip's cycles and DRAM's picoseconds.

use crate::program::Cycle;

/// A time or a duration. A program may sleep for more of these than 64 bits hold.
pub type Picoseconds = u128;

const IN_MICROSECOND: u64 = 1_000_000;

#[derive(Clone, Copy)]
pub struct Clock {
    pub mhz: u64,
}

impl Clock {
    pub fn start_of(self, cycle: Cycle) -> Picoseconds {
        divide(u128::from(cycle) * u128::from(IN_MICROSECOND), self.mhz)
    }

    /// The first cycle that starts no sooner than `time`.
    pub fn cycle_from(self, time: Picoseconds) -> Cycle {
        divide(time * u128::from(self.mhz) + u128::from(IN_MICROSECOND - 1), IN_MICROSECOND) as Cycle
    }
}

/// In 64 bits where they are enough, which is several times faster.
#[inline(always)]
fn divide(value: u128, by: u64) -> u128 {
    u64::try_from(value).map_or_else(|_| value / u128::from(by), |value| (value / by).into())
}
