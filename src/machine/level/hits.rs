//! The short way for hits, which nearly all steps are.

use super::Level;
use super::gates::hold_only_port;
use super::tags::Tags;
use crate::machine::Cycle;
use crate::machine::calendar::Calendar;
use crate::machine::feed::Cursor;

impl<T> Level<T> {
    /// Serves accesses to noted lines at open banks, as [`hit`](Self::hit) would, and leaves counting them to the caller.
    ///
    /// Returns the first seat and cycle of the `calendar` at which something else happens.
    #[inline(always)]
    pub fn run_hits(&mut self, calendar: &mut Calendar, cursors: &mut [Cursor]) -> Option<(usize, Cycle)> {
        let Self { tags, gates, port_cycles, config, .. } = self;
        if config.ports == 1 {
            let first = &mut *gates.first;
            run(tags, port_cycles, calendar, cursors, move |bank, now, cycles| {
                hold_only_port(&mut first[usize::from(bank)], now, cycles)
            })
        } else {
            run(tags, port_cycles, calendar, cursors, |bank, now, cycles| {
                gates.is_open(bank).then(|| gates.hold(bank, now, cycles))
            })
        }
    }
}

/// `hold` takes a port of a bank for some cycles from now on, if the bank is open.
#[inline(always)]
fn run(
    tags: &mut Tags,
    port_cycles: &[Cycle; 2],
    calendar: &mut Calendar,
    cursors: &mut [Cursor],
    mut hold: impl FnMut(u16, Cycle, Cycle) -> Option<Cycle>,
) -> Option<(usize, Cycle)> {
    let (notes, slots, clock) = tags.for_hits();
    let recall = notes.reader();
    // Turns rise as the clock would, and save counting.
    let ahead = (*clock + 1).wrapping_sub(calendar.turns_in_word().start);
    let stop = calendar.run(
        cursors,
        #[inline(always)]
        move |cursor, now, turn| {
            let (step, next) = (cursor.step, cursor.peek()?);
            let (writes, place) = (step.writes(), recall(cursor.page, step.plain_line())?);
            let start = hold(place.bank, now, port_cycles[writes])?;
            slots[place.slot as usize].last_uses[writes] = turn.wrapping_add(ahead);
            cursor.skip_to(next);
            Some(start + next.lead())
        },
    );
    *clock = calendar.turns_in_word().end.wrapping_add(ahead);
    stop
}
