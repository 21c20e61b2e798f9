//! `tilesim exec`

use std::path::PathBuf;

use clap::{Args, ValueEnum};

use super::explain::OutputOptions;
use super::options::MachineOptions;
use super::terminal::Bar;
use crate::error::mistake;
use crate::kernels::Registry;
use crate::process::{Limits, Options, Streams, Translation};
use crate::report::Subject;
use crate::study::limits::{bytes, instructions};
use crate::study::{Job, Loader, ProgramJob, Work};
use crate::{Result, report};

/// Runs a static RISC-V Linux program, and times it
#[derive(Args)]
#[command(
    after_help = "The program's input, output and exit code pass through, and the summary goes to standard error.
Options come before the program; all after it is the program's.

Examples:
  tilesim cc gemm.c -o gemm
  tilesim exec --explain ./gemm 512 16
  tilesim exec --hw gem5-simple --set l1.bank_size=16KiB --json ./gemm 128 4"
)]
pub struct ExecCommand {
    /// The program, and its arguments
    #[arg(value_name = "PROGRAM [ARG]", required = true, trailing_var_arg = true)]
    command: Vec<String>,
    #[command(flatten)]
    machine: MachineOptions,
    /// Uses the first N GPEs, tile by tile, and leaves the chip as it is [default: all]
    #[arg(long, value_name = "N")]
    gpes: Option<usize>,
    /// Only runs it, which is several times as fast
    #[arg(long, conflicts_with_all = ["explain", "what_if", "out"])]
    untimed: bool,
    /// Lets launched functions read data that another core wrote and has not made visible
    #[arg(long)]
    no_check: bool,
    /// Writes its operations for `tilesim replay`, gzipped if the name ends in .gz
    #[arg(long, value_name = "FILE", conflicts_with = "untimed")]
    trace: Option<PathBuf>,
    #[command(flatten)]
    output: OutputOptions,
    /// Starts it in this folder, which it then reaches in place of the current one
    #[arg(long, value_name = "DIR", default_value = ".")]
    cwd: PathBuf,
    /// Lets it reach this folder too, beside the current one; may be repeated
    #[arg(long, value_name = "DIR")]
    dir: Vec<PathBuf>,
    /// Sets one of its environment variables, of which it has none otherwise; may be repeated
    #[arg(long, value_name = "NAME=VALUE")]
    env: Vec<String>,
    /// Stops it once it has touched this much memory [default: 4GiB]
    #[arg(long, value_name = "SIZE", value_parser = bytes)]
    max_memory: Option<u64>,
    /// Stops it once it has written this much, to its output and to files [default: 1GiB]
    #[arg(long, value_name = "SIZE", value_parser = bytes)]
    max_output: Option<u64>,
    /// Stops it after this many instructions on all cores [default: 1e11]
    #[arg(long, value_name = "N", value_parser = instructions)]
    max_instructions: Option<u64>,
    /// Which code to translate to the host's. It changes no result
    #[arg(long, value_name = "WHEN", default_value = "hot", hide_short_help = true)]
    translate: When,
    /// Lets no core run ahead of its timing. This is slow, and for checking the usual way
    #[arg(long, hide_short_help = true)]
    lockstep: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum When {
    Never,
    Hot,
    Always,
}

impl ExecCommand {
    /// Returns tilesim's exit code.
    pub fn execute(self, registry: &Registry) -> Result<u8> {
        let program = ProgramJob {
            path: self.command[0].clone().into(),
            options: self.options()?,
            stdin: None,
            untimed: self.untimed,
        };
        let job = self.output.apply(Job {
            gpes: self.gpes,
            no_check: self.no_check,
            trace: self.trace.clone(),
            ..self.machine.job(Work::Program(program))
        });
        let job = Loader::new(registry).load(&job)?;
        let folder = self.output.claim_folder("exec", &job.files())?;
        let execution = job.run_checked(&Bar::new())?.into_program().expect("the job is a program");
        let (subject, setting) =
            (Subject::new(&execution.program, &execution.cost), report::executed(&execution, self.machine.name()));
        self.output.show_aside(&[&execution], subject.as_slice(), &setting, folder)?;
        Ok(if self.output.json { 0 } else { execution.exit_code })
    }

    fn options(&self) -> Result<Options> {
        if let Some(variable) = self.env.iter().find(|variable| !variable.contains('=')) {
            return Err(mistake!("--env {variable}: write it as NAME=VALUE"));
        }
        Ok(Options {
            arguments: self.command[1..].into(),
            environment: self.env.clone(),
            folders: std::iter::once(self.cwd.clone()).chain(self.dir.clone()).collect(),
            private_folder: None,
            streams: Streams {
                inherits_input: true,
                inherits_output: !self.output.json,
                inherits_errors: true,
                ..Streams::default()
            },
            limits: Limits::with(self.max_memory, self.max_output, self.max_instructions),
            translation: match self.translate {
                When::Never => Translation::Never,
                When::Hot => Translation::Hot,
                When::Always => Translation::Always,
            },
            is_lockstep: self.lockstep,
        })
    }
}
