//! The two walks of a round: one takes in the latest pick, and the other finds the next.

use std::ops::Range;

use super::hand::BLOCK;
use super::tree::{BEGIN_NODE, LOAD_AND_RAISE, LOAD_REACH, NEXT_POINT, STORE_REACH, Tree, Visitor};
use crate::kernels::bounds::Bounds;
use crate::kernels::geometry::{IS_CLOSER, Xyz, measure_again};
use crate::kernels::samplers::sectors::{PICKED, Pick};
use crate::kernels::samplers::tournament::LEAF;
use crate::program::legacy::{Array, Core, Parts, Probe, Real, blocks};

blocks! {
    IS_IN_REACH { FloatCompare(d, nearest) -> near; Branch(near) }
    TAKE_SMALLER { FloatCompare(d, nearest) -> nearest }
    STORE_DISTANCE { Store(nearest) }
    RAISE_AND_STEP { FloatCompare(farthest, nearest) -> farthest; Int -> i; Int; Branch(i) }
    STORE_OWNER { FloatMove(d) -> nearest; Int * 2; Store }
    IS_THE_PICK { Int -> i; Branch(i, index) }
    STRIKE_OUT { Int * 2; Store }
    IS_FARTHEST { FloatCompare(nearest) -> far; Branch(far) }
    KEEP_EARLIER { Int(index); Branch(index); Int }
}

/// Lowers the distances that a pick is closer to.
pub struct Update<'a> {
    pub pick: Pick,
    pub centre: Xyz,
    /// A part for each block, if each point's nearest pick is wanted.
    pub owners: Option<&'a Parts<u32>>,
    /// From the pick to the box of the last node entered.
    pub gap: Real,
}

impl Visitor for Update<'_> {
    /// With `<=`, the walk reaches the pick itself even when its distance is 0.
    #[inline(always)]
    fn enters<P: Probe>(&mut self, core: &mut Core<'_, P>, tree: &Tree, node: usize) -> bool {
        self.gap = Bounds::distance(core, tree.boxes, node, self.centre);
        let reach = core.load(&LOAD_REACH, tree.reaches, node);
        core.branch(&IS_IN_REACH, self.gap <= reach)
    }

    #[inline(always)]
    fn visit_leaf<P: Probe>(&mut self, core: &mut Core<'_, P>, tree: &Tree, leaf: usize) {
        core.run(&BEGIN_NODE);
        let (hand, number) = (tree.hand, self.pick.number as u32);
        let (slots, distances, first) = (hand.slots(core, leaf), tree.distances, leaf * LEAF);
        let mut reach = match self.owners {
            None => lower(core, hand.points, slots.clone(), distances, first, self.centre, |core, _, new, old| {
                core.run(&TAKE_SMALLER);
                Some(old.min(new))
            }),
            Some(owners) => {
                lower(core, hand.points, slots.clone(), distances, first, self.centre, |core, slot, new, old| {
                    core.branch(&IS_CLOSER, new < old).then(|| {
                        let position = hand.position(core, slot) as usize;
                        core.store(&STORE_OWNER, owners.part(position / BLOCK), position, number);
                        new
                    })
                })
            }
        };
        if core.branch(&IS_IN_REACH, self.gap <= Real::new(0.0)) {
            reach = self.strike_out(core, tree, slots, leaf);
        }
        core.store(&STORE_REACH, tree.reaches, leaf, reach);
    }

    #[inline(always)]
    fn leave<P: Probe>(&mut self, core: &mut Core<'_, P>, tree: &Tree, level: usize, node: usize) {
        tree.update_reach(core, level, node);
    }
}

/// The loop of plain FPS. From a slot's new and old distance, `keep` gives the one to store, if any.
///
/// Returns the largest distance that is left.
#[inline(never)]
fn lower<'a, P: Probe>(
    core: &mut Core<'a, P>,
    points: &Array<Xyz>,
    slots: Range<usize>,
    distances: &Array<Real>,
    first: usize,
    centre: Xyz,
    keep: impl Fn(&mut Core<'a, P>, usize, Real, Real) -> Option<Real>,
) -> Real {
    slots.clone().zip(first..).fold(PICKED, |reach, (slot, j)| {
        let (distance, nearest) = measure_again(core, (points, slot), (distances, j), centre);
        let kept = keep(core, slot, distance, nearest).inspect(|&kept| core.store(&STORE_DISTANCE, distances, j, kept));
        core.repeat(&RAISE_AND_STEP, slot + 1 < slots.end);
        reach.max(kept.unwrap_or(nearest))
    })
}

impl Update<'_> {
    /// For a leaf whose box holds the pick: marks the pick if it is there, and returns the leaf's reach.
    fn strike_out<P: Probe>(&self, core: &mut Core<'_, P>, tree: &Tree, slots: Range<usize>, leaf: usize) -> Real {
        let mut reach = PICKED;
        for (slot, j) in slots.clone().zip(leaf * LEAF..) {
            let position = tree.hand.position(core, slot) as usize;
            if core.branch(&IS_THE_PICK, position == self.pick.index) {
                core.store(&STRIKE_OUT, tree.distances, j, PICKED);
            }
            reach = reach.max(core.load(&LOAD_AND_RAISE, tree.distances, j));
            core.repeat(&NEXT_POINT, slot + 1 < slots.end);
        }
        reach
    }
}

/// Finds the earliest of the points whose distance is the root's reach.
pub struct Find {
    pub reach: Real,
    pub earliest: u32,
}

impl Visitor for Find {
    #[inline(always)]
    fn enters<P: Probe>(&mut self, core: &mut Core<'_, P>, tree: &Tree, node: usize) -> bool {
        let reach = core.load(&LOAD_REACH, tree.reaches, node);
        core.branch(&IS_FARTHEST, reach >= self.reach)
    }

    fn visit_leaf<P: Probe>(&mut self, core: &mut Core<'_, P>, tree: &Tree, leaf: usize) {
        core.run(&BEGIN_NODE);
        let slots = tree.hand.slots(core, leaf);
        for (slot, j) in slots.clone().zip(leaf * LEAF..) {
            let nearest = core.load(&LOAD_REACH, tree.distances, j);
            if core.branch(&IS_FARTHEST, nearest >= self.reach) {
                self.earliest = self.earliest.min(tree.hand.position(core, slot));
                core.run(&KEEP_EARLIER);
            }
            core.repeat(&NEXT_POINT, slot + 1 < slots.end);
        }
    }
}
