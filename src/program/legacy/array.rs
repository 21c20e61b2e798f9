//! Arrays that have both real contents and a simulated address.

use std::{cell::Cell, ops::Range};

/// An array in simulated memory. Kernels reach it through [`Core::load`](super::Core::load) and
/// [`Core::store`](super::Core::store), so the addresses that get timed are the ones that they touched.
#[derive(Debug)]
pub struct Array<T: Copy> {
    cells: Vec<Cell<T>>,
    first: usize,
    /// Where index 0 would be.
    base: u64,
}

impl<T: Copy> Array<T> {
    pub(super) fn new(first: usize, values: impl Iterator<Item = T>, address: u64) -> Self {
        let base = address.wrapping_sub((first * size_of::<T>()) as u64);
        Self { cells: values.map(Cell::new).collect(), first, base }
    }

    /// The indices that it holds. They start at 0, except in one of several [`Parts`].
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

    pub(super) fn cells(&self, range: Range<usize>) -> &[Cell<T>] {
        &self.cells[range.start - self.first..range.end - self.first]
    }

    #[inline(always)]
    pub(super) fn address_of(&self, index: usize) -> u64 {
        self.base.wrapping_add((index * size_of::<T>()) as u64)
    }
}

/// An array that several cores write, each part by one of them.
///
/// Caches have no coherence, so two that wrote one line would undo each other's work. Where that could happen, every
/// part starts on a line of its own.
#[derive(Debug)]
pub struct Parts<T: Copy>(pub(super) Vec<Array<T>>);

impl<T: Copy> Parts<T> {
    /// Part number `part`.
    pub fn part(&self, part: usize) -> &Array<T> {
        &self.0[part]
    }

    /// Every part, in order.
    pub fn iter(&self) -> impl Iterator<Item = &Array<T>> {
        self.0.iter()
    }

    /// The part that holds `index`, where the parts follow each other.
    pub fn holding(&self, index: usize) -> &Array<T> {
        &self.0[self.0.partition_point(|part| part.range().end <= index)]
    }

    /// The contents of all parts, for the host to read once the kernel has ended.
    pub fn values(&self) -> impl Iterator<Item = T> {
        self.0.iter().flat_map(Array::values)
    }

    /// Forgets the indices from `end` on.
    pub fn truncate(&mut self, end: usize) {
        self.0.iter_mut().for_each(|part| part.cells.truncate(end.saturating_sub(part.first)));
    }
}

impl<T: Copy> From<Array<T>> for Parts<T> {
    fn from(array: Array<T>) -> Self {
        Self(vec![array])
    }
}

/// Words in the synchronisation scratchpad, which all tiles see at once.
#[derive(Debug)]
pub struct SyncArray(pub(super) Box<[Cell<u32>]>);
