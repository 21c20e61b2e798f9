//! Static re-reference interval prediction, with two bits a line and hit priority (Jaleel et al., ISCA 2010).
//!
//! A new line is expected back late, and one that has hit soon. So a scan through new lines spares those in use.

use super::{Replacement, ReplacementSetup, Slot};

const NEAR: u8 = 0;
const LONG: u8 = 2;
const DISTANT: u8 = 3;

pub struct Srrip {
    ways: usize,
    /// By set, then by way: how far off the line's next use is thought to be.
    intervals: Vec<u8>,
}

impl Srrip {
    pub fn new(&ReplacementSetup { sets, ways, .. }: &ReplacementSetup) -> Self {
        Self { ways, intervals: vec![DISTANT; sets * ways] }
    }
}

impl Replacement for Srrip {
    fn victim(&mut self, set: usize, _: &[Slot]) -> usize {
        let intervals = &mut self.intervals[set * self.ways..][..self.ways];
        loop {
            match intervals.iter().position(|&interval| interval == DISTANT) {
                Some(way) => return way,
                None => intervals.iter_mut().for_each(|interval| *interval += 1),
            }
        }
    }

    fn on_fill(&mut self, set: usize, way: usize) {
        self.intervals[set * self.ways + way] = LONG;
    }

    fn on_hit(&mut self, set: usize, way: usize) {
        self.intervals[set * self.ways + way] = NEAR;
    }
}
