//! The last layers of every network.

use burn::module::Module;
use burn::nn::{Dropout, DropoutConfig, Linear, LinearConfig};
use burn::tensor::{Device, Tensor};

use super::mlp::Mlp;
use crate::model::recipe::Head;

#[derive(Module, Debug)]
pub struct Classifier {
    hidden: Mlp,
    dropout: Dropout,
    output: Linear,
}

impl Classifier {
    pub fn new(inputs: usize, head: &Head, classes: usize, device: &Device) -> Self {
        Self {
            hidden: Mlp::new(inputs, &[head.width], device),
            dropout: DropoutConfig::new(head.dropout).init(),
            output: LinearConfig::new(head.width, classes).init(device),
        }
    }

    pub fn forward(&self, features: Tensor<2>) -> Tensor<2> {
        self.output.forward(self.dropout.forward(self.hidden.forward(features)))
    }
}
