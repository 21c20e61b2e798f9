//! The integration tests, in one binary so that burn is linked once.

mod formats;
mod gem5;
mod kernels;
#[cfg(feature = "model")]
mod model;
mod plain;
mod report;
mod support;
mod sweep;
