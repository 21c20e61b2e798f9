//! Which points one GPE takes, and their order along a Morton curve.
//!
//! A pick affects a few neighbouring runs of the cloud. Were each GPE to own one slice, one or two would do all the work,
//! so the partition is block-cyclic: in each round, every member of the team takes one short block.

use core::ops::Range;

use crate::bounds::Bounds;
use crate::runtime::Team;
use crate::sort::{SortKey, radix_sort};
use crate::tree::LEAF;
use crate::{Core, Point};

const BITS_PER_AXIS: u32 = 10;

/// The most points that one of `members` GPEs takes of `size`, where stores are handed over `line_words` at a time.
pub fn largest_partition(size: usize, members: usize, line_words: usize) -> usize {
    let block = LEAF.max(line_words);
    size.div_ceil(block * members) * block
}

pub struct Partition {
    sector: Range<usize>,
    member: usize,
    members: usize,
    /// Points in a block: whole leaves, and whole lines of owners.
    block: usize,
}

impl Partition {
    pub fn new(core: &Core, team: &Team) -> Self {
        Self {
            sector: team.sector(),
            member: team.member(),
            members: team.members(),
            block: LEAF.max(core.line_words()),
        }
    }

    /// Each round starts with another GPE. Otherwise one could get the same part of every row of a scan.
    pub fn blocks(&self) -> impl Iterator<Item = Range<usize>> {
        const GOLDEN_RATIO: u32 = 0x9e37_79b9;
        let block = move |round: usize| {
            let first = (u64::from((round as u32).wrapping_mul(GOLDEN_RATIO)) * self.members as u64) >> u32::BITS;
            let start =
                self.sector.start + (round * self.members + (self.member + first as usize) % self.members) * self.block;
            start..self.sector.end.min(start + self.block)
        };
        (0..self.sector.len().div_ceil(self.block * self.members)).map(block).filter(|block| !block.is_empty())
    }

    /// Sorts runs of `run` points, which is 1 or a leaf's worth, by where their middle point lies.
    pub fn sort<'a>(&self, core: &Core, points: &[Point], run: usize, keys: &'a mut [SortKey]) -> SortedRuns<'a> {
        let middle = |start: usize| points[(start + run / 2).min(self.sector.end - 1)];
        let (mut count, mut bounds) = (0, Bounds::EMPTY);
        for block in self.blocks() {
            for start in block.step_by(run) {
                keys[count] = SortKey::new(0, start);
                (count, bounds) = (count + 1, bounds.with(middle(start)));
            }
        }
        let grid = bounds.cubic_grid(1 << BITS_PER_AXIS);
        for key in &mut keys[..count] {
            let [x, y, z] = grid.cell(middle(key.position()));
            *key = SortKey::new(spread(x) | spread(y) << 1 | spread(z) << 2, key.position());
        }
        SortedRuns { keys: radix_sort(core, keys, count, 3 * BITS_PER_AXIS), run, end: self.sector.end }
    }
}

pub struct SortedRuns<'a> {
    keys: &'a [SortKey],
    run: usize,
    /// Of the sector, which may cut its last run short.
    end: usize,
}

impl SortedRuns<'_> {
    /// How many leaves they fill.
    pub fn leaves(&self) -> usize {
        (self.keys.len() * self.run).div_ceil(LEAF)
    }

    /// The positions of the points of leaf number `rank`.
    pub fn positions(&self, rank: usize) -> impl Iterator<Item = usize> {
        let (first, count) = match self.run {
            1 => (rank * LEAF, self.keys.len()),
            _ => (self.keys[rank].position(), self.end),
        };
        (first..count.min(first + LEAF)).map(|n| if self.run == 1 { self.keys[n].position() } else { n })
    }
}

/// Puts two zero bits after each of the ten low bits.
fn spread(cell: u32) -> u32 {
    [(16, 0x0300_00ff), (8, 0x0300_f00f), (4, 0x030c_30c3), (2, 0x0924_9249)]
        .into_iter()
        .fold(cell, |bits, (shift, mask)| (bits | bits << shift) & mask)
}
