//! What fetches lines before they are asked for. A prefetcher is a file here, and a line in the registry.

mod next_line;
mod queue;
mod stride;

pub use next_line::NextLine;
pub use queue::{Prefetch, PrefetchUnit};
pub use stride::Stride;

use crate::machine::{CacheConfig, Config};
use crate::program::{CoreId, Site};

/// The prefetcher of one cache, over all its banks.
pub trait Prefetcher: Send {
    /// Sees an access, and adds an address in each line that it wants. The cache drops those that it has or awaits.
    fn observe(&mut self, demand: &Demand, wanted: &mut Vec<u64>);

    /// Whether it needs to see plain hits. One that does not simulates several times faster if it says no.
    fn needs_hits(&self) -> bool {
        true
    }

    /// The bits of its tables, for the area estimate.
    fn bits(&self) -> usize;
}

/// What a [`Prefetcher`] is made for.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct PrefetchSetup {
    /// The level's `prefetch_degree`.
    pub degree: u64,
    /// In bytes.
    pub line_size: u64,
    /// The cores whose accesses reach the cache, leaving out an LCP that borrows a GPE's.
    pub cores: usize,
}

impl Config {
    /// A new prefetcher for one cache of a level, if the level has any.
    pub(in crate::machine) fn prefetcher_of(&self, cache: &CacheConfig) -> Option<Box<dyn Prefetcher>> {
        let cores = (self.gpes() + self.tiles) / cache.caches();
        let setup = PrefetchSetup { degree: cache.prefetch_degree, line_size: self.line_size as u64, cores };
        (cache.prefetcher)(&setup).filter(|_| cache.mode.is_cache())
    }
}

/// An access as a [`Prefetcher`] sees it. At L2 that is an L1's request for a line.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Demand {
    /// At L2, that of the line's first byte.
    pub address: u64,
    /// The core that caused it.
    pub core: CoreId,
    /// The instruction that did.
    pub site: Site,
    /// What it found.
    pub found: Found,
}

/// What a [`Demand`] found in the cache.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Found {
    /// Its line: a plain hit.
    Line,
    /// Its line, which was prefetched and had not been used.
    PrefetchedLine,
    /// Nothing, though the line may be on its way.
    Nothing,
}
