//! A tournament tree: each node holds the farthest point below it, so after a few changes only their paths are replayed.

use std::ops::Range;

use super::sectors::{Farthest, Slice};
use crate::kernels::geometry::FAR;
use crate::program::legacy::{Array, Core, Probe, blocks};

/// Points under a leaf: a 64-byte line of distances.
pub const LEAF: usize = 16;
/// Children of a node: a 64-byte line of winners.
pub const FAN: usize = 8;
/// Enough for any cloud.
const MOST_LEVELS: usize = 11;

/// Nodes lie level by level in one array, from the leaves on level 0 to the root.
#[derive(Clone, Copy)]
pub struct Shape {
    points: usize,
    starts: [u32; MOST_LEVELS + 1],
    pub top: usize,
}

impl Shape {
    pub fn over(points: usize) -> Self {
        let (mut shape, mut width) = (Self { points, starts: [0; _], top: 0 }, points.div_ceil(LEAF));
        loop {
            shape.starts[shape.top + 1] = shape.starts[shape.top] + width as u32;
            if width <= 1 {
                return shape;
            }
            (shape.top, width) = (shape.top + 1, width.div_ceil(FAN));
        }
    }

    pub fn nodes(&self) -> usize {
        self.starts[self.top + 1] as usize
    }

    /// The nodes of `level`.
    pub fn level(&self, level: usize) -> Range<usize> {
        self.starts[level] as usize..self.starts[level + 1] as usize
    }

    /// The points under `leaf`, counted from the tree's first.
    pub fn points_of(&self, leaf: usize) -> Range<usize> {
        leaf * LEAF..self.points.min((leaf + 1) * LEAF)
    }

    /// The children of `node`, which is on `level`.
    pub fn children(&self, level: usize, node: usize) -> Range<usize> {
        let below = self.level(level - 1);
        let first = below.start + (node - below.end) * FAN;
        first..below.end.min(first + FAN)
    }

    /// The node after the last that has the same parent as `node`, which is on `level`.
    pub fn siblings_end(&self, level: usize, node: usize) -> usize {
        let nodes = self.level(level);
        nodes.end.min(nodes.start + (node + 1 - nodes.start).next_multiple_of(FAN))
    }

    /// The parent of `node`, which is on `level`.
    pub fn parent(&self, level: usize, node: usize) -> usize {
        self.level(level).end + (node - self.level(level).start) / FAN
    }
}

pub struct Tournament<'a> {
    pub winners: &'a Array<Farthest>,
    pub shape: Shape,
}

blocks! {
    FIND_NODES { Int * 7; Branch }
    BEGIN_MATCH { Int * 5; Branch; FloatMove }
    LOAD_WINNER { Load -> nearest; Load -> index }
    STORE_WINNER { Int; Store * 2 }
    NEXT_NODE { Int -> i; Branch(i) }
}

impl Tournament<'_> {
    pub fn winner<P: Probe>(&self, core: &mut Core<'_, P>, node: usize) -> Farthest {
        core.load(&LOAD_WINNER, self.winners, node)
    }

    pub fn set_winner<P: Probe>(&self, core: &mut Core<'_, P>, node: usize, winner: Farthest) {
        core.store(&STORE_WINNER, self.winners, node, winner);
    }

    /// The farthest of all points, if there are any.
    pub fn champion<P: Probe>(&self, core: &mut Core<'_, P>) -> Farthest {
        self.shape.level(self.shape.top).next().map_or(Farthest::NONE, |root| self.winner(core, root))
    }

    /// Every distance is infinite, so each node's winner is its first point. The tree's is at `first`.
    pub async fn reset<P: Probe>(&self, core: &mut Core<'_, P>, first: usize) {
        for level in 0..=self.shape.top {
            core.run(&FIND_NODES);
            let (nodes, points_each) = (self.shape.level(level), LEAF * FAN.pow(level as u32));
            core.for_each(nodes.clone(), &NEXT_NODE, |core, node| {
                let index = (first + (node - nodes.start) * points_each) as u32;
                self.set_winner(core, node, Farthest { distance: FAR, index });
            })
            .await;
        }
    }

    /// Finds the winner of `node`, which is on `level`, among its children's.
    #[inline(always)]
    pub fn replay<P: Probe>(&self, core: &mut Core<'_, P>, level: usize, node: usize) {
        core.run(&BEGIN_MATCH);
        let (children, mut best) = (self.shape.children(level, node), Farthest::NONE);
        for child in children.clone() {
            let Farthest { distance, index } = self.winner(core, child);
            best = best.or_in_any_order(core, distance, |_| index);
            core.repeat(&NEXT_NODE, child + 1 < children.end);
        }
        self.set_winner(core, node, best);
    }

    /// Replays every node above the `changed` points of `slice`, and returns the champion.
    pub async fn replay_over<P: Probe>(
        &self,
        core: &mut Core<'_, P>,
        slice: &Slice<'_>,
        changed: Range<usize>,
    ) -> Farthest {
        if core.branch(&FIND_NODES, !changed.is_empty()) {
            let first = slice.range().start;
            let mut nodes = (changed.start - first) / LEAF..(changed.end - first).div_ceil(LEAF);
            for leaf in nodes.clone() {
                let points = self.shape.points_of(leaf);
                let winner = slice.scan(core, first + points.start..first + points.end).await;
                self.set_winner(core, leaf, winner);
                core.repeat(&NEXT_NODE, leaf + 1 < nodes.end);
            }
            for level in 1..=self.shape.top {
                core.run(&FIND_NODES);
                nodes = self.shape.parent(level - 1, nodes.start)..self.shape.parent(level - 1, nodes.end - 1) + 1;
                core.for_each(nodes.clone(), &NEXT_NODE, |core, node| self.replay(core, level, node)).await;
            }
        }
        self.champion(core)
    }
}
