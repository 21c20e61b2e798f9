//! A job in, a serialisable record out.

mod accuracy;
mod input;
pub(crate) mod labs;
mod profile;
mod run;
mod scoring;
pub(crate) mod survey;
pub(crate) mod sweep;
pub mod validation;

pub use accuracy::{Difference, Score, Sizes, Spread};
pub use input::{CloudFacts, Input};
pub use profile::{Profile, inspect};
pub use run::{PhaseRecord, Run, simulate};
pub use scoring::{Exam, Judge};
