//! The short way for hits, which nearly all steps are.

use super::Level;
use crate::machine::Cycle;
use crate::machine::calendar::Calendar;
use crate::machine::feed::Cursor;

impl<T> Level<T> {
    /// Serves accesses to noted lines at open banks, as [`hit`](Self::hit) would, and leaves counting them to the caller.
    ///
    /// Returns the first seat and cycle of the `calendar` at which something else happens.
    #[inline(always)]
    pub fn run_hits(&mut self, calendar: &mut Calendar, cursors: &mut [Cursor]) -> Option<(usize, Cycle)> {
        match self.config.ports {
            1 => self.run_hits_with::<true>(calendar, cursors),
            _ => self.run_hits_with::<false>(calendar, cursors),
        }
    }

    #[inline(always)]
    fn run_hits_with<const ONE_PORT: bool>(
        &mut self,
        calendar: &mut Calendar,
        cursors: &mut [Cursor],
    ) -> Option<(usize, Cycle)> {
        let (notes, slots, clock) = self.tags.for_hits();
        let (recall, banks, port_cycles) = (notes.reader(), &mut self.banks[..], &self.port_cycles);
        // Turns rise as the clock would, and save counting.
        let ahead = (*clock + 1).wrapping_sub(calendar.turns_in_word().start);
        let stop = calendar.run(
            cursors,
            #[inline(always)]
            move |cursor, now, turn| {
                let (step, next) = cursor.two_steps()?;
                let (writes, place) = (step.writes(), recall(cursor.page, step.plain_line())?);
                let bank = Some(&mut banks[usize::from(place.bank)]).filter(|bank| bank.is_open)?;
                slots[place.slot as usize].last_uses[writes] = turn.wrapping_add(ahead);
                cursor.skip();
                let cycles = port_cycles[writes];
                let start = if ONE_PORT { bank.port.hold(now, cycles) } else { bank.hold(now, cycles) };
                Some(start + next.lead())
            },
        );
        *clock = calendar.turns_in_word().end.wrapping_add(ahead);
        stop
    }
}
