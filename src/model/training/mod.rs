//! Trains a network from a recipe: masked autoencoding if it asks for that, then the task itself, always on FPS's picks.

mod augment;
mod batches;
mod checkpoint;
mod loss;
mod optimiser;
mod trainer;
mod training_data;

use std::path::Path;

use rayon::prelude::*;

use super::data::in_order;
use super::patching::KERNELS;
use super::{Example, LabelCounts, Model, Recipe, Task};
use crate::cloud::Order;
use crate::kernels::Stage;
use crate::{Error, Progress, Result, files};
use batches::BatchMaker;
use checkpoint::{Checkpoint, TrainingState};
use trainer::Trainer;
use training_data::TrainingData;

/// The most steps that are lost if the process is killed.
const CHECKPOINT_EVERY: usize = 100;

/// What to train, on what.
pub struct TrainingJob<'a> {
    /// The network and its schedule.
    pub recipe: &'a Recipe,
    /// A data set's folder. Without one, the recipe must be for generated rooms.
    pub dataset: Option<&'a Path>,
    /// A folder of clouds to pre-train on, in place of the training split. They need no labels.
    pub pretrain_on: Option<&'a Path>,
    /// Where the weights go at the end. Until then `OUT.checkpoint` holds the state.
    pub out: &'a Path,
}

/// What training reports. Steps count on from pre-training, and a loss is the mean since the last report.
#[allow(missing_docs)]
pub enum TrainingEvent {
    Started { data: String, parameters: usize, steps: usize },
    Resumed { step: usize },
    Pretrained { step: usize, loss: f64 },
    Validated { step: usize, loss: f64, task: Task, score: f64, is_best: bool },
}

/// Trains, or goes on where an interrupted run stopped, with the same result. The test split plays no part.
///
/// Writes the weights that scored best on the validation split, and returns that score.
pub fn train(
    job: &TrainingJob,
    progress: &dyn Progress,
    mut tell: impl FnMut(TrainingEvent) -> Result<()>,
) -> Result<f64> {
    let recipe = job.recipe;
    let training_data = TrainingData::open(job, progress)?;
    let (batch_maker, mut trainer) =
        (BatchMaker::new(recipe, &training_data)?, Trainer::new(recipe, &training_data.classes)?);
    let (first_steps, steps) = (recipe.pretraining.steps, recipe.pretraining.steps + recipe.training.steps);
    let checkpoint = Checkpoint::beside(job.out, recipe, &training_data);
    let mut training_state = checkpoint.resume(&mut trainer)?;
    tell(TrainingEvent::Started {
        data: training_data.description.clone(),
        parameters: trainer.frozen().parameters(),
        steps,
    })?;
    if training_state.step > 0 {
        tell(TrainingEvent::Resumed { step: training_state.step })?;
    }

    for step in training_state.step + 1..=steps {
        let is_pretraining = step <= first_steps;
        let loss = trainer.learn(step, &batch_maker.items(step, is_pretraining)?);
        if !loss.is_finite() {
            checkpoint.remove()?;
            return Err(Error::Failure(format!("the loss diverged at step {step}; lower the learning rate")));
        }
        training_state.record(step, loss);
        progress.update(if is_pretraining { "pre-training" } else { "training" }, step, steps);

        let into_phase = if is_pretraining { step } else { step - first_steps };
        let reports = into_phase.is_multiple_of(recipe.training.validate_every) || [first_steps, steps].contains(&step);
        let event =
            if reports { Some(review(&mut training_state, &trainer, &training_data, is_pretraining)?) } else { None };
        if reports || step.is_multiple_of(CHECKPOINT_EVERY) {
            checkpoint.write(&training_state, &trainer)?;
        }
        event.map_or(Ok(()), &mut tell)?;
    }
    files::write_atomically(job.out, &training_state.best_weights)?;
    checkpoint.remove()?;
    Ok(training_state.best_score.into())
}

fn review(
    training_state: &mut TrainingState,
    trainer: &Trainer,
    training_data: &TrainingData,
    is_pretraining: bool,
) -> Result<TrainingEvent> {
    let (step, loss) = (training_state.step, training_state.take_mean_loss());
    if is_pretraining {
        return Ok(TrainingEvent::Pretrained { step, loss });
    }
    let model = trainer.frozen();
    let score = validate(&model, &training_data.validation)?;
    let is_best = score as f32 >= training_state.best_score;
    if is_best {
        (training_state.best_score, training_state.best_weights) = (score as f32, model.to_bytes()?);
    }
    Ok(TrainingEvent::Validated { step, loss, task: model.classes.task, score, is_best })
}

fn validate(model: &Model, examples: &[Example]) -> Result<f64> {
    let (stage, order) = (Stage::new(KERNELS.sampler("fps")?, model.input().samples), Order::default());
    let counts =
        examples.par_iter().map(|cloud| model.counts_by_seed(cloud, &stage, model.input().points, &order, &[0]));
    Ok(in_order(counts)?.iter().flatten().sum::<LabelCounts>().headline(model.classes.task))
}
