//! Exact FPS that skips the points that a pick cannot affect.
//!
//! Each GPE sorts its runs of points in space and keeps a tournament over them, with a bounding box at every node.
//! If a box is farther from the new pick
//! than the node's own winner is from its nearest pick, no distance below it can fall, and the node is skipped.

mod hand;
mod sort;

use super::sectors::{Farthest, Lot, PICKED, Pick, Plan, Search};
use super::tournament::{LEAF, Shape, Tournament};
use crate::Result;
use crate::kernels::bounds::Bounds;
use crate::kernels::geometry::{FAR, IS_CLOSER, Xyz, measure_again};
use crate::kernels::{Job, Sample, Sampler};
use crate::program::{Core, Device, Parts, Probe, Real, blocks};
use hand::BLOCK;
use sort::Sorter;

pub struct PrunedFps {
    /// Sorts single points and not just runs of them, for a cloud whose order has no locality.
    pub sorts: bool,
}

impl Sampler for PrunedFps {
    fn sample(&self, device: &mut Device, job: Job) -> Result<Sample> {
        // A pick is taken in when the next is sought, so owners need one more search.
        let plan = Plan::new(device, Job { samples: job.samples + usize::from(job.wants_owners), ..job }, 1)?;
        let points = || plan.lots().map(|lot| 0..hand::size(&lot).next_multiple_of(LEAF));
        let nodes = || points().map(|points| 0..Shape::over(points.end).nodes());
        let blocks = (0..job.size()).step_by(BLOCK).map(|first| first..job.size().min(first + BLOCK));
        let search = PrunedSearch {
            job,
            distances: device.parts("distances", points()),
            winners: device.parts("tree", nodes()),
            boxes: device.parts("boxes", nodes()),
            owners: job.wants_owners.then(|| device.parts("owners", blocks)),
            sorter: Sorter::new(device, &plan, self.sorts),
        };
        let mut picks = plan.run(device, &search)?;
        picks.truncate(job.samples);
        Ok(Sample { owners: search.owners, ..Sample::new(picks, plan.unsearched()) })
    }
}

struct PrunedSearch<'a> {
    job: Job<'a>,
    distances: Parts<Real>,
    winners: Parts<Farthest>,
    boxes: Parts<Bounds>,
    /// A part for each block.
    owners: Option<Parts<u32>>,
    sorter: Sorter,
}

blocks! {
    BEGIN_NODE { Int * 9; Branch; FloatMove }
    RESET { Store }
    NEXT_POINT { Int -> i; Int * 2; Branch(i) }
    NEXT_NODE { Int -> i; Branch(i) }
    IS_IN_REACH { FloatCompare(d, nearest) -> near; Branch(near) }
    IS_LEAF { Branch }
    DESCEND { Int * 7; Spill; Branch }
    IS_LAST_CHILD { Int * 2; Int -> last; Branch(last) }
    ASCEND { Int * 4; Spill; Branch }
    STORE_OWNER { Int * 2; Store }
    IS_THE_PICK { Branch(index) }
    KEEP_CLOSER { FloatMove(d) -> nearest; Store(d) }
}

