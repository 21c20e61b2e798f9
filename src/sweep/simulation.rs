//! One simulation of a sweep: its job, its run, and its stored result.

use super::plan::DesignPoint;
use super::programs::{Workspace, in_sweep_terms};
use super::store::{Stored, TaskKey};
use super::{Cost, ResultStore, SweepPlan, WorkKind};
use crate::cloud::Source;
use crate::error::require;
use crate::process::{self, PrivateFolder};
use crate::study::{Job, LoadedJob, Loader, ProgramJob, SamplingJob, TraceJob, Work};
use crate::{Progress, Result};

impl SweepPlan {
    /// Its paths start from the current folder. Only a sampler has a `frame`.
    pub(super) fn job(&self, DesignPoint { options, .. }: &DesignPoint, frame: Option<usize>) -> Job {
        let sweep = &self.sweep;
        let work = match frame.map(|frame| &self.frames[frame].source) {
            Some(Source::File { path, floats_per_point }) => Work::Sampling(SamplingJob {
                cloud: path.clone(),
                floats_per_point: *floats_per_point,
                ..options.sampling()
            }),
            Some(room) => Work::Sampling(SamplingJob { cloud: room.to_string().into(), ..options.sampling() }),
            None if sweep.kind == WorkKind::Traces => Work::Traces(TraceJob {
                paths: options.traces.iter().map(|name| sweep.beside(name)).collect(),
                radix: sweep.settings.radix,
            }),
            None => Work::Program(ProgramJob {
                path: sweep.beside(&options.program),
                options: process::Options {
                    arguments: options.args.clone(),
                    environment: options.env.clone(),
                    folders: sweep.folders(),
                    limits: sweep.settings.limits(),
                    ..process::Options::default()
                },
                stdin: options.stdin.as_ref().map(|name| sweep.beside(name)),
                ..ProgramJob::default()
            }),
        };
        Job {
            hw: options.hw.clone(),
            set: options.changes.clone(),
            gpes: options.gpes,
            no_check: sweep.settings.no_check,
            ..Job::new(work)
        }
    }

    /// The stored result of the simulation `key`, unless a file that its program read has changed since.
    pub(super) fn finished(&self, key: TaskKey, store: &ResultStore) -> Option<Stored<Cost>> {
        let is_current = |stored: &Stored<Cost>| {
            stored.program.iter().all(|program| self.checked_reads.are_current(program, &self.sweep.folders(), store))
        };
        store.get(key).filter(is_current)
    }

    /// An error stops the sweep. A job's own failure is part of the result.
    pub(super) fn simulate(
        &self,
        key: TaskKey,
        loader: &mut Loader,
        store: &ResultStore,
        progress: &dyn Progress,
    ) -> Result<Stored<Cost>> {
        let workspace = (self.sweep.kind == WorkKind::Program).then(|| Workspace::new(store)).transpose()?;
        let result = self.load(key, loader, workspace.as_ref().map(|workspace| &workspace.private))?.run(progress);
        // Traces are read as they are timed.
        self.files.check_unchanged(&self.points[self.simulations[&key].0].options)?;
        let mut stored = match workspace {
            Some(workspace) => workspace.finish(key, result)?,
            None => result.map(Cost::from).into(),
        };
        stored.outcome = stored.outcome.map_err(|message| in_sweep_terms(&message));
        Ok(stored)
    }

    /// Refuses inputs other than those that `key` was made from.
    pub(super) fn load(&self, key: TaskKey, loader: &mut Loader, private: Option<&PrivateFolder>) -> Result<LoadedJob> {
        let (point, frame) = self.simulations[&key];
        let (point, mut job) = (&self.points[point], self.job(&self.points[point], frame));
        if let Work::Program(program) = &mut job.work {
            program.options.private_folder = private.cloned();
        }
        let loaded = loader.load(&job)?;
        frame.iter().try_for_each(|&frame| self.frames[frame].check_unchanged())?;
        let design = point.design.as_ref().expect("only a point that can exist is simulated");
        design.chip.check_unchanged(&job.hw, &loaded.config)?;
        let [planned, now] = [design.stage.as_ref(), loaded.stage()].map(|stage| stage?.sampler.fingerprint());
        require!(planned == now, "{} changed during the sweep; run it again", point.options.sampler);
        Ok(loaded)
    }
}
