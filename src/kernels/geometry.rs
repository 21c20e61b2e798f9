//! Points and distances, as kernels see them.

use crate::program::{Real, blocks};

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
    pub LOAD_AND_SUBTRACT {
        Load -> x; Load -> y; Load -> z;
        FloatAdd(x) -> x; FloatAdd(y) -> y; FloatAdd(z) -> z;
    }
    /// The compiler hoists the load of the old distance above the products.
    pub LOAD_AND_SQUARE {
        Load -> nearest;
        FloatMul(x) -> x; FloatMul(y) -> y; FloatMul(z) -> z;
        FloatAdd(x, y) -> d; FloatAdd(d, z) -> d;
    }
    pub IS_CLOSER { FloatCompare(d, nearest) -> closer; Branch(closer) }
}
