//! Scores samplers under a frozen model.

#[cfg(not(feature = "model"))]
mod absent;
#[cfg(feature = "model")]
mod judge;
#[cfg(feature = "model")]
mod summary;

use std::path::Path;

#[cfg(not(feature = "model"))]
pub use absent::Judge;
#[cfg(feature = "model")]
pub use judge::Judge;

use crate::Result;
use crate::cloud::Axis;
use crate::cloud::room::Scanner;

/// Which model scores the samplers, and on which test clouds.
#[derive(Clone, Copy, Debug, Default)]
pub struct EvalSettings<'a> {
    /// An embedded model's name or a weights file. The default is the first embedded model whose classes fit the data.
    pub model: Option<&'a str>,
    /// A data set's folder. The default is generated rooms.
    pub dataset: Option<&'a Path>,
    /// The data set's up axis. The default is found as `Model::fit` describes.
    pub up: Option<Axis>,
    /// The most test clouds. The default is all of a data set's, or 32 rooms.
    pub limit: Option<usize>,
    /// What scans generated rooms. The default is the spinning scanner.
    pub scanner: Option<Scanner>,
    /// The points to draw from a mesh, if more than the model's own are going to be asked for.
    pub points: Option<usize>,
}

impl Judge {
    /// A judge with the defaults of an [`EvalSettings`] for everything else.
    pub fn new(model: Option<&str>, dataset: Option<&Path>, limit: Option<usize>) -> Result<Self> {
        Self::open(&EvalSettings { model, dataset, limit, ..EvalSettings::default() }, &())
    }
}
