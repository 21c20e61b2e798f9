//! The position embeddings that the transformer paper compares.

use std::f64::consts::TAU;

use burn::module::{Module, Param};
use burn::nn::{Initializer, Linear, LinearConfig};
use burn::tensor::{Device, Tensor};

use super::mlp::{Mlp, Rows};
use crate::model::recipe::{Position, TransformerShape};

#[derive(Module, Debug)]
pub enum PositionEmbedding {
    Fourier(Fourier),
    Learnt(Learnt),
}

/// Sines and cosines of random projections, which training leaves as they are (Tancik et al., 2020).
#[derive(Module, Debug)]
pub struct Fourier {
    frequencies: Param<Tensor<2>>,
    width: usize,
}

/// An MLP of each key. The global form joins the key to a summary of all the keys that it is given.
#[derive(Module, Debug)]
pub struct Learnt {
    summarise: Option<Mlp>,
    hidden: Mlp,
    output: Linear,
}

impl PositionEmbedding {
    pub fn new(kind: Position, shape: &TransformerShape, device: &Device) -> Option<Self> {
        let (width, narrow) = (shape.width, shape.position_width);
        let learnt = |summarise, hidden| {
            Self::Learnt(Learnt { summarise, hidden, output: LinearConfig::new(width, width).init(device) })
        };
        match kind {
            Position::None => None,
            Position::Fourier => {
                // About one cycle in a unit of length.
                let frequencies = Initializer::Normal { mean: 0.0, std: TAU }.init([3, width.div_ceil(2)], device);
                Some(Self::Fourier(Fourier { frequencies, width }))
            }
            Position::Mlp => Some(learnt(None, Mlp::new(3, &[narrow, width], device))),
            Position::Global => {
                let summarise = Mlp::new(3, &[narrow, narrow, width], device);
                Some(learnt(Some(summarise), Mlp::new(width + 3, &[width, width], device)))
            }
        }
    }

    /// `keys` has `per_cloud` rows for each cloud.
    pub fn forward(&self, keys: Tensor<2>, per_cloud: usize) -> Tensor<2> {
        match self {
            Self::Fourier(Fourier { frequencies, width }) => {
                let phases = keys.matmul(frequencies.val().set_require_grad(false));
                Tensor::cat(vec![phases.clone().sin(), phases.cos()], 1).narrow(1, 0, *width)
            }
            Self::Learnt(Learnt { summarise, hidden, output }) => output.forward(match summarise {
                Some(summarise) => hidden.forward(Rows::after(summarise.pooled(keys.clone(), per_cloud), keys)),
                None => hidden.forward(keys),
            }),
        }
    }
}
