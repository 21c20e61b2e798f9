//! One GPE's tree of bounding boxes. It is searched breadth first, so it needs a queue and no stack.

use core::{array::from_fn, ops::Range};

use super::Leaf;
use crate::bounds::Bounds;
use crate::runtime::largest;
use crate::tree::{FAN, LEAF, child, inner_nodes, parent};
use crate::{FAR, Farthest, PICKED, Point, Span};

/// All but the first few picks visit fewer nodes than this.
const USUAL_VISITS: usize = 64;

/// An inner node. For each child it has a box, and the largest distance of a point in that box from its nearest pick.
#[derive(Clone, Copy, Default)]
pub struct BoxNode {
    low: [[f32; FAN]; 3],
    high: [[f32; FAN]; 3],
    largest: [f32; FAN],
}

impl BoxNode {
    fn bounds(&self, k: usize) -> Bounds {
        Bounds { low: from_fn(|axis| self.low[axis][k]), high: from_fn(|axis| self.high[axis][k]) }
    }
}

pub struct BoxTree<'a> {
    leaves: &'a mut [Leaf],
    nodes: &'a mut [BoxNode],
    queue: &'a mut [u32],
    /// What the last search found, and its leaf and slot.
    farthest: Farthest,
    place: (usize, usize),
}

impl<'a> BoxTree<'a> {
    /// A tree of `count` leaves, which is yet to be built.
    pub fn new(count: usize, leaves: &'a mut [Leaf], nodes: &'a mut [BoxNode], queue: &'a mut [u32]) -> Self {
        let (leaves, nodes) = (&mut leaves[..count], &mut nodes[..inner_nodes(count)]);
        Self { leaves, nodes, queue, farthest: Farthest::NONE, place: (0, 0) }
    }

    /// `fill` fills a leaf, given its rank from the left, and returns its box.
    pub fn build(&mut self, mut fill: impl FnMut(&mut Leaf, usize) -> Bounds) {
        let (inner, count) = (self.nodes.len(), self.leaves.len());
        // Leaves lie on two levels, and the leftmost is the first of the lower one.
        let mut leftmost = 0;
        while leftmost < inner {
            leftmost = child(leftmost, 0);
        }
        for (rank, node) in (leftmost..inner + count).chain(inner..leftmost).enumerate() {
            let bounds = fill(&mut self.leaves[node - inner], rank);
            self.set(node, bounds, FAR);
        }
        (inner + count..child(inner, 0)).for_each(|node| self.set(node, Bounds::EMPTY, PICKED));
        for node in (1..inner).rev() {
            self.set(node, (0..FAN).fold(Bounds::EMPTY, |bounds, k| bounds.join(self.nodes[node].bounds(k))), FAR);
        }
    }

    pub fn hottest_first(&self) -> [Span; 3] {
        let queue = &self.queue[..USUAL_VISITS.min(self.queue.len())];
        [Span::written(queue), Span::written(self.nodes), Span::written(self.leaves)]
    }

    /// Takes in a pick: calls `update` on each leaf that it may affect, for that leaf's new largest distance.
    pub fn update(&mut self, centre: Point, update: impl Fn(&mut Leaf) -> f32) {
        // With `<=`, the search reaches the pick's own leaf even where all distances are 0.
        let found = self.search(|node, k| node.bounds(k).squared_distance(centre) <= node.largest[k]);
        for &node in self.queue[1..found.end].iter().rev() {
            let (node, inner) = (node as usize, self.nodes.len());
            let left =
                if node < inner { largest(self.nodes[node].largest) } else { update(&mut self.leaves[node - inner]) };
            let (parent, k) = parent(node);
            self.nodes[parent].largest[k] = left;
        }
    }

    /// The first of the farthest points. Where all are picked, its position is that of no point.
    pub fn farthest(&mut self) -> Farthest {
        // Distances only fall, so the farthest point stays the farthest until its own does.
        let (leaf, slot) = self.place;
        if self.farthest.distance >= 0.0 && self.leaves[leaf].nearest[slot] == self.farthest.distance {
            return self.farthest;
        }
        let distance = largest(self.nodes[0].largest);
        self.farthest = Farthest { distance, index: u32::MAX as usize };
        if distance >= 0.0 {
            for found in self.search(|node, k| node.largest[k] == distance) {
                let leaf = self.queue[found] as usize - self.nodes.len();
                let Leaf { nearest, positions, .. } = &self.leaves[leaf];
                for slot in (0..LEAF).filter(|&slot| nearest[slot] == distance) {
                    if (positions[slot] as usize) < self.farthest.index {
                        (self.farthest.index, self.place) = (positions[slot] as usize, (leaf, slot));
                    }
                }
            }
        }
        self.farthest
    }

    /// Marks the point that [`farthest`](Self::farthest) gave as picked.
    pub fn strike_out_farthest(&mut self) {
        self.leaves[self.place.0].nearest[self.place.1] = PICKED;
    }

    /// Queues the root, and each child of a queued node that it `enters`. Returns where the leaves are, which come last.
    fn search(&mut self, enters: impl Fn(&BoxNode, usize) -> bool) -> Range<usize> {
        let (mut next, mut end) = (0, 1);
        self.queue[0] = 0;
        while next < end {
            let number = self.queue[next] as usize;
            let Some(node) = self.nodes.get(number) else { break };
            for k in 0..FAN {
                if enters(node, k) {
                    self.queue[end] = child(number, k) as u32;
                    end += 1;
                }
            }
            next += 1;
        }
        next..end
    }

    fn set(&mut self, node: usize, bounds: Bounds, largest: f32) {
        let (parent, k) = parent(node);
        let parent = &mut self.nodes[parent];
        for axis in 0..3 {
            (parent.low[axis][k], parent.high[axis][k]) = (bounds.low[axis], bounds.high[axis]);
        }
        parent.largest[k] = largest;
    }
}
