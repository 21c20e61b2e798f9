//! The optimiser, and the schedule of its learning rate.

use std::f64::consts::PI;

use burn::module::{ModuleMapper, Param, ParamGroup, ParamId};
use burn::optim::decay::WeightDecayConfig;
use burn::optim::grad_clipping::GradientClippingConfig;
use burn::optim::{AdamWConfig, AdjustLrFn, ModuleOptimizer, MuonConfig};
use burn::tensor::Tensor;

use crate::model::recipe::{Optimiser, Training};

/// The share of a phase's steps over which the learning rate rises.
const WARM_UP: f64 = 0.05;
/// A matrix with fewer rows or columns takes coordinates or gives a few scores, and is left to AdamW.
const NARROWEST_FOR_MUON: usize = 16;

/// The optimiser knows parameters by their ids, which burn draws at random. Numbered, they are the same in every run.
#[derive(Default)]
pub struct Numbering {
    count: u64,
    matrices: Vec<ParamId>,
}

impl ModuleMapper for Numbering {
    fn map_float<const D: usize>(&mut self, param: Param<Tensor<D>>) -> Param<Tensor<D>> {
        self.count += 1;
        let (id, (_, value, mapper)) = (ParamId::from(self.count), param.consume());
        if D == 2 && value.dims().iter().all(|&side| side >= NARROWEST_FOR_MUON) {
            self.matrices.push(id);
        }
        Param::from_mapped_value(id, value, mapper)
    }
}

pub fn optimiser(plan: &Training, parameters: &Numbering) -> ModuleOptimizer {
    let (decay, clipping) = (plan.weight_decay as f32, GradientClippingConfig::Norm(plan.gradient_clip as f32));
    let adam = AdamWConfig::new().with_epsilon(1e-8).with_weight_decay(decay).with_grad_clipping(Some(clipping)).init();
    if plan.optimiser == Optimiser::AdamW {
        return adam;
    }
    let muon = MuonConfig::new()
        .with_adjust_lr_fn(AdjustLrFn::MatchRmsAdamW)
        .with_weight_decay(Some(WeightDecayConfig::new(decay)));
    adam.with_group(ParamGroup::from_ids(parameters.matrices.clone()), muon.build(), None)
}

/// The share of the peak learning rate: a linear rise, then half a cosine down to nothing.
pub fn schedule(step: usize, steps: usize) -> f64 {
    let done = (step as f64 - 0.5) / steps as f64;
    if done < WARM_UP { done / WARM_UP } else { (1.0 + libm::cos(PI * (done - WARM_UP) / (1.0 - WARM_UP))) / 2.0 }
}
