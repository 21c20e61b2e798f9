//! PointNet++ with single-scale grouping (Qi et al., 2017).

use burn::module::Module;
use burn::tensor::{Device, Tensor};

use super::batch::{Neighbours, PatchBatch, matrix};
use super::mlp::{Mlp, Rows};
use crate::model::patching::{PatchedCloud, PointFeatures, Queries};
use crate::model::recipe::PointNetShape;
use crate::model::{Classes, Recipe};

#[derive(Module, Debug)]
pub struct PointNet {
    /// Set abstraction: each pools the patches of one level.
    down: Vec<Mlp>,
    global: Mlp,
    /// Feature propagation, from the deepest level to the first. Empty for classification.
    up: Vec<Mlp>,
    /// In part segmentation, how many kinds of shape there are.
    categories: usize,
    traits: usize,
}

impl PointNet {
    pub fn new(shape: &PointNetShape, recipe: &Recipe, classes: &Classes, device: &Device) -> Self {
        let (categories, traits) = (classes.parts.len(), PointFeatures::of(recipe).width());
        let (mut down, mut width) = (Vec::new(), traits);
        for widths in [&shape.widths].into_iter().chain(shape.deeper.iter().map(|level| &level.widths)) {
            down.push(Mlp::new(width + 3, widths, device));
            width = widths[widths.len() - 1];
        }
        let global = Mlp::new(width + 3, &shape.global_widths, device);
        let (mut up, mut width) = (Vec::new(), global.width() + categories);
        for (widths, level) in shape.up_widths.iter().zip(down.iter().rev()) {
            up.push(Mlp::new(width + level.width(), widths, device));
            width = widths[widths.len() - 1];
        }
        Self { down, global, up, categories, traits }
    }

    /// Of the rows that go to the classifier.
    pub fn width(&self) -> usize {
        self.up.last().map_or(self.global.width(), |last| last.width() + self.traits)
    }

    pub fn encode(&self, batch: &[&PatchedCloud], device: &Device) -> Tensor<2> {
        let levels: Vec<PatchBatch> = (0..self.down.len()).map(|depth| PatchBatch::at(depth, batch, device)).collect();
        let mut features = vec![self.down[0].pooled(levels[0].rows(), levels[0].size())];
        for (depth, patches) in levels.iter().enumerate().skip(1) {
            let members = patches.members(levels[depth - 1].per_cloud());
            let rows = Rows::joined(features[depth - 1].clone(), members, patches.rows());
            features.push(self.down[depth].pooled(rows, patches.size()));
        }
        let deepest = levels.len() - 1;
        let rows = Tensor::cat(vec![features[deepest].clone(), levels[deepest].keys()], 1);
        let summary = self.global.pooled(rows, levels[deepest].per_cloud());
        let Some((first, others)) = self.up.split_first() else { return summary };

        let mut above = first.forward(Rows::after(self.with_categories(summary, batch), features[deepest].clone()));
        for (mlp, depth) in others.iter().zip((0..deepest).rev()) {
            let keys = levels[depth].levels.iter().map(|level| level.keys.iter());
            let blended = interpolate(above, &Neighbours::find(&levels[depth + 1], keys, 3));
            above = mlp.forward(Tensor::cat(vec![blended, features[depth].clone()], 1));
        }
        above
    }

    pub fn upsample(&self, features: Tensor<2>, batch: &[Queries], recipe: &Recipe) -> Tensor<2> {
        let (patched_clouds, device): (Vec<_>, _) =
            (batch.iter().map(|queries| queries.patched).collect(), features.device());
        let points = batch.iter().map(Queries::points);
        let near = Neighbours::find(&PatchBatch::at(0, &patched_clouds, &device), points, recipe.head.neighbours);
        let blended = interpolate(features, &near);
        if self.traits == 0 {
            return blended;
        }
        let (traits, mut rows) = (PointFeatures::of(recipe), Vec::new());
        for Queries { view, positions, .. } in batch {
            positions.iter().for_each(|&position| traits.describe(view, position, &mut rows));
        }
        Tensor::cat(vec![blended, matrix(rows, self.traits, &device)], 1)
    }

    fn with_categories(&self, summary: Tensor<2>, batch: &[&PatchedCloud]) -> Tensor<2> {
        if self.categories == 0 {
            return summary;
        }
        let one_hot = batch.iter().flat_map(|patched| (0..self.categories).map(|i| f32::from(i == patched.category)));
        let categories = matrix(one_hot.collect(), self.categories, &summary.device());
        Tensor::cat(vec![summary, categories], 1)
    }
}

/// Weights the features of each point's nearest keys by inverse squared distance.
pub(super) fn interpolate(features: Tensor<2>, near: &Neighbours) -> Tensor<2> {
    near.blend(features.select(0, near.keys.clone()), 2)
}
