//! The network whose accuracy says what a sampler costs the task: a plain transformer that labels the points of a room.

mod example;
mod layers;
mod metrics;
mod recipe;
pub mod rooms;
mod scoring;
#[cfg(feature = "train")]
mod training;
mod transformer;
mod weights;

use burn::tensor::Device;

pub use example::Scene;
pub use metrics::Confusion;
pub use recipe::{Input, Recipe};
#[cfg(feature = "train")]
pub use training::{Checkpoint, train};

use transformer::Transformer;

/// A trained network, with the recipe that made it.
#[derive(Clone, Debug)]
pub struct Model {
    recipe: Recipe,
    network: Transformer,
    device: Device,
}

/// One of burn's CPU back ends.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Backend {
    /// burn-ndarray, which every build has.
    #[cfg_attr(not(feature = "flex"), default)]
    Ndarray,
    /// Flex, which is faster, and the default where the `flex` feature is on.
    #[cfg(feature = "flex")]
    #[default]
    Flex,
}

impl Backend {
    fn device(self) -> Device {
        match self {
            #[allow(deprecated, reason = "burn would rather we used Flex, which takes longer to build")]
            Self::Ndarray => Device::ndarray(),
            #[cfg(feature = "flex")]
            Self::Flex => Device::flex(),
        }
    }
}

impl Model {
    /// The sizes and the grouper that it was trained for.
    pub fn input(&self) -> &Input {
        &self.recipe.input
    }
}
