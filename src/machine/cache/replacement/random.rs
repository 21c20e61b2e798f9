//! Random replacement: any line goes, by a seeded draw.

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

use super::{Replacement, ReplacementSetup, Slot};

pub struct Random(Pcg64Mcg);

impl Random {
    pub fn new(setup: &ReplacementSetup) -> Self {
        Self(Pcg64Mcg::seed_from_u64(setup.seed))
    }
}

impl Replacement for Random {
    fn victim(&mut self, _: usize, ways: &[Slot]) -> usize {
        self.0.random_range(0..ways.len() as u32) as usize
    }

    fn needs_notice(&self) -> bool {
        false
    }
}
