//! The built-in groupers.
//!
//! `fpc` and `kmeans` give each point an owner, so their patches never overlap. `ball` and `knn` query each key alone.

mod ball;
mod fpc;
mod kmeans;
mod knn;
mod owners;
mod patches;

pub use ball::Ball;
pub use fpc::Fpc;
pub use kmeans::KMeans;
pub use knn::Knn;
