//! A leaf of the tree: a copy of 16 points that lie close together, with their distances.

use core::{array::from_fn, cell::Cell};

use crate::bounds::Bounds;
use crate::runtime::{largest, min};
use crate::tree::LEAF;
use crate::{FAR, PICKED, Point, squared_distance};

/// Each row is one 64-byte line, and suits the host's vector unit.
#[derive(Clone, Copy, Default)]
pub struct Leaf {
    axes: [[f32; LEAF]; 3],
    /// Each point's squared distance from its nearest pick.
    pub(super) nearest: [f32; LEAF],
    /// Where each point is in the cloud.
    pub(super) positions: [u32; LEAF],
}

impl Leaf {
    /// Takes the points at `positions`, and returns the box around them. Slots that are left over count as picked.
    pub(super) fn fill(
        &mut self,
        points: &[Point],
        positions: impl Iterator<Item = usize>,
        first_pick: usize,
    ) -> Bounds {
        let (mut bounds, mut count) = (Bounds::EMPTY, 0);
        for (slot, position) in (0..LEAF).zip(positions) {
            self.set(slot, points[position], if position == first_pick { PICKED } else { FAR });
            self.positions[slot] = position as u32;
            (bounds, count) = (bounds.with(points[position]), slot + 1);
        }
        (count..LEAF).for_each(|slot| self.set(slot, bounds.low, PICKED));
        bounds
    }

    /// Takes in a pick, and returns the largest distance that is left.
    pub(super) fn update(&mut self, centre: Point) -> f32 {
        for slot in 0..LEAF {
            self.nearest[slot] = min(self.nearest[slot], squared_distance(self.point(slot), centre));
        }
        largest(self.nearest)
    }

    /// The same, and gives the points that come closer to pick `number`.
    pub(super) fn update_with_owners(&mut self, centre: Point, number: u32, owners: &[Cell<u32>]) -> f32 {
        largest::<LEAF>(from_fn(|slot| {
            let (distance, nearest) = (squared_distance(self.point(slot), centre), self.nearest[slot]);
            if distance < nearest {
                self.nearest[slot] = distance;
                owners[self.positions[slot] as usize].set(number);
            }
            min(distance, nearest)
        }))
    }

    fn point(&self, slot: usize) -> Point {
        from_fn(|axis| self.axes[axis][slot])
    }

    fn set(&mut self, slot: usize, point: Point, distance: f32) {
        (0..3).for_each(|axis| self.axes[axis][slot] = point[axis]);
        self.nearest[slot] = distance;
    }
}
