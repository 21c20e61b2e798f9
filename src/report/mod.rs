//! Turns a study's records into sentences, tables, plots and pages.

mod command;
mod exec;
mod explain;
mod file_names;
mod folder;
mod labs;
mod numbers;
mod page;
mod paper;
mod plot;
mod profile;
mod replay;
mod runs;
mod scores;
mod sweep;
mod table;

pub use command::CommandLine;
pub use exec::executed;
pub use explain::{Setting, Subject, explanation_page};
pub use file_names::{is_explanation_file, is_paper_file, is_sweep_file};
pub use folder::Folder;
pub use labs::{LabAnswer, answers};
pub use numbers::counted;
pub use paper::{paper_page, paper_summary};
pub use profile::profile;
pub use replay::replayed;
pub use runs::{cloud, comparison, patches, setting, untouched};
pub use scores::{scores, task};
pub use sweep::{Columns, summary, sweep_page};
pub use table::Table;
