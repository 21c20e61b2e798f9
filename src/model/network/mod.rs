//! The two networks, behind one interface.

#[cfg(feature = "train")]
mod autoencoder;
mod batch;
mod classifier;
mod mlp;
mod pointnet2;
mod pooling;
mod position;
#[cfg(test)]
mod tests;
mod transformer;

use burn::module::Module;
use burn::tensor::{Device, Tensor};

#[cfg(feature = "train")]
pub use autoencoder::{Decoder, Mask};
#[cfg(feature = "train")]
pub use batch::matrix;

use super::patching::{PatchedCloud, Queries};
use super::{Classes, Recipe};
use classifier::Classifier;
use pointnet2::PointNet;
use transformer::Transformer;

#[derive(Module, Debug)]
pub struct Network {
    body: Body,
    classifier: Classifier,
}

#[derive(Module, Debug)]
#[allow(clippy::large_enum_variant, reason = "a program holds one")]
enum Body {
    Transformer(Transformer),
    PointNet(PointNet),
}

impl Network {
    pub fn new(recipe: &Recipe, classes: &Classes, device: &Device) -> Self {
        let (body, width) = match (&recipe.transformer, &recipe.pointnet2) {
            (Some(shape), _) => {
                let transformer = Transformer::new(shape, recipe, device);
                let width = transformer.width();
                (Body::Transformer(transformer), width)
            }
            (_, shape) => {
                let pointnet = PointNet::new(shape.as_ref().expect("recipes are checked"), recipe, classes, device);
                let width = pointnet.width();
                (Body::PointNet(pointnet), width)
            }
        };
        Self { body, classifier: Classifier::new(width, &recipe.head, classes.outputs(), device) }
    }

    /// A row of features for each cloud or, in segmentation, for each of its keys.
    pub fn encode(&self, batch: &[&PatchedCloud], device: &Device) -> Tensor<2> {
        match &self.body {
            Body::Transformer(transformer) => transformer.encode(batch, device),
            Body::PointNet(pointnet) => pointnet.encode(batch, device),
        }
    }

    /// A row of class scores for each cloud.
    pub fn classify(&self, features: Tensor<2>) -> Tensor<2> {
        self.classifier.forward(features)
    }

    /// A row of class scores for each point asked about.
    pub fn segment(&self, features: Tensor<2>, batch: &[Queries], recipe: &Recipe) -> Tensor<2> {
        self.classifier.forward(match &self.body {
            Body::Transformer(transformer) => transformer.upsample(features, batch, recipe),
            Body::PointNet(pointnet) => pointnet.upsample(features, batch, recipe),
        })
    }

    /// The loss of rebuilding the masked patches of `batch` from the kept ones.
    #[cfg(feature = "train")]
    pub fn autoencode(&self, decoder: &Decoder, batch: &[(&PatchedCloud, &Mask)], device: &Device) -> Tensor<1> {
        let Body::Transformer(transformer) = &self.body else { unreachable!("recipes are checked") };
        decoder.loss(&transformer.backbone, batch, device)
    }
}
