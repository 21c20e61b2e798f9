//! A network in training, with its optimiser.

use burn::module::Module;
use burn::optim::{GradientsParams, ModuleOptimizer};
use burn::tensor::{Bytes, Device};

use super::batches::BatchItem;
use super::loss::cross_entropy;
use super::optimiser::{Numbering, optimiser, schedule};
use crate::model::network::{Decoder, Network};
use crate::model::patching::KERNELS;
use crate::model::{Backend, Classes, Model, Recipe, weights};
use crate::{Error, Result};

pub struct Trainer<'a> {
    recipe: &'a Recipe,
    classes: &'a Classes,
    modules: Modules,
    numbering: Numbering,
    optimiser: ModuleOptimizer,
    device: Device,
}

#[derive(Module, Debug)]
struct Modules {
    network: Network,
    /// Only pre-training uses it.
    decoder: Option<Decoder>,
}

impl<'a> Trainer<'a> {
    pub fn new(recipe: &'a Recipe, classes: &'a Classes) -> Result<Self> {
        let device = Backend::Flex.device().autodiff();
        device.seed(recipe.training.seed);
        let patch_size = KERNELS.grouper(&recipe.input.group)?.patch_size();
        let encoder = recipe.transformer.as_ref().filter(|_| recipe.pretraining.steps > 0);
        let decoder = encoder.map(|shape| Decoder::new(shape, patch_size, &device));
        let mut numbering = Numbering::default();
        let modules = Modules { network: Network::new(recipe, classes, &device), decoder }.map(&mut numbering);
        Ok(Self { recipe, classes, modules, optimiser: optimiser(&recipe.training, &numbering), numbering, device })
    }

    /// Takes `step`, which counts from 1 through both phases, and returns its loss.
    pub fn learn(&mut self, step: usize, items: &[BatchItem]) -> f64 {
        let Recipe { pretraining, training, .. } = self.recipe;
        // For dropout, which must not depend on where a run resumed.
        self.device.seed((training.seed << 32) + step as u64);
        if step == pretraining.steps + 1 {
            self.optimiser = optimiser(training, &self.numbering);
        }
        let Modules { network, decoder } = &self.modules;
        let (loss, rate) = match decoder.as_ref().filter(|_| step <= pretraining.steps) {
            Some(decoder) => {
                let batch: Vec<_> =
                    items.iter().filter_map(|item| Some((&item.patched, item.mask.as_ref()?))).collect();
                let rate = pretraining.learning_rate * schedule(step, pretraining.steps);
                (Some(network.autoencode(decoder, &batch, &self.device)), rate)
            }
            None => {
                let rate = training.learning_rate * schedule(step - pretraining.steps, training.steps);
                (cross_entropy(network, items, self.recipe, self.classes, &self.device), rate)
            }
        };
        let Some(loss) = loss else { return 0.0 };
        let gradients = GradientsParams::from_grads(loss.backward(), &self.modules);
        self.modules = self.optimiser.step(rate, self.modules.clone(), gradients);
        loss.into_scalar()
    }

    pub fn frozen(&self) -> Model {
        let network = self.modules.network.valid();
        Model {
            recipe: self.recipe.clone(),
            classes: self.classes.clone(),
            network,
            device: Backend::Flex.device(),
            is_embedded: false,
        }
    }

    /// The weights and the optimiser's state.
    pub fn to_bytes(&self) -> Result<[Vec<u8>; 2]> {
        let state = self.optimiser.into_bytes();
        let state = state.map_err(|cause| Error::Failure(format!("cannot encode the optimiser: {cause}")))?;
        Ok([weights::encode(&self.modules.valid(), String::new())?, state.to_vec()])
    }

    pub fn restore(&mut self, [modules, state]: [&[u8]; 2]) -> Result<()> {
        weights::restore(&mut self.modules, modules)?;
        let restored =
            optimiser(&self.recipe.training, &self.numbering).from_bytes(Bytes::from_bytes_vec(state.into()));
        self.optimiser = restored.map_err(|cause| crate::error::mistake!("the file is damaged: {cause}"))?;
        Ok(())
    }
}
