//! The plain transformer of Li and Heizmann, with the segmentation head of their appendix F.

use burn::module::Module;
use burn::nn::activation::ActivationConfig;
use burn::nn::transformer::{TransformerEncoder, TransformerEncoderConfig, TransformerEncoderInput};
use burn::nn::{Dropout, DropoutConfig, LayerNorm, LayerNormConfig, Linear, LinearConfig};
use burn::tensor::{Device, Int, Tensor};

use super::layers::{Mlp, max_pool};
use super::recipe::Network;

/// The patches of a batch of clouds.
pub struct Patches {
    /// `[clouds, patches, 3]`
    pub keys: Tensor<3>,
    /// From each key to its patch's points: `[clouds * patches, patch size, 3]`.
    pub offsets: Tensor<3>,
}

/// Points to label, by their nearest keys. All three are `[points, neighbours]`.
pub struct Queries {
    /// Counted through the whole batch.
    pub keys: Tensor<2, Int>,
    pub distances: Tensor<2>,
    /// Inverse distances, which add up to 1 for each point.
    pub weights: Tensor<2>,
}

#[derive(Module, Debug)]
pub struct Transformer {
    patch_embedding: Mlp,
    position_embedding: PositionEmbedding,
    encoder: TransformerEncoder,
    norm: LayerNorm,
    head: SegmentationHead,
}

impl Transformer {
    pub fn new(shape: &Network, classes: usize, device: &Device) -> Self {
        let width = shape.width;
        Self {
            patch_embedding: Mlp::new(&[3, width / 4, width / 2, width], device),
            position_embedding: PositionEmbedding::new(width, device),
            encoder: TransformerEncoderConfig::new(width, shape.feed_forward, shape.heads, shape.layers)
                .with_norm_first(true)
                .with_dropout(0.0)
                .with_activation(ActivationConfig::Relu)
                .init(device),
            norm: LayerNormConfig::new(width).init(device),
            head: SegmentationHead::new(shape, classes, device),
        }
    }

    /// A row of features for each patch of the batch.
    pub fn encode(&self, Patches { keys, offsets }: Patches) -> Tensor<2> {
        let [clouds, patches, _] = keys.dims();
        let patch_size = offsets.dims()[1];
        let shapes = max_pool(self.patch_embedding.forward(offsets.flatten(0, 1)), patch_size);
        let tokens = (shapes + self.position_embedding.forward(keys)).reshape([clouds as i32, patches as i32, -1]);
        let tokens = self.norm.forward(self.encoder.forward(TransformerEncoderInput::new(tokens)));
        self.head.project.forward(tokens.flatten(0, 1))
    }

    /// A row of class scores for each query.
    pub fn classify(&self, features: Tensor<2>, Queries { keys, distances, weights }: Queries) -> Tensor<2> {
        let [points, neighbours] = keys.dims();
        let near = Tensor::cat(vec![features.select(0, keys.flatten(0, 1)), distances.reshape([-1, 1])], 1);
        let near = self.head.upsample.forward(near).reshape([points as i32, neighbours as i32, -1]);
        let blended = (near * weights.unsqueeze_dim(2)).sum_dim(1).flatten(0, 1);
        self.head.output.forward(self.head.dropout.forward(self.head.hidden.forward(blended)))
    }
}

/// Embeds each key together with a summary of all the keys of its cloud.
#[derive(Module, Debug)]
struct PositionEmbedding {
    summarise: Mlp,
    hidden: Mlp,
    output: Linear,
}

impl PositionEmbedding {
    fn new(width: usize, device: &Device) -> Self {
        Self {
            summarise: Mlp::new(&[3, width / 2, width / 2, width], device),
            hidden: Mlp::new(&[width + 3, width, width], device),
            output: LinearConfig::new(width, width).init(device),
        }
    }

    fn forward(&self, keys: Tensor<3>) -> Tensor<2> {
        let patches = keys.dims()[1];
        let summary = max_pool(self.summarise.forward(keys.clone().flatten(0, 1)), patches);
        let joined = Tensor::cat(vec![summary.unsqueeze_dim::<3>(1).repeat_dim(1, patches), keys], 2);
        self.output.forward(self.hidden.forward(joined.flatten(0, 1)))
    }
}

#[derive(Module, Debug)]
struct SegmentationHead {
    project: Mlp,
    upsample: Mlp,
    hidden: Mlp,
    dropout: Dropout,
    output: Linear,
}

impl SegmentationHead {
    fn new(shape: &Network, classes: usize, device: &Device) -> Self {
        let width = shape.head_width;
        Self {
            project: Mlp::new(&[shape.width, width, width], device),
            upsample: Mlp::new(&[width + 1, width, width], device),
            hidden: Mlp::new(&[width, width], device),
            dropout: DropoutConfig::new(shape.dropout).init(),
            output: LinearConfig::new(width, classes).init(device),
        }
    }
}
