//! The experiments behind `tilesim report`.

use rayon::prelude::*;

use super::{Exam, Input, Judge, Run, Score, simulate};
use crate::cloud::{Cloud, Order, Source};
use crate::kernels::{Registry, Stage};
use crate::machine::Config;
use crate::progress::Tally;
use crate::{Progress, Result};

/// The sizes of the AFPS paper's experiments.
const POINTS: usize = 2048;
const SAMPLES: usize = 512;
const GPES: usize = 16;
/// The sizes of the transformer paper's segmentation.
const STAGE_POINTS: usize = 24_000;
const STAGE_GROUP: &str = "fpc:k=64";

/// Everything that a report shows.
pub struct Survey {
    /// The whole cloud.
    pub input: Input,
    /// Whether it is a generated room.
    pub is_generated: bool,
    /// Every sampler at the standard sizes.
    pub overview: Vec<Run>,
    /// AFPS with and without NPDU, each with its number of sectors.
    pub by_sectors: Vec<(usize, Run)>,
    /// Every sampler at each size.
    pub by_points: Vec<Run>,
    /// Every sampler on each number of GPEs.
    pub by_gpes: Vec<Run>,
    /// Every sampler followed by clustering, at the transformer's sizes.
    pub stage: Vec<Run>,
    /// Task accuracy, or why it is left out.
    pub accuracy: Result<Accuracy, String>,
}

/// Scores, each with the latency of the same sampler, sizes, order and grouper.
pub struct Accuracy {
    /// The model's name.
    pub model: String,
    /// By sampler.
    pub rows: Vec<(Score, Run)>,
}

/// One simulation.
#[derive(Clone)]
struct Trial {
    stage: Stage,
    points: usize,
    gpes: usize,
}

struct Lab<'a> {
    registry: &'a Registry,
    config: &'a Config,
    source: &'a Source,
    cloud: Cloud,
    order: &'a Order,
    progress: &'a dyn Progress,
}

/// Runs every sampler of `registry` through the experiments. Each stops where the cloud or the chip does.
pub fn survey(
    registry: &Registry,
    config: &Config,
    source: &Source,
    order: &Order,
    progress: &dyn Progress,
) -> Result<Survey> {
    let lab = Lab { registry, config, source, cloud: source.load()?, order, progress };
    let size = lab.cloud.points().len();
    let standard = lab.trials(POINTS, SAMPLES, None)?;

    let sectors: Vec<usize> =
        doublings(1, 128.min(standard[0].stage.samples)).into_iter().flat_map(|m| [m, m]).collect();
    let with_sectors = |(m, name)| {
        let stage = Stage::new(registry.sampler(&format!("{name}:m={m}"))?, standard[0].stage.samples);
        Ok(Trial { stage, ..standard[0] })
    };
    let by_sectors: Vec<Trial> =
        sectors.iter().zip(["afps", "npdu-afps"].iter().cycle()).map(with_sectors).collect::<Result<_>>()?;
    let by_points = vary(&standard, doublings(1024, size.min(32_768)), |trial, points| Trial { points, ..trial });
    let by_gpes = vary(&standard, doublings(1, config.gpes().min(64)), |trial, gpes| Trial { gpes, ..trial });

    Ok(Survey {
        is_generated: matches!(source, Source::Room { .. }),
        overview: lab.run("samplers", &standard)?,
        by_sectors: sectors.into_iter().zip(lab.run("sectors", &by_sectors)?).collect(),
        by_points: lab.run("sizes", &by_points)?,
        by_gpes: lab.run("scaling", &by_gpes)?,
        stage: lab.run("transformer stage", &lab.trials(STAGE_POINTS, SAMPLES, Some(STAGE_GROUP))?)?,
        accuracy: lab.accuracy()?,
        input: Input::new(source, lab.cloud, &Order::default()),
    })
}

/// `first`, twice that and so on, and then `last`.
fn doublings(first: usize, last: usize) -> Vec<usize> {
    std::iter::successors(Some(first), |value| Some(2 * value))
        .take_while(|&value| value < last)
        .chain([last])
        .collect()
}

fn vary(trials: &[Trial], values: Vec<usize>, change: fn(Trial, usize) -> Trial) -> Vec<Trial> {
    trials.iter().flat_map(|trial| values.iter().map(|&value| change(trial.clone(), value))).collect()
}

impl Lab<'_> {
    /// Every sampler with its default parameters, less those that need more samples than the cloud has points.
    fn trials(&self, points: usize, samples: usize, group: Option<&str>) -> Result<Vec<Trial>> {
        let points = points.min(self.cloud.points().len());
        let grouper = group.map(|spec| self.registry.grouper(spec)).transpose()?;
        let mut trials = Vec::new();
        for name in self.registry.sampler_names() {
            let stage = Stage::new(self.registry.sampler(name)?, samples.min(points));
            if points >= samples || stage.run(&mut crate::program::Device::native(), self.cloud.points()).is_ok() {
                trials.push(Trial {
                    stage: Stage { grouper: grouper.clone(), ..stage },
                    points,
                    gpes: GPES.min(self.config.gpes()),
                });
            }
        }
        Ok(trials)
    }

    fn run(&self, experiment: &str, trials: &[Trial]) -> Result<Vec<Run>> {
        let tally = Tally::new(self.progress, experiment, trials.len());
        let run = |trial: &Trial| {
            let input = Input::new(self.source, self.cloud.thinned(trial.points)?, self.order);
            simulate(self.config, trial.gpes, &input, &trial.stage, &()).inspect(|_| tally.step())
        };
        trials.par_iter().with_max_len(1).map(run).collect()
    }

    fn accuracy(&self) -> Result<Result<Accuracy, String>> {
        if !cfg!(feature = "model") {
            return Ok(Err("this tilesim was built without the `model` feature".into()));
        }
        let scanner = if let Source::Room { scan, .. } = self.source { Some(scan.scanner) } else { None };
        let judge = Judge::open(&Exam { limit: Some(16), scanner, ..Exam::default() }, self.progress)?;
        let sizes = judge.sizes();
        // Training never showed it a cloud of under a quarter of its size.
        let (size, fewest) = (self.cloud.points().len(), sizes.points / 4);
        if size < fewest {
            return Ok(Err(format!(
                "the cloud has {size} points, and the model needs {fewest} for a score that means anything"
            )));
        }
        let trials = self.trials(sizes.points, sizes.samples, Some(&sizes.group))?;
        let score = |trial: &Trial| judge.score(&trial.stage, trial.points, self.order, 3, self.progress);
        let scores: Vec<Score> = trials.iter().map(score).collect::<Result<_>>()?;
        let rows = scores.into_iter().zip(self.run("latency", &trials)?).collect();
        Ok(Ok(Accuracy { model: judge.name().into(), rows }))
    }
}
