//! Exact FPS that skips the points that a pick cannot affect.
//!
//! Each GPE sorts its runs of points in space and keeps a tree of bounding boxes over them. If a box is farther from the
//! new pick than any point in it is from its nearest pick, no distance there can fall, and the box is skipped.

mod hand;
mod sort;
mod tree;
mod walks;

use super::sectors::{Farthest, Lot, Pick, Plan, Search};
use super::tournament::{LEAF, Shape};
use crate::Result;
use crate::kernels::bounds::Bounds;
use crate::kernels::{Job, Sample, Sampler};
use crate::program::legacy::{Core, Device, Parts, Probe, Real};
use hand::BLOCK;
use sort::Sorter;
use tree::{LOAD_REACH, Tree};
use walks::{Find, Update};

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
            reaches: device.parts("reaches", nodes()),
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
    reaches: Parts<Real>,
    boxes: Parts<Bounds>,
    /// A part for each block.
    owners: Option<Parts<u32>>,
    sorter: Sorter,
}

impl Search for PrunedSearch<'_> {
    const ANSWERS_IN_ORDER: bool = false;

    async fn begin<P: Probe>(&self, core: &mut Core<'_, P>, lot: &Lot) {
        self.sorter.sort(core, self.job.points, lot).await;
        self.tree(lot).build(core).await;
    }

    async fn step<P: Probe>(&self, core: &mut Core<'_, P>, lot: &Lot, pick: Pick) -> Farthest {
        let (tree, centre) = (self.tree(lot), pick.load(core, self.job.points));
        let Some(root) = tree.root() else { return Farthest::NONE };
        tree.walk(core, &mut Update { pick, centre, owners: self.owners.as_ref(), gap: Real::default() }).await;

        let mut find = Find { reach: core.load(&LOAD_REACH, tree.reaches, root), earliest: u32::MAX };
        tree.walk(core, &mut find).await;
        Farthest { distance: find.reach, index: find.earliest }
    }

    async fn end<P: Probe>(&self, core: &mut Core<'_, P>, lot: &Lot) {
        let Some(owners) = &self.owners else { return };
        for block in (0..hand::size(lot)).step_by(BLOCK).map(|j| owners.part(hand::position(lot, j) / BLOCK)) {
            core.publish(block, block.range()).await;
        }
    }
}

impl PrunedSearch<'_> {
    fn tree(&self, lot: &Lot) -> Tree<'_> {
        Tree {
            shape: Shape::over(hand::size(lot)),
            hand: self.sorter.sorted(self.job.points, lot),
            distances: self.distances.part(lot.number),
            boxes: self.boxes.part(lot.number),
            reaches: self.reaches.part(lot.number),
        }
    }
}
