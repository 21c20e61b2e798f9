//! The `memory` keys.

use super::MOST_CYCLES;
use crate::program::Cycle;

keys! {
    /// The `memory` keys.
    #[derive(Copy)]
    pub struct MemoryConfig {
        latency_ns: f64 = 100, 0.0..=1e6, ASSUMED, "For a line of up to 64 bytes; rounded up to whole cycles.";
        link_latency: Cycle = 3, 1..=MOST_CYCLES, GEM5, "From L2 to the controller and back.";
        channels: usize = 16, 1..=1 << 16, ASSUMED, "Line n is on channel n % channels.";
        channel_gb_s: f64 = 8, 0.01..=1e6, ASSUMED, "A channel's bandwidth, in GB/s.";
    }
}
