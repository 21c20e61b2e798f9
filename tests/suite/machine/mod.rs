//! The machine against closed forms and plain references.

mod caches;
mod coherence;
mod config;
mod dram;
mod estimates;
mod keys;
mod latencies;
mod observers;
mod pipelined;
mod prefetchers;
mod properties;

use rand::RngExt;

use crate::support::{Random, Touch};

fn load(line: usize) -> Touch {
    Touch { offset: 64 * line, stores: false, gap: 0 }
}

fn store(line: usize) -> Touch {
    Touch { stores: true, ..load(line) }
}

/// Bursts of streaming and of scattered accesses, over a span that may or may not fit.
fn random_script(random: &mut Random) -> Vec<Touch> {
    let (span, mut script) = (1 << random.random_range(8..17), Vec::new());
    for _ in 0..random.random_range(0..30) {
        let (start, stride) = (random.random_range(0..span), [0, 4, 12, 64, 1024][random.random_range(0..5)]);
        for n in 0..random.random_range(1..40) {
            script.push(Touch {
                offset: (start + n * stride) % span,
                stores: random.random_bool(0.3),
                gap: random.random_range(0..4),
            });
        }
    }
    script
}
