//! The stack of fully connected layers that every part of a network is made of.
//!
//! A layer is a linear map, batch normalisation and ReLU. Its rows run to tens of thousands, so the time goes into
//! passes over them. The normalisation is therefore folded into the weights, and takes no pass of its own.

use burn::module::Module;
use burn::nn::{BatchNorm, BatchNormConfig, Linear, LinearConfig};
use burn::tensor::{Device, Int, Tensor, activation::relu};

use super::batch::indices;
use super::pooling::max_pool;

/// In training, a layer's mean and variance are estimated from about this many of its rows.
const ROWS_FOR_STATISTICS: usize = 1024;

#[derive(Module, Debug)]
pub struct Mlp {
    layers: Vec<DenseLayer>,
}

#[derive(Module, Debug)]
struct DenseLayer {
    linear: Linear,
    norm: BatchNorm,
}

/// Rows of input, each perhaps joined to one of a few that many share, such as the features of its key.
pub struct Rows {
    own: Tensor<2>,
    shared: Option<(Tensor<2>, Tensor<1, Int>)>,
}

impl Mlp {
    pub fn new(inputs: usize, widths: &[usize], device: &Device) -> Self {
        let layer = |(inputs, &width)| DenseLayer {
            linear: LinearConfig::new(inputs, width).with_bias(false).init(device),
            norm: BatchNormConfig::new(width).init(device),
        };
        Self { layers: [inputs].into_iter().chain(widths.iter().copied()).zip(widths).map(layer).collect() }
    }

    /// Of its output.
    pub fn width(&self) -> usize {
        self.layers[self.layers.len() - 1].norm.gamma.lazy_shape().num_elements()
    }

    pub fn forward(&self, rows: impl Into<Rows>) -> Tensor<2> {
        self.pooled(rows, 1)
    }

    /// Each channel's maximum over each `run` rows.
    pub fn pooled(&self, rows: impl Into<Rows>, run: usize) -> Tensor<2> {
        let (last, others) = self.layers.split_last().expect("recipes are checked");
        last.forward(others.iter().fold(rows.into(), |rows, layer| layer.forward(rows, 1).into()), run)
    }
}

impl DenseLayer {
    /// A bias and ReLU keep the order of values, so they can wait until pooling has left fewer.
    fn forward(&self, rows: Rows, run: usize) -> Tensor<2> {
        let (mean, variance) = self.statistics(&rows);
        let scale = self.norm.gamma.val() / variance.add_scalar(self.norm.epsilon).sqrt();
        let bias = self.norm.beta.val() - mean * scale.clone();
        relu(max_pool(rows.times(self.linear.weight.val() * scale.unsqueeze()), run) + bias.unsqueeze())
    }

    /// The mean and variance of each channel after the linear map: the batch's in training, else the running ones.
    fn statistics(&self, rows: &Rows) -> (Tensor<1>, Tensor<1>) {
        let BatchNorm { running_mean, running_var, momentum, .. } = &self.norm;
        if !rows.own.device().is_autodiff() {
            return (running_mean.value(), running_var.value());
        }
        let outputs = rows.some().times(self.linear.weight.val());
        let mean = outputs.clone().mean_dim(0);
        let deviations = outputs - mean.clone();
        let variance = (deviations.clone() * deviations).mean_dim(0);
        let [mean, variance] = [(running_mean, mean), (running_var, variance)].map(|(running, batch)| {
            let batch: Tensor<1> = batch.flatten(0, 1);
            running.update((running.value_sync() * (1.0 - momentum) + batch.clone().detach() * *momentum).detach());
            batch
        });
        (mean, variance)
    }
}

impl Rows {
    /// Row i is row `which[i]` of `shared`, followed by row i of `own`.
    pub fn joined(shared: Tensor<2>, which: Tensor<1, Int>, own: Tensor<2>) -> Self {
        Self { own, shared: Some((shared, which)) }
    }

    /// Each run of `own` follows its one row of `shared`.
    pub fn after(shared: Tensor<2>, own: Tensor<2>) -> Self {
        let (count, run) = (own.dims()[0], own.dims()[0] / shared.dims()[0]);
        let which = indices((0..count).map(|row| row / run), &own.device());
        Self::joined(shared, which, own)
    }

    /// A shared row is multiplied once, however many rows it is part of.
    fn times(self, weight: Tensor<2>) -> Tensor<2> {
        let Some((shared, which)) = self.shared else { return self.own.matmul(weight) };
        let [shared_width, own_width] = [&shared, &self.own].map(|part| part.dims()[1]);
        shared.matmul(weight.clone().narrow(0, 0, shared_width)).select(0, which)
            + self.own.matmul(weight.narrow(0, shared_width, own_width))
    }

    /// Evenly spread rows. The step is odd, so that it does not fall on the same slot of every patch.
    fn some(&self) -> Self {
        let count = self.own.dims()[0];
        let step = (count / ROWS_FOR_STATISTICS) | 1;
        if step == 1 {
            return Self { own: self.own.clone(), shared: self.shared.clone() };
        }
        let chosen = indices((0..count).step_by(step), &self.own.device());
        let shared = self.shared.clone().map(|(shared, which)| (shared, which.select(0, chosen.clone())));
        Self { own: self.own.clone().select(0, chosen), shared }
    }
}

impl From<Tensor<2>> for Rows {
    fn from(own: Tensor<2>) -> Self {
        Self { own, shared: None }
    }
}

#[cfg(all(test, feature = "train"))]
mod tests {
    use burn::tensor::{Distribution, Tolerance};

    use super::*;

    #[test]
    fn a_folded_layer_has_the_values_and_gradients_of_burns_own_steps() {
        let device = crate::model::Backend::Flex.device().autodiff();
        let [shared, own] = [[6, 3], [24, 2]].map(|shape| Tensor::<2>::random(shape, Distribution::Default, &device));
        let layer = Mlp::new(5, &[7], &device).layers.remove(0);
        let folded = layer.forward(Rows::after(shared.clone(), own.clone()), 8);

        let rows = Tensor::cat(vec![shared.select(0, indices((0..24).map(|row| row / 4), &device)), own], 1);
        let plain = relu(layer.norm.forward(layer.linear.forward(rows))).reshape([3, 8, 7]).max_dim(1).flatten(0, 1);
        let [folded, plain] = [folded, plain].map(|output| {
            let gradient = layer.linear.weight.grad(&output.clone().sum().backward()).unwrap();
            [output.into_data(), gradient.into_data()]
        });
        for (folded, plain) in folded.iter().zip(&plain) {
            folded.assert_approx_eq::<f32>(plain, Tolerance::absolute(1e-2));
        }
    }
}
