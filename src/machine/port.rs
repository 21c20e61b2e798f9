//! Something that serves one request at a time, first come, first served.

use super::Cycle;

#[derive(Clone, Copy, Debug, Default)]
pub struct Port {
    pub free_at: Cycle,
}

impl Port {
    /// Takes the next `cycles` that are free from `now` on, and returns when they start.
    #[inline(always)]
    pub fn hold(&mut self, now: Cycle, cycles: Cycle) -> Cycle {
        let start = now.max(self.free_at);
        self.free_at = start + cycles;
        start
    }
}
