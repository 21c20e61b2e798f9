//! A job in, a serialisable record out.

mod accuracy;
mod input;
mod profile;
mod run;
#[cfg(feature = "model")]
mod scoring;
mod survey;

pub use accuracy::{Score, Task};
pub use input::{CloudFacts, Input};
pub use profile::{Profile, inspect};
pub use run::{PhaseRecord, Run, simulate};
#[cfg(feature = "model")]
pub use scoring::evaluate;
pub use survey::{Accuracy, Survey, survey};
