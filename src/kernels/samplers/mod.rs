//! The built-in samplers.

mod blind;
mod fps;
mod npdu;
mod pruned;
mod sectors;
mod tournament;
mod voxel;

pub use blind::{Random, Stride};
pub use fps::Fps;
pub use npdu::Npdu;
pub use pruned::PrunedFps;
pub use voxel::Voxel;
