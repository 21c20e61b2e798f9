//! Traces, timed on one machine.

use std::path::PathBuf;

use serde::Serialize;

use super::{Instruments, Measurement};
use crate::error::require;
use crate::machine::Config;
use crate::trace::{ConflictDetector, Traces, WriteConflicts};
use crate::{Progress, Result};

/// What `tilesim replay --json` prints.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Replay {
    /// The files.
    pub traces: Vec<String>,
    /// The format of each.
    pub formats: Vec<&'static str>,
    /// The lines that cores write through two incoherent caches, if there are any.
    pub write_conflicts: Option<WriteConflicts>,
    /// What they cost.
    #[serde(flatten)]
    pub cost: Measurement,
}

/// Times one trace in tilesim's format, or a foreign one on each of the first GPEs. With `explain`, observers watch.
pub fn replay(config: &Config, paths: &[PathBuf], explain: bool, progress: &dyn Progress) -> Result<Replay> {
    replay_in_radix(config, paths, None, explain, progress)
}

/// As [`replay`], where the addresses in foreign traces are known to have the `radix` 10 or 16.
pub fn replay_in_radix(
    config: &Config,
    paths: &[PathBuf],
    radix: Option<u32>,
    explain: bool,
    progress: &dyn Progress,
) -> Result<Replay> {
    let (files, all) = (paths.len(), config.gpes());
    require!(files <= all, "{files} traces need a GPE each, and the machine has {all}; set tiles or gpes_per_tile");
    let traces = Traces::open_in_radix(paths, radix)?;
    let (formats, instruments) = (traces.formats(), Instruments { explain, ..Instruments::default() });
    let (write_conflicts, cost) = Measurement::of(config, traces.gpes(), instruments, |timer| {
        let mut detector = ConflictDetector::new(timer);
        traces.replay(&mut detector, progress).map(|()| detector.conflicts())
    })?;
    Ok(Replay { traces: paths.iter().map(|path| path.display().to_string()).collect(), formats, write_conflicts, cost })
}
