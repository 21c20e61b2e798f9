//! First in, first out: the line that arrived first goes.

use super::{Replacement, Slot, earliest};

pub struct Fifo;

impl Replacement for Fifo {
    fn victim(&mut self, _: usize, ways: &[Slot]) -> usize {
        earliest(ways.iter().map(Slot::arrival))
    }

    fn needs_notice(&self) -> bool {
        false
    }
}
