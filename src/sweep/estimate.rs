//! How long a backlog would take, from a few short trials on this host.

use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use crossbeam::queue::SegQueue;
use rayon::prelude::*;

use super::forecast::Forecast;
use super::store::TaskKey;
use super::work::Backlog;
use super::{ResultStore, SweepPlan, WorkKind};
use crate::Result;
use crate::files::scratch_folder;
use crate::kernels::Registry;
use crate::process::PrivateFolder;
use crate::study::{Loader, Work};

const TRIALS: usize = 12;
/// A trial's cloud stops growing once it takes this many seconds.
const LONG_ENOUGH: f64 = 0.1;
const MOST_TRIAL_SAMPLES: usize = 1024;
/// A program or a trace cannot be made smaller, so its trial is cut short.
const LONGEST_WAIT: Duration = Duration::from_secs(5);

impl SweepPlan {
    /// The time on the threads in use, and whether that is only a lower bound.
    pub fn estimate(&self, backlog: &Backlog, store: &ResultStore, registry: &Registry) -> Result<(Duration, bool)> {
        let Backlog { simulations, scorings } = backlog;
        // Keys are hashes, so the first few are a fair sample.
        let trials = &simulations[..simulations.len().min(TRIALS)];
        if self.sweep.kind != WorkKind::Sampler {
            return self.watch_trials(trials, simulations.len(), store, registry);
        }
        let seconds: f64 = trials.par_iter().map(|&key| self.seconds_of(key, registry)).sum::<Result<_>>()?;
        let rounds = simulations.len().div_ceil(rayon::current_num_threads());
        let one_seed = scorings.first().map_or(0.0, |key| timed(|| self.score(&self.scorings[key], 1)));
        let scoring = one_seed * (self.sweep.settings.seeds * scorings.len()) as f64;
        Ok((Duration::from_secs_f64(seconds / trials.len().max(1) as f64 * rounds as f64 + scoring), false))
    }

    /// Runs `trials` for a while. Nothing can stop a simulation, so those that are still going end with the process.
    fn watch_trials(
        &self,
        trials: &[TaskKey],
        all: usize,
        store: &ResultStore,
        registry: &Registry,
    ) -> Result<(Duration, bool)> {
        let (scratch, mut loader, jobs) = (scratch_folder()?, Loader::new(registry), SegQueue::new());
        for &key in trials {
            let private = PrivateFolder { path: scratch.path().join(key.to_string()), hidden: store.own_folders() };
            jobs.push(self.load(key, &mut loader, Some(&private))?);
        }
        let (shared, (working, ended)) = (Arc::new((Forecast::new(all), jobs)), mpsc::channel::<()>());
        let for_threads = shared.clone();
        rayon::spawn_broadcast(move |_| {
            let ((forecast, jobs), _working) = (&*for_threads, &working);
            while let Some(job) = jobs.pop() {
                forecast.time(|progress| drop(job.run(progress)));
            }
        });
        ended.recv_timeout(LONGEST_WAIT).ok();
        Ok(shared.0.total())
    }

    /// Times a sampler on ever more of its cloud, and carries on in a straight line from the last two sizes.
    fn seconds_of(&self, simulation: TaskKey, registry: &Registry) -> Result<f64> {
        let (point, frame) = self.simulations[&simulation];
        let (options, mut job) = (&self.points[point].options, self.job(&self.points[point], frame));
        let all = options.points.or(frame.map(|frame| self.frames[frame].size)).expect("a sampler has a frame");
        let (samples, mut loader) = (options.samples[0].min(MOST_TRIAL_SAMPLES), Loader::new(registry));
        let (mut size, mut before) = ((2 * samples).min(all), None);
        loop {
            if let Work::Sampling(sampling) = &mut job.work {
                (sampling.points, sampling.samples[0]) = (Some(size), samples);
            }
            let trial = loader.load(&job)?;
            let seconds = timed(|| trial.run(&()));
            if size == all || seconds > LONG_ENOUGH && before.is_some() {
                let (smaller, sooner) = before.unwrap_or((0, 0.0));
                let per_point = (seconds - sooner).max(0.0) / (size - smaller) as f64;
                return Ok((seconds + per_point * (all - size) as f64) * options.samples[0] as f64 / samples as f64);
            }
            (before, size) = (Some((size, seconds)), (3 * size).min(all));
        }
    }
}

fn timed<T>(work: impl FnOnce() -> T) -> f64 {
    let start = Instant::now();
    work();
    start.elapsed().as_secs_f64()
}
