//! Work and arrays that are cut into even shares.

use core::{cell::Cell, ops::Range, slice};

use super::Core;

/// `0..total`, cut into contiguous shares. The first few are one longer where it does not divide.
#[derive(Clone, Copy)]
pub struct Shares {
    count: usize,
    size: usize,
    longer: usize,
}

impl Shares {
    /// That many shares of `0..total`.
    pub fn new(total: usize, count: usize) -> Self {
        Self { count, size: total / count, longer: total % count }
    }

    /// How many there are.
    pub fn count(self) -> usize {
        self.count
    }

    /// Their length together.
    pub fn total(self) -> usize {
        self.count * self.size + self.longer
    }

    /// Share number `n`.
    pub fn of(self, n: usize) -> Range<usize> {
        let start = n * self.size + n.min(self.longer);
        start..start + self.len_of(n)
    }

    /// Its length.
    pub fn len_of(self, n: usize) -> usize {
        self.size + usize::from(n < self.longer)
    }

    /// The number of the share that holds `index`.
    pub fn holding(self, index: usize) -> usize {
        if index < self.longer * (self.size + 1) { index / (self.size + 1) } else { (index - self.longer) / self.size }
    }
}

/// An array that several cores write, each part by one of them.
///
/// Two caches that write one line undo each other's work. So where there are several, each part starts a new line.
#[derive(Clone, Copy)]
pub struct Parts<'a, T> {
    cells: &'a [Cell<T>],
    shares: Shares,
    /// From the start of one part to that of the next.
    pitch: usize,
}

impl<'a, T: Copy> Parts<'a, T> {
    /// Part n holds share n of the indices, and starts at `cells[n * pitch]`.
    pub fn new(cells: &'a [Cell<T>], shares: Shares, pitch: usize) -> Self {
        Self { cells, shares, pitch }
    }

    /// The indices that each part holds.
    pub fn shares(&self) -> Shares {
        self.shares
    }

    /// Part number `n`.
    pub fn part(&self, n: usize) -> &'a [Cell<T>] {
        &self.cells[n * self.pitch..][..self.shares.len_of(n)]
    }

    /// The element at `index`, which another core may have written and flushed.
    pub fn read(&self, core: &Core, index: usize) -> T {
        let part = self.shares.holding(index);
        let cell = &self.cells[part * self.pitch + index - self.shares.of(part).start];
        core.invalidate(slice::from_ref(cell));
        cell.get()
    }
}
