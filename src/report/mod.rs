//! Turns a study's records into sentences, tables, plots and pages.

mod command;
mod folder;
mod labs;
mod numbers;
mod page;
mod plot;
mod profile;
mod runs;
mod scores;
mod survey;
mod sweep;
mod table;

pub use command::CommandLine;
pub use folder::Folder;
pub use labs::{Answer, answers};
pub use numbers::counted;
pub use profile::profile;
pub use runs::{cloud, comparison, setting, untouched};
pub use scores::{scores, task};
pub use survey::{survey_page, survey_summary};
pub use sweep::{Columns, RESULT_FILES, summary, sweep_page};
pub use table::Table;
