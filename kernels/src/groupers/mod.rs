//! The groupers, which gather a patch of points around each pick. They call a picked point a key.
//!
//! `fpc` and `kmeans` give each point an owner, so their patches never overlap. `ball` and `knn` query each key alone.
//! GPEs share out the keys, and each writes the patches of its own.

mod ball;
mod fpc;
mod keys;
mod kmeans;
mod knn;
mod patches;

pub use ball::ball;
pub use fpc::{assign_owners, collect_patches};
pub use keys::{gather_keys, invalidate_keys};
pub use kmeans::move_keys;
pub use knn::knn;
