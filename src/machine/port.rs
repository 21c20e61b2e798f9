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

    /// Changes places with whichever of `others` is free first, if that is sooner.
    #[inline(always)]
    pub fn yield_to(&mut self, others: &mut [Self]) {
        for other in others {
            (self.free_at, other.free_at) = (self.free_at.min(other.free_at), self.free_at.max(other.free_at));
        }
    }
}
