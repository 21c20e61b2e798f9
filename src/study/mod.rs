//! A job in, a serialisable record out.

mod accuracy;
mod input;
mod profile;
mod run;
mod scoring;
mod survey;

pub use accuracy::{Difference, Score, Sizes, Spread};
pub use input::{CloudFacts, Input};
pub use profile::{Profile, inspect};
pub use run::{PhaseRecord, Run, simulate};
pub use scoring::{Exam, Judge};
pub use survey::{Accuracy, Survey, survey};
