//! A radix sort along a Morton curve. Each GPE sorts its own hand, so nothing passes between GPEs.

use std::ops::Range;

use super::hand::Hand;
use crate::kernels::Xyz;
use crate::kernels::bounds::Bounds;
use crate::kernels::geometry::LOAD_POINT;
use crate::program::{Array, Core, Device, Parts, Probe, blocks};

const BITS_PER_AXIS: u32 = 10;
/// Few enough buckets that the lines being filled stay in L1.
const DIGIT_BITS: u32 = 6;
const DIGITS: usize = 1 << DIGIT_BITS;

/// A point's Morton code and its position.
type Card = [u32; 2];

/// Every array has a part for each GPE.
pub struct Sorter {
    cards: [Parts<Card>; 2],
    counts: Parts<u32>,
    points: Parts<Xyz>,
    positions: Parts<u32>,
}

blocks! {
    FIND_SLOT { Int * 6; IntMul }
    INTERLEAVE { Int * 40 }
    LOAD_CARD { Load -> code; Load -> index; Int(code) -> digit; Int(digit) -> digit }
    STORE_CARD { Int(count) -> at; Int(at) -> at; Store(at); Store }
    LOAD_COUNT { Int(digit) -> at; Load(at) -> count }
    STORE_WORD { Int(count) -> count; Store(count) }
    STORE_POINT { Store(x); Store(y); Store(z) }
    NEXT { Int -> i; Int; Branch(i) }
}

impl Sorter {
    pub fn new<H: Iterator<Item = Range<usize>>>(device: &mut Device, hands: impl Fn() -> H) -> Self {
        Self {
            cards: [(); 2].map(|()| device.parts("sort keys", hands())),
            counts: device.parts("sort counts", hands().map(|_| 0..DIGITS)),
            points: device.parts("sorted points", hands()),
            positions: device.parts("positions", hands()),
        }
    }

    pub fn sorted(&self, lot: usize) -> Hand<'_> {
        Hand::copied(self.points.part(lot), self.positions.part(lot))
    }

    pub async fn sort<P: Probe>(&self, core: &mut Core<'_, P>, hand: Hand<'_>, lot: usize) {
        let [mut cards, mut spare] = self.cards.each_ref().map(|cards| cards.part(lot));
        let bound_point = |core: &mut Core<'_, P>, bounds: Bounds, j| {
            core.run(&FIND_SLOT);
            bounds.with_point(core, hand.points, hand.slot(j))
        };
        let grid =
            core.fold(cards.range(), &NEXT, Bounds::EMPTY, bound_point).await.cubic_grid(core, 1 << BITS_PER_AXIS);
        core.for_each(cards.range(), &NEXT, |core, j| {
            core.run(&FIND_SLOT);
            let point = core.load(&LOAD_POINT, hand.points, hand.slot(j));
            let [x, y, z] = grid.locate(core, point).map(spread);
            core.run(&INTERLEAVE);
            core.store(&STORE_CARD, cards, j, [x | y << 1 | z << 2, hand.slot(j) as u32]);
        })
        .await;

        for shift in (0..3 * BITS_PER_AXIS).step_by(DIGIT_BITS as usize) {
            distribute(core, cards, spare, self.counts.part(lot), shift).await;
            (cards, spare) = (spare, cards);
        }
        core.for_each(cards.range(), &NEXT, |core, j| {
            let [_, position] = core.load(&LOAD_CARD, cards, j);
            let point = core.load(&LOAD_POINT, hand.points, position as usize);
            core.store(&STORE_POINT, self.points.part(lot), j, point);
            core.store(&STORE_WORD, self.positions.part(lot), j, position);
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
