//! Trains a network from a recipe: masked autoencoding if it asks for that, then the task itself, always behind FPS.

mod augment;
mod checkpoint;
mod lessons;
mod loss;
mod optimiser;
mod supply;
mod trainee;

use std::path::Path;

use rayon::prelude::*;

use super::data::in_order;
use super::example::KERNELS;
use super::{Counts, Model, Recipe, Specimen, Task};
use crate::cloud::Order;
use crate::kernels::Stage;
use crate::{Error, Progress, Result, files};
use checkpoint::{Checkpoint, Standing};
use lessons::Teacher;
use supply::Supply;
use trainee::Trainee;

/// The most steps that a kill can cost.
const CHECKPOINT_EVERY: usize = 100;

/// What to train, on what.
pub struct Course<'a> {
    /// The network and its schedule.
    pub recipe: &'a Recipe,
    /// A data set's folder. Without one, the recipe must be for generated rooms.
    pub dataset: Option<&'a Path>,
    /// A folder of clouds to pre-train on, in place of the training split. They need no labels.
    pub pretrain_on: Option<&'a Path>,
    /// Where the weights go at the end. Until then `OUT.checkpoint` holds the state.
    pub out: &'a Path,
}

/// News from training. Steps count through pre-training and on through training, and a loss is the mean since the last.
#[allow(missing_docs)]
pub enum Event {
    Started { data: String, parameters: usize, steps: usize },
    Resumed { step: usize },
    Pretrained { step: usize, loss: f64 },
    Validated { step: usize, loss: f64, task: Task, score: f64, is_best: bool },
}

/// Trains, or goes on where an interrupted run stopped, with the same result. The test split plays no part.
///
/// Writes the weights that scored best on the validation split, and returns that score.
pub fn train(course: &Course, progress: &dyn Progress, mut tell: impl FnMut(Event) -> Result<()>) -> Result<f64> {
    let recipe = course.recipe;
    let supply = Supply::open(course, progress)?;
    let (teacher, mut trainee) = (Teacher::new(recipe, &supply)?, Trainee::new(recipe, &supply.classes)?);
    let (first_steps, steps) = (recipe.pretraining.steps, recipe.pretraining.steps + recipe.training.steps);
    let checkpoint = Checkpoint::beside(course.out, recipe, &supply);
    let mut standing = checkpoint.resume(&mut trainee)?;
    tell(Event::Started { data: supply.description.clone(), parameters: trainee.frozen().parameters(), steps })?;
    if standing.step > 0 {
        tell(Event::Resumed { step: standing.step })?;
    }

    for step in standing.step + 1..=steps {
        let is_pretraining = step <= first_steps;
        let loss = trainee.learn(step, &teacher.lessons(step, is_pretraining)?);
        if !loss.is_finite() {
            checkpoint.remove()?;
            return Err(Error::Failure(format!("the loss diverged at step {step}; lower the learning rate")));
        }
        standing.record(step, loss);
        progress.update(if is_pretraining { "pre-training" } else { "training" }, step, steps);

        let into_phase = if is_pretraining { step } else { step - first_steps };
        let reports = into_phase.is_multiple_of(recipe.training.validate_every) || [first_steps, steps].contains(&step);
        let event = if reports { Some(review(&mut standing, &trainee, &supply, is_pretraining)?) } else { None };
        if reports || step.is_multiple_of(CHECKPOINT_EVERY) {
            checkpoint.write(&standing, &trainee)?;
        }
        event.map_or(Ok(()), &mut tell)?;
    }
    files::write_atomically(course.out, &standing.best_weights)?;
    checkpoint.remove()?;
    Ok(standing.best_score.into())
}

fn review(standing: &mut Standing, trainee: &Trainee, supply: &Supply, is_pretraining: bool) -> Result<Event> {
    let (step, loss) = (standing.step, standing.take_mean_loss());
    if is_pretraining {
        return Ok(Event::Pretrained { step, loss });
    }
    let model = trainee.frozen();
    let score = validate(&model, &supply.validation)?;
    let is_best = score as f32 >= standing.best_score;
    if is_best {
        (standing.best_score, standing.best_weights) = (score as f32, model.to_bytes()?);
    }
    Ok(Event::Validated { step, loss, task: model.classes.task, score, is_best })
}

fn validate(model: &Model, specimens: &[Specimen]) -> Result<f64> {
    let (stage, order) = (Stage::new(KERNELS.sampler("fps")?, model.input().samples), Order::default());
    let counts =
        specimens.par_iter().map(|cloud| model.counts_by_seed(cloud, &stage, model.input().points, &order, &[0]));
    Ok(in_order(counts)?.iter().flatten().sum::<Counts>().headline(model.classes.task))
}
