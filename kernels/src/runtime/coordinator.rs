//! The LCPs' side of a search by teams.
//!
//! In a round, each LCP takes the farthest of its GPEs' offers and sends it back to them. Where a team spans tiles, the
//! LCP of its first GPE leads: the others post their offers in the synchronisation scratchpad, and it posts the winner.

use core::ops::Range;

use super::{Core, Sampling, Shares, Winner};

/// Words of the synchronisation scratchpad that each tile has.
const WORDS: usize = 3;
const DISTANCE: usize = 0;
const POSITION: usize = 1;
const WINNER: usize = 2;

/// What the LCPs run while their GPEs search in [`Core::teams`].
pub fn coordinate_teams(core: &Core, job: Sampling) {
    if job.sectors() >= core.gpes() {
        return;
    }
    let (gpes, teams) = (core.tile_gpes(), Shares::new(core.gpes(), job.sectors()));
    // Only the last tile may be short of GPEs.
    let per_tile = gpes.start.checked_div(core.tile()).unwrap_or(gpes.len());
    let sectors = teams.holding(gpes.start)..teams.holding(gpes.end - 1) + 1;
    let led = sectors.start + usize::from(teams.of(sectors.start).start < gpes.start)..sectors.end;
    let starts_a_team = |gpe: usize| teams.of(teams.holding(gpe)).start == gpe;
    let teams_span_tiles = !(1..core.tiles()).all(|tile| starts_a_team(tile * per_tile));
    let here = |team: Range<usize>| team.start.max(gpes.start)..team.end.min(gpes.end);
    let send = |members: Range<usize>, pick: u32| members.for_each(|gpe| core.push(gpe, pick));

    led.clone().for_each(|sector| job.picks.part(sector)[0].set(job.first_pick(sector) as u32));
    for round in 1..job.picks.shares().len_of(0) {
        let (mut leading, mut following) = (None, None);
        for sector in sectors.clone().take_while(|&sector| round < job.picks.shares().len_of(sector)) {
            let team = teams.of(sector);
            let best = here(team.clone())
                .fold(Winner::NONE, |best, gpe| best.max(Winner::from_words([core.pop(gpe), core.pop(gpe)])));
            if team.start < gpes.start {
                core.sync_store(core.tile() * WORDS + DISTANCE, best.words()[0]);
                core.sync_store(core.tile() * WORDS + POSITION, best.words()[1]);
                following = Some(team);
            } else if team.end > gpes.end {
                leading = Some(best);
            } else {
                send(team, best.position());
                job.picks.part(sector)[round].set(best.position());
            }
        }
        if !teams_span_tiles {
            continue;
        }
        core.lcp_barrier();
        if let Some(own) = leading {
            let team = teams.of(sectors.end - 1);
            let best = (core.tile() + 1..team.end.div_ceil(per_tile)).fold(own, |best, tile| {
                best.max(Winner::from_words([DISTANCE, POSITION].map(|word| core.sync_load(tile * WORDS + word))))
            });
            core.sync_store(core.tile() * WORDS + WINNER, best.position());
            leading = Some(best);
        }
        core.lcp_barrier();
        if let Some(team) = following {
            send(here(team.clone()), core.sync_load(team.start / per_tile * WORDS + WINNER));
        }
        if let Some(best) = leading {
            send(here(teams.of(sectors.end - 1)), best.position());
            job.picks.part(sectors.end - 1)[round].set(best.position());
        }
    }
    led.for_each(|sector| core.flush(job.picks.part(sector)));
}
