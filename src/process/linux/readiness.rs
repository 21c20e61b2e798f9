//! `poll` and `select`. Reading and writing take no time, so every descriptor is ready. With none, they only sleep.

use super::descriptors::MOST_OPEN;
use super::errno::{Errno, Reply};
use crate::process::{Process, State};
use crate::program::{CoreId, NEVER};

impl Process {
    pub(super) fn poll(&mut self, core: CoreId, list: u64, count: u64, timeout: u64) -> Reply {
        const READS_OR_WRITES: u64 = 0x05;
        const NOT_OPEN: u64 = 0x20;
        if count > MOST_OPEN as u64 {
            return Err(Errno::INVALID.into());
        }
        let mut ready = 0;
        // An entry holds a descriptor in 4 bytes, and the events that are wanted and that have come in 2 each.
        for place in (0..count).map(|n| list.wrapping_add(8 * n)) {
            let entry = self.memory.load(place, 8)?;
            let events = match self.linux.descriptors.get(entry) {
                _ if (entry as i32) < 0 => 0,
                Ok(_) => entry >> 32 & READS_OR_WRITES,
                Err(_) => NOT_OPEN,
            };
            self.memory.store(place + 6, 2, events)?;
            ready += u64::from(events != 0);
        }
        self.sleep_unless_ready(core, ready, timeout)
    }

    pub(super) fn select(
        &mut self,
        core: CoreId,
        count: u64,
        [reads, writes, errors]: [u64; 3],
        timeout: u64,
    ) -> Reply {
        let mut bits = vec![0; count.min(MOST_OPEN as u64).div_ceil(8) as usize];
        self.put_if_asked(errors, &bits)?;
        let mut ready = 0;
        for set in [reads, writes].into_iter().filter(|&set| set != 0) {
            self.memory.read(set, &mut bits)?;
            ready += bits.iter().map(|byte| u64::from(byte.count_ones())).sum::<u64>();
        }
        self.sleep_unless_ready(core, ready, timeout)
    }

    fn sleep_unless_ready(&mut self, core: CoreId, ready: u64, timeout: u64) -> Reply {
        if ready == 0 {
            let deadline = if timeout == 0 { NEVER } else { self.deadline(timeout, false)? };
            self.threads[core].state = State::Asleep { deadline, futex: None };
        }
        Ok(ready)
    }
}
