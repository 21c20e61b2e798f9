//! Stalls and misses for each instruction.

use rustc_hash::FxHashMap;

use crate::machine::{Cause, Stalls};
use crate::program::{Site, Step};

/// What timing has seen of one instruction, over all cores.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct SiteCounts {
    /// The cycles that depend on misses and on other cores. Those under `Compute` were lost to mispredictions.
    pub stalls: Stalls,
    /// Its loads and stores.
    pub accesses: u64,
    /// Those that had to wait for their line.
    pub l1_misses: u64,
    /// Those of them that had to wait for memory.
    pub l2_misses: u64,
}

#[derive(Clone, Debug, Default)]
pub struct Sites(pub FxHashMap<Site, SiteCounts>);

impl Sites {
    #[inline(always)]
    pub fn of(&mut self, site: Site) -> &mut SiteCounts {
        self.0.entry(site).or_default()
    }

    /// Counts a request at L1 that has waited for `cause`.
    #[inline(always)]
    pub fn count(&mut self, step: Step, cause: Cause) {
        if step.action().is_access() {
            let counts = self.of(step.site());
            counts.accesses += 1;
            counts.l1_misses += u64::from(cause != Cause::L1);
            counts.l2_misses += u64::from(cause == Cause::Memory);
        }
    }
}
