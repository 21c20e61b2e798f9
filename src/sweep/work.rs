//! Does the tasks that the store lacks.

use std::hash::{BuildHasher, RandomState};
use std::{path::Path, str::FromStr};

use crossbeam::queue::SegQueue;
use rayon::prelude::*;

use super::cost::Accuracy;
use super::forecast::Forecast;
use super::plan::Scoring;
use super::store::TaskKey;
use super::{ResultStore, SweepPlan};
use crate::error::mistake;
use crate::kernels::Registry;
use crate::progress::Tally;
use crate::study::Loader;
use crate::{Error, Progress, Result, files};

/// One of several equal shares of a sweep's tasks, written `I/N` with I from 1.
#[derive(Clone, Copy, Debug)]
pub struct Shard {
    number: usize,
    count: usize,
}

impl Shard {
    pub const ALL: Self = Self { number: 1, count: 1 };
}

impl FromStr for Shard {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let read =
            |(number, count): (&str, &str)| Some(Self { number: number.parse().ok()?, count: count.parse().ok()? });
        let shard = text.split_once('/').and_then(read).filter(|shard| (1..=shard.count).contains(&shard.number));
        shard.ok_or_else(|| mistake!("write I/N with I from 1 to N, as in 1/3, 2/3 and 3/3"))
    }
}

/// Tasks that are still to do.
pub struct Backlog {
    pub simulations: Vec<TaskKey>,
    pub scorings: Vec<TaskKey>,
}

impl Backlog {
    pub fn count(&self) -> usize {
        self.simulations.len() + self.scorings.len()
    }

    /// For [`SweepPlan::saved_backlog`].
    pub fn save(&self, path: &Path) -> Result<()> {
        let keys: Vec<&TaskKey> = self.scorings.iter().chain(&self.simulations).collect();
        files::write_atomically(path, &serde_json::to_vec(&keys).expect("keys are numbers"))
    }
}

impl SweepPlan {
    /// What is missing of a share of all tasks. So shards that start at different times agree on who does what.
    pub fn backlog(&self, store: &ResultStore, shard: Shard) -> Backlog {
        self.missing(self.scorings.keys().chain(self.simulations.keys()).copied(), store, shard)
    }

    /// The same for a share of the tasks that were left when the backlog at `path` was saved.
    pub fn saved_backlog(&self, path: &Path, store: &ResultStore, shard: Shard) -> Result<Backlog> {
        let read = || Ok(serde_json::from_slice::<Vec<TaskKey>>(&std::fs::read(path)?)?);
        Ok(self.missing(read().map_err(|cause| Error::reading(path, cause))?.into_iter(), store, shard))
    }

    /// Keys are hashes, so sharing them out in order spreads the slow tasks evenly.
    fn missing(&self, keys: impl Iterator<Item = TaskKey>, store: &ResultStore, shard: Shard) -> Backlog {
        let share: Vec<TaskKey> = keys.skip(shard.number - 1).step_by(shard.count).collect();
        let lacks_cost = |key: &TaskKey| self.simulations.contains_key(key) && self.finished(*key, store).is_none();
        let lacks_score = |key: &TaskKey| self.scorings.contains_key(key) && store.get::<Accuracy>(*key).is_none();
        Backlog {
            simulations: share.par_iter().copied().filter(lacks_cost).collect(),
            scorings: share.par_iter().copied().filter(lacks_score).collect(),
        }
    }

    /// The distinct simulations and scores that the points need.
    pub fn count_tasks(&self) -> (usize, usize) {
        (self.simulations.len(), self.scorings.len())
    }

    /// Stores each result as soon as it has it.
    pub fn work(
        &self,
        backlog: &Backlog,
        store: &ResultStore,
        registry: &Registry,
        progress: &dyn Progress,
    ) -> Result<()> {
        // Each process takes its own order and skips what is done, so that two in one folder share the work.
        let random = RandomState::new();
        let mut scorings = backlog.scorings.clone();
        scorings.sort_by_cached_key(|key| random.hash_one(key));
        let tally = Tally::new(progress, "scoring", scorings.len());
        for key in scorings {
            if store.get::<Accuracy>(key).is_none() {
                store.put(key, &self.score(&self.scorings[&key], self.sweep.settings.seeds).into())?;
            }
            tally.step();
        }

        // Those with the same input stay together, since a loader keeps the last.
        let mut simulations = backlog.simulations.clone();
        simulations.sort_by_cached_key(|key| {
            let (point, frame) = self.simulations[key];
            let options = &self.points[point].options;
            let input = (options.points, options.order.to_string(), &options.program);
            [random.hash_one(frame), random.hash_one(input), random.hash_one(key)]
        });
        let (tally, queue) = (Tally::new(progress, "simulating", simulations.len()), SegQueue::new());
        let forecast = Forecast::new(simulations.len());
        simulations.into_iter().for_each(|key| queue.push(key));
        let drain = || {
            let mut loader = Loader::new(registry);
            while let Some(key) = queue.pop() {
                if self.finished(key, store).is_none() {
                    store.put(key, &forecast.time(|progress| self.simulate(key, &mut loader, store, progress))?)?;
                }
                tally.step();
            }
            Ok(())
        };
        let stop_the_others = |_: &Error| while queue.pop().is_some() {};
        forecast
            .warn_during(progress, || rayon::broadcast(|_| drain().inspect_err(stop_the_others)).into_iter().collect())
    }

    pub(super) fn score(&self, Scoring { stage, points, order }: &Scoring, seeds: usize) -> Result<Accuracy> {
        let judge = self.judge.as_ref().expect("only a sweep with a judge has scorings");
        judge.score(stage, *points, order, seeds, &()).map(Accuracy::from)
    }
}
