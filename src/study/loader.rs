//! Checks a job and reads its inputs, so that a mistake is found before any time is spent.

use std::path::PathBuf;
use std::sync::Arc;

use super::{Input, Instruments, Job, ProgramJob, Run, SamplingJob, TraceJob, Work};
use super::{exec, replay_in_radix, simulate_with};
use crate::cloud::{Cloud, Order, Source};
use crate::error::{mistake, require};
use crate::kernels::{Registry, Stage};
use crate::machine::{Config, UnusedKey};
use crate::process::{Executable, Streams};
use crate::{Error, Progress, Result, files};

/// Loads jobs. It keeps the last machine, cloud and program, so that jobs in a row which share them read them once.
pub struct Loader<'a> {
    registry: &'a Registry,
    config: Last<(String, Vec<String>), Config>,
    /// Only one that is thinned is kept, since any other becomes the input.
    cloud: Last<Source, Cloud>,
    input: Last<(Source, Option<usize>, Order), Arc<Input>>,
    executable: Last<PathBuf, Executable>,
}

/// A job that is ready to run, as often as needed.
#[derive(Clone)]
pub struct LoadedJob {
    /// The machine.
    pub config: Config,
    pub(super) gpes: Option<usize>,
    pub(super) work: LoadedWork,
    pub(super) explain: bool,
    pub(super) what_if: bool,
    pub(super) check: bool,
    pub(super) no_check: bool,
    pub(super) trace: Option<PathBuf>,
    pub(super) work_files: Vec<PathBuf>,
}

#[derive(Clone)]
pub(super) enum LoadedWork {
    Sampling(Arc<Input>, Stage),
    Program(Executable, ProgramJob),
    Traces(TraceJob),
}

impl<'a> Loader<'a> {
    /// Samplers and groupers are looked up in `registry`.
    pub fn new(registry: &'a Registry) -> Self {
        Self { registry, config: Last(None), cloud: Last(None), input: Last(None), executable: Last(None) }
    }

    /// Reads everything but traces, which are read as they are timed. It writes nothing.
    pub fn load(&mut self, job: &Job) -> Result<LoadedJob> {
        let Job { hw, set, gpes, work, explain, what_if, check, no_check, trace } = job.clone();
        let config = self.config.get((hw, set), |(hw, set)| Config::load(hw, set))?.clone();
        let (work, work_files) = match work {
            Work::Sampling(sampling) => {
                let (source, stage) = (sampling.source()?, sampling.stage(self.registry)?);
                let files = source.file().cloned().into_iter().chain(stage.sampler.file()).collect();
                (LoadedWork::Sampling(self.input(source, &sampling)?, stage), files)
            }
            Work::Program(mut program) => {
                let executable = self.executable.get(program.path.clone(), |path| Executable::read(path))?.clone();
                if let Some(path) = &program.stdin {
                    let input = std::fs::read(path).map_err(|cause| Error::reading(path, cause))?;
                    program.options.streams = Streams { inherits_input: false, input, ..program.options.streams };
                }
                let files = [&program.path].into_iter().chain(&program.stdin).cloned().collect();
                (LoadedWork::Program(executable, program), files)
            }
            Work::Traces(traces) => {
                require!(gpes.is_none(), "traces take as many GPEs as they need; leave `gpes` out");
                require!(trace.is_none() && !check, "a replay can be neither recorded nor checked");
                let is_stream =
                    |path: &&PathBuf| path.metadata().is_ok_and(|facts| !facts.is_file() && !facts.is_dir());
                if let Some(stream) = traces.paths.iter().find(is_stream).filter(|_| what_if) {
                    return Err(mistake!(
                        "{}: --what-if reads a trace many times, so save it to a file first",
                        stream.display()
                    ));
                }
                let files = traces.paths.clone();
                (LoadedWork::Traces(traces), files)
            }
        };
        let loaded = LoadedJob { config, gpes, work, explain, what_if, check, no_check, trace, work_files };
        loaded.trace.iter().try_for_each(|trace| files::check_apart(loaded.files(), trace))?;
        Ok(loaded)
    }

