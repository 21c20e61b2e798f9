//! Copies the picked points into a dense array, so that an inner loop can stream through them.

use core::cell::Cell;

use crate::{Core, Parts, Point};

/// `keys` get the points in pick order.
pub fn gather_keys(core: &Core, points: &[Point], picks: Parts<u32>, keys: &[Cell<Point>]) {
    let mine = core.share_of_lines(keys.len());
    for n in mine.clone() {
        keys[n].set(points[picks.read(core, n) as usize]);
    }
    core.flush(&keys[mine]);
}

/// Makes the keys readable by this GPE, whichever wrote them.
pub fn invalidate_keys(core: &Core, keys: &[Point]) {
    core.invalidate(keys);
}
