//! Turns a study's records into sentences, tables, plots and pages.

mod folder;
mod numbers;
mod page;
mod plot;
mod profile;
mod runs;
mod scores;
mod survey;
mod table;

pub use folder::Folder;
pub use profile::profile;
pub use runs::{cloud, comparison, setting, untouched};
pub use scores::{scores, task};
pub use survey::survey_page;
