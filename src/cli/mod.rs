//! The command line: arguments, progress bars and exit codes.

mod cc;
mod completions;
mod eval;
mod exec;
mod explain;
mod inspect;
mod lab;
mod options;
mod preset;
mod replay;
mod report;
mod run;
mod sample;
mod slurm;
mod sweep;
mod terminal;
mod train;

use std::{num::NonZero, process::ExitCode};

use clap::{CommandFactory, Parser, Subcommand};

use crate::kernels::Registry;
use crate::{Error, Result};

/// Times point-cloud sampling on a simulated Transmuter-style many-core, and scores what it does to a network.
#[derive(Parser)]
#[command(version, after_help = "Start with `tilesim report`, which needs no arguments.")]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    /// Host threads to use, which never changes a result [default: all]
    #[arg(long, global = true, value_name = "N", display_order = 100)]
    threads: Option<NonZero<u8>>,
}

#[derive(Subcommand)]
enum Command {
    Report(report::ReportCommand),
    Run(run::RunCommand),
    Exec(exec::ExecCommand),
    Cc(cc::CcCommand),
    Sample(sample::SampleCommand),
    Replay(replay::ReplayCommand),
    Sweep(sweep::SweepCommand),
    Inspect(inspect::InspectCommand),
    Eval(eval::EvalCommand),
    Train(train::TrainCommand),
    Lab(lab::LabCommand),
    LabKey(lab::LabKeyCommand),
    Preset(preset::PresetCommand),
    Completions(completions::CompletionsCommand),
}

/// The whole `tilesim` program, with the samplers and groupers of `registry`.
///
/// It exits with 2 for a mistake in the input, and with 1 for any other failure.
pub fn main(registry: Registry) -> ExitCode {
    ExitCode::from(execute(Arguments::parse(), &registry).unwrap_or_else(|error| {
        terminal::note(format_args!("error: {error}"));
        if matches!(error, Error::Input(_)) { 2 } else { 1 }
    }))
}

/// Returns the exit code.
fn execute(Arguments { command, threads }: Arguments, registry: &Registry) -> Result<u8> {
    crate::memory::share_heaps_if_capped();
    // Rayon would panic if it could not start its pool later. A pool that the calling program has started is kept.
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads.map_or(0, |threads| threads.get().into()));
    if let Err(cause) = pool.build_global()
        && (threads.is_some() || std::error::Error::source(&cause).is_some())
    {
        return Err(Error::Failure(format!("cannot start the threads: {cause}; ask for fewer with --threads")));
    }
    let done = match command {
        Command::Exec(exec) => return exec.execute(registry),
        Command::Cc(cc) => return cc.execute(),
        Command::Report(report) => report.execute(registry),
        Command::Run(run) => run.execute(registry),
        Command::Sample(sample) => sample.execute(registry),
        Command::Replay(replay) => replay.execute(registry),
        Command::Sweep(sweep) => sweep.execute(registry),
        Command::Inspect(inspect) => inspect.execute(),
        Command::Eval(eval) => eval.execute(registry),
        Command::Train(train) => train.execute(registry),
        Command::Lab(lab) => lab.execute(),
        Command::LabKey(key) => key.execute(registry),
        Command::Preset(preset) => preset.execute(),
        Command::Completions(completions) => completions.execute(Arguments::command(), program_name()),
    };
    done.map(|()| 0)
}

/// What the commands that a page prints start with: `tilesim`, or a program with samplers of its own.
fn program_name() -> String {
    let path = std::path::PathBuf::from(std::env::args_os().next().unwrap_or_default());
    path.file_stem().unwrap_or("tilesim".as_ref()).display().to_string()
}

/// The error for a command that this build leaves out.
#[cfg(not(feature = "train"))]
fn needs_feature(feature: &str) -> Error {
    Error::Failure(format!(
        "this tilesim was built without the `{feature}` feature; build it with `--features {feature}`"
    ))
}
