//! What passes between L2 and memory.

use super::{Access, Event, Hierarchy};
use crate::machine::cache::{Line, SetIndex};
use crate::machine::memory::Wake;
use crate::machine::{Cause, Cycle};

/// Who waits for memory's answer.
pub(super) enum MemoryWaiter {
    Fill(SetIndex),
    Flush(Access),
}

impl Hierarchy {
    #[inline(always)]
    pub(super) fn send_to_memory(&mut self, line: Line, writes: bool, waiter: Option<MemoryWaiter>, now: Cycle) {
        let wake = self.memory.access(line, writes, waiter, now);
        self.hear_from_memory(wake, now);
    }

    pub(super) fn write_back_to_memory(&mut self, line: Line, flush: Option<Access>, now: Cycle) {
        self.l2.counts.write_backs_out += 1;
        self.send_to_memory(line, true, flush.map(MemoryWaiter::Flush), now);
    }

    pub(super) fn wake_memory(&mut self, channel: u16, now: Cycle) {
        let wake = self.memory.advance(channel, now);
        self.hear_from_memory(wake, now);
    }

    #[inline(always)]
    fn hear_from_memory(&mut self, wake: Option<Wake>, now: Cycle) {
        if let Some(Wake { channel, due }) = wake {
            self.events.add(now, due, Event::WakeMemory(channel));
        }
        self.memory.collect(|waiter, done| match waiter {
            MemoryWaiter::Fill(set) => self.events.add(now, done, Event::ReachL2(set)),
            MemoryWaiter::Flush(flush) => {
                self.answers.push(flush.answer(done + self.l2.config.hit_latency(), Cause::Memory, None))
            }
        });
    }
}
