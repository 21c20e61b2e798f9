//! Masked autoencoding with drop patch (Li and Heizmann, section 3.4).
//!
//! The decoder is told where the masked patches are, and with all the keys it would only have to fill in between them.
//! So a share of the patches is dropped, and reaches neither the encoder nor the decoder.

use burn::module::{Module, Param};
use burn::nn::{Initializer, Linear, LinearConfig};
use burn::tensor::{Device, Tensor};

use super::batch::PatchBatch;
use super::mlp::Mlp;
use super::position::PositionEmbedding;
use super::transformer::{Backbone, EncoderStack};
use crate::cloud::shuffled_positions;
use crate::model::patching::{PatchLevel, PatchedCloud};
use crate::model::recipe::{Position, Pretraining, TransformerShape};

/// The patches that the encoder sees, and those that the decoder rebuilds. The rest are dropped.
pub struct Mask {
    pub kept: Vec<u32>,
    pub masked: Vec<u32>,
}

impl Mask {
    pub fn draw(patches: usize, &Pretraining { dropped, kept, masked, .. }: &Pretraining, seed: u64) -> Self {
        let mut shuffle = shuffled_positions(patches, seed).into_iter();
        let mut take = |share: usize| shuffle.by_ref().take(patches * share / (dropped + kept + masked)).collect();
        Self { kept: take(kept), masked: take(masked) }
    }
}

#[derive(Module, Debug)]
pub struct Decoder {
    project: Mlp,
    projected: Linear,
    mask_token: Param<Tensor<3>>,
    position_embedding: PositionEmbedding,
    stack: EncoderStack,
    offsets: Linear,
}

impl Decoder {
    pub fn new(encoder: &TransformerShape, patch_size: usize, device: &Device) -> Self {
        let width = encoder.width;
        let shape = TransformerShape { layers: 2, feed_forward: width, ..encoder.clone() };
        // Mask tokens differ only in their positions, so the decoder always needs a position embedding.
        let position = if shape.position == Position::None { Position::Fourier } else { shape.position };
        Self {
            project: Mlp::new(width, &[width, width], device),
            projected: LinearConfig::new(width, width).init(device),
            mask_token: Initializer::Normal { mean: 0.0, std: 0.02 }.init([1, 1, width], device),
            position_embedding: PositionEmbedding::new(position, &shape, device).expect("it is of some kind"),
            stack: EncoderStack::new(&shape, device),
            offsets: LinearConfig::new(width, 3 * patch_size).init(device),
        }
    }

    pub(super) fn loss(&self, backbone: &Backbone, batch: &[(&PatchedCloud, &Mask)], device: &Device) -> Tensor<1> {
        let masked = choose(batch, |mask| &mask.masked);
        let masked = PatchBatch { levels: masked.iter().collect(), device };
        let (tokens, kept_keys) = encode_kept(backbone, batch, device);
        let offsets = self.forward(tokens, kept_keys, masked.keys(), batch.len());
        let [rebuilt, truth] = [offsets, masked.rows().narrow(1, 0, 3)];
        chamfer(rebuilt.reshape([-1, masked.size() as i32, 3]), truth.reshape([-1, masked.size() as i32, 3]))
    }

    /// For each masked key, the offsets of its patch's points.
    fn forward(&self, tokens: Tensor<2>, kept_keys: Tensor<2>, masked_keys: Tensor<2>, clouds: usize) -> Tensor<2> {
        let [kept, masked] = [&kept_keys, &masked_keys].map(|keys| keys.dims()[0] / clouds);
        let by_cloud = |rows: Tensor<2>| rows.clone().reshape([clouds, rows.dims()[0] / clouds, rows.dims()[1]]);
        let tokens = by_cloud(self.projected.forward(self.project.forward(tokens)));
        let blanks = self.mask_token.val().repeat(&[clouds, masked, 1]);
        let keys = Tensor::cat(vec![by_cloud(kept_keys), by_cloud(masked_keys)], 1).flatten(0, 1);
        let positions = self.position_embedding.forward(keys, kept + masked);
        let tokens =
            self.stack.forward(Tensor::cat(vec![tokens, blanks], 1).flatten(0, 1), Some(positions), kept + masked);
        self.offsets.forward(by_cloud(tokens).narrow(1, kept, masked).flatten(0, 1))
    }
}

/// The tokens and keys of the kept patches. The backbone is given no others, so its global pooling cannot see them.
pub(super) fn encode_kept(
    backbone: &Backbone,
    batch: &[(&PatchedCloud, &Mask)],
    device: &Device,
) -> (Tensor<2>, Tensor<2>) {
    let kept = choose(batch, |mask| &mask.kept);
    let kept = PatchBatch { levels: kept.iter().collect(), device };
    (backbone.forward(&kept), kept.keys())
}

fn choose(batch: &[(&PatchedCloud, &Mask)], patches: fn(&Mask) -> &Vec<u32>) -> Vec<PatchLevel> {
    batch.iter().map(|(patched, mask)| patched.levels[0].only(patches(mask))).collect()
}

/// The mean squared distance from a point to the nearest of the other set, both ways. Sets are `[patches, points, 3]`.
pub(super) fn chamfer(a: Tensor<3>, b: Tensor<3>) -> Tensor<1> {
    let squares = |points: &Tensor<3>| (points.clone() * points.clone()).sum_dim(2);
    let distances = squares(&a) + squares(&b).transpose() - a.matmul(b.transpose()) * 2.0;
    distances.clone().min_dim(2).mean() + distances.min_dim(1).mean()
}
