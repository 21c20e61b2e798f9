//! A radix sort along a Morton curve. Each GPE sorts its own hand, so nothing passes between GPEs.
//!
//! Where the stored order has locality, a leaf's points are neighbours already and it is enough to sort the leaves.

use super::hand::{self, Hand, Index};
use crate::kernels::Xyz;
use crate::kernels::bounds::Bounds;
use crate::kernels::geometry::LOAD_POINT;
use crate::kernels::samplers::sectors::{Lot, Plan};
use crate::kernels::samplers::tournament::LEAF;
use crate::program::legacy::{Array, Core, Device, Parts, Probe, blocks};

const BITS_PER_AXIS: u32 = 10;
/// Few enough buckets that the lines being filled stay in L1.
const DIGIT_BITS: u32 = 6;
const PASSES: u32 = 3 * BITS_PER_AXIS / DIGIT_BITS;
const DIGITS: usize = 1 << DIGIT_BITS;

/// A point's Morton code and its position.
pub type Card = [u32; 2];

/// Every array has a part for each GPE.
pub struct Sorter {
    /// Points to a card.
    unit: usize,
    cards: [Parts<Card>; 2],
    counts: Parts<u32>,
    /// If single points are sorted: copies of them, and their positions.
    copies: Option<(Parts<Xyz>, Parts<u32>)>,
}

blocks! {
    FIND_SLOT { Int * 9; IntMul * 4; Branch }
    INTERLEAVE { Int * 40 }
    LOAD_CARD { Load -> code; Load -> index; Int(code) -> digit; Int(digit) -> digit }
    STORE_CARD { Int(count) -> at; Int(at) -> at; Store(at); Store }
    LOAD_COUNT { Int(digit) -> at; Load(at) -> count }
    STORE_WORD { Int(count) -> count; Store(count) }
    STORE_POINT { Store(x); Store(y); Store(z) }
    NEXT { Int -> i; Int; Branch(i) }
}

impl Sorter {
    pub fn new(device: &mut Device, plan: &Plan, sorts_points: bool) -> Self {
        let unit = if sorts_points { 1 } else { LEAF };
        let cards = || plan.lots().map(|lot| 0..hand::size(&lot).div_ceil(unit));
        Self {
            unit,
            cards: [(); 2].map(|()| device.parts("sort keys", cards())),
            counts: device.parts("sort counts", cards().map(|_| 0..DIGITS)),
            copies: sorts_points.then(|| (device.parts("sorted points", cards()), device.parts("positions", cards()))),
        }
    }

    pub fn sorted<'a>(&'a self, cloud: &'a Array<Xyz>, lot: &Lot) -> Hand<'a> {
        match &self.copies {
            Some((points, positions)) => {
                Hand { points: points.part(lot.number), index: Index::Positions(positions.part(lot.number)) }
            }
            None => Hand { points: cloud, index: Index::Leaves(self.cards[PASSES as usize % 2].part(lot.number)) },
        }
    }

    pub async fn sort<P: Probe>(&self, core: &mut Core<'_, P>, cloud: &Array<Xyz>, lot: &Lot) {
        let [mut cards, mut spare] = self.cards.each_ref().map(|cards| cards.part(lot.number));
        let first = |card: usize| hand::position(lot, card * self.unit);
        let middle = |card: usize| (first(card) + self.unit / 2).min(cloud.range().end - 1);
        let bound_point = |core: &mut Core<'_, P>, bounds: Bounds, card| {
            core.run(&FIND_SLOT);
            bounds.with_point(core, cloud, middle(card))
        };
        let grid =
            core.fold(cards.range(), &NEXT, Bounds::EMPTY, bound_point).await.cubic_grid(core, 1 << BITS_PER_AXIS);
        core.for_each(cards.range(), &NEXT, |core, card| {
            core.run(&FIND_SLOT);
            let point = core.load(&LOAD_POINT, cloud, middle(card));
            let [x, y, z] = grid.locate(core, point).map(spread);
            core.run(&INTERLEAVE);
            core.store(&STORE_CARD, cards, card, [x | y << 1 | z << 2, first(card) as u32]);
        })
        .await;

        for pass in 0..PASSES {
            distribute(core, cards, spare, self.counts.part(lot.number), pass * DIGIT_BITS).await;
            (cards, spare) = (spare, cards);
        }
        let Some((points, positions)) = &self.copies else { return };
        core.for_each(cards.range(), &NEXT, |core, j| {
            let [_, position] = core.load(&LOAD_CARD, cards, j);
            let point = core.load(&LOAD_POINT, cloud, position as usize);
            core.store(&STORE_POINT, points.part(lot.number), j, point);
            core.store(&STORE_WORD, positions.part(lot.number), j, position);
        })
        .await;
    }
}

/// One stable pass, by the digit at `shift`.
async fn distribute<P: Probe>(
    core: &mut Core<'_, P>,
    from: &Array<Card>,
    to: &Array<Card>,
    counts: &Array<u32>,
    shift: u32,
) {
    let count_next = |core: &mut Core<'_, P>, j| {
        let card = core.load(&LOAD_CARD, from, j);
        let digit = (card[0] >> shift) as usize % DIGITS;
        let count = core.load(&LOAD_COUNT, counts, digit);
        core.store(&STORE_WORD, counts, digit, count + 1);
        (card, count as usize)
    };
    core.hold(&[counts.updating(0..DIGITS)]).await;
    core.for_each(0..DIGITS, &NEXT, |core, digit| core.store(&STORE_WORD, counts, digit, 0)).await;
    core.for_each(from.range(), &NEXT, |core, j| _ = count_next(core, j)).await;
    core.fold(0..DIGITS, &NEXT, 0, |core, start, digit| {
        let count = core.load(&LOAD_COUNT, counts, digit);
        core.store(&STORE_WORD, counts, digit, start);
        start + count
    })
    .await;
    core.for_each(from.range(), &NEXT, |core, j| {
        let (card, place) = count_next(core, j);
        core.store(&STORE_CARD, to, place, card);
    })
    .await;
    core.release().await;
}

/// Puts two zero bits after each of the ten low bits.
fn spread(cell: u32) -> u32 {
    [(16, 0x0300_00ff), (8, 0x0300_f00f), (4, 0x030c_30c3), (2, 0x0924_9249)]
        .into_iter()
        .fold(cell, |bits, (shift, mask)| (bits | bits << shift) & mask)
}
