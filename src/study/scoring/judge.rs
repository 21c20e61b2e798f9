//! A frozen model with its test clouds.

use std::borrow::Cow;

use rayon::prelude::*;

use super::EvalSettings;
use super::summary::ScoredCounts;
use crate::cloud::Order;
use crate::cloud::room::Scanner;
use crate::error::{mistake, require};
use crate::kernels::Stage;
use crate::memory::Purpose;
use crate::model::{self, Backend, Dataset, Example, LabelCounts, Model, Split};
use crate::progress::Tally;
use crate::study::accuracy::TestSize;
use crate::study::{Score, Sizes};
use crate::{Progress, Result};

const ROOMS: usize = 32;
const MOST_ROOM_POINTS: usize = 250_000;
const MOST_SEEDS: usize = 1000;
/// The test clouds are split into this many groups. Leaving each out in turn shows how much a score depends on them.
const SHARES: usize = 64;

/// Scores samplers by what they do to one model's answers, on test clouds that it reads once.
pub struct Judge {
    name: String,
    model: Model,
    checksum: String,
    examples: Vec<Example>,
    most_clouds: usize,
    /// The test clouds' set, if they are rooms that can be scanned again with more points.
    rooms: Option<Dataset>,
    data: String,
}

impl Judge {
    /// Loads the model and the test clouds, and refuses them unless the model has all their classes.
    pub fn open(evaluation: &EvalSettings, progress: &dyn Progress) -> Result<Self> {
        require!(evaluation.limit != Some(0), "a score needs at least 1 test cloud");
        let dataset = evaluation.dataset.map_or_else(|| rooms(evaluation), Dataset::open)?;
        let (name, model) = match evaluation.model {
            Some(name) => (name, Model::load(name, Backend::default())?),
            None => embedded_for(&dataset)?,
        };
        let task = model.classes().task;
        model.check_fit(&dataset).map_err(|error| match evaluation.dataset {
            Some(_) => error.at(format_args!("{name} cannot be scored on {}", dataset.name)),
            None => mistake!("{name} is not for generated rooms; it needs --dataset DIR, with its own data for {task}"),
        })?;
        let dataset = model.fit(dataset, evaluation.up)?;
        let mut input = model.input().clone();
        input.points = input.points.max(evaluation.points.unwrap_or(0).min(Self::MOST_MESH_POINTS).div_ceil(2));
        let examples = dataset.load(Split::Test, &input, evaluation.limit.unwrap_or(usize::MAX), progress)?;
        let data = match (evaluation.dataset, examples.len(), dataset.count(Split::Test)) {
            (None, count, _) => format!("{count} {}, which training never saw", dataset.name),
            (_, count, all) if count < all => format!("{count} of the {all} test clouds of {}", dataset.name),
            (_, count, _) => format!("the {count} test clouds of {}", dataset.name),
        };
        let most_clouds = if evaluation.dataset.is_some() { dataset.count(Split::Test) } else { Dataset::MOST_ROOMS };
        // A model that keeps one point to a voxel gains nothing from a denser scan.
        let rooms = (evaluation.dataset.is_none() && input.voxel.is_none()).then_some(dataset);
        Ok(Self { name: name.into(), checksum: model.checksum()?, model, examples, most_clouds, rooms, data })
    }

    const MOST_MESH_POINTS: usize = 1 << 15;

    /// The model's name or file.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The model's own first stage, with fewer points if no test cloud has as many.
    pub fn sizes(&self) -> Sizes {
        let input = self.model.input();
        Sizes { points: input.points.min(self.most_points()), samples: input.samples, group: input.group.clone() }
    }

    pub(crate) fn test_size(&self) -> TestSize {
        TestSize { clouds: self.examples.len(), most_clouds: self.most_clouds, most_seeds: MOST_SEEDS }
    }

    /// A hash of the weights and of the test clouds.
    pub fn fingerprint(&self) -> String {
        format!("{}{}", self.checksum, model::fingerprint(&self.examples))
    }

