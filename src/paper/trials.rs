//! Runs and scores each distinct trial once, however many experiments need it.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rayon::prelude::*;

use super::{ExperimentSettings, Finding, ScoringTask};
use crate::cloud::Cloud;
use crate::kernels::Stage;
use crate::progress::Tally;
use crate::study::{Input, simulate};
use crate::{Error, Progress, Result};

/// One simulation, and a score if it has a task.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Trial {
    pub sampler: String,
    pub group: Option<String>,
    pub points: usize,
    pub samples: usize,
    pub gpes: usize,
    pub order: String,
    pub task: Option<usize>,
}

impl Trial {
    /// The same with each of `samplers`.
    pub fn with(&self, samplers: impl IntoIterator<Item: Into<String>>) -> Vec<Self> {
        samplers.into_iter().map(|sampler| Self { sampler: sampler.into(), ..self.clone() }).collect()
    }

    /// With the sampler spelled out, so that `afps` and `afps:m=32` are one trial.
    fn in_full(&self, settings: &ExperimentSettings) -> Self {
        let sampler = settings.registry.sampler(&self.sampler).map_or(self.sampler.clone(), |full| full.to_string());
        Self { sampler, ..self.clone() }
    }

    fn stage(&self, settings: &ExperimentSettings) -> Result<Stage> {
        let grouper = self.group.as_ref().map(|spec| settings.registry.grouper(spec)).transpose()?;
        Ok(Stage { grouper, ..Stage::new(settings.registry.sampler(&self.sampler)?, self.samples) })
    }

    fn run(&self, settings: &ExperimentSettings, cloud: &Cloud) -> Result<Finding> {
        let input = Input::new(settings.source, cloud.thinned(self.points)?, &self.order.parse()?);
        let run = simulate(settings.config, self.gpes, &input, &self.stage(settings)?, &())?;
        Ok(Finding { run, score: None, task: None })
    }
}

/// The findings of each experiment's list of trials, and the reasons for the trials that cannot be run.
pub(super) fn run_all(
    designs: &[Vec<Trial>],
    settings: &ExperimentSettings,
    cloud: &Cloud,
    tasks: &[ScoringTask],
    progress: &dyn Progress,
) -> Result<(Vec<Vec<Finding>>, Vec<String>)> {
    let mut distinct: Vec<Trial> = designs.iter().flatten().map(|trial| trial.in_full(settings)).collect();
    // The largest start first, so that no thread is left with one at the end.
    distinct.sort_by_cached_key(|trial| (Reverse(trial.points), trial.clone()));
    distinct.dedup();
    let tally = Tally::new(progress, "simulating", distinct.iter().map(|trial| trial.points).sum());
    let run = |trial| (trial, Trial::run(trial, settings, cloud).inspect(|_| tally.step_by(trial.points)));
    let outcomes: BTreeMap<&Trial, Result<Finding>> = distinct.iter().par_bridge().map(run).collect();

    let (mut findings, mut left_out) = (BTreeMap::new(), Vec::new());
    for (trial, outcome) in outcomes {
        match outcome {
            Ok(finding) => _ = findings.insert(trial, finding),
            Err(Error::Input(reason)) => left_out.extend((!left_out.contains(&reason)).then_some(reason)),
            Err(failure) => return Err(failure),
        }
    }
    if let (true, Some(reason)) = (findings.is_empty(), left_out.first()) {
        return Err(Error::Input(reason.clone()));
    }

    let scored: Vec<_> =
        findings.iter_mut().filter_map(|(trial, finding)| Some((trial, trial.task?, finding))).collect();
    let tally = Tally::new(progress, "scoring", scored.len());
    scored.into_par_iter().try_for_each(|(trial, task, finding)| {
        let judge = &tasks[task].judge;
        finding.score =
            Some(judge.score(&trial.stage(settings)?, trial.points, &trial.order.parse()?, settings.seeds, &())?);
        finding.task = Some((task, judge.name().into()));
        tally.step();
        Ok(())
    })?;

    let gather = |design: &Vec<Trial>| {
        design.iter().filter_map(|trial| findings.get(&trial.in_full(settings))).cloned().collect()
    };
    Ok((designs.iter().map(gather).collect(), left_out))
}
