//! `tilesim run`

use std::path::PathBuf;

use clap::Args;

use super::explain::OutputOptions;
use super::options::{CloudOptions, MachineOptions, SAMPLER_HELP, StageOptions, with_baseline};
use super::terminal::{Bar, note};
use crate::error::require;
use crate::kernels::Registry;
use crate::report::{Setting, Subject};
use crate::study::{Job, LoadedJob, Loader, SamplingJob, Work};
use crate::{Result, report};

/// Times samplers on a simulated machine, and compares them
#[derive(Args)]
#[command(after_help = "Examples:
  tilesim run --points 2048 --gpes 16 --sampler fps --sampler afps:m=32
  tilesim run --cloud scan.pcd --set l1.bank_size=16KiB --sampler npdu-afps --group fpc:k=64 --json
  tilesim run --hw private --points 8192 --sampler pruned-fps --explain --check --out why
  tilesim run --points 1024 --sampler fps --samples 512,128 --group ball:r=0.2,k=32 --group ball:r=0.4,k=64")]
pub struct RunCommand {
    #[arg(long, value_name = "SPEC", required = true, num_args = 1.., help = format!("{SAMPLER_HELP}; may be repeated"))]
    sampler: Vec<String>,
    #[command(flatten)]
    cloud: CloudOptions,
    #[command(flatten)]
    stage: StageOptions,
    #[command(flatten)]
    machine: MachineOptions,
    /// Uses the first N GPEs, tile by tile, and leaves the chip as it is [default: all]
    #[arg(long, value_name = "N")]
    gpes: Option<usize>,
    /// Changes L1 to shared, private, coherent or scratchpad for grouping, which pays for emptying the caches
    #[arg(long, value_name = "MODE", requires = "group")]
    group_mode: Option<String>,
    /// Fails if a core could read data that another wrote and has not made visible, or if two race
    #[arg(long)]
    check: bool,
    /// Lets a sampler of your own read stale data, which otherwise fails it
    #[arg(long, conflicts_with = "check")]
    no_check: bool,
    /// Writes the operations of one sampler for `tilesim replay`, gzipped if the name ends in .gz
    #[arg(long, value_name = "FILE")]
    trace: Option<PathBuf>,
    #[command(flatten)]
    output: OutputOptions,
}

impl RunCommand {
    pub fn execute(self, registry: &Registry) -> Result<()> {
        let jobs = self.load(registry)?;
        let folder = self.output.claim_folder("run", &jobs[0].files())?;
        let bar = Bar::new();
        let runs: Vec<_> = jobs.iter().map(|job| job.run_checked(&bar)).collect::<Result<_>>()?;
        let runs: Vec<_> = runs.into_iter().filter_map(|run| run.into_sampling()).collect();
        drop(bar);
        let subjects: Vec<_> = runs.iter().filter_map(|run| Subject::new(&run.sampler, &run.cost)).collect();
        let setting = Setting {
            input: runs[0].input.cloud.clone(),
            order: runs[0].input.order.clone(),
            machine: self.machine.name(),
            sentence: report::setting(&runs[0], &self.machine.name()),
            summary: report::comparison(&runs),
        };
        self.output.show(&runs, &subjects, &setting, folder)?;
        if self.check {
            note("The check found no read that could be stale, and no line that two caches could hold dirty.");
        }
        Ok(())
    }

    /// A job for each sampler.
    fn load(&self, registry: &Registry) -> Result<Vec<LoadedJob>> {
        require!(self.trace.is_none() || self.sampler.len() == 1, "a trace holds one run; give --trace one --sampler");
        let job = |sampler| {
            let sampling = SamplingJob { group_mode: self.group_mode.clone(), ..self.stage.job(&self.cloud, sampler) };
            self.output.apply(Job {
                gpes: self.gpes,
                check: self.check,
                no_check: self.no_check,
                trace: self.trace.clone(),
                ..self.machine.job(Work::Sampling(sampling))
            })
        };
        let mut loader = Loader::new(registry);
        with_baseline(&self.sampler, self.output.json).map(|sampler| loader.load(&job(sampler))).collect()
    }
}
