//! The integration tests, in one binary so that burn is linked once.

mod gem5;
mod kernels;
mod plain;
mod report;
mod support;
mod sweep;
