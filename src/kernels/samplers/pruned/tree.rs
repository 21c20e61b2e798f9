//! One GPE's tree of boxes. A node's reach is the largest distance of any point below it to its nearest pick.

use std::ops::Range;

use super::hand::Hand;
use crate::kernels::bounds::Bounds;
use crate::kernels::geometry::FAR;
use crate::kernels::samplers::sectors::PICKED;
use crate::kernels::samplers::tournament::{LEAF, Shape};
use crate::program::legacy::{Array, Core, Probe, Real, blocks};

pub struct Tree<'a> {
    pub shape: Shape,
    pub hand: Hand<'a>,
    /// Leaf by leaf.
    pub distances: &'a Array<Real>,
    pub boxes: &'a Array<Bounds>,
    pub reaches: &'a Array<Real>,
}

/// What a walk does on its way.
pub trait Visitor {
    /// Whether to go into `node`.
    fn enters<P: Probe>(&mut self, core: &mut Core<'_, P>, tree: &Tree, node: usize) -> bool;
    fn visit_leaf<P: Probe>(&mut self, core: &mut Core<'_, P>, tree: &Tree, leaf: usize);
    /// On the way back up, once the children of `node` are done.
    fn leave<P: Probe>(&mut self, _core: &mut Core<'_, P>, _tree: &Tree, _level: usize, _node: usize) {}
}

blocks! {
    pub BEGIN_NODE { Int * 9; Branch; FloatMove }
    pub NEXT_POINT { Int -> i; Int * 2; Branch(i) }
    pub LOAD_REACH { Load -> nearest }
    pub STORE_REACH { Int; Store(farthest) }
    RESET { Store }
    NEXT_NODE { Int -> i; Branch(i) }
    pub LOAD_AND_RAISE { Load -> nearest; FloatCompare(farthest, nearest) -> farthest }
    IS_LEAF { Branch }
    DESCEND { Int * 7; Spill; Branch }
    ASCEND { Int * 9; Spill; Branch }
}

impl Tree<'_> {
    /// Every distance is infinite, so the first pick visits all of it.
    pub async fn build<P: Probe>(&self, core: &mut Core<'_, P>) {
        let Self { shape, hand, distances, boxes, reaches } = *self;
        if !core.hold(&[boxes.updating(boxes.range()), reaches.updating(boxes.range())]).await {
            core.hold(&[reaches.updating(boxes.range())]).await;
        }
        for level in 0..=shape.top {
            for node in shape.level(level) {
                core.run(&BEGIN_NODE);
                let bounds = if level == 0 {
                    let slots = hand.slots(core, node);
                    let add_point = |core: &mut Core<'_, P>, bounds: Bounds, slot| {
                        core.store(&RESET, distances, node * LEAF + slot - slots.start, FAR);
                        bounds.with_point(core, hand.points, slot)
                    };
                    core.fold(slots.clone(), &NEXT_POINT, Bounds::EMPTY, add_point).await
                } else {
                    let add_child = |core: &mut Core<'_, P>, bounds: Bounds, child| bounds.with_box(core, boxes, child);
                    core.fold(shape.children(level, node), &NEXT_NODE, Bounds::EMPTY, add_child).await
                };
                bounds.store(core, boxes, node);
                core.store(&RESET, reaches, node, FAR);
                core.repeat(&NEXT_NODE, node + 1 < shape.level(level).end);
            }
        }
    }

    pub fn root(&self) -> Option<usize> {
        self.shape.level(self.shape.top).next()
    }

    /// Depth first. A node's place says where its parent is, so the walk needs no stack.
    #[inline(always)]
    pub async fn walk<P: Probe>(&self, core: &mut Core<'_, P>, visitor: &mut impl Visitor) {
        let mut rest = self.root().map(|root| (self.shape.top, root..root + 1));
        while let Some((level, siblings)) = rest {
            rest = self.walk_on(core, visitor, level, siblings);
            core.end_chunk().await;
        }
    }

    /// Goes on from the first of `siblings`. Returns where it stands, if the core must pause before the end.
    #[inline(never)]
    fn walk_on<P: Probe>(
        &self,
        core: &mut Core<'_, P>,
        visitor: &mut impl Visitor,
        mut level: usize,
        siblings: Range<usize>,
    ) -> Option<(usize, Range<usize>)> {
        let (shape, Range { start: mut node, mut end }) = (&self.shape, siblings);
        while !core.has_full_chunk() {
            if visitor.enters(core, self, node) {
                if !core.branch(&IS_LEAF, level == 0) {
                    core.run(&DESCEND);
                    Range { start: node, end } = shape.children(level, node);
                    level -= 1;
                    continue;
                }
                visitor.visit_leaf(core, self, node);
            }
            while !core.repeat(&NEXT_NODE, node + 1 < end) {
                if core.branch(&IS_LEAF, level == shape.top) {
                    return None;
                }
                core.run(&ASCEND);
                (level, node) = (level + 1, shape.parent(level, node));
                end = shape.siblings_end(level, node);
                visitor.leave(core, self, level, node);
            }
            node += 1;
        }
        Some((level, node..end))
    }

    /// Works out the reach of `node` from its children's.
    #[inline(always)]
    pub fn update_reach<P: Probe>(&self, core: &mut Core<'_, P>, level: usize, node: usize) {
        core.run(&BEGIN_NODE);
        let (children, mut reach) = (self.shape.children(level, node), PICKED);
        for child in children.clone() {
            reach = reach.max(core.load(&LOAD_AND_RAISE, self.reaches, child));
            core.repeat(&NEXT_NODE, child + 1 < children.end);
        }
        core.store(&STORE_REACH, self.reaches, node, reach);
    }
}
