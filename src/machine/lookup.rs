//! Where a line belongs in a cache, and what looking for it there finds. Caches and their observers share these.

/// An address divided by the line size.
pub type Line = u64;

/// The bank and set that a line maps to in one cache, whether or not it is there. Both run through all caches.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SetIndex {
    pub line: Line,
    pub cache: u16,
    pub bank: u16,
    pub first_slot: u32,
}

/// The place of a way among all of its level.
pub type SlotId = u32;

#[derive(Clone, Copy)]
pub struct Hit {
    pub slot: SlotId,
    /// It was the first use of a prefetched line.
    pub was_prefetched: bool,
}

#[derive(Clone, Copy)]
pub enum Lookup {
    Hit(Hit),
    /// Its line is on its way.
    Merged,
    /// The caller must fetch the line.
    Miss,
}
