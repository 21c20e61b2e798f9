//! Exact FPS that skips the points that a pick cannot affect.
//!
//! Each GPE sorts its points in space and keeps a tree of bounding boxes over them. If a box is farther from the new
//! pick than any point in it is from its nearest pick, no distance there can fall, and the box is skipped.

mod box_tree;
mod leaf;
mod partition;

use core::cell::Cell;

pub use box_tree::BoxNode;
use box_tree::BoxTree;
pub use leaf::Leaf;
use partition::Partition;
pub use partition::largest_partition;

use crate::sort::SortKey;
use crate::tree::LEAF;
use crate::{Core, Sampling};

/// Unless `owners` is empty, it also notes there the number of each point's nearest pick, the earliest on a tie.
/// They must start at 0.
///
/// It `sorts_points` one by one for a cloud whose order has no locality. Otherwise it sorts whole leaves of them.
#[allow(clippy::too_many_arguments, reason = "a kernel has an argument for each array")]
pub fn pruned_fps(
    core: &Core,
    job: Sampling,
    sorts_points: bool,
    keys: &mut [SortKey],
    leaves: &mut [Leaf],
    nodes: &mut [BoxNode],
    queue: &mut [u32],
    owners: &[Cell<u32>],
) {
    for mut team in core.teams(job) {
        let mine = Partition::new(core, &team);
        let sorted = mine.sort(core, job.points, if sorts_points { 1 } else { LEAF }, keys);
        let mut pick = team.first_pick();
        let mut tree = BoxTree::new(sorted.leaves(), leaves, nodes, queue);
        tree.build(|leaf, rank| leaf.fill(job.points, sorted.positions(rank), pick));
        let _copies = core.copy_in_what_fits(tree.hottest_first());

        for number in 0.. {
            let centre = job.points[pick];
            if owners.is_empty() {
                tree.update(centre, |leaf| leaf.update(centre));
            } else {
                tree.update(centre, |leaf| leaf.update_with_owners(centre, number, owners));
            }
            if !team.needs_more_picks() {
                break;
            }
            let farthest = tree.farthest();
            pick = team.pick_farthest(farthest.index, farthest.distance);
            if pick == farthest.index {
                tree.strike_out_farthest();
                // A pick that coincides with an earlier one belongs to that.
                if !owners.is_empty() && farthest.distance > 0.0 {
                    owners[pick].set(number + 1);
                }
            }
        }
        if !owners.is_empty() {
            mine.blocks().for_each(|block| core.flush(&owners[block]));
        }
    }
}
