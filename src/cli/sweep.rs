//! `tilesim sweep`

use std::{ffi::OsString, num::NonZero, path::PathBuf};

use clap::Args;
use indicatif::HumanDuration;

use super::program_name;
use super::slurm::JobArray;
use super::terminal::{Bar, note, print_lines};
use crate::kernels::Registry;
use crate::report::{self, Columns, CommandLine, Folder, counted};
use crate::sweep::{self, Backlog, ResultStore, Shard, SweepPlan};
use crate::{Error, Result};

/// Crosses machines with samplers, programs or traces, and finds the Pareto front
#[derive(Args)]
#[command(after_help = r#"A sweep file takes the options of `run` as keys, and lists under [axes]:

  points = 2048
  max_area_mm2 = 10
  [axes]
  sampler = ["fps", "afps:m=32"]
  gpes_per_tile = [4, 8, 16]
  "l1.bank_size" = ["1KiB", "4KiB"]

Or it names a program, with its arguments as axes, or traces:

  program = "gemm"
  args = "{n} {tile}"
  [axes]
  "args.n" = [64, 128]
  "args.tile" = [8, 16]

Finished points are kept in DIR, so a second run does only what is missing.

Examples:
  tilesim sweep chips.toml --out chips
  tilesim sweep chips.toml --dry-run
  tilesim sweep chips.toml --out chips --shard 2/3
  tilesim sweep chips.toml --out chips --slurm --shards 50 -- --partition=short --cpus-per-task=4"#)]
pub struct SweepCommand {
    /// The sweep file
    #[arg(value_name = "FILE.toml", required_unless_present = "keys")]
    file: Option<PathBuf>,
    /// Lists the keys of a sweep file
    #[arg(long, conflicts_with = "file")]
    keys: bool,
    /// The folder for results.csv, results.jsonl, index.html and the finished points
    #[arg(long, value_name = "DIR", default_value = "tilesim-sweep")]
    out: PathBuf,
    /// Counts the points and estimates the time, and writes nothing
    #[arg(long)]
    dry_run: bool,
    /// Runs share I of N, counted from 1. The last to finish writes the report
    #[arg(long, value_name = "I/N")]
    shard: Option<Shard>,
    /// Makes the shard a share of these tasks, which --slurm saved
    #[arg(long, value_name = "FILE", requires = "shard", hide = true)]
    tasks: Option<PathBuf>,
    /// Submits the shards as a Slurm job array, waits for it, and writes the report
    #[arg(long, conflicts_with_all = ["shard", "dry_run"])]
    slurm: bool,
    /// The most jobs in the array
    #[arg(long, value_name = "N", default_value = "16", requires = "slurm")]
    shards: NonZero<usize>,
    /// Options for sbatch
    #[arg(last = true, value_name = "SBATCH_OPTIONS", requires = "slurm")]
    sbatch: Vec<OsString>,
}

impl SweepCommand {
    pub fn execute(self, registry: &Registry) -> Result<()> {
        let Some(file) = &self.file else { return print_lines([sweep::Sweep::key_tables().trim_end()]) };
        let (plan, program) = (SweepPlan::new(sweep::Sweep::read(file)?, registry, &Bar::new())?, program_name());
        let (columns, store) = (Columns::new(&plan, &program)?, ResultStore::of(&self.out));
        let shard = self.shard.unwrap_or(Shard::ALL);
        let backlog = match &self.tasks {
            Some(saved) => plan.saved_backlog(saved, &store, shard)?,
            None => plan.backlog(&store, shard),
        };
        if self.dry_run {
            let (time, is_lower_bound) = plan.estimate(&backlog, &store, registry)?;
            let (how, threads) = (if is_lower_bound { "at least" } else { "about" }, rayon::current_num_threads());
            let estimate = format!("That would take {how} {} on {}.", HumanDuration(time), counted(threads, "thread"));
            return print_lines([task_counts(&plan, &backlog), estimate]);
        }

        let folder =
            Folder::claim(&self.out, "sweep", |name| report::is_sweep_file(&plan.sweep, name), &plan.inputs())?;
        note(task_counts(&plan, &backlog));
        if !self.slurm {
            plan.work(&backlog, &store, registry, &Bar::new())?;
        } else if backlog.count() > 0 {
            JobArray::new(file, &self.out, self.shards, &self.sbatch)?.run(&backlog)?;
        }

        let Some(results) = plan.results(&store) else {
            let left = counted(plan.backlog(&store, Shard::ALL).count(), "task");
            return match self.shard {
                Some(_) => print_lines([format!("This shard is done. The report waits for {left} of the others.")]),
                None => Err(Error::Failure(format!(
                    "{left} left no result in {}. Do all nodes share that folder, and did an input change meanwhile? \
                     Run again to do what is missing",
                    self.out.display()
                ))),
            };
        };
        let [file, out] = [file, &self.out].map(|path| path.display().to_string());
        let command = CommandLine::new(&program).word("sweep").word(&file).option("out", &out);
        let index = folder.publish(&report::sweep_page(&results, &columns, &command.to_string()))?;
        print_lines([report::summary(&results, &columns), format!("\nThe report is in {index}")])
    }
}

fn task_counts(plan: &SweepPlan, backlog: &Backlog) -> String {
    let ((points, impossible), (simulations, scores)) = (plan.count_points(), plan.count_tasks());
    let tasks = |simulations, these_scores| match scores {
        0 => counted(simulations, "simulation"),
        _ => format!("{} and {}", counted(simulations, "simulation"), counted(these_scores, "score")),
    };
    format!(
        "{}{}: {}. To do now: {}.",
        counted(points, "point"),
        if impossible > 0 { format!(", of which {impossible} cannot exist") } else { String::new() },
        tasks(simulations, scores),
        tasks(backlog.simulations.len(), backlog.scorings.len())
    )
}
