//! Farthest point sampling: each pick is the point farthest from all earlier picks.
//!
//! With one sector this is exact FPS. With more it is AFPS, which runs the same search in each sector.

use core::hint::cold_path;

use crate::{Core, FAR, Farthest, PICKED, Sampling, Span, squared_distance};

/// `nearest` has room for this GPE's share of a sector: each point's squared distance from its nearest pick.
pub fn fps(core: &Core, job: Sampling, nearest: &mut [f32]) {
    for mut team in core.teams(job) {
        let mine = team.share();
        let (points, nearest) = (&job.points[mine.clone()], &mut nearest[..mine.len()]);
        let _copies = core.copy_in_if_all_fit([Span::read(points), Span::written(nearest)]);
        nearest.fill(FAR);

        let mut pick = team.first_pick();
        while team.needs_more_picks() {
            if mine.contains(&pick) {
                nearest[pick - mine.start] = PICKED;
            }
            let centre = job.points[pick];
            let mut farthest = Farthest::NONE;
            core.for_each_pair(points, nearest, |i, &point, nearest| {
                let distance = squared_distance(point, centre);
                if distance < *nearest {
                    cold_path();
                    *nearest = distance;
                }
                farthest = farthest.or(i, *nearest);
            });
            pick = team.pick_farthest(mine.start + farthest.index, farthest.distance);
        }
    }
}
