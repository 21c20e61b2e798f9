//! Points and distances.

use core::hint::cold_path;

/// x, y and z.
pub type Point = [f32; 3];

/// Farther than any point.
pub const FAR: f32 = f32::INFINITY;
/// The distance of a picked point: below all others, so that it is not picked again even where points coincide.
pub const PICKED: f32 = -1.0;

/// Every kernel sums in this order, so all round alike.
pub fn squared_distance(a: Point, b: Point) -> f32 {
    let [dx, dy, dz] = [a[0] - b[0], a[1] - b[1], a[2] - b[2]];
    dx * dx + dy * dy + dz * dz
}

/// The farthest point seen so far.
#[derive(Clone, Copy)]
pub struct Farthest {
    /// Its squared distance from its nearest pick.
    pub distance: f32,
    /// Its position.
    pub index: usize,
}

impl Farthest {
    /// Before any point has been seen.
    pub const NONE: Self = Self { distance: PICKED, index: 0 };

    /// The farther of this point and the one at `index`. This one wins a tie.
    pub fn or(self, index: usize, distance: f32) -> Self {
        if distance > self.distance {
            cold_path();
            return Self { distance, index };
        }
        self
    }
}
