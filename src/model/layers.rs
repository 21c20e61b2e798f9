//! The stack of fully connected layers that every part of the network is made of.

use burn::module::Module;
use burn::nn::{BatchNorm, BatchNormConfig, Linear, LinearConfig};
use burn::tensor::{Device, Tensor, activation::relu};

/// Layers of a linear map, batch normalisation and ReLU, applied to each row.
#[derive(Module, Debug)]
pub struct Mlp {
    linears: Vec<Linear>,
    norms: Vec<BatchNorm>,
}

impl Mlp {
    /// `widths` has the input's width, then each layer's.
    pub fn new(widths: &[usize], device: &Device) -> Self {
        Self {
            linears: widths
                .windows(2)
                .map(|pair| LinearConfig::new(pair[0], pair[1]).with_bias(false).init(device))
                .collect(),
            norms: widths[1..].iter().map(|&width| BatchNormConfig::new(width).init(device)).collect(),
        }
    }

    pub fn forward(&self, rows: Tensor<2>) -> Tensor<2> {
        self.linears.iter().zip(&self.norms).fold(rows, |rows, (linear, norm)| relu(norm.forward(linear.forward(rows))))
    }
}

/// Each channel's maximum over each run of `run` rows.
pub fn max_pool(rows: Tensor<2>, run: usize) -> Tensor<2> {
    let [count, width] = rows.dims();
    rows.reshape([count / run, run, width]).max_dim(1).reshape([count / run, width])
}