    fn input(&mut self, source: Source, job: &SamplingJob) -> Result<Arc<Input>> {
        let prepare = |(source, points, order): &(Source, Option<usize>, Order)| {
            let _purpose = Input::loading(source);
            let cloud = match *points {
                Some(points) => Input::thin(source, self.cloud.get(source.clone(), Source::load)?, points)?,
                None => source.load()?,
            };
            Ok(Arc::new(Input::new(source, cloud, order)))
        };
        self.input.get((source, job.points, job.order.parse()?), prepare).cloned()
    }
}

impl LoadedJob {
    /// The files that the job names as its inputs.
    pub fn files(&self) -> Vec<&PathBuf> {
        self.config.files().iter().chain(&self.work_files).collect()
    }

    /// Its sampling stage, if it has one.
    pub fn stage(&self) -> Option<&Stage> {
        if let LoadedWork::Sampling(_, stage) = &self.work { Some(stage) } else { None }
    }

    /// As [`run`](Self::run), but refuses a change to the machine that does nothing for this job.
    pub fn run_checked(&self, progress: &dyn Progress) -> Result<Run> {
        let check = |unused: &[UnusedKey]| unused.iter().try_for_each(UnusedKey::check);
        let later_modes = match &self.work {
            LoadedWork::Sampling(_, stage) => stage.group_mode.map(|l1| (l1, self.config.l2.mode)),
            LoadedWork::Program(executable, _) if !executable.features().changes_modes => None,
            // Only the run tells which modes these take.
            _ => return self.run(progress).and_then(|run| check(&run.unused_keys).map(|()| run)),
        };
        check(&self.config.unused_keys(later_modes.as_slice()))?;
        self.run(progress)
    }

    /// Times it on a machine whose caches start cold.
    pub fn run(&self, progress: &dyn Progress) -> Result<Run> {
        if self.what_if { self.run_with_what_if(progress) } else { self.run_once(progress) }
    }

    pub(super) fn run_once(&self, progress: &dyn Progress) -> Result<Run> {
        let Self { config, explain, check, .. } = self;
        let instruments =
            Instruments { explain: *explain, check: *check, no_check: self.no_check, trace: self.trace.as_deref() };
        let gpes = self.gpes.unwrap_or(config.gpes());
        match &self.work {
            LoadedWork::Sampling(input, stage) => {
                simulate_with(instruments, config, gpes, input, stage, progress).map(Run::Sampling)
            }
            LoadedWork::Program(executable, job) => {
                exec(instruments, config, gpes, executable, job, progress).map(Run::Program)
            }
            LoadedWork::Traces(TraceJob { paths, radix }) => {
                replay_in_radix(config, paths, *radix, *explain, progress).map(Run::Traces)
            }
        }
    }
}

impl SamplingJob {
    /// Where its cloud comes from.
    pub fn source(&self) -> Result<Source> {
        let floats_per_point = self.floats_per_point;
        match self.cloud.to_str() {
            Some(name) => Source::new(name, floats_per_point),
            None => Ok(Source::File { path: self.cloud.clone(), floats_per_point }),
        }
    }

    /// What it runs on the cloud.
    pub fn stage(&self, registry: &Registry) -> Result<Stage> {
        let group_mode = self.group_mode.as_deref().map(str::parse).transpose()?;
        Ok(Stage { seed: self.seed, group_mode, ..registry.stage(&self.sampler, &self.samples, &self.group)? })
    }
}

/// A cache of one value.
struct Last<K, V>(Option<(K, V)>);

impl<K: PartialEq, V> Last<K, V> {
    fn get(&mut self, key: K, make: impl FnOnce(&K) -> Result<V>) -> Result<&V> {
        let kept = self.0.take().filter(|(last, _)| *last == key);
        let value = kept.map_or_else(|| make(&key), |(_, value)| Ok(value))?;
        Ok(&self.0.insert((key, value)).1)
    }
}
