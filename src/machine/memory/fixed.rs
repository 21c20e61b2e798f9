//! The `fixed` model: one latency, behind a channel of limited bandwidth.

use super::{MemoryModel, MemoryRequest, Replies};
use crate::machine::config::USUAL_LINE_SIZE;
use crate::machine::{Config, Cycle};

/// A line may take less than a cycle on its channel, so a channel keeps time in parts of one.
const PARTS: u128 = 1 << 32;

pub struct Fixed {
    latency: Cycle,
    parts_per_line: u128,
    free_at: u128,
}

impl Fixed {
    pub fn new(config: &Config) -> Self {
        // The latency includes the transfer of 64 bytes. We assume that a shorter line still takes as long a burst.
        let longer_ns = config.line_size.saturating_sub(USUAL_LINE_SIZE) as f64 / config.memory.channel_gb_s;
        let parts = |nanoseconds: f64| (nanoseconds * config.clock_mhz as f64 / 1000.0 * PARTS as f64).round() as u128;
        Self {
            latency: parts(config.memory.latency_ns + longer_ns).div_ceil(PARTS) as Cycle,
            parts_per_line: parts(config.line_size as f64 / config.memory.channel_gb_s),
            free_at: 0,
        }
    }
}

impl MemoryModel for Fixed {
    fn access(&mut self, request: MemoryRequest, now: Cycle, replies: &mut Replies) {
        let start = (u128::from(now) * PARTS).max(self.free_at);
        self.free_at = start + self.parts_per_line;
        let start = start.div_ceil(PARTS) as Cycle;
        if !request.writes {
            replies.counts.queue_cycles += start - now;
        }
        replies.answer(request, start + self.latency);
    }
}
