//! Does the tasks that the store lacks.

use std::hash::{BuildHasher, RandomState};
use std::{path::Path, str::FromStr};

use crossbeam::queue::SegQueue;
use rayon::prelude::*;

use super::cost::Accuracy;
use super::plan::{Job, Scoring};
use super::store::Key;
use super::{Cost, Plan, Store};
use crate::cloud::{Cloud, Order};
use crate::error::mistake;
use crate::machine::Config;
use crate::progress::Tally;
use crate::study::{Input, simulate};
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
    pub simulations: Vec<Key>,
    pub scorings: Vec<Key>,
}

impl Backlog {
    pub fn count(&self) -> usize {
        self.simulations.len() + self.scorings.len()
    }

    /// For [`Plan::saved_backlog`].
    pub fn save(&self, path: &Path) -> Result<()> {
        let keys: Vec<&Key> = self.scorings.iter().chain(&self.simulations).collect();
        files::write_atomically(path, &serde_json::to_vec(&keys).expect("keys are numbers"))
    }
}

/// A frame's number, the points that it is thinned to, and their order.
type Preparation<'a> = (usize, Option<usize>, &'a Order);

impl Plan {
    /// What is missing of a share of all tasks. So shards that start at different times agree on who does what.
    pub fn backlog(&self, store: &Store, shard: Shard) -> Backlog {
        self.missing(self.scorings.keys().chain(self.simulations.keys()).copied(), store, shard)
    }

    /// The same for a share of the tasks that were left when the backlog at `path` was saved.
    pub fn saved_backlog(&self, path: &Path, store: &Store, shard: Shard) -> Result<Backlog> {
        let read = || Ok(serde_json::from_slice::<Vec<Key>>(&std::fs::read(path)?)?);
        Ok(self.missing(read().map_err(|cause| Error::reading(path, cause))?.into_iter(), store, shard))
    }

    /// Keys are hashes, so dealing them in order spreads the slow tasks evenly.
    fn missing(&self, keys: impl Iterator<Item = Key>, store: &Store, shard: Shard) -> Backlog {
        let share: Vec<Key> = keys.skip(shard.number - 1).step_by(shard.count).collect();
        let lacks_cost = |key: &Key| self.simulations.contains_key(key) && store.get::<Cost>(*key).is_none();
        let lacks_score = |key: &Key| self.scorings.contains_key(key) && store.get::<Accuracy>(*key).is_none();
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
    pub fn work(&self, backlog: &Backlog, store: &Store, progress: &dyn Progress) -> Result<()> {
        // Each process takes its own order and skips what is done, so that two in one folder share the work.
        let chance = RandomState::new();
        let mut scorings = backlog.scorings.clone();
        scorings.sort_by_cached_key(|key| chance.hash_one(key));
        let tally = Tally::new(progress, "scoring", scorings.len());
        for key in scorings {
            if store.get::<Accuracy>(key).is_none() {
                store.put(key, self.score(&self.scorings[&key], self.seeds))?;
            }
            tally.step();
        }

        // Those with the same input stay together.
        let mut simulations = backlog.simulations.clone();
        simulations.sort_by_cached_key(|&key| {
            let (frame, points, order) = self.preparation(key);
            [chance.hash_one(frame), chance.hash_one((points, order.to_string())), chance.hash_one(key)]
        });
        let (tally, queue) = (Tally::new(progress, "simulating", simulations.len()), SegQueue::new());
        simulations.into_iter().for_each(|key| queue.push(key));
        let stop_the_others = |_: &Error| while queue.pop().is_some() {};
        rayon::broadcast(|_| self.drain(&queue, store, &tally).inspect_err(stop_the_others)).into_iter().collect()
    }

    /// One thread's work. Neighbours in `queue` mostly have the same input, so it keeps the last.
    fn drain(&self, queue: &SegQueue<Key>, store: &Store, tally: &Tally) -> Result<()> {
        let mut last_cloud: Option<(usize, Cloud)> = None;
        let mut last_input: Option<(Preparation, Input)> = None;
        while let Some(key) = queue.pop() {
            let (wanted @ (frame, points, _), job) = (self.preparation(key), self.job_of(key));
            let input = remember(&mut last_input, wanted, || {
                let cloud = remember(&mut last_cloud, frame, || self.frames[frame].load())?;
                self.input(key, cloud, points.unwrap_or(cloud.points().len()))
            })?;
            if store.get::<Cost>(key).is_none() {
                store.put(key, simulate(&self.job(key)?.0, job.gpes, input, &job.stage, &()).map(Cost::from))?;
            }
            tally.step();
        }
        Ok(())
    }

    pub(super) fn score(&self, Scoring { stage, points, order }: &Scoring, seeds: usize) -> Result<Accuracy> {
        let judge = self.judge.as_ref().expect("only a sweep with a judge has scorings");
        judge.score(stage, *points, order, seeds, &()).map(Accuracy::from)
    }

    pub(super) fn input(&self, simulation: Key, cloud: &Cloud, points: usize) -> Result<Input> {
        let (frame, _, order) = self.preparation(simulation);
        Ok(Input::new(&self.frames[frame].source, cloud.thinned(points)?, order))
    }

    pub(super) fn job(&self, simulation: Key) -> Result<(Config, &Job)> {
        let (options, job) = (&self.points[self.simulations[&simulation].0].options, self.job_of(simulation));
        Ok((job.chip.config(options)?, job))
    }

    fn job_of(&self, simulation: Key) -> &Job {
        self.points[self.simulations[&simulation].0].job.as_ref().expect("only a job has simulations")
    }

    pub(super) fn preparation(&self, simulation: Key) -> Preparation<'_> {
        let (point, frame) = self.simulations[&simulation];
        (frame, self.points[point].options.points, &self.points[point].options.order)
    }
}

/// The value in `slot`, made anew unless it is for `key`.
fn remember<K: PartialEq, V>(slot: &mut Option<(K, V)>, key: K, make: impl FnOnce() -> Result<V>) -> Result<&V> {
    let value = slot.take().filter(|(last, _)| *last == key).map_or_else(make, |(_, value)| Ok(value))?;
    Ok(&slot.insert((key, value)).1)
}
