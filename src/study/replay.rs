//! Traces, timed on one machine.

use std::path::PathBuf;

use serde::Serialize;

use super::{Instruments, Measurement};
use crate::error::require;
use crate::machine::Config;
use crate::trace::Traces;
use crate::{Progress, Result};

/// What `tilesim replay --json` prints.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Replay {
    /// The files.
    pub traces: Vec<String>,
    /// The format of each.
    pub formats: Vec<&'static str>,
    /// What they cost.
    #[serde(flatten)]
    pub cost: Measurement,
}

/// Times one trace in tilesim's format, or a foreign one on each of the first GPEs. With `explain`, observers watch.
pub fn replay(config: &Config, paths: &[PathBuf], explain: bool, progress: &dyn Progress) -> Result<Replay> {
    let (files, all) = (paths.len(), config.gpes());
    require!(files <= all, "{files} traces need a GPE each, and the machine has {all}; set tiles or gpes_per_tile");
    let traces = Traces::open(paths)?;
    let (formats, instruments) = (traces.formats(), Instruments { explain, ..Instruments::default() });
    let ((), cost) = Measurement::of(config, traces.gpes(), instruments, |timer| traces.replay(timer, progress))?;
    Ok(Replay { traces: paths.iter().map(|path| path.display().to_string()).collect(), formats, cost })
}
