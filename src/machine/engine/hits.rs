//! The shortcut for L1 hits, which nearly all steps are. It changes no result, and tests hold that.
//!
//! A filter cache remembers the slot in which each line was last found. So most hits take one comparison and no
//! division, whatever the cache's shape.

use std::ops::Range;

use super::schedule::{Next, Schedule};
use crate::machine::Cause;
use crate::machine::cache::{CacheLevel, Line, Slot, SlotId};
use crate::machine::observers::Observers;
use crate::program::{CoreId, Cycle, Step};

/// Where a core stands in its chunk: all that a hit needs of it, in one line of the host's cache.
#[derive(Clone)]
#[repr(align(64))]
pub struct Cursor {
    pub steps: Vec<Step>,
    /// The place of the step that it takes next.
    pub next: usize,
    /// Where its L1's part of the filter starts.
    pub filter_start: u32,
    core: u32,
    /// Since they were last taken: its hits by loads and by stores, and its cycles of waiting for their ports.
    pub hits: [u64; 2],
    pub port_waits: Cycle,
}

impl Cursor {
    /// The `filter_start` of a core that takes no shortcut.
    pub const NO_FILTER: u32 = u32::MAX;

    pub fn new(core: CoreId) -> Self {
        Self {
            steps: Vec::new(),
            next: 0,
            filter_start: Self::NO_FILTER,
            core: core as u32,
            hits: [0; 2],
            port_waits: 0,
        }
    }

    #[inline(always)]
    pub fn step(&self) -> Step {
        self.steps[self.next]
    }
}

/// For each L1, a direct-mapped table from a line to one of that cache's slots, which may hold another line by now.
pub struct Filter {
    slots: Box<[SlotId]>,
    /// A power of two.
    entries_per_cache: usize,
    line_shift: u32,
}

impl Filter {
    pub fn new<T>(l1: &CacheLevel<T>, line_size: usize) -> Self {
        let per_cache = l1.tags.slots_per_cache();
        let entries_per_cache = (4 * per_cache).next_power_of_two().min(1 << 20);
        let first_slots = (0..l1.tags.slots.len()).step_by(per_cache);
        let slots = first_slots.flat_map(|slot| std::iter::repeat_n(slot as SlotId, entries_per_cache)).collect();
        Self { slots, entries_per_cache, line_shift: line_size.ilog2() }
    }

    pub fn start_of(&self, cache: usize) -> u32 {
        (cache * self.entries_per_cache) as u32
    }

    /// Notes that a core whose part begins at `start` has found `line` in `slot`.
    #[inline(always)]
    pub fn remember(&mut self, start: u32, line: Line, slot: SlotId) {
        if let Some(entry) = self.slots.get_mut(start as usize + (line as usize & (self.entries_per_cache - 1))) {
            *entry = slot;
        }
    }

    /// Serves plain loads and stores that hit at an open bank, as [`CacheLevel::hit`] would, until anything else is next.
    ///
    /// `observe` learns of each: its core's cursor, its slot, and its cycles of waiting for the port.
    #[inline(always)]
    pub fn run_hits<T>(
        &self,
        l1: &mut CacheLevel<T>,
        schedule: &mut Schedule,
        cursors: &mut [Cursor],
        due: Cycle,
        observe: impl FnMut(&Cursor, &Slot, Range<Cycle>),
    ) -> Next {
        let CacheLevel { tags, ports, port_cycles, config, .. } = l1;
        let (slots, uses, policy) = (&mut tags.slots[..], &mut tags.uses, &mut tags.policy);
        if config.ports == 1 && !policy.needs_notice {
            schedule.run(due, cursors, self.server(slots, uses, *port_cycles, ports.single_ports(), |_| {}, observe))
        } else {
            let hold = |bank, now, cycles| ports.is_open(bank).then(|| ports.hold(bank, now, cycles));
            schedule.run(
                due,
                cursors,
                self.server(slots, uses, *port_cycles, hold, |slot| policy.on_hit(slot), observe),
            )
        }
    }

    /// The same with the observers on.
    #[inline(never)]
    pub fn run_observed_hits<T>(
        &self,
        l1: &mut CacheLevel<T>,
        schedule: &mut Schedule,
        cursors: &mut [Cursor],
        due: Cycle,
        observers: &mut Observers,
    ) -> Next {
        let mut watch = l1.watch.take().expect("a machine has all observers or none");
        let next = self.run_hits(
            l1,
            schedule,
            cursors,
            due,
            #[inline(always)]
            |cursor, slot, wait| {
                let (core, step) = (cursor.core as CoreId, cursor.step());
                watch.hit(slot.bank, slot.line, observers.origin(core, cursor.next, step));
                if !wait.is_empty() {
                    observers.stall(core, step.site(), wait, Cause::BankConflict);
                }
            },
        );
        l1.watch = Some(watch);
        next
    }

    /// `hold` takes a port of a bank for some cycles from now on, if the bank is open.
    #[inline(always)]
    fn server(
        &self,
        slots: &mut [Slot],
        uses: &mut u64,
        port_cycles: [Cycle; 2],
        mut hold: impl FnMut(u16, Cycle, Cycle) -> Option<Cycle>,
        mut on_hit: impl FnMut(SlotId),
        mut observe: impl FnMut(&Cursor, &Slot, Range<Cycle>),
    ) -> impl FnMut(&mut Cursor, Cycle) -> Option<Cycle> {
        let (filter, mask, line_shift) = (&self.slots[..], self.entries_per_cache - 1, self.line_shift);
        #[inline(always)]
        move |cursor, now| {
            let &[step, next] = cursor.steps.get(cursor.next..)?.first_chunk()?;
            let (kind, line) = (step.action_number(), step.operand >> line_shift);
            let id = *filter.get(cursor.filter_start as usize + (line as usize & mask))?;
            let slot = slots.get_mut(id as usize)?;
            if slot.line != line || !*slot.is_settled.get(kind)? {
                return None;
            }
            let start = hold(slot.bank, now, port_cycles[kind])?;
            let stall = (start - now).saturating_sub(step.slack());
            observe(cursor, slot, now..now + stall);
            *uses += 1;
            slot.last_use = *uses;
            on_hit(id);
            cursor.next += 1;
            cursor.hits[kind] += 1;
            cursor.port_waits += stall;
            Some(now + stall + next.delay())
        }
    }
}
