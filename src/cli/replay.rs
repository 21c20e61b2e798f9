//! `tilesim replay`

use std::path::PathBuf;

use clap::Args;

use super::explain::OutputOptions;
use super::options::MachineOptions;
use super::terminal::Bar;
use crate::kernels::Registry;
use crate::report::Subject;
use crate::study::{Loader, TraceJob, Work};
use crate::{Result, report};

/// Times memory traces: Valgrind lackey, Dinero, plain lists of reads and writes, or those that `run --trace` wrote
#[derive(Args)]
#[command(after_help = "Examples:
  valgrind --tool=lackey --trace-mem=yes --log-file=ls.lackey ls
  tilesim replay --set gpes_per_tile=1 --set l1.bank_size=32KiB ls.lackey --explain
  tilesim replay --hw gem5-simple --json core0.din.gz core1.din.gz")]
pub struct ReplayCommand {
    /// Plain or gzipped. File i runs on GPE i; a trace of tilesim's holds all its cores
    #[arg(value_name = "TRACE", required = true)]
    traces: Vec<PathBuf>,
    /// Of the addresses, 10 or 16, for a trace such as `r 1000` that does not show it
    #[arg(long, value_name = "RADIX")]
    radix: Option<u32>,
    #[command(flatten)]
    machine: MachineOptions,
    #[command(flatten)]
    output: OutputOptions,
}

impl ReplayCommand {
    pub fn execute(self, registry: &Registry) -> Result<()> {
        let traces = Work::Traces(TraceJob { paths: self.traces, radix: self.radix });
        let job = Loader::new(registry).load(&self.output.apply(self.machine.job(traces)))?;
        let folder = self.output.claim_folder("replay", &job.files())?;
        let replay = job.run_checked(&Bar::new())?.into_traces().expect("the job is a replay");
        let subject = Subject::new("replay", &replay.cost);
        self.output.show(&[&replay], subject.as_slice(), &report::replayed(&replay, self.machine.name()), folder)
    }
}
