//! What each core waited for over time, in a fixed number of slices that widen as the run goes on.

use std::ops::Range;

use crate::machine::{Cause, Cycle, Stalls};
use crate::program::CoreId;

/// Over all cores.
const MOST_SLICES: usize = 1 << 16;

/// A run, cut into slices of equal length.
#[derive(Clone, Debug)]
pub struct Timeline {
    /// A slice lasts 2 to this power cycles.
    shift: u32,
    /// By core, then by slice.
    waits: Vec<Vec<Stalls>>,
    pub(in crate::machine) end: Cycle,
}

impl Timeline {
    pub(in crate::machine) fn new(cores: usize) -> Self {
        let slices = (MOST_SLICES / cores.next_power_of_two()).clamp(16, 2048);
        Self { shift: 0, waits: vec![vec![Stalls::default(); slices]; cores], end: 0 }
    }

    /// Cycles in a slice.
    pub fn resolution(&self) -> Cycle {
        1 << self.shift
    }

    /// Each slice's cycles, and what `core` spent them on. `Compute` includes the hit latency here.
    pub fn slices(&self, core: CoreId) -> impl Iterator<Item = (Range<Cycle>, Stalls)> {
        let starts = (0..self.end).step_by(self.resolution() as usize);
        starts.zip(&self.waits[core]).map(|(start, &(mut stalls))| {
            let end = self.end.min(start + self.resolution());
            stalls[Cause::Compute] += end - start - stalls.total();
            (start..end, stalls)
        })
    }

    #[inline(always)]
    pub(in crate::machine) fn record(&mut self, core: CoreId, cycles: Range<Cycle>, cause: Cause) {
        let slice = cycles.start >> self.shift;
        match self.waits[core].get_mut(slice as usize) {
            Some(stalls) if cycles.end >> self.shift == slice => stalls[cause] += cycles.end - cycles.start,
            _ => self.spread(core, cycles, cause),
        }
    }

    fn spread(&mut self, core: CoreId, Range { mut start, end }: Range<Cycle>, cause: Cause) {
        self.reach(end);
        while start < end {
            let slice = start >> self.shift;
            let stop = end.min((slice + 1) << self.shift);
            self.waits[core][slice as usize][cause] += stop - start;
            start = stop;
        }
    }

    /// Joins slices in pairs until there are enough to reach `end`.
    pub(in crate::machine) fn reach(&mut self, end: Cycle) {
        while end > (self.waits[0].len() as Cycle) << self.shift {
            self.shift += 1;
            for slices in &mut self.waits {
                let joined = slices.chunks(2).map(|pair| pair.iter().sum());
                *slices = joined.chain(std::iter::repeat(Stalls::default())).take(slices.len()).collect();
            }
        }
    }
}
