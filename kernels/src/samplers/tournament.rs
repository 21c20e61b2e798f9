//! A tournament tree: each node holds the farthest point below it, so after a few changes only their paths are replayed.

use core::ops::Range;

use crate::runtime::Winner;
use crate::tree::{FAN, LEAF, all_nodes, child, inner_nodes, parent};
use crate::{Core, FAR, Farthest};

/// The first of the farthest points.
pub fn scan(core: &Core, nearest: &[f32]) -> Farthest {
    let mut farthest = Farthest::NONE;
    core.for_each(nearest, |i, &distance| farthest = farthest.or(i, distance));
    farthest
}

pub struct Tournament<'a> {
    winners: &'a mut [Winner],
    first_leaf: usize,
}

impl<'a> Tournament<'a> {
    /// Unless the distances `are_measured`, all are infinite and each leaf's first point wins.
    pub fn new(core: &Core, winners: &'a mut [Winner], nearest: &[f32], are_measured: bool) -> Self {
        let leaves = nearest.len().div_ceil(LEAF);
        let mut tree = Self { winners: &mut winners[..all_nodes(leaves)], first_leaf: inner_nodes(leaves) };
        tree.winners[tree.first_leaf + leaves..].fill(Winner::NONE);
        for leaf in 0..leaves {
            tree.winners[tree.first_leaf + leaf] =
                if are_measured { leaf_winner(core, nearest, leaf) } else { Winner::new(leaf * LEAF, FAR) };
        }
        tree.replay_nodes(0..tree.first_leaf);
        tree
    }

    /// The farthest of all points.
    pub fn champion(&self) -> Farthest {
        self.winners[0].farthest()
    }

    /// Replays every node above the `changed` points, of which there is at least one.
    pub fn replay(&mut self, core: &Core, nearest: &[f32], changed: Range<usize>) {
        let leaves = changed.start / LEAF..changed.end.div_ceil(LEAF);
        for leaf in leaves.clone() {
            self.winners[self.first_leaf + leaf] = leaf_winner(core, nearest, leaf);
        }
        let (mut first, mut last) = (self.first_leaf + leaves.start, self.first_leaf + leaves.end - 1);
        while last > 0 {
            (first, last) = (parent(first.max(1)).0, parent(last).0);
            self.replay_nodes(first..last + 1);
        }
    }

    /// Backwards, so that children come before their parents.
    fn replay_nodes(&mut self, nodes: Range<usize>) {
        for node in nodes.rev() {
            let children = &self.winners[child(node, 0)..][..FAN];
            self.winners[node] = children.iter().fold(children[0], |best, &winner| best.max(winner));
        }
    }
}

fn leaf_winner(core: &Core, nearest: &[f32], leaf: usize) -> Winner {
    let first = leaf * LEAF;
    let farthest = scan(core, &nearest[first..nearest.len().min(first + LEAF)]);
    Winner::new(first + farthest.index, farthest.distance)
}
