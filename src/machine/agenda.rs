//! Events that are due later. Those of one cycle come before its cores, in the order in which they were added.

use super::Cycle;
use super::calendar::Calendar;

const BUCKETS: usize = 256;

/// Events sit in the calendar with the cores: they take the last seat of the cycle before they are due.
pub struct Agenda<E> {
    pub calendar: Calendar,
    /// By cycle, modulo their number.
    buckets: Box<[Vec<(Cycle, E)>; BUCKETS]>,
    /// The bucket being read also holds an event of a later lap.
    has_passed_later: bool,
}

impl<E: Copy> Agenda<E> {
    pub fn new(cores: usize, start: Cycle) -> Self {
        Self {
            calendar: Calendar::new(cores + 1, start),
            buckets: Box::new([const { Vec::new() }; _]),
            has_passed_later: false,
        }
    }

    /// A core can only add events for later cycles. An event can also add one for its own.
    #[inline(always)]
    pub fn add(&mut self, due: Cycle, event: E) {
        self.buckets[due as usize % BUCKETS].push((due, event));
        self.calendar.book(self.calendar.last_seat(), due - 1);
    }

    /// The next event that is due at `now`. `seen` starts at 0, and the caller goes on until there is none.
    #[inline(always)]
    pub fn take(&mut self, now: Cycle, seen: &mut usize) -> Option<E> {
        let bucket = &mut self.buckets[now as usize % BUCKETS];
        while let Some(&(due, event)) = bucket.get(*seen) {
            *seen += 1;
            if due == now {
                return Some(event);
            }
            self.has_passed_later = true;
        }
        if std::mem::take(&mut self.has_passed_later) {
            bucket.retain(|&(due, _)| due != now);
        } else {
            bucket.clear();
        }
        None
    }
}
