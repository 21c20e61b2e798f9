//! How long a backlog would take, from a few short trials on this host.

use std::time::Instant;

use rayon::prelude::*;

use super::Plan;
use super::store::Key;
use super::work::Backlog;
use crate::Result;
use crate::kernels::Stage;
use crate::study::simulate;

const TRIALS: usize = 12;
/// A trial's cloud stops growing once it takes this many seconds.
const LONG_ENOUGH: f64 = 0.1;
const MOST_TRIAL_SAMPLES: usize = 1024;

impl Plan {
    /// In seconds, on the threads in use.
    pub fn estimate(&self, Backlog { simulations, scorings }: &Backlog) -> Result<f64> {
        // Keys are hashes, so the first few are a fair sample.
        let trials = &simulations[..simulations.len().min(TRIALS)];
        let seconds: f64 = trials.par_iter().map(|&key| self.seconds_of(key)).sum::<Result<_>>()?;
        let rounds = simulations.len().div_ceil(rayon::current_num_threads());
        let one_seed = scorings.first().map_or(0.0, |key| timed(|| self.score(&self.scorings[key], 1)));
        Ok(seconds / trials.len().max(1) as f64 * rounds as f64 + one_seed * (self.seeds * scorings.len()) as f64)
    }

    /// Times the job on ever more of its cloud, and carries on in a straight line from the last two sizes.
    fn seconds_of(&self, simulation: Key) -> Result<f64> {
        let (frame, points, _) = self.preparation(simulation);
        let (cloud, all) = (self.frames[frame].load()?, points.unwrap_or(self.frames[frame].size));
        let (config, job) = self.job(simulation)?;
        let stage = Stage { samples: job.stage.samples.min(MOST_TRIAL_SAMPLES), ..job.stage.clone() };
        let (mut size, mut before) = ((2 * stage.samples).min(all), None);
        loop {
            let input = self.input(simulation, &cloud, size)?;
            let seconds = timed(|| simulate(&config, job.gpes, &input, &stage, &()));
            if size == all || seconds > LONG_ENOUGH && before.is_some() {
                let (smaller, sooner) = before.unwrap_or((0, 0.0));
                let per_point = (seconds - sooner).max(0.0) / (size - smaller) as f64;
                return Ok(
                    (seconds + per_point * (all - size) as f64) * job.stage.samples as f64 / stage.samples as f64
                );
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
