//! A `Judge` for builds without the `model` feature. Opening one gives an error.

use super::EvalSettings;
use crate::cloud::Order;
use crate::kernels::Stage;
use crate::study::accuracy::TestSize;
use crate::study::{Score, Sizes};
use crate::{Error, Progress, Result};

/// Scores samplers, in a build with the `model` feature.
pub enum Judge {}

#[allow(missing_docs)]
impl Judge {
    pub fn open(_: &EvalSettings, _: &dyn Progress) -> Result<Self> {
        Err(Error::Failure(
            "this tilesim was built without the `model` feature; build it with `--features model`".into(),
        ))
    }

    pub fn name(&self) -> &str {
        match *self {}
    }

    pub fn sizes(&self) -> Sizes {
        match *self {}
    }

    pub(crate) fn test_size(&self) -> TestSize {
        match *self {}
    }

    pub fn fingerprint(&self) -> String {
        match *self {}
    }

    pub fn score(&self, _: &Stage, _: usize, _: &Order, _: usize, _: &dyn Progress) -> Result<Score> {
        match *self {}
    }
}
