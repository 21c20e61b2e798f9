//! A farthest point as one integer, which an LCP can compare although it has no float unit.

use crate::{Farthest, PICKED};

/// It is larger for a farther point, and on a tie for an earlier one. Floats order as their bits do, unless both are
/// negative.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Winner(i64);

impl Winner {
    /// Loses to every point that is not picked.
    pub const NONE: Self = Self::new(0, PICKED);

    /// The point at `position`, which is that far from its nearest pick.
    pub const fn new(position: usize, distance: f32) -> Self {
        Self::from_words([distance.to_bits(), !(position as u32)])
    }

    /// The same point, with its distance as a float.
    pub fn farthest(self) -> Farthest {
        Farthest { distance: f32::from_bits(self.words()[0]), index: self.position() as usize }
    }

    pub(super) fn position(self) -> u32 {
        !self.words()[1]
    }

    /// As it goes through a queue.
    pub(super) fn words(self) -> [u32; 2] {
        [(self.0 >> 32) as u32, self.0 as u32]
    }

    pub(super) const fn from_words([high, low]: [u32; 2]) -> Self {
        Self((high as i64) << 32 | low as i64)
    }
}
