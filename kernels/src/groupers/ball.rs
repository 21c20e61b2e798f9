//! PointNet++'s ball query: the first K points within a radius of each key.

use core::hint::cold_path;

use super::patches::for_each_patch;
use crate::{Core, Parts, Point, Span, squared_distance};

/// Fills this GPE's `patches`, of `size` points each.
pub fn ball(core: &Core, points: &[Point], picks: Parts<u32>, radius: f32, size: usize, patches: &mut [u32]) {
    let _copies = core.copy_in_if_all_fit([Span::read(points)]);
    for_each_patch(core, picks, size, patches, |patch, key| {
        let (centre, mut count) = (points[key], 0);
        core.for_each_while(points, |i, &point| {
            if squared_distance(point, centre) <= radius * radius {
                cold_path();
                patch[count] = i as u32;
                count += 1;
                return count < size;
            }
            true
        });
        count
    });
}
