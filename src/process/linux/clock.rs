//! Clocks and sleep. Every clock shows the simulated time since the program's start.

use super::errno::{Errno, Reply};
use crate::process::{Process, State};
use crate::program::{CoreId, Cycle, NEVER};

const NANOSECONDS_IN_SECOND: u64 = 1_000_000_000;
/// A deadline beyond this cycle, three days at 1 GHz, never comes.
const LAST_DEADLINE: Cycle = 1 << 48;

impl Process {
    /// Writes seconds, and the rest in units of that many `nanoseconds`.
    pub(super) fn tell_time(&mut self, address: u64, nanoseconds: u64) -> Reply {
        let now = self.nanoseconds();
        self.put_words(address, &[now / NANOSECONDS_IN_SECOND, now % NANOSECONDS_IN_SECOND / nanoseconds])
    }

    /// `times` counts hundredths of a second.
    pub(super) fn tell_ticks(&mut self, address: u64) -> Reply {
        let ticks = self.nanoseconds() / (NANOSECONDS_IN_SECOND / 100);
        self.put_words(address, &[ticks, 0, 0, 0]).map(|_| ticks)
    }

    pub(super) fn sleep(&mut self, core: CoreId, time: u64, is_absolute: bool) -> Reply {
        self.threads[core].state = State::Asleep { deadline: self.deadline(time, is_absolute)?, futex: None };
        Ok(0)
    }

    /// The cycle of the `timespec` at `address`, which is a time or a duration.
    pub(super) fn deadline(&mut self, address: u64, is_absolute: bool) -> Reply<Cycle> {
        let [seconds, nanoseconds] = self.memory.load_words(address)?;
        if (seconds as i64) < 0 || nanoseconds >= NANOSECONDS_IN_SECOND {
            return Err(Errno::INVALID.into());
        }
        let time = u128::from(seconds) * u128::from(NANOSECONDS_IN_SECOND) + u128::from(nanoseconds);
        let cycle =
            (time * u128::from(self.clock_mhz)).div_ceil(1000) + u128::from(if is_absolute { 0 } else { self.now });
        Ok(if cycle <= LAST_DEADLINE.into() { cycle as Cycle } else { NEVER })
    }
}
