//! The running maximum of a search. Of two points that are equally far, the lower position wins.

use std::hint::cold_path;

use crate::program::legacy::{Core, Probe, Real, blocks};

/// The distance of a picked point: below all others, so that it is not picked again even where points coincide.
pub const PICKED: Real = Real::new(-1.0);

/// The farthest point seen so far: 8 bytes.
#[derive(Clone, Copy, Default)]
pub struct Farthest {
    pub distance: Real,
    pub index: u32,
}

blocks! {
    IS_FARTHER { FloatCompare(farthest, nearest) -> farther; Branch(farther) }
    IS_EARLIER { Branch(index) }
    KEEP_FARTHER { FloatMove(nearest) -> farthest; Int }
}

impl Farthest {
    pub const NONE: Self = Self { distance: PICKED, index: 0 };

    /// The farther of this point and the later one at `index`.
    #[inline(always)]
    pub fn or<P: Probe>(self, core: &mut Core<'_, P>, distance: Real, index: usize) -> Self {
        if core.branch(&IS_FARTHER, distance > self.distance) {
            cold_path();
            core.run(&KEEP_FARTHER);
            return Self { distance, index: index as u32 };
        }
        self
    }

    /// As [`or`](Self::or), for a point that may lie earlier. Its position is looked up only if it matters.
    #[inline(always)]
    pub fn or_in_any_order<P: Probe>(
        self,
        core: &mut Core<'_, P>,
        distance: Real,
        index: impl FnOnce(&mut Core<'_, P>) -> u32,
    ) -> Self {
        if core.branch(&IS_FARTHER, distance >= self.distance) {
            let index = index(core);
            if core.branch(&IS_FARTHER, distance > self.distance) || core.branch(&IS_EARLIER, index < self.index) {
                core.run(&KEEP_FARTHER);
                return Self { distance, index };
            }
        }
        self
    }
}
