//! Scores samplers under a frozen model.

use rayon::prelude::*;

use super::{Score, Task};
use crate::cloud::room::Class;
use crate::error::require;
use crate::kernels::{Named, Sampler, Stage};
use crate::model::rooms::{CLASSES, MOST_ROOMS, Split};
use crate::model::{Confusion, Model, Scene};
use crate::progress::Tally;
use crate::{Progress, Result};

const MOST_SEEDS: usize = 1000;

/// Scores each of `samplers` under `model`.
pub fn evaluate(
    model: &Model,
    task: &Task,
    samplers: &[Named<dyn Sampler>],
    progress: &dyn Progress,
) -> Result<Vec<Score>> {
    require!((1..=MOST_ROOMS).contains(&task.rooms), "score 1 to {MOST_ROOMS} rooms, not {}", task.rooms);
    require!((1..=MOST_SEEDS).contains(&task.seeds), "score with 1 to {MOST_SEEDS} seeds, not {}", task.seeds);
    let tally = Tally::new(progress, "scoring", task.rooms * samplers.len() * task.seeds);

    // One confusion for each sampler and seed.
    let score_room = |number| {
        let scene = Scene::new(&Split::Test.room(number, task.scanner, task.points)?, &task.order);
        let mut confusions: Vec<Confusion> = Vec::new();
        let mut last_picks = Vec::new();
        for (sampler, seed) in
            samplers.iter().flat_map(|sampler| (0..task.seeds as u64).map(move |seed| (sampler, seed)))
        {
            let picks = scene.sample(&Stage { seed: Some(seed), ..Stage::new(sampler.clone(), task.samples) })?;
            let unchanged = confusions.last().filter(|_| picks == last_picks).cloned();
            confusions.push(unchanged.map_or_else(|| model.score(&scene, &picks, &*task.grouper), Ok)?);
            last_picks = picks;
            tally.step();
        }
        Ok(confusions)
    };
    let nothing = || vec![Confusion::new(CLASSES, []); samplers.len() * task.seeds];
    let merge = |a: Vec<Confusion>, b| Ok(a.into_iter().zip(b).map(|(a, b)| a.merged(b)).collect());
    let pooled: Result<_> = (0..task.rooms).into_par_iter().map(score_room).try_reduce(nothing, merge);
    Ok(samplers
        .iter()
        .zip(pooled?.chunks(task.seeds))
        .map(|(sampler, seeds)| summarise(task, sampler, seeds))
        .collect())
}

fn summarise(task: &Task, sampler: &Named<dyn Sampler>, seeds: &[Confusion]) -> Score {
    let scores: Vec<f64> = seeds.iter().map(Confusion::mean_iou).collect();
    // Taken from the first score, so that equal scores give exactly no spread.
    let mean = scores[0] + scores.iter().map(|score| score - scores[0]).sum::<f64>() / scores.len() as f64;
    let variance = scores.iter().map(|score| (score - mean).powi(2)).sum::<f64>() / (scores.len() - 1).max(1) as f64;
    let pooled = seeds.iter().cloned().fold(Confusion::new(CLASSES, []), Confusion::merged);
    Score {
        sampler: sampler.to_string(),
        metric: "miou",
        mean,
        std: variance.sqrt(),
        classes: Class::NAMES
            .iter()
            .enumerate()
            .map(|(class, &name)| (name.into(), pooled.iou(class).into()))
            .collect(),
        order: task.order.to_string(),
        points: task.points,
        samples: task.samples,
        group: task.grouper.to_string(),
        seeds: task.seeds,
        data: format!(
            "{} generated rooms that training never saw, from the {} scanner",
            task.rooms,
            task.scanner.name()
        ),
    }
}
