//! Main memory: a fixed latency behind channels of limited bandwidth.

use super::cache::Line;
use super::divisor::Divisor;
use super::{Config, Cycle, MemoryCounts};

/// A line may take less than a cycle on its channel, so channels keep time in parts of one.
const PARTS: u128 = 1 << 32;

pub struct Memory {
    latency: Cycle,
    parts_per_line: u128,
    channels_free_at: Box<[u128]>,
    pub counts: MemoryCounts,
}

impl Memory {
    pub fn new(config: &Config) -> Self {
        let memory = config.memory;
        let parts = |nanoseconds: f64| (nanoseconds * config.clock_mhz as f64 / 1000.0 * PARTS as f64).round() as u128;
        Self {
            latency: memory.link_latency + parts(memory.latency_ns).div_ceil(PARTS) as Cycle,
            parts_per_line: parts(config.line_size as f64 / memory.channel_gb_s),
            channels_free_at: vec![0; memory.channels].into(),
            counts: MemoryCounts::default(),
        }
    }

    /// Moves a line, once it is its turn on its channel. Returns when the answer reaches L2.
    #[inline(always)]
    pub fn access(&mut self, line: Line, writes: bool, now: Cycle) -> Cycle {
        *(if writes { &mut self.counts.writes } else { &mut self.counts.reads }) += 1;
        let (_, channel) = Divisor(self.channels_free_at.len() as u64).divide(line);
        let free_at = &mut self.channels_free_at[channel as usize];
        let start = (u128::from(now) * PARTS).max(*free_at);
        *free_at = start + self.parts_per_line;
        start.div_ceil(PARTS) as Cycle + self.latency
    }
}
