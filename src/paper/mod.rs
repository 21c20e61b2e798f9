//! The experiments behind `tilesim report`: those of the two papers, and ours beyond them.

mod experiments;
mod trials;

pub use experiments::{Experiment, GPES, LARGE, POINTS, SAMPLES};

use crate::cloud::{Order, Source};
use crate::kernels::Registry;
use crate::machine::Config;
use crate::study::validation::{self, Check};
use crate::study::{EvalSettings, Input, Judge, SamplingRun, Score, Sizes};
use crate::{Progress, Result, Spec};

/// Which experiments to run, and on what.
pub struct ExperimentSettings<'a> {
    pub registry: &'a Registry,
    /// The specs of further samplers, which stand beside the built-in ones.
    pub samplers: &'a [String],
    pub config: &'a Config,
    pub source: &'a Source,
    pub order: &'a Order,
    /// The tasks to score on, each at its own `points` if it has them. The AFPS paper's experiments take the first,
    /// and the patchifiers the last.
    pub evaluations: &'a [EvalSettings<'a>],
    pub seeds: usize,
    pub experiments: &'a [Experiment],
}

impl ExperimentSettings<'_> {
    fn all_samplers(&self) -> impl Iterator<Item = &str> {
        let mut specs: Vec<&str> = self.registry.sampler_names().collect();
        specs.extend(self.samplers.iter().map(String::as_str));
        specs.into_iter()
    }
}

/// Everything that a report shows.
pub struct PaperResults {
    /// The whole cloud, in stored order.
    pub input: Input,
    pub is_generated: bool,
    pub machine: Config,
    pub order: String,
    /// The name of every sampler there is.
    pub samplers: Vec<String>,
    pub experiments: Vec<(Experiment, Vec<Finding>)>,
    /// By kind of core.
    pub gem5: Vec<(&'static str, Vec<Check>)>,
    /// Why there are no scores for a task.
    pub unscored: Vec<String>,
    /// Why each trial that this cloud or machine rules out was left out.
    pub left_out: Vec<String>,
}

/// A run, and the score of the same sampler, sizes, order and grouper.
#[derive(Clone)]
pub struct Finding {
    pub run: SamplingRun,
    pub score: Option<Score>,
    /// The number of the task that gave the score, and the name of its model.
    pub task: Option<(usize, String)>,
}

/// A judge, with the sizes that it scores at.
struct ScoringTask {
    judge: Judge,
    sizes: Sizes,
}

impl PaperResults {
    /// Runs the experiments. Each leaves out the sizes that are too large for the cloud or the chip.
    pub fn run(settings: &ExperimentSettings, progress: &dyn Progress) -> Result<Self> {
        let cloud = settings.source.load()?;
        let (tasks, unscored) = open_tasks(settings, cloud.points().len(), progress)?;
        let lister = experiments::TrialLister::new(settings, cloud.points().len(), &tasks);
        let designs: Vec<_> = settings.experiments.iter().map(|&experiment| lister.trials(experiment)).collect();
        let (findings, left_out) = trials::run_all(&designs, settings, &cloud, &tasks, progress)?;

        let cores = validation::CORES.iter().filter(|_| settings.experiments.contains(&Experiment::Gem5));
        Ok(Self {
            is_generated: matches!(settings.source, Source::Room { .. }),
            machine: settings.config.clone(),
            order: settings.order.to_string(),
            samplers: settings.all_samplers().map(|spec| Spec::name_and_parameters(spec).0.into()).collect(),
            experiments: settings.experiments.iter().copied().zip(findings).collect(),
            gem5: cores.map(|&core| Ok((core, validation::check_kernels(core, progress)?))).collect::<Result<_>>()?,
            unscored,
            left_out,
            input: Input::new(settings.source, cloud, &Order::default()),
        })
    }

    /// Nothing for an experiment that did not run.
    pub fn findings(&self, wanted: Experiment) -> &[Finding] {
        self.experiments.iter().find(|(experiment, _)| *experiment == wanted).map_or(&[], |(_, findings)| findings)
    }
}

/// Those that can score a cloud of `size` points, and the reason for each that cannot.
fn open_tasks(
    settings: &ExperimentSettings,
    size: usize,
    progress: &dyn Progress,
) -> Result<(Vec<ScoringTask>, Vec<String>)> {
    if settings.evaluations.is_empty() {
        return Ok((Vec::new(), vec!["this tilesim was built without the `model` feature".into()]));
    }
    let (mut tasks, mut unscored) = (Vec::new(), Vec::new());
    for evaluation in
        settings.evaluations.iter().filter(|_| settings.experiments.iter().any(|experiment| experiment.has_scores()))
    {
        let judge = Judge::open(evaluation, progress)?;
        let own = judge.sizes();
        // Training never showed it a cloud of under a quarter of its size.
        let fewest = (own.points / 4).max(own.samples);
        if size < fewest {
            let name = judge.name();
            unscored.push(format!(
                "the cloud has {size} points, and {name} needs {fewest} for a score that means anything"
            ));
        } else {
            tasks.push(ScoringTask {
                judge,
                sizes: Sizes { points: evaluation.points.unwrap_or(own.points).min(size), ..own },
            });
        }
    }
    Ok((tasks, unscored))
}
