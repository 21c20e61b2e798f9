//! The plain transformer of Li and Heizmann, with the segmentation head of their appendix F.

use burn::module::Module;
use burn::nn::activation::ActivationConfig;
use burn::nn::transformer::{TransformerEncoderConfig, TransformerEncoderLayer};
use burn::nn::{LayerNorm, LayerNormConfig};
use burn::tensor::{Device, Tensor};

use super::batch::{Neighbours, PatchBatch};
use super::mlp::{Mlp, Rows};
use super::pooling::max_pool;
use super::position::PositionEmbedding;
use crate::model::patching::{PatchedCloud, PointFeatures, Queries};
use crate::model::recipe::TransformerShape;
use crate::model::{Recipe, Task};

#[derive(Module, Debug)]
pub struct Transformer {
    pub backbone: Backbone,
    /// For segmentation.
    upsampler: Option<Upsampler>,
}

/// Turns patches into tokens. This is the part that pre-training trains.
#[derive(Module, Debug)]
pub struct Backbone {
    patch_embedding: Mlp,
    position_embedding: Option<PositionEmbedding>,
    stack: EncoderStack,
}

/// Pre-norm transformer layers.
#[derive(Module, Debug)]
pub struct EncoderStack {
    layers: Vec<TransformerEncoderLayer>,
    norm: LayerNorm,
    position_in_every_layer: bool,
}

#[derive(Module, Debug)]
struct Upsampler {
    project: Mlp,
    /// Of a key's features and its distance from a point.
    relate: Mlp,
}

impl Transformer {
    pub fn new(shape: &TransformerShape, recipe: &Recipe, device: &Device) -> Self {
        let patch_widths = [&shape.patch_widths[..], &[shape.width]].concat();
        let backbone = Backbone {
            patch_embedding: Mlp::new(3 + PointFeatures::of(recipe).width(), &patch_widths, device),
            position_embedding: PositionEmbedding::new(shape.position, shape, device),
            stack: EncoderStack::new(shape, device),
        };
        let head = recipe.head.width;
        let upsampler = (recipe.task != Task::Classification).then(|| Upsampler {
            project: Mlp::new(shape.width, &[head, head], device),
            relate: Mlp::new(head + 1, &[head, head], device),
        });
        Self { backbone, upsampler }
    }

    /// Of the rows that go to the classifier.
    pub fn width(&self) -> usize {
        self.upsampler.as_ref().map_or(2 * self.backbone.patch_embedding.width(), |upsampler| upsampler.relate.width())
    }

    pub fn encode(&self, batch: &[&PatchedCloud], device: &Device) -> Tensor<2> {
        let patches = PatchBatch::at(0, batch, device);
        let tokens = self.backbone.forward(&patches);
        let Some(upsampler) = &self.upsampler else {
            let mean = tokens.clone().reshape([batch.len() as i32, patches.per_cloud() as i32, -1]).mean_dim(1);
            return Tensor::cat(vec![max_pool(tokens, patches.per_cloud()), mean.flatten(0, 1)], 1);
        };
        upsampler.project.forward(tokens)
    }

    pub fn upsample(&self, features: Tensor<2>, batch: &[Queries], recipe: &Recipe) -> Tensor<2> {
        let upsampler = self.upsampler.as_ref().expect("the task is segmentation");
        let (patched_clouds, device): (Vec<_>, _) =
            (batch.iter().map(|queries| queries.patched).collect(), features.device());
        let points = batch.iter().map(Queries::points);
        let near = Neighbours::find(&PatchBatch::at(0, &patched_clouds, &device), points, recipe.head.neighbours);
        near.blend(upsampler.relate.forward(Rows::joined(features, near.keys.clone(), near.distances())), 1)
    }
}

impl Backbone {
    /// A token for each patch.
    pub fn forward(&self, patches: &PatchBatch) -> Tensor<2> {
        let embed = |embedding: &PositionEmbedding| embedding.forward(patches.keys(), patches.per_cloud());
        let tokens = self.patch_embedding.pooled(patches.rows(), patches.size());
        self.stack.forward(tokens, self.position_embedding.as_ref().map(embed), patches.per_cloud())
    }
}

impl EncoderStack {
    pub fn new(shape: &TransformerShape, device: &Device) -> Self {
        let config = TransformerEncoderConfig::new(shape.width, shape.feed_forward, shape.heads, shape.layers)
            .with_norm_first(true)
            .with_dropout(shape.dropout)
            .with_activation(ActivationConfig::Relu);
        Self {
            layers: (0..shape.layers).map(|_| TransformerEncoderLayer::new(&config, device)).collect(),
            norm: LayerNormConfig::new(shape.width).init(device),
            position_in_every_layer: shape.position_in_every_layer,
        }
    }

    /// Tokens attend to the `per_cloud` of their own cloud.
    pub fn forward(&self, mut tokens: Tensor<2>, positions: Option<Tensor<2>>, per_cloud: usize) -> Tensor<2> {
        let [count, width] = tokens.dims();
        for (depth, layer) in self.layers.iter().enumerate() {
            if let Some(positions) = positions.clone().filter(|_| depth == 0 || self.position_in_every_layer) {
                tokens = tokens + positions;
            }
            tokens = layer.forward(tokens.reshape([count / per_cloud, per_cloud, width]), None, None).flatten(0, 1);
        }
        self.norm.forward(tokens)
    }
}
