//! The options with which `run`, `exec` and `replay` give the reasons for their numbers.

use std::path::PathBuf;

use clap::Args;
use serde::Serialize;

use super::terminal::{note, print_json, print_lines};
use crate::Result;
use crate::report::{Folder, Setting, Subject, explanation_page, is_explanation_file};
use crate::study::Job;

#[derive(Args)]
pub struct OutputOptions {
    /// Also gives the reasons: cycles by function, line and cause, misses by array and class, energy and area
    #[arg(long)]
    explain: bool,
    /// Also runs the job with each resource doubled, and ranks the gains beside their area
    #[arg(long)]
    what_if: bool,
    /// Writes those reasons as DIR/index.html, with plots and a timeline for Perfetto
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Prints one JSON object per result
    #[arg(long)]
    pub json: bool,
}

impl OutputOptions {
    /// The same `job`, with what these options ask for.
    pub fn apply(&self, job: Job) -> Job {
        Job { explain: self.explain || self.what_if || self.out.is_some(), what_if: self.what_if, ..job }
    }

    /// Call it before the work, so that a folder that cannot be used wastes none.
    pub fn claim_folder(&self, command: &'static str, inputs: &[&PathBuf]) -> Result<Option<Folder>> {
        self.out.as_deref().map(|out| Folder::claim(out, command, is_explanation_file, inputs)).transpose()
    }

    pub fn show(
        &self,
        records: &[impl Serialize],
        subjects: &[Subject],
        setting: &Setting,
        folder: Option<Folder>,
    ) -> Result<()> {
        self.show_with(print_lines, records, subjects, setting, folder)
    }

    /// The same where standard output is a program's: what is not JSON goes to standard error.
    pub fn show_aside(
        &self,
        records: &[impl Serialize],
        subjects: &[Subject],
        setting: &Setting,
        folder: Option<Folder>,
    ) -> Result<()> {
        let aside = |lines: Vec<String>| {
            lines.iter().for_each(note);
            Ok(())
        };
        self.show_with(aside, records, subjects, setting, folder)
    }

    fn show_with(
        &self,
        print: impl FnOnce(Vec<String>) -> Result<()>,
        records: &[impl Serialize],
        subjects: &[Subject],
        setting: &Setting,
        folder: Option<Folder>,
    ) -> Result<()> {
        if self.json {
            print_json(records)?;
        } else {
            let reasons = subjects.iter().filter_map(|subject| subject.text(self.explain));
            print([setting.sentence.clone(), setting.summary.to_string()].into_iter().chain(reasons).collect())?;
        }
        if let Some(folder) = folder {
            note(format_args!("Wrote {}", folder.publish(&explanation_page(subjects, setting))?));
        }
        Ok(())
    }
}
