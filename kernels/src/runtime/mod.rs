//! What a kernel knows of the machine, and how its cores work together. It is the Rust side of `tilesim.h`.
//!
//! On the host there is one GPE with no scratchpad, so nearly all of this compiles to nothing.

mod arguments;
mod coordinator;
#[cfg_attr(not(target_os = "none"), path = "host.rs")]
#[cfg_attr(target_os = "none", path = "riscv.rs")]
mod machine;
mod own_sampler;
mod parts;
mod scratchpad;
mod team;
mod winner;

use core::{cell::Cell, ops::Range};

#[doc(hidden)]
pub use arguments::{Arguments, dispatch, run_on_gpe, run_on_lcp};
pub use coordinator::coordinate_teams;
use machine::{fact, operate, request};
pub use machine::{max, min};
pub use own_sampler::Job;
#[doc(hidden)]
pub use own_sampler::{Declaration, Parameter};
pub use parts::{Parts, Shares};
pub use scratchpad::{Copies, Span};
pub use team::{Sampling, Team};
pub use winner::Winner;

/// The numbers of the facts and operations of `tilesim.h`.
mod code {
    pub const CORE: u32 = 0;
    pub const TILE: u32 = 1;
    pub const GPES: u32 = 2;
    pub const TILES: u32 = 3;
    pub const FIRST_GPE: u32 = 4;
    pub const END_GPE: u32 = 5;
    pub const LINE_SIZE: u32 = 6;
    pub const SCRATCHPAD_SIZE: u32 = 7;
    pub const IS_COHERENT: u32 = 8;

    pub const PUSH: u32 = 1;
    pub const POP: u32 = 2;
    pub const LCP_BARRIER: u32 = 3;
    pub const SYNC_LOAD: u32 = 4;
    pub const SYNC_STORE: u32 = 5;
    pub const SYNC_ADD: u32 = 6;
    pub const FLUSH: u32 = 7;
    pub const INVALIDATE: u32 = 8;
    pub const COPY_IN: u32 = 9;
    pub const COPY_OUT: u32 = 10;
    pub const DISCARD: u32 = 11;
    pub const PROGRESS: u32 = 21;
}

/// The core that runs a kernel: a worker (GPE), or the control core (LCP) of a tile of them.
pub struct Core<'a> {
    has_scratchpad: bool,
    holds_copies: Cell<bool>,
    /// On the host, what hears of progress.
    watcher: Option<&'a dyn Fn(usize, usize)>,
}

/// Where the core is.
impl<'a> Core<'a> {
    /// The host's one core, which reports progress to `watcher`.
    #[cfg(not(target_os = "none"))]
    pub fn native(watcher: &'a dyn Fn(usize, usize)) -> Self {
        Self::new(false, Some(watcher))
    }

    fn new(has_scratchpad: bool, watcher: Option<&'a dyn Fn(usize, usize)>) -> Self {
        Self { has_scratchpad, holds_copies: Cell::new(false), watcher }
    }

    /// Its number. GPEs count from 0 across the tiles, and the LCPs follow them.
    pub fn gpe(&self) -> usize {
        fact::<{ code::CORE }>()
    }

    /// GPEs in use on the whole chip.
    pub fn gpes(&self) -> usize {
        fact::<{ code::GPES }>()
    }

    /// The tile that it lies on.
    pub fn tile(&self) -> usize {
        fact::<{ code::TILE }>()
    }

    /// Tiles in use.
    pub fn tiles(&self) -> usize {
        fact::<{ code::TILES }>()
    }

    /// The GPEs of its tile.
    pub fn tile_gpes(&self) -> Range<usize> {
        fact::<{ code::FIRST_GPE }>()..fact::<{ code::END_GPE }>()
    }

    /// This GPE's part of `0..total`, when all take an even share.
    pub fn share(&self, total: usize) -> Range<usize> {
        Shares::new(total, self.gpes()).of(self.gpe())
    }

    /// The same, for an array that GPEs write side by side, and whose elements are whole 4-byte words.
    ///
    /// Two caches that write one line undo each other's work. So where there are several, a share is whole lines.
    pub fn share_of_lines(&self, total: usize) -> Range<usize> {
        let unit = self.line_words();
        let units = self.share(total.div_ceil(unit));
        total.min(units.start * unit)..total.min(units.end * unit)
    }

    /// How many 4-byte words in a row one GPE must have to itself, to write any: a line's worth, or 1 in a shared cache.
    pub fn line_words(&self) -> usize {
        if is_coherent() { 1 } else { line_size() / 4 }
    }

    /// Moves the user's progress bar. GPE 0 speaks for all.
    pub fn progress(&self, done: usize, total: usize) {
        if cfg!(not(target_os = "none")) {
            self.watcher.inspect(|watcher| watcher(done, total));
        } else if self.gpe() == 0 {
            operate::<{ code::PROGRESS }>(done, total);
        }
    }
}

/// Talking to other cores. The host has none.
impl Core<'_> {
    /// Makes this core's stores to `data` visible to other caches. It does nothing where all cores share one.
    pub fn flush<T>(&self, data: &[T]) {
        if !is_coherent() {
            Span::read(data).for_each_line::<{ code::FLUSH }>();
        }
    }

    /// Drops stale copies of `data`, before reading what another core has flushed.
    pub fn invalidate<T>(&self, data: &[T]) {
        if !is_coherent() {
            Span::read(data).for_each_line::<{ code::INVALIDATE }>();
        }
    }

    /// Sends a word from an LCP to `gpe`, or from `gpe` to its LCP. It waits while the queue is full.
    pub fn push(&self, gpe: usize, word: u32) {
        operate::<{ code::PUSH }>(gpe, word as usize);
    }

    /// Waits for the next word that comes the other way.
    pub fn pop(&self, gpe: usize) -> u32 {
        request::<{ code::POP }>(gpe, 0)
    }

    /// Waits until every LCP has come here. For LCPs only.
    pub fn lcp_barrier(&self) {
        operate::<{ code::LCP_BARRIER }>(0, 0);
    }

    /// Reads a word of the synchronisation scratchpad, which every core sees at once.
    pub fn sync_load(&self, index: usize) -> u32 {
        request::<{ code::SYNC_LOAD }>(index, 0)
    }

    /// Writes such a word.
    pub fn sync_store(&self, index: usize, word: u32) {
        operate::<{ code::SYNC_STORE }>(index, word as usize);
    }

    /// Adds to such a word in one step, and returns it as it was.
    pub fn sync_add(&self, index: usize, more: u32) -> u32 {
        request::<{ code::SYNC_ADD }>(index, more as usize)
    }
}

/// The largest of `values`, whose number is a power of two. Halving them suits both a pipeline and a vector unit.
pub fn largest<const N: usize>(mut values: [f32; N]) -> f32 {
    for level in (0..N.ilog2()).rev() {
        for i in 0..1 << level {
            values[i] = max(values[i], values[i + (1 << level)]);
        }
    }
    values[0]
}

fn is_coherent() -> bool {
    fact::<{ code::IS_COHERENT }>() != 0
}

fn line_size() -> usize {
    fact::<{ code::LINE_SIZE }>()
}
