//! Tree pseudo-LRU: a binary tree over a set's ways, in which each node points away from the half that was used last.
//!
//! Where a node has an odd number of ways, its upper half has one more.

use super::{Replacement, ReplacementSetup, Slot};

pub struct TreePlru {
    ways: usize,
    /// By set, then by node: whether it points to its upper half. A node has the number of that half's first way.
    points_up: Vec<bool>,
}

impl TreePlru {
    pub fn new(&ReplacementSetup { sets, ways, .. }: &ReplacementSetup) -> Self {
        Self { ways, points_up: vec![false; sets * ways] }
    }

    /// Goes from the root to a way. `goes_up` gets each node's number and bit.
    fn descend(&mut self, set: usize, mut goes_up: impl FnMut(usize, &mut bool) -> bool) -> usize {
        let (mut low, mut high) = (0, self.ways);
        while high - low > 1 {
            let node = low.midpoint(high);
            let is_upper = goes_up(node, &mut self.points_up[set * self.ways + node]);
            (low, high) = if is_upper { (node, high) } else { (low, node) };
        }
        low
    }
}

impl Replacement for TreePlru {
    fn victim(&mut self, set: usize, _: &[Slot]) -> usize {
        self.descend(set, |_, points_up| *points_up)
    }

    fn on_fill(&mut self, set: usize, way: usize) {
        self.on_hit(set, way);
    }

    fn on_hit(&mut self, set: usize, way: usize) {
        self.descend(set, |node, points_up| {
            *points_up = way < node;
            way >= node
        });
    }
}
