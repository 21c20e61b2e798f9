//! The points that one GPE is dealt.
//!
//! A pick affects a few neighbouring runs of the cloud. Were each GPE to own one slice, one or two would do all the work,
//! so the cloud is dealt out in blocks, like cards.

use crate::kernels::Xyz;
use crate::kernels::samplers::sectors::Lot;
use crate::kernels::samplers::tournament::{FAN, LEAF};
use crate::program::{Array, Core, Probe, blocks};

/// The points under one parent of leaves, so that its box is as tight as the stored order allows.
pub const BLOCK: usize = LEAF * FAN;

blocks! {
    LOAD_POSITION { Int -> at; Load(at) -> index }
}

/// How many points the lot is dealt.
pub fn size(lot: &Lot) -> usize {
    let round = BLOCK * lot.members;
    lot.sector.len() / round * BLOCK + (lot.sector.len() % round).saturating_sub(lot.member * BLOCK).min(BLOCK)
}

#[derive(Clone, Copy)]
pub struct Hand<'a> {
    /// The cloud, or the GPE's sorted copy of its own points.
    pub points: &'a Array<Xyz>,
    /// For a copy: where each of its points is in the cloud.
    positions: Option<&'a Array<u32>>,
    member: usize,
    members: usize,
}

impl<'a> Hand<'a> {
    pub fn dealt(lot: &Lot, cloud: &'a Array<Xyz>) -> Self {
        Self { points: cloud, positions: None, member: lot.member, members: lot.members }
    }

    pub fn copied(points: &'a Array<Xyz>, positions: &'a Array<u32>) -> Self {
        Self { points, positions: Some(positions), member: 0, members: 1 }
    }

    /// Where point `j` of the hand is in [`points`](Self::points).
    pub fn slot(&self, j: usize) -> usize {
        (j / BLOCK * self.members + self.member) * BLOCK + j % BLOCK
    }

    /// Where the point in `slot` is in the cloud.
    #[inline(always)]
    pub fn position<P: Probe>(&self, core: &mut Core<'_, P>, slot: usize) -> u32 {
        self.positions.map_or(slot as u32, |positions| core.load(&LOAD_POSITION, positions, slot))
    }
}
