//! Which line of a full set has to go. A policy is a file here, and a line in the registry.

mod fifo;
mod lru;
mod random;
mod srrip;
mod tree_plru;

pub use fifo::Fifo;
pub use lru::Lru;
pub use random::Random;
pub use srrip::Srrip;
pub use tree_plru::TreePlru;

use super::Slot;

/// The replacement policy of one level. Its sets are numbered through all banks of all its caches.
///
/// A line takes the first empty way of its set, if there is one, and the policy is not asked.
pub trait Replacement: Send {
    /// The way of the full `set` whose line has to go.
    fn victim(&mut self, set: usize, ways: &[Slot]) -> usize;

    /// A new line has been put in a way.
    fn on_fill(&mut self, _set: usize, _way: usize) {}

    /// An access or a write-back has found its line in a way.
    fn on_hit(&mut self, _set: usize, _way: usize) {}

    /// Whether it needs to hear of fills and hits. One that only looks at the slots simulates faster if it says no.
    fn needs_notice(&self) -> bool {
        true
    }
}

/// What a [`Replacement`] policy is made for.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct ReplacementSetup {
    /// In the whole level.
    pub sets: usize,
    /// In each set.
    pub ways: usize,
    /// The machine's `replacement_seed`.
    pub seed: u64,
}

/// The position of the first of the smallest `times`.
#[inline(always)]
fn earliest(times: impl Iterator<Item = u64>) -> usize {
    let (mut first, mut least) = (0, u64::MAX);
    for (way, time) in times.enumerate() {
        first = std::hint::select_unpredictable(time < least, way, first);
        least = least.min(time);
    }
    first
}
