//! `tilesim lab` and `tilesim lab-key`

use std::{ops::RangeInclusive, path::PathBuf};

use clap::Args;

use super::terminal::{Bar, note, print_lines};
use crate::error::require;
use crate::kernels::Registry;
use crate::lab::{SWEEPS, Student};
use crate::progress::Tally;
use crate::report::{self, Table, counted};
use crate::sweep::{ResultStore, Shard, Sweep, SweepPlan};
use crate::{Error, Result, files};

const MOST_STUDENTS: usize = 5000;
/// The only lab that needs a model.
const ACCURACY_LAB: u8 = 3;

/// Writes a student's own cloud and machine, and the sweep files of the four labs
#[derive(Args)]
#[command(after_help = "The handouts are in docs/labs of the repository.

Example:
  tilesim lab --seed 7 --out lab")]
pub struct LabCommand {
    /// The student's number
    #[arg(long, value_name = "S", default_value_t = 0)]
    seed: u64,
    /// The folder for the files
    #[arg(long, value_name = "DIR", default_value = "lab")]
    out: PathBuf,
}

/// Writes the answers to the labs for a class
#[derive(Args)]
#[command(after_help = "Examples:
  tilesim lab-key 1-30 --out key.csv
  tilesim lab-key 20417 20533 --lab 2 --out lab2.csv")]
pub struct LabKeyCommand {
    /// The students' seeds, each a number or a range such as 1-30
    #[arg(value_name = "SEEDS", required = true, value_delimiter = ',', value_parser = range)]
    seeds: Vec<RangeInclusive<u64>>,
    /// Answers only this lab; may be repeated [default: all four]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u8).range(1..=4))]
    lab: Vec<u8>,
    /// The CSV file, with a row for each student and answer
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
}

impl LabCommand {
    pub fn execute(self) -> Result<()> {
        let student @ Student { seed, points, line_size, bank_size, ways } = Student::new(self.seed);
        student.write_files(&self.out)?;
        print_lines([
            format!("Seed {seed}: a generated cloud of N = {points} points."),
            format!("Its machine has lines of {line_size} bytes, and L1 banks of {bank_size} bytes with {ways} ways."),
            format!("The files are in {}; run the labs' commands there.", self.out.display()),
        ])
    }
}

impl LabKeyCommand {
    pub fn execute(self, registry: &Registry) -> Result<()> {
        let seeds: Vec<u64> = self.seeds.iter().cloned().flatten().take(MOST_STUDENTS + 1).collect();
        require!(seeds.len() <= MOST_STUDENTS, "a class may have {MOST_STUDENTS} seeds at most");
        files::check_writable(&self.out)?;
        let mut labs = self.lab.clone();
        if labs.is_empty() {
            labs.extend((1..=4).filter(|&lab| cfg!(feature = "model") || lab != ACCURACY_LAB));
            if !labs.contains(&ACCURACY_LAB) {
                note("Lab 3 is left out: this tilesim was built without the `model` feature.");
            }
        }
        let sweeps: Vec<_> = SWEEPS.iter().filter(|(name, _)| labs.contains(&(name.as_bytes()[0] - b'0'))).collect();

        let (bar, mut rows) = (Bar::new(), Vec::new());
        let tally = Tally::new(&bar, "answering", seeds.len() * sweeps.len());
        for student in seeds.iter().map(|&seed| Student::new(seed)) {
            let (folder, first) = (files::scratch_folder()?, rows.len());
            student.write_files(folder.path())?;
            for (name, _) in &sweeps {
                let plan = SweepPlan::new(Sweep::read(&folder.path().join(format!("{name}.toml")))?, registry, &())?;
                let store = ResultStore::of(folder.path());
                plan.work(&plan.backlog(&store, Shard::ALL), &store, registry, &())?;
                let results = plan.results(&store).ok_or(Error::Failure("the temporary folder was emptied".into()))?;
                let row = |(number, asked, answer): report::LabAnswer| {
                    vec![student.seed.to_string(), number.into(), asked.into(), answer]
                };
                rows.extend(report::answers(name, &student, &results).into_iter().map(row));
                tally.step();
            }
            rows[first..].sort_by(|a: &Vec<String>, b| a[1].cmp(&b[1]));
        }
        drop(bar);
        let header = ["seed", "question", "asked", "answer"].map(Into::into).into();
        files::write_atomically(&self.out, &Table { header, rows, ..Table::default() }.csv())?;
        print_lines([format!("The answers for {} are in {}", counted(seeds.len(), "seed"), self.out.display())])
    }
}

fn range(text: &str) -> Result<RangeInclusive<u64>, &'static str> {
    let (first, last) = text.split_once('-').unwrap_or((text, text));
    let range = first.trim().parse().ok().zip(last.trim().parse().ok()).map(|(first, last)| first..=last);
    range.filter(|range| !range.is_empty()).ok_or("write a number, or a rising range such as 1-30")
}
