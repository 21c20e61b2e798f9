//! Bounding boxes, and grids over them.

use core::array::from_fn;

use crate::runtime::{max, min};
use crate::{FAR, Point, squared_distance};

/// A box along the axes.
#[derive(Clone, Copy, Default)]
pub struct Bounds {
    /// Its lowest corner.
    pub low: Point,
    /// Its highest corner.
    pub high: Point,
}

impl Bounds {
    /// Holds no point.
    pub const EMPTY: Self = Self { low: [FAR; 3], high: [-FAR; 3] };

    /// Grown to hold `point`.
    pub fn with(self, point: Point) -> Self {
        self.join(Self { low: point, high: point })
    }

    /// Grown to hold `other`.
    pub fn join(self, other: Self) -> Self {
        Self {
            low: from_fn(|axis| min(self.low[axis], other.low[axis])),
            high: from_fn(|axis| max(self.high[axis], other.high[axis])),
        }
    }

    /// It is summed as the distance to a point is, and rounding keeps order, so no point inside comes out nearer.
    pub fn squared_distance(self, point: Point) -> f32 {
        squared_distance(from_fn(|axis| min(max(point[axis], self.low[axis]), self.high[axis])), point)
    }

    /// A grid with `cells` cells along each side.
    pub fn grid(self, cells: u32) -> Grid {
        Grid { low: self.low, scale: self.sides().map(|side| cells as f32 / side), cells }
    }

    /// A grid of cubes, with `cells` along the longest side.
    pub fn cubic_grid(self, cells: u32) -> Grid {
        let [x, y, z] = self.sides();
        Grid { low: self.low, scale: [cells as f32 / max(max(x, y), z); 3], cells }
    }

    fn sides(self) -> [f32; 3] {
        from_fn(|axis| self.high[axis] - self.low[axis])
    }
}

/// A box, cut into cells.
pub struct Grid {
    low: Point,
    scale: [f32; 3],
    cells: u32,
}

impl Grid {
    /// The cell of `point` along each axis. Along a side of no length, that is cell 0.
    pub fn cell(&self, point: Point) -> [u32; 3] {
        from_fn(|axis| (((point[axis] - self.low[axis]) * self.scale[axis]) as u32).min(self.cells - 1))
    }
}