impl Search for PrunedSearch<'_> {
    const ANSWERS_IN_ORDER: bool = false;

    /// Builds the tree. Every distance is infinite, so the first pick visits and replays all of it.
    async fn begin<P: Probe>(&self, core: &mut Core<'_, P>, lot: &Lot) {
        self.sorter.sort(core, self.job.points, lot).await;
        let (hand, tournament) = (self.sorter.sorted(self.job.points, lot), self.tournament(lot));
        let (shape, boxes, distances) =
            (&tournament.shape, self.boxes.part(lot.number), self.distances.part(lot.number));
        core.hold(&[boxes.updating(boxes.range()), tournament.winners.updating(boxes.range())]).await;
        tournament.reset(core, 0).await;
        for level in 0..=shape.top {
            for node in shape.level(level) {
                core.run(&BEGIN_NODE);
                let bounds = if level == 0 {
                    let slots = hand.slots(core, node);
                    let bound_point = |core: &mut Core<'_, P>, bounds: Bounds, slot| {
                        core.store(&RESET, distances, node * LEAF + slot - slots.start, FAR);
                        bounds.with_point(core, hand.points, slot)
                    };
                    core.fold(slots.clone(), &NEXT_POINT, Bounds::EMPTY, bound_point).await
                } else {
                    let children = shape.children(level, node);
                    core.fold(children, &NEXT_NODE, Bounds::EMPTY, |core, bounds, child| {
                        bounds.with_box(core, boxes, child)
                    })
                    .await
                };
                bounds.store(core, boxes, node);
                core.repeat(&NEXT_NODE, node + 1 < shape.level(level).end);
            }
        }
    }

    /// Walks the tree depth first. A node's place says where its parent is, so the walk needs no stack.
    async fn step<P: Probe>(&self, core: &mut Core<'_, P>, lot: &Lot, pick: Pick) -> Farthest {
        let (tournament, boxes) = (self.tournament(lot), self.boxes.part(lot.number));
        let (shape, centre) = (&tournament.shape, pick.load(core, self.job.points));
        let Some(mut node) = shape.level(shape.top).next() else { return Farthest::NONE };
        let mut level = shape.top;
        loop {
            // With `<=`, the walk reaches the pick itself even when its distance is 0.
            let gap = Bounds::distance(core, boxes, node, centre);
            let reach = tournament.winner(core, node).distance;
            if core.branch(&IS_IN_REACH, gap <= reach) {
                if !core.branch(&IS_LEAF, level == 0) {
                    core.run(&DESCEND);
                    (level, node) = (level - 1, shape.children(level, node).start);
                    continue;
                }
                let winner = self.update_leaf(core, lot, node, pick, centre);
                tournament.set_winner(core, node, winner);
            }
            while core.branch(&IS_LAST_CHILD, shape.is_last_child(level, node)) {
                if level == shape.top {
                    return tournament.champion(core);
                }
                core.run(&ASCEND);
                (level, node) = (level + 1, shape.parent(level, node));
                tournament.replay(core, level, node);
            }
            node += 1;
            core.repeat(&NEXT_NODE, true);
            core.end_chunk().await;
        }
    }

    async fn end<P: Probe>(&self, core: &mut Core<'_, P>, lot: &Lot) {
        for block in self.owners.iter().flat_map(|owners| owners.iter().skip(lot.member).step_by(lot.members)) {
            core.publish(block, block.range()).await;
        }
    }
}

impl PrunedSearch<'_> {
    fn tournament(&self, lot: &Lot) -> Tournament<'_> {
        Tournament { winners: self.winners.part(lot.number), shape: Shape::over(hand::size(lot)) }
    }

    /// The loop of plain FPS, which also notes each point's nearest pick. Returns the leaf's winner.
    fn update_leaf<P: Probe>(
        &self,
        core: &mut Core<'_, P>,
        lot: &Lot,
        leaf: usize,
        pick: Pick,
        centre: Xyz,
    ) -> Farthest {
        let (distances, mut farthest) = (self.distances.part(lot.number), Farthest::NONE);
        core.run(&BEGIN_NODE);
        let hand = self.sorter.sorted(self.job.points, lot);
        let slots = hand.slots(core, leaf);
        for (slot, j) in slots.clone().zip(leaf * LEAF..) {
            let (distance, mut nearest) = measure_again(core, (hand.points, slot), (distances, j), centre);
            if core.branch(&IS_CLOSER, distance <= nearest) {
                let position = hand.position(core, slot) as usize;
                if let Some(owners) = &self.owners
                    && core.branch(&IS_CLOSER, distance < nearest)
                {
                    core.store(&STORE_OWNER, owners.part(position / BLOCK), position, pick.number as u32);
                }
                nearest = if core.branch(&IS_THE_PICK, position == pick.index) { PICKED } else { distance };
                core.store(&KEEP_CLOSER, distances, j, nearest);
            }
            farthest = farthest.or_in_any_order(core, nearest, |core| hand.position(core, slot));
            core.repeat(&NEXT_POINT, slot + 1 < slots.end);
        }
        farthest
    }
}
