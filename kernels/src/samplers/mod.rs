//! The samplers. `docs/kernels.md` has the rules that they all follow.

mod baselines;
mod fps;
mod npdu;
mod pruned_fps;
mod tournament;
mod voxel;

pub use baselines::{random, stride};
pub use fps::fps;
pub use npdu::{npdu, npdu_with_tree, window_around};
pub use pruned_fps::{BoxNode, Leaf, largest_partition, pruned_fps};
pub use voxel::{bound_shares, join_boxes, list_voxels, merge_voxels};
