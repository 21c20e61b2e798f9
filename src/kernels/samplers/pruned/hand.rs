//! The points that one GPE is dealt.
//!
//! A pick affects a few neighbouring runs of the cloud. Were each GPE to own one slice, one or two would do all the work,
//! so the cloud is dealt out in blocks, like cards.

use std::ops::Range;

use super::sort::Card;
use crate::kernels::Xyz;
use crate::kernels::samplers::sectors::Lot;
use crate::kernels::samplers::tournament::LEAF;
use crate::program::legacy::{Array, Core, Probe, blocks};

/// Points that are dealt together.
pub const BLOCK: usize = LEAF;

blocks! {
    LOAD_POSITION { Int -> at; Load(at) -> index }
    LOAD_LEAF { Int -> at; Int(at) -> at; Load(at); Load -> first; Int(first) -> end; Branch(end) }
}

/// How many points the lot is dealt.
pub fn size(lot: &Lot) -> usize {
    let round = BLOCK * lot.members;
    lot.sector.len() / round * BLOCK + (lot.sector.len() % round).saturating_sub(lot.member * BLOCK).min(BLOCK)
}

/// Where point `j` of those is in the cloud.
///
/// Each full round starts with another GPE. Otherwise one could get the same part of every row of a scan.
pub fn position(lot: &Lot, j: usize) -> usize {
    const GOLDEN_RATIO: u32 = 0x9e37_79b9;
    let (round, full_rounds) = (j / BLOCK, lot.sector.len() / (BLOCK * lot.members));
    let start = if round < full_rounds {
        (u64::from((round as u32).wrapping_mul(GOLDEN_RATIO)) * lot.members as u64) >> u32::BITS
    } else {
        0
    };
    (round * lot.members + (lot.member + start as usize) % lot.members) * BLOCK + j % BLOCK
}

/// A GPE's points, once they are sorted.
#[derive(Clone, Copy)]
pub struct Hand<'a> {
    pub points: &'a Array<Xyz>,
    pub index: Index<'a>,
}

#[derive(Clone, Copy)]
pub enum Index<'a> {
    /// The points are the cloud. Each leaf is a run of it, and has a card with its first position.
    Leaves(&'a Array<Card>),
    /// The points are a sorted copy, and this is where each is in the cloud.
    Positions(&'a Array<u32>),
}

impl Hand<'_> {
    /// Where the points of a leaf are in [`points`](Self::points).
    #[inline(always)]
    pub fn slots<P: Probe>(&self, core: &mut Core<'_, P>, leaf: usize) -> Range<usize> {
        let first = match self.index {
            Index::Leaves(cards) => core.load(&LOAD_LEAF, cards, leaf)[1] as usize,
            Index::Positions(_) => leaf * LEAF,
        };
        first..self.points.range().end.min(first + LEAF)
    }

    /// Where the point in `slot` is in the cloud.
    #[inline(always)]
    pub fn position<P: Probe>(&self, core: &mut Core<'_, P>, slot: usize) -> u32 {
        match self.index {
            Index::Leaves(_) => slot as u32,
            Index::Positions(positions) => core.load(&LOAD_POSITION, positions, slot),
        }
    }
}
