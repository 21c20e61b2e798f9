//! Advice that was tried: a job is run again on machines that each have more of one resource.

mod changes;

use rayon::prelude::*;
use serde::Serialize;

use super::loader::LoadedWork;
use super::{LoadedJob, Run};
use crate::machine::Cycle;
use crate::process::{Options, PrivateFolder, Streams};
use crate::progress::Tally;
use crate::{Error, Progress, Result};
use changes::Change;

/// What a job cost after each change to its machine.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct WhatIf {
    /// The fastest first.
    pub trials: Vec<Trial>,
    /// The changes that give no result to compare.
    pub skipped: Vec<Skipped>,
}

/// One rerun.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Trial {
    /// The options that repeat it, such as `--set l2.mshrs=16`.
    pub change: String,
    /// What it took.
    pub cycles: Cycle,
    /// The job's own cycles, over these.
    pub speedup: f64,
    /// An estimate, for the whole chip.
    pub area_mm2: Option<f64>,
    /// An estimate, for the whole chip during the job.
    pub energy_joules: Option<f64>,
}

/// A change that was of no use.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Skipped {
    /// As in a [`Trial`].
    pub change: String,
    /// Why.
    pub reason: String,
}

impl LoadedJob {
    /// Runs it, and then again with each change. Of all those runs, a program's user sees the output and the files of one.
    pub(super) fn run_with_what_if(&self, progress: &dyn Progress) -> Result<Run> {
        // No run may change a file before the last has read it. So even the first writes to a private folder.
        let (mut first, mut again) = (self.clone(), Self { explain: false, check: false, trace: None, ..self.clone() });
        first.options().into_iter().for_each(|options| options.streams.records_input = options.streams.inherits_input);
        let (mut run, has_used_files) = first.run_privately(progress)?;
        if let (Run::Program(execution), Some(options)) = (&mut run, again.options()) {
            let given = std::mem::take(&mut options.streams);
            let input = if given.inherits_input { std::mem::take(&mut execution.input) } else { given.input };
            options.streams = Streams { input, ..Streams::default() };
        }
        run.what_if = Some(again.try_changes(&run, progress));
        if has_used_files {
            again.run_once(progress)?;
        }
        Ok(run)
    }

    fn try_changes(&self, base: &Run, progress: &dyn Progress) -> WhatIf {
        let mut changes = changes::more_of_the_rest(base);
        if !matches!(base, Run::Traces(_)) && base.total.counts.cycles > 0 {
            changes.extend(changes::more_gpes(base));
        }
        let tally = Tally::new(progress, "what if", changes.len());
        let attempt = |change: &Change| {
            let name = change.options(self.gpes.is_none());
            let trial = self.try_change(change, &name, base).map_err(|reason| Skipped { change: name, reason });
            tally.step();
            trial
        };
        let mut what_if = WhatIf::default();
        for trial in changes.par_iter().with_max_len(1).map(attempt).collect::<Vec<_>>() {
            match trial {
                Ok(trial) => what_if.trials.push(trial),
                Err(skipped) => what_if.skipped.push(skipped),
            }
        }
        what_if.trials.sort_by(|a, b| {
            a.cycles.cmp(&b.cycles).then(a.area_mm2.partial_cmp(&b.area_mm2).unwrap_or(std::cmp::Ordering::Equal))
        });
        what_if
    }

    fn try_change(&self, change: &Change, name: &str, base: &Run) -> Result<Trial, String> {
        let reason = |error: Error| error.to_string().trim_start_matches(&format!("{name}: ")).replace("\n ", "");
        let config = self.config.with(change.setting.as_slice()).map_err(reason)?;
        let job = Self { config, gpes: change.gpes.or(self.gpes), ..self.clone() };
        let run = job.run_privately(&()).map_err(reason)?.0;
        if let (Run::Program(before), Run::Program(after)) = (base, &run) {
            if after.exit_code != before.exit_code {
                return Err(format!("the program exits with {} there", after.exit_code));
            } else if change.gpes.is_some() && after.threads <= before.threads {
                return Err("the program starts no more threads there".into());
            }
        }
        let (cycles, area_mm2, energy_joules) = (run.total.counts.cycles, run.area_mm2, run.energy_joules);
        let speedup = base.total.counts.cycles as f64 / cycles.max(1) as f64;
        Ok(Trial { change: name.into(), cycles, speedup, area_mm2, energy_joules })
    }

    /// Runs it so that it changes no file, and also tells whether it has used any.
    fn run_privately(mut self, progress: &dyn Progress) -> Result<(Run, bool)> {
        let Some(options) = self.options() else { return Ok((self.run_once(progress)?, false)) };
        let folder = tempfile::tempdir().map_err(|cause| Error::writing(&std::env::temp_dir(), cause))?;
        let own = options.private_folder.take();
        let hidden = own.iter().flat_map(|own| own.hidden.clone()).chain([folder.path().into()]).collect();
        let (private, folders) = (PrivateFolder { path: folder.path().into(), hidden }, options.folders.len());
        options.private_folder = Some(private.clone());
        Ok((self.run_once(progress)?, own.is_some() || private.has_used_files(folders)))
    }

    /// Those of its program, if it has one.
    fn options(&mut self) -> Option<&mut Options> {
        if let LoadedWork::Program(_, program) = &mut self.work { Some(&mut program.options) } else { None }
    }
}
