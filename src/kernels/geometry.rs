//! Points and distances, as kernels see them.

use crate::program::legacy::{Array, Core, Probe, Real, blocks};

/// A point in simulated memory: 12 bytes.
pub type Xyz = [Real; 3];

/// Farther than any point.
pub const FAR: Real = Real::new(f32::INFINITY);

/// `dx*dx + dy*dy + dz*dz`: five `FloatAdd`s and three `FloatMul`s, which the caller's blocks must declare.
#[inline(always)]
pub fn squared_distance(a: Xyz, b: Xyz) -> Real {
    let [dx, dy, dz] = [a[0] - b[0], a[1] - b[1], a[2] - b[2]];
    dx * dx + dy * dy + dz * dz
}

blocks! {
    pub LOAD_POINT { Load -> x; Load -> y; Load -> z }
    LOAD_AND_MEASURE {
        Load -> x; Load -> y; Load -> z;
        FloatAdd(x) -> x; FloatAdd(y) -> y; FloatAdd(z) -> z;
        FloatMul(x) -> x; FloatMul(y) -> y; FloatMul(z) -> z;
        FloatAdd(x, y) -> d; FloatAdd(d, z) -> d;
    }
    LOAD_AND_SUBTRACT {
        Load -> x; Load -> y; Load -> z;
        FloatAdd(x) -> x; FloatAdd(y) -> y; FloatAdd(z) -> z;
    }
    /// The compiler hoists the load of the old distance above the products.
    LOAD_AND_SQUARE {
        Load -> nearest;
        FloatMul(x) -> x; FloatMul(y) -> y; FloatMul(z) -> z;
        FloatAdd(x, y) -> d; FloatAdd(d, z) -> d;
    }
    pub IS_CLOSER { FloatCompare(d, nearest) -> closer; Branch(closer) }
}

/// The squared distance from `points[i]` to `centre`.
#[inline(always)]
pub fn measure<P: Probe>(core: &mut Core<'_, P>, points: &Array<Xyz>, i: usize, centre: Xyz) -> Real {
    squared_distance(core.load(&LOAD_AND_MEASURE, points, i), centre)
}

/// The squared distance from `points[i]` to `centre`, and the one on record in `distances[j]`.
#[inline(always)]
pub fn measure_again<P: Probe>(
    core: &mut Core<'_, P>,
    (points, i): (&Array<Xyz>, usize),
    (distances, j): (&Array<Real>, usize),
    centre: Xyz,
) -> (Real, Real) {
    let point = core.load(&LOAD_AND_SUBTRACT, points, i);
    (squared_distance(point, centre), core.load(&LOAD_AND_SQUARE, distances, j))
}
