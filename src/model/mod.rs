//! The networks whose accuracy says what a sampler costs the task, with their data sets, training and scoring.
//!
//! A data set's cloud becomes a `View` in the network's pose. The kernels cut that into an `PatchedCloud` of patches, which a
//! network turns into class scores. `docs/models.md` is the manual.

mod data;
mod fit;
mod metrics;
mod network;
mod patching;
mod pose;
mod recipe;
mod scene;
mod scoring;
#[cfg(feature = "train")]
mod training;
mod weights;

use burn::module::Module;
use burn::tensor::Device;

pub(crate) use data::in_order;
pub use data::{Classes, Dataset, Example, Split, Task, fingerprint};
pub use metrics::LabelCounts;
pub use recipe::{InputShape, Recipe};
pub use scene::Scene;
#[cfg(feature = "train")]
pub use training::{TrainingEvent, TrainingJob, train};

use network::Network;

/// A network, with the recipe that made it and the classes that it tells apart.
#[derive(Clone, Debug)]
pub struct Model {
    recipe: Recipe,
    classes: Classes,
    network: Network,
    device: Device,
    is_embedded: bool,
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
    /// The recipe's network before any training.
    pub fn untrained(recipe: Recipe, classes: Classes, backend: Backend) -> Self {
        let device = backend.device();
        Self { network: Network::new(&recipe, &classes, &device), recipe, classes, device, is_embedded: false }
    }

    /// The recipe that it was trained from.
    pub fn recipe(&self) -> &Recipe {
        &self.recipe
    }

    /// The sizes and the grouper that it was trained for.
    pub fn input(&self) -> &InputShape {
        &self.recipe.input
    }

    /// Its classes.
    pub fn classes(&self) -> &Classes {
        &self.classes
    }

    /// How many numbers its weights hold, running statistics included.
    pub fn parameters(&self) -> usize {
        self.network.num_params()
    }
}
