//! A program, timed on one machine.

use serde::Serialize;

use super::sources::SourceFinder;
use super::{Instruments, Measurement, ProgramJob};
use crate::machine::{Config, Machine};
use crate::process::{Executable, Process};
use crate::{Progress, Result};

/// What `tilesim exec --json` prints.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Execution {
    /// The file.
    pub program: String,
    /// Those after its name.
    pub arguments: Vec<String>,
    /// What it wrote to standard output, if that was captured.
    pub stdout: String,
    /// The same for standard error.
    pub stderr: String,
    /// What it read of the host's standard input, if that was recorded.
    #[serde(skip)]
    pub(super) input: Vec<u8>,
    /// What it returned from `main`.
    pub exit_code: u8,
    /// The most cores that it used at once.
    pub threads: usize,
    /// On all cores, timed or not.
    pub all_instructions: u64,
    /// What its user should know.
    pub notes: Vec<String>,
    /// What it cost, or its regions of interest if it has any.
    #[serde(flatten)]
    pub cost: Measurement,
}

/// Times `executable`, the file that `job` names, on the first `gpes` GPEs of a machine whose caches start cold.
pub fn exec(
    instruments: Instruments,
    config: &Config,
    gpes: usize,
    executable: &Executable,
    job: &ProgramJob,
    progress: &dyn Progress,
) -> Result<Execution> {
    let mut process = Process::new(executable, job.options.clone())?;
    let mut machine = match (!job.untimed, instruments.explain) {
        (false, _) => Machine::untimed(config, gpes),
        (true, false) => Machine::new(config, gpes),
        (true, true) => Machine::observed(config, gpes),
    }?;
    if instruments.explain {
        process.name_all_data();
    }
    let mut outcome =
        instruments.watch(&mut machine, |timer| instruments.guard(timer, |timer| process.run(timer, progress)))?;
    let mut cost = Measurement::read(&machine, config);
    if instruments.explain {
        let finder = SourceFinder::new(&job.path, &job.options.folders);
        cost = cost.with_code(&[process.profile()], &finder);
    }
    if !job.untimed && machine.phases().is_empty() {
        outcome.notes.push("Nothing was timed: the program has regions of interest, and entered none.".into());
    }
    let [stdout, stderr] = [outcome.stdout, outcome.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    Ok(Execution {
        program: executable.name().into(),
        arguments: job.options.arguments.clone(),
        stdout,
        stderr,
        input: outcome.input,
        exit_code: outcome.exit_code,
        threads: outcome.threads,
        all_instructions: outcome.instructions,
        notes: outcome.notes,
        cost,
    })
}
