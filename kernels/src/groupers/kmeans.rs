//! Lloyd's k-means, started from the picks: as FPC, but each key first moves to the mean of its points a few times.

use core::{array::from_fn, cell::Cell};

use super::fpc::for_each_member;
use crate::{Core, Point};

/// One GPE sums a key's points, in storage order, so the mean does not depend on the number of GPEs.
pub fn move_keys(core: &Core, points: &[Point], owners: &[u32], sums: &mut [(Point, u32)], keys: &[Cell<Point>]) {
    let mine = core.share_of_lines(keys.len());
    sums.fill(([0.0; 3], 0));
    for_each_member(core, owners, mine.clone(), |key, i| {
        let (sum, count) = sums[key];
        sums[key] = (from_fn(|axis| sum[axis] + points[i][axis]), count + 1);
    });
    for (key, &(sum, count)) in keys[mine.clone()].iter().zip(&*sums) {
        if count > 0 {
            key.set(sum.map(|sum| sum / count as f32));
        }
    }
    core.flush(&keys[mine]);
}