    /// Scores the model with the picks of `stage`, on clouds of `points` that the sampler sees in `order`.
    ///
    /// A stage without a grouper gets the model's own. Its seed is replaced by `seeds` others, which differ by cloud.
    pub fn score(
        &self,
        stage: &Stage,
        points: usize,
        order: &Order,
        seeds: usize,
        progress: &dyn Progress,
    ) -> Result<Score> {
        let (most, samples) = (if self.rooms.is_some() { MOST_ROOM_POINTS } else { self.most_points() }, stage.samples);
        require!(
            (1..=most).contains(&points),
            "the test clouds have up to {most} points, so ask for 1 to {most}, not {points}"
        );
        require!(
            (1..=points).contains(&samples),
            "cannot pick {samples} of {points} points; ask for 1 to {points} samples"
        );
        require!((1..=MOST_SEEDS).contains(&seeds), "score with 1 to {MOST_SEEDS} seeds, not {seeds}");

        let task = format!("scoring {}", stage.sampler);
        let _purpose =
            Purpose::new(format!("score {} with {samples} patches of {}", stage.sampler, self.model.grouper(stage)?));
        let tally = Tally::new(progress, &task, self.examples.len());
        let score_share = |share: usize| {
            let mut totals = vec![LabelCounts::default(); seeds];
            for number in (share..self.examples.len()).step_by(SHARES) {
                let seeds: Vec<u64> = (0..seeds as u64).map(|seed| (seed << 32) + number as u64).collect();
                let counts =
                    self.model.counts_by_seed(&*self.example(number, points)?, stage, points, order, &seeds)?;
                totals = totals.into_iter().zip(&counts).map(|(total, counts)| total.merged(counts)).collect();
                tally.step();
            }
            Ok(totals)
        };
        let by_share =
            model::in_order((0..SHARES.min(self.examples.len())).into_par_iter().with_max_len(1).map(score_share))?;
        let results = ScoredCounts::new(self.model.classes(), by_share);
        let headline = results.headline();
        Ok(Score {
            sampler: stage.sampler.to_string(),
            metric: Score::metric_of(self.model.classes().task),
            mean: headline.mean,
            std: headline.std,
            accuracy: results.over_seeds(LabelCounts::accuracy),
            class_accuracy: results.over_seeds(LabelCounts::class_accuracy),
            against_fps: None,
            classes: results.by_class(),
            order: order.to_string(),
            points,
            samples,
            group: self.model.grouper(stage)?.to_string(),
            seeds,
            data: self.data.clone(),
            jackknife: results.jackknife(),
        })
    }

    /// A generated room with fewer than `points` is scanned again. That is quick, and all of them might not fit in memory.
    fn example(&self, number: usize, points: usize) -> Result<Cow<'_, Example>> {
        let usual = &self.examples[number];
        match self.rooms.as_ref().filter(|_| points > usual.cloud.points().len()) {
            Some(rooms) => rooms.rescan(number, points, self.model.input()).map(Cow::Owned),
            None => Ok(Cow::Borrowed(usual)),
        }
    }

    fn most_points(&self) -> usize {
        self.examples.iter().map(|example| example.cloud.points().len()).max().unwrap_or(0)
    }
}

fn rooms(evaluation: &EvalSettings) -> Result<Dataset> {
    let count = evaluation.limit.unwrap_or(ROOMS);
    require!(count <= Dataset::MOST_ROOMS, "score 1 to {} rooms, not {count}", Dataset::MOST_ROOMS);
    Ok(Dataset::rooms(Split::Test, count, evaluation.scanner.unwrap_or(Scanner::Spinning)))
}

fn embedded_for(dataset: &Dataset) -> Result<(&'static str, Model)> {
    for name in Model::embedded() {
        let model = Model::load(name, Backend::default())?;
        if model.check_fit(dataset).is_ok() {
            return Ok((name, model));
        }
    }
    let (count, task) = (dataset.classes.names.len(), dataset.classes.task);
    Err(mistake!(
        "{}: no embedded model has its {count} classes for {task}. Make one with `tilesim train`, and name it with --model",
        dataset.name
    ))
}
