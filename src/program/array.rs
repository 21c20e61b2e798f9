//! Arrays that have both real contents and a simulated address.

use std::{cell::Cell, ops::Range};

/// An array in cached memory. Kernels reach it through [`Core::load`](super::Core::load) and
/// [`Core::store`](super::Core::store), so the addresses that get timed are the ones that they touched.
#[derive(Debug)]
pub struct Array<T: Copy> {
    cells: Box<[Cell<T>]>,
    first: usize,
    address: u64,
}

impl<T: Copy> Array<T> {
    pub(super) fn new(first: usize, values: impl Iterator<Item = T>, address: u64) -> Self {
        Self { cells: values.map(Cell::new).collect(), first, address }
    }

    /// The indices that it holds. They start at 0, except in a tile's part of a [`PerTile`].
    pub fn range(&self) -> Range<usize> {
        self.first..self.first + self.cells.len()
    }

    /// The contents, for the host to read once the kernel has ended.
    pub fn values(&self) -> impl Iterator<Item = T> {
        self.cells.iter().map(Cell::get)
    }

    #[inline(always)]
    pub(super) fn cell(&self, index: usize) -> &Cell<T> {
        &self.cells[index.wrapping_sub(self.first)]
    }

    #[inline(always)]
    pub(super) fn address_of(&self, index: usize) -> u64 {
        self.address + (index.wrapping_sub(self.first) * size_of::<T>()) as u64
    }
}

/// An array that several tiles write, in one part per tile.
///
/// Tiles have no coherence, so two that wrote one line would undo each other's work. Parts share no line.
#[derive(Debug)]
pub struct PerTile<T: Copy>(pub(super) Vec<Array<T>>);

impl<T: Copy> PerTile<T> {
    /// The part that `tile` writes.
    pub fn on(&self, tile: usize) -> &Array<T> {
        &self.0[tile]
    }

    /// The part that holds `index`.
    pub fn holding(&self, index: usize) -> &Array<T> {
        &self.0[self.0.partition_point(|part| part.range().end <= index)]
    }

    /// Each part that holds some of `range`, with those indices.
    pub fn parts_within(&self, range: Range<usize>) -> impl Iterator<Item = (&Array<T>, Range<usize>)> {
        let clip = move |part: Range<usize>| part.start.max(range.start)..part.end.min(range.end);
        self.0.iter().map(move |part| (part, clip(part.range()))).filter(|(_, indices)| !indices.is_empty())
    }

    /// The contents of all parts, for the host to read once the kernel has ended.
    pub fn values(&self) -> impl Iterator<Item = T> {
        self.0.iter().flat_map(Array::values)
    }
}

/// Words in the synchronisation scratchpad, which all tiles see at once.
#[derive(Debug)]
pub struct SyncArray(pub(super) Box<[Cell<u32>]>);

impl<T: Copy> From<Array<T>> for PerTile<T> {
    /// An array that is all one part.
    fn from(array: Array<T>) -> Self {
        Self(vec![array])
    }
}
