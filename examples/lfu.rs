//! A replacement policy of your own: least frequently used (LFU). This program is all of tilesim, with that added.
//!
//!     cargo run --release --example lfu -- run --sampler fps --set l1.replacement=lfu

use tilesim::machine::{REGISTRY, Replacement, ReplacementSetup, Slot};

struct Lfu {
    /// By set, then by way: the line's hits since it came.
    hits: Vec<Vec<u64>>,
}

impl Lfu {
    fn new(setup: &ReplacementSetup) -> Self {
        Self { hits: vec![vec![0; setup.ways]; setup.sets] }
    }
}

impl Replacement for Lfu {
    /// The line with the fewest hits goes, and of several the one that was used longest ago.
    fn victim(&mut self, set: usize, ways: &[Slot]) -> usize {
        (0..ways.len()).min_by_key(|&way| (self.hits[set][way], ways[way].last_use())).expect("a set has a way")
    }

    fn on_fill(&mut self, set: usize, way: usize) {
        self.hits[set][way] = 0;
    }

    fn on_hit(&mut self, set: usize, way: usize) {
        self.hits[set][way] += 1;
    }
}

fn main() -> std::process::ExitCode {
    REGISTRY.add_replacement("lfu", Lfu::new);
    tilesim::cli::main(tilesim::kernels::Registry::default())
}
