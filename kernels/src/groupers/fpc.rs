//! Farthest point clustering: each point joins its nearest key, and each key's patch keeps its first K members.

use core::{cell::Cell, hint::cold_path, ops::Range};

use super::patches::for_each_patch;
use crate::{Core, FAR, Parts, Point, Span, squared_distance};

/// Gives each point the number of its nearest key. The earliest wins a tie.
pub fn assign_owners(core: &Core, points: &[Point], keys: &[Point], owners: &[Cell<u32>]) {
    let mine = core.share_of_lines(points.len());
    let (points, owners) = (&points[mine.clone()], &owners[mine]);
    core.invalidate(keys);
    let _copies = core.copy_in_if_all_fit([Span::read(keys)]);
    for (i, (&point, owner)) in points.iter().zip(owners).enumerate() {
        let (mut nearest, mut number) = (FAR, 0);
        core.for_each(keys, |n, &key| {
            let distance = squared_distance(key, point);
            if distance < nearest {
                cold_path();
                (nearest, number) = (distance, n);
            }
        });
        owner.set(number as u32);
        core.progress(i, points.len());
    }
    core.flush(owners);
}

/// Fills this GPE's `patches` with the first `size` points of each owner.
pub fn collect_patches(
    core: &Core,
    picks: Parts<u32>,
    owners: &[u32],
    size: usize,
    counts: &mut [u32],
    patches: &mut [u32],
) {
    counts.fill(0);
    for_each_member(core, owners, core.share(picks.shares().total()), |patch, i| {
        let count = counts[patch] as usize;
        if count < size {
            patches[patch * size + count] = i as u32;
            counts[patch] += 1;
        }
    });
    let mut counts = counts.iter();
    for_each_patch(core, picks, size, patches, |_, _| counts.next().map_or(0, |&count| count as usize));
}

/// For each point whose owner is among `mine`, in storage order: visits the owner's place there and the point's position.
///
/// Each GPE reads all the owners. That costs N loads a GPE, but keeps the order with no sort and no lock.
pub fn for_each_member(core: &Core, owners: &[u32], mine: Range<usize>, mut visit: impl FnMut(usize, usize)) {
    if mine.is_empty() {
        return;
    }
    core.invalidate(owners);
    core.for_each(owners, |i, &owner| {
        let place = (owner as usize).wrapping_sub(mine.start);
        if place < mine.len() {
            visit(place, i);
        }
    });
}
