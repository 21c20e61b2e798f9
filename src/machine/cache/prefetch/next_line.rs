//! The tagged next-line prefetcher: it fetches the lines after one that is missing, or was prefetched and is first used.

use super::{Demand, PrefetchSetup, Prefetcher};

pub struct NextLine(PrefetchSetup);

impl NextLine {
    pub fn new(setup: &PrefetchSetup) -> Self {
        Self(*setup)
    }
}

impl Prefetcher for NextLine {
    fn observe(&mut self, demand: &Demand, wanted: &mut Vec<u64>) {
        wanted.extend((1..=self.0.degree).map(|ahead| demand.address.wrapping_add(ahead * self.0.line_size)));
    }

    fn needs_hits(&self) -> bool {
        false
    }

    fn bits(&self) -> usize {
        0
    }
}
