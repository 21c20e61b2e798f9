//! The K points nearest to each key, nearest first. The lower position wins a tie.

use core::hint::cold_path;

use super::patches::for_each_patch;
use crate::heap::replace_top;
use crate::sort::SortKey;
use crate::{Core, FAR, Parts, Point, Span, squared_distance};

/// `heap` holds the nearest points so far, with the farthest of them on top. Distances order as their bits do.
pub fn knn(core: &Core, points: &[Point], picks: Parts<u32>, size: usize, heap: &mut [SortKey], patches: &mut [u32]) {
    let _copies = core.copy_in_if_all_fit([Span::written(heap), Span::read(points)]);
    for_each_patch(core, picks, size, patches, |patch, key| {
        let (centre, mut farthest) = (points[key], FAR);
        heap.fill(SortKey::new(FAR.to_bits(), 0));
        core.for_each(points, |i, &point| {
            let distance = squared_distance(point, centre);
            if distance < farthest {
                cold_path();
                replace_top(heap, SortKey::new(distance.to_bits(), i));
                farthest = f32::from_bits(heap[0].number());
            }
        });
        for last in (0..heap.len()).rev() {
            patch[last] = heap[0].position() as u32;
            let entry = heap[last];
            replace_top(&mut heap[..last.max(1)], entry);
        }
        heap.len()
    });
}
