//! The integration tests, in one binary so that burn is linked once.

mod advice;
mod check;
mod commands;
mod formats;
mod gem5;
mod jobs;
mod kernels;
mod labs;
mod machine;
#[cfg(feature = "model")]
mod model;
mod outputs;
mod plain;
mod programs;
mod replay;
mod recorded;
mod report;
mod script;
mod support;
mod sweep;
mod traces;
