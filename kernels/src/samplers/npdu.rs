//! Nearest-point distance updating (NPDU): FPS that updates only the pick's neighbours in memory.
//!
//! Until every point has been touched, the farthest is always the first untouched one. So the picks walk the array in
//! steps of `window / 2 + 1`, whatever the geometry.

use core::ops::Range;

use super::tournament::{Tournament, scan};
use crate::runtime::Winner;
use crate::{Core, FAR, Farthest, PICKED, Sampling, Span, squared_distance};

/// As in the paper, it scans all distances for each pick. If it `primes`, the first pick updates the whole sector.
pub fn npdu(core: &Core, job: Sampling, window: usize, primes: bool, nearest: &mut [f32]) {
    search(core, job, window, primes, nearest, None);
}

/// The same picks, from a tournament tree in place of the scan.
pub fn npdu_with_tree(
    core: &Core,
    job: Sampling,
    window: usize,
    primes: bool,
    nearest: &mut [f32],
    winners: &mut [Winner],
) {
    search(core, job, window, primes, nearest, Some(winners));
}

/// The positions that `pick` updates, as far as they lie `within` a range.
pub fn window_around(pick: usize, window: usize, within: Range<usize>) -> Range<usize> {
    let start = pick.saturating_sub(window.div_ceil(2)).max(within.start);
    start..(pick + window / 2 + 1).min(within.end)
}

fn search(
    core: &Core,
    job: Sampling,
    window: usize,
    primes: bool,
    nearest: &mut [f32],
    mut winners: Option<&mut [Winner]>,
) {
    for mut team in core.teams(job) {
        let mine = team.share();
        let (points, nearest) = (&job.points[mine.clone()], &mut nearest[..mine.len()]);
        // Distances that do not fit are scanned a piece at a time. A tree visits too few points to pay for their copy.
        let _copies = core.copy_in_what_fits(match &winners {
            Some(winners) => [Span::written(winners), Span::written(nearest)],
            None if core.has_room_for([Span::written(nearest)]) => [Span::written(nearest), Span::read(points)],
            None => [Span::NONE; 2],
        });

        let mut pick = team.first_pick();
        if primes {
            let centre = job.points[pick];
            core.for_each_pair(points, nearest, |_, &point, nearest| *nearest = squared_distance(point, centre));
        } else {
            nearest.fill(FAR);
        }
        let mut tree = winners.as_deref_mut().map(|winners| Tournament::new(core, winners, nearest, primes));

        while team.needs_more_picks() {
            let around = window_around(pick, window, mine.clone());
            if !around.is_empty() {
                let (centre, changed) = (job.points[pick], around.start - mine.start..around.end - mine.start);
                core.for_each_pair(&points[changed.clone()], &mut nearest[changed.clone()], |_, &point, nearest| {
                    let distance = squared_distance(point, centre);
                    if distance < *nearest {
                        *nearest = distance;
                    }
                });
                if mine.contains(&pick) {
                    nearest[pick - mine.start] = PICKED;
                }
                if let Some(tree) = &mut tree {
                    tree.replay(core, nearest, changed);
                }
            }
            let Farthest { index, distance } = tree.as_ref().map_or_else(|| scan(core, nearest), Tournament::champion);
            pick = team.pick_farthest(mine.start + index, distance);
        }
    }
}
