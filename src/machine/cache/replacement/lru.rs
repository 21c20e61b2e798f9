//! Least recently used: the line that was used longest ago goes.

use super::{Replacement, Slot, earliest};

pub struct Lru;

impl Replacement for Lru {
    fn victim(&mut self, _: usize, ways: &[Slot]) -> usize {
        earliest(ways.iter().map(Slot::last_use))
    }

    fn needs_notice(&self) -> bool {
        false
    }
}
