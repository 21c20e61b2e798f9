//! Prepares the clouds of each step. Each depends on its number alone, so training can resume anywhere.

use rand::distr::{Distribution, weighted::WeightedIndex};
use rand::{Rng, RngExt, SeedableRng, seq::SliceRandom};
use rand_pcg::Pcg64Mcg;
use rayon::prelude::*;

use super::augment::augment;
use super::training_data::TrainingData;
use crate::Result;
use crate::cloud::{Cloud, UNLABELLED};
use crate::kernels::{Picked, Stage};
use crate::model::data::{crops, in_order};
use crate::model::network::Mask;
use crate::model::patching::{PatchedCloud, farthest_points};
use crate::model::pose::View;
use crate::model::{Recipe, Task};

/// One cloud of a batch.
pub struct BatchItem {
    pub patched: PatchedCloud,
    pub view: View,
    /// In segmentation, the points that the loss is taken on.
    pub positions: Vec<u32>,
    /// In pre-training.
    pub mask: Option<Mask>,
}

pub struct BatchMaker<'a> {
    recipe: &'a Recipe,
    training_data: &'a TrainingData,
    fps: Stage,
}

impl<'a> BatchMaker<'a> {
    pub fn new(recipe: &'a Recipe, training_data: &'a TrainingData) -> Result<Self> {
        Ok(Self { recipe, training_data, fps: farthest_points(recipe.input.samples, &recipe.input.group)? })
    }

    /// The batch of `step`, which counts from 1.
    pub fn items(&self, step: usize, is_pretraining: bool) -> Result<Vec<BatchItem>> {
        let batch = self.recipe.training.batch;
        in_order(((step - 1) * batch..step * batch).into_par_iter().map(|number| self.item(number, is_pretraining)))
    }

    fn item(&self, number: usize, is_pretraining: bool) -> Result<BatchItem> {
        let recipe = self.recipe;
        let random = &mut Pcg64Mcg::seed_from_u64(recipe.training.seed.rotate_left(40) ^ number as u64);
        let [fewest, most] = recipe.training.points.unwrap_or([recipe.input.points; 2]);
        let points = random.random_range(fewest..=most);
        let example = self.training_data.draw(recipe, number, points, is_pretraining, random)?;
        let mut view = View::new(&self.some_points(&example.cloud, points, random), &recipe.input);
        augment(&mut view, &recipe.augment, random);
        // The points are shuffled, so FPS starts at a random one.
        let Picked { picks, patches, .. } = self.fps.run_native(&view.points)?;
        let patched = PatchedCloud::new(recipe, &view, example.category, &picks, patches)?;
        let segments = !is_pretraining && recipe.task != Task::Classification;
        let positions = if segments { self.loss_points(&view.labels, random) } else { Vec::new() };
        let mask = is_pretraining.then(|| Mask::draw(recipe.input.samples, &recipe.pretraining, random.random()));
        Ok(BatchItem { patched, view, positions, mask })
    }

    /// A random subset or a random crop, in random order.
    fn some_points(&self, cloud: &Cloud, count: usize, random: &mut impl Rng) -> Cloud {
        let (input, size) = (&self.recipe.input, cloud.points().len());
        let count = count.min(size);
        let mut positions = if input.crop {
            crops::around(cloud, random.random_range(0..size), count)
        } else {
            (0..size as u32).collect()
        };
        cloud.select(positions.partial_shuffle(random, count).0)
    }

    /// mIoU weighs all classes alike, so a recipe may have the points of small ones drawn more often.
    fn loss_points(&self, labels: &[u32], random: &mut impl Rng) -> Vec<u32> {
        let plan = &self.recipe.training;
        let mut sizes = vec![0.0; self.training_data.classes.outputs()];
        labels.iter().filter(|&&label| label != UNLABELLED).for_each(|&label| sizes[label as usize] += 1.0);
        let by_class: Vec<f64> = sizes.iter().map(|&size| libm::pow(size, -plan.balance)).collect();
        // There is nothing to draw from where a crop has no labelled point.
        let Ok(weights) = WeightedIndex::new(labels.iter().map(|&label| by_class.get(label as usize).unwrap_or(&0.0)))
        else {
            return Vec::new();
        };
        weights.sample_iter(random).take(plan.loss_points).map(|position| position as u32).collect()
    }
}
