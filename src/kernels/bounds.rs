//! Bounding boxes, and grids over them.

use std::array::from_fn;

use super::geometry::{FAR, Xyz, squared_distance};
use crate::program::legacy::{Array, Core, Probe, Real, blocks};

blocks! {
    LOAD_AND_WIDEN { Load -> x; Load -> y; Load -> z; FloatCompare(x) * 2; FloatCompare(y) * 2; FloatCompare(z) * 2 }
    LOAD_AND_JOIN { Load * 6; FloatCompare * 6 }
    LOAD_AND_MEASURE {
        Int -> at; Load(at); Load * 4; Load -> z;
        FloatCompare * 3; FloatCompare -> x; FloatCompare -> y; FloatCompare(z) -> z;
        FloatAdd(x) -> x; FloatAdd(y) -> y; FloatAdd(z) -> z;
        FloatMul(x) -> x; FloatMul(y) -> y; FloatMul(z) -> z; FloatAdd(x, y) -> d; FloatAdd(d, z) -> d;
    }
    STORE_BOX { Int; Store * 6 }
    MEASURE_SIDES { FloatAdd * 3 }
    LONGEST_SIDE { FloatCompare -> side; FloatCompare(side) -> side }
    DIVIDE { FloatMove -> cells; FloatDiv(cells) -> scale * 3 }
    LOCATE {
        FloatAdd(x) -> x; FloatAdd(y) -> y; FloatAdd(z) -> z; FloatMul(x, scale) -> x; FloatMul(y) -> y; FloatMul(z) -> z;
        FloatMove(x) -> x; FloatMove(y) -> y; FloatMove(z) -> z; Branch(x); Branch(y); Branch(z);
    }
}

/// The lowest and the highest corner: 24 bytes.
#[derive(Clone, Copy, Default)]
pub struct Bounds {
    low: Xyz,
    high: Xyz,
}

impl Bounds {
    pub const EMPTY: Self = Self { low: [FAR; 3], high: [Real::new(f32::NEG_INFINITY); 3] };

    /// Grown to hold `points[i]`.
    #[inline(always)]
    pub fn with_point<P: Probe>(self, core: &mut Core<'_, P>, points: &Array<Xyz>, i: usize) -> Self {
        let point = core.load(&LOAD_AND_WIDEN, points, i);
        self.joined(Self { low: point, high: point })
    }

    /// Grown to hold `boxes[i]`.
    #[inline(always)]
    pub fn with_box<P: Probe>(self, core: &mut Core<'_, P>, boxes: &Array<Self>, i: usize) -> Self {
        self.joined(core.load(&LOAD_AND_JOIN, boxes, i))
    }

    #[inline(always)]
    fn joined(self, other: Self) -> Self {
        Self {
            low: from_fn(|axis| self.low[axis].min(other.low[axis])),
            high: from_fn(|axis| self.high[axis].max(other.high[axis])),
        }
    }

    pub fn store<P: Probe>(self, core: &mut Core<'_, P>, boxes: &Array<Self>, i: usize) {
        core.store(&STORE_BOX, boxes, i, self);
    }

    /// The squared distance from `point` to `boxes[i]`.
    ///
    /// It is summed as the distance to a point is, and rounding keeps order, so no point in the box comes out nearer.
    #[inline(always)]
    pub fn distance<P: Probe>(core: &mut Core<'_, P>, boxes: &Array<Self>, i: usize, point: Xyz) -> Real {
        let Self { low, high } = core.load(&LOAD_AND_MEASURE, boxes, i);
        squared_distance(from_fn(|axis| point[axis].max(low[axis]).min(high[axis])), point)
    }

    /// A grid with `cells` cells along each side.
    pub fn grid<P: Probe>(self, core: &mut Core<'_, P>, cells: u32) -> Grid {
        let sides = self.sides(core);
        Grid::new(core, self.low, sides, cells)
    }

    /// A grid of cubes, with `cells` along the longest side.
    pub fn cubic_grid<P: Probe>(self, core: &mut Core<'_, P>, cells: u32) -> Grid {
        let [x, y, z] = self.sides(core);
        core.run(&LONGEST_SIDE);
        Grid::new(core, self.low, [x.max(y).max(z); 3], cells)
    }

    fn sides<P: Probe>(self, core: &mut Core<'_, P>) -> Xyz {
        core.run(&MEASURE_SIDES);
        from_fn(|axis| self.high[axis] - self.low[axis])
    }
}

pub struct Grid {
    low: Xyz,
    scale: Xyz,
    cells: u32,
}

impl Grid {
    fn new<P: Probe>(core: &mut Core<'_, P>, low: Xyz, sides: Xyz, cells: u32) -> Self {
        core.run(&DIVIDE);
        Self { low, scale: sides.map(|side| Real::new(cells as f32) / side), cells }
    }

    /// The cell of `point` along each axis. Along a side of no length, that is cell 0.
    #[inline(always)]
    pub fn locate<P: Probe>(&self, core: &mut Core<'_, P>, point: Xyz) -> [u32; 3] {
        core.run(&LOCATE);
        from_fn(|axis| ((point[axis] - self.low[axis]) * self.scale[axis]).to_whole().min(self.cells - 1))
    }
}
