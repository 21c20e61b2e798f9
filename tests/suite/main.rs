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
mod own_sampler;
mod plain;
mod programs;
mod recorded;
mod replay;
mod report;
mod script;
mod support;
mod sweep;
mod traces;
mod what_if;
