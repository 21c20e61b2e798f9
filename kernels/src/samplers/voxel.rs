//! Grid-GCN's random voxel sampling: a random point from each of C random occupied voxels.
//!
//! Voxels are numbered in a random order, so the C occupied ones with the lowest numbers are a random choice. They are
//! found by sorting the points, so the grid itself takes no memory. The four kernels run one after another.

use core::{cell::Cell, cmp::Reverse};

use crate::bounds::Bounds;
use crate::heap::replace_top;
use crate::random::Shuffle;
use crate::sort::{SortKey, radix_sort};
use crate::{Core, Parts, Point, Sampling, Span};

/// Each GPE finds the box around its share of the points.
pub fn bound_shares(core: &Core, points: &[Point], boxes: &mut [Bounds]) {
    let mut bounds = Bounds::EMPTY;
    core.for_each(&points[core.share(points.len())], |_, &point| bounds = bounds.with(point));
    boxes[0] = bounds;
    core.flush(boxes);
}

/// GPE 0, which alone has a `whole`, joins those boxes.
pub fn join_boxes(core: &Core, boxes: Parts<Bounds>, whole: &mut [Bounds]) {
    if let [bounds] = whole {
        *bounds = (0..core.gpes()).fold(Bounds::EMPTY, |bounds, gpe| bounds.join(boxes.read(core, gpe)));
        core.flush(whole);
    }
}

/// Each GPE lists the first C voxels of its share, each with a point. The list ends with [`SortKey::LAST`].
pub fn list_voxels(
    core: &Core,
    job: Sampling,
    side: u32,
    whole: &[Bounds],
    keys: &mut [SortKey],
    list: &mut [SortKey],
) {
    core.invalidate(whole);
    let (grid, voxels, mine) = (whole[0].grid(side), side.pow(3), core.share(job.points.len()));
    let voxel_order = Shuffle::new(job.seed, 1, voxels as usize);
    core.for_each_pair(&job.points[mine.clone()], &mut keys[..mine.len()], |i, &point, key| {
        let [x, y, z] = grid.cell(point);
        *key = SortKey::new(voxel_order.place(((x * side + y) * side + z) as usize) as u32, mine.start + i);
    });
    let mut sorted = radix_sort(core, keys, mine.len(), voxels.ilog2() + 1).iter().copied();

    let count = choose_points(job, || sorted.next().unwrap_or(SortKey::LAST), |n, key| list[n] = key);
    list[count] = SortKey::LAST;
    core.flush(&list[..=count]);
}

/// GPE 0 merges the lists. Where voxels run out, it tops the picks up with random points.
pub fn merge_voxels(
    core: &Core,
    job: Sampling,
    lists: Parts<SortKey>,
    heap: &mut [Reverse<(SortKey, u32)>],
    is_picked: &mut [bool],
) {
    if core.gpe() > 0 {
        return;
    }
    // The heap holds the first key that is left of each list, and its place in `lists`.
    let _copies = core.copy_in_what_fits([Span::written(heap)]);
    let entry = |place: usize| Reverse((lists.read(core, place), place as u32));
    heap.fill(Reverse(Default::default()));
    (0..core.gpes()).for_each(|gpe| replace_top(heap, entry(lists.shares().of(gpe).start)));
    let next = || {
        let Reverse((key, place)) = heap[0];
        if key != SortKey::LAST {
            replace_top(heap, entry(place as usize + 1));
        }
        key
    };

    let picks = job.picks.part(0);
    let count = choose_points(job, next, |n, key| picks[n].set(key.position() as u32));
    if count < picks.len() {
        top_up(job, picks.split_at(count), is_picked);
    }
    core.flush(picks);
}

/// Of each of the first C voxels that `next` gives in order, chooses the point with the lowest random rank.
/// Returns how many voxels there were.
fn choose_points(job: Sampling, mut next: impl FnMut() -> SortKey, mut chosen: impl FnMut(usize, SortKey)) -> usize {
    let (order, mut key, mut count) = (point_order(job), next(), 0);
    while key != SortKey::LAST && count < job.picks.shares().total() {
        let mut best = key;
        while key.number() == best.number() {
            if order.rank(key.position()) < order.rank(best.position()) {
                best = key;
            }
            key = next();
        }
        chosen(count, best);
        count += 1;
    }
    count
}

fn top_up(job: Sampling, (taken, left): (&[Cell<u32>], &[Cell<u32>]), is_picked: &mut [bool]) {
    is_picked.fill(false);
    taken.iter().for_each(|pick| is_picked[pick.get() as usize] = true);
    let order = point_order(job);
    let free = (0..job.points.len()).map(|n| order.place(n)).filter(|&point| !is_picked[point]);
    left.iter().zip(free).for_each(|(pick, point)| pick.set(point as u32));
}

fn point_order(job: Sampling) -> Shuffle {
    Shuffle::new(job.seed, 2, job.points.len())
}
