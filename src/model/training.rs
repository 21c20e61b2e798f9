//! Trains a network from a recipe, on rooms that are generated as they are needed.

use std::f64::consts::PI;

use burn::module::Module;
use burn::nn::loss::CrossEntropyLossConfig;
use burn::optim::grad_clipping::GradientClippingConfig;
use burn::optim::{AdamWConfig, GradientsParams};
use burn::tensor::{Device, Tensor, TensorData};
use rand::distr::{Distribution, weighted::WeightedIndex};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use rayon::prelude::*;

use super::example::{Example, Scene, patches, queries};
use super::rooms::{self, Split};
use super::{Backend, Confusion, Model, Recipe, Transformer};
use crate::cloud::room::Scanner;
use crate::cloud::{Order, Point};
use crate::kernels::{Grouper, Named, Registry, Stage};
use crate::{Error, Progress, Result};

/// The share of the steps over which the learning rate rises.
const WARM_UP: f64 = 0.05;

/// The state of training at a validation.
pub struct Checkpoint<'a> {
    /// Steps taken.
    pub step: usize,
    /// The mean training loss since the last checkpoint.
    pub loss: f64,
    /// The score on the validation rooms.
    pub mean_iou: f64,
    /// The model, if no earlier checkpoint scored as well.
    pub best: Option<&'a Model>,
}

/// Trains with FPS, and shows each checkpoint to `keep`. The test rooms play no part.
pub fn train(
    recipe: &Recipe,
    registry: &Registry,
    progress: &dyn Progress,
    mut keep: impl FnMut(Checkpoint) -> Result<()>,
) -> Result<()> {
    let plan = &recipe.training;
    let data = Data {
        recipe,
        stage: Stage::new(registry.sampler("fps")?, recipe.input.samples),
        grouper: registry.grouper(&recipe.input.group)?,
    };
    let device = Backend::Flex.device().autodiff();
    device.seed(plan.seed);
    let mut network = Transformer::new(&recipe.network, rooms::CLASSES, &device);
    let mut optimiser = AdamWConfig::new()
        .with_epsilon(1e-8)
        .with_weight_decay(plan.weight_decay as f32)
        .with_grad_clipping(Some(GradientClippingConfig::Norm(1.0)))
        .init();

    let (mut losses, mut best) = (Vec::new(), f64::MIN);
    for step in 1..=plan.steps {
        let rooms = ((step - 1) * plan.batch..step * plan.batch).into_par_iter();
        let lessons: Vec<Lesson> = rooms.map(|number| data.lesson(number)).collect::<Result<_>>()?;
        let loss = loss(&network, &lessons, recipe, &device);
        let gradients = GradientsParams::from_grads(loss.backward(), &network);
        network = optimiser.step(plan.learning_rate * schedule(step, plan.steps), network, gradients);
        losses.push(loss.into_scalar::<f64>());
        progress.update("training", step, plan.steps);

        if step % plan.validate_every == 0 || step == plan.steps {
            let loss = losses.iter().sum::<f64>() / losses.len() as f64;
            if !loss.is_finite() {
                return Err(Error::Failure(format!("the loss diverged by step {step}; lower training.learning_rate")));
            }
            let model = Model { recipe: recipe.clone(), network: network.valid(), device: Backend::Flex.device() };
            let mean_iou = data.validate(&model)?;
            keep(Checkpoint { step, loss, mean_iou, best: (mean_iou > best).then_some(&model) })?;
            best = best.max(mean_iou);
            losses.clear();
        }
    }
    Ok(())
}

/// The share of the peak learning rate: a linear rise, then half a cosine down to nothing.
fn schedule(step: usize, steps: usize) -> f64 {
    let done = (step as f64 - 0.5) / steps as f64;
    if done < WARM_UP { done / WARM_UP } else { (1.0 + (PI * (done - WARM_UP) / (1.0 - WARM_UP)).cos()) / 2.0 }
}

fn loss(network: &Transformer, lessons: &[Lesson], recipe: &Recipe, device: &Device) -> Tensor<1> {
    let examples: Vec<_> = lessons.iter().map(|lesson| &lesson.example).collect();
    let asked: Vec<_> = lessons.iter().map(|lesson| (&lesson.example, &lesson.points[..])).collect();
    let labels: Vec<i32> = lessons.iter().flat_map(|lesson| &lesson.labels).copied().collect();
    let features = network.encode(patches(&examples, device));
    let logits = network.classify(features, queries(&asked, recipe.network.head_neighbours, device));
    CrossEntropyLossConfig::new().init(device).forward(logits, Tensor::from_data(TensorData::from(&labels[..]), device))
}

/// A room's patches, and the points that the loss is taken on.
struct Lesson {
    example: Example,
    points: Vec<Point>,
    labels: Vec<i32>,
}

struct Data<'a> {
    recipe: &'a Recipe,
    stage: Stage,
    grouper: Named<dyn Grouper>,
}

impl Data<'_> {
    fn lesson(&self, number: usize) -> Result<Lesson> {
        let (input, plan) = (&self.recipe.input, &self.recipe.training);
        let mut random = Pcg64Mcg::seed_from_u64(plan.seed.rotate_left(32) ^ number as u64);
        let scanner = if random.random_bool(plan.stepping_share) { Scanner::Stepping } else { Scanner::Spinning };
        // Sizes vary so that the network does not learn the pattern that thinning to one size leaves.
        let size = random.random_range(input.points / 4..=input.points * 3 / 2).clamp(input.samples, rooms::POINTS);
        let scene = Scene::new(&Split::Training.room(number, scanner, size)?, &Order::default());
        let picks = scene.sample(&Stage { seed: Some(random.random()), ..self.stage.clone() })?;

        // mIoU weighs all classes alike, so points of small ones are drawn more often.
        let mut sizes = [0f32; rooms::CLASSES];
        scene.labels().iter().for_each(|&label| sizes[label as usize] += 1.0);
        let weights = scene.labels().iter().map(|&label| sizes[label as usize].sqrt().recip());
        let drawn =
            WeightedIndex::new(weights).expect("weights are positive").sample_iter(random).take(plan.loss_points);
        let (points, labels) = drawn.map(|i| (scene.points()[i], scene.labels()[i] as i32)).unzip();
        Ok(Lesson { example: Example::new(&scene, &picks, &*self.grouper)?, points, labels })
    }

    fn validate(&self, model: &Model) -> Result<f64> {
        let score = |number| {
            let room = Split::Validation.room(number, Scanner::Spinning, self.recipe.input.points)?;
            let scene = Scene::new(&room, &Order::default());
            model.score(&scene, &scene.sample(&self.stage)?, &*self.grouper)
        };
        let scores = (0..self.recipe.training.validation_rooms).into_par_iter().map(score);
        Ok(scores.try_reduce(|| Confusion::new(rooms::CLASSES, []), |a, b| Ok(a.merged(b)))?.mean_iou())
    }
}
