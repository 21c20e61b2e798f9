//! The sections of a recipe that say how to train.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields, default)]
pub struct Training {
    pub seed: u64,
    pub steps: usize,
    /// Clouds in a step.
    pub batch: usize,
    pub optimiser: Optimiser,
    pub learning_rate: f64,
    pub weight_decay: f64,
    /// The largest norm that a tensor's gradient may have.
    pub gradient_clip: f64,
    pub label_smoothing: f64,
    /// The fewest and the most points drawn from a cloud, in place of `input.points`.
    pub points: Option<[usize; 2]>,
    /// For segmentation: the points of each cloud that the loss is taken on.
    pub loss_points: usize,
    /// From 0, which draws those points evenly, to 1, which draws each class equally often.
    pub balance: f64,
    pub validate_every: usize,
    /// Of the training clouds, held out where the data set has no validation split.
    pub validation_share: f64,
}

impl Default for Training {
    fn default() -> Self {
        Self {
            seed: 1,
            steps: 5000,
            batch: 8,
            optimiser: Optimiser::AdamW,
            learning_rate: 0.003,
            weight_decay: 0.05,
            gradient_clip: 1.0,
            label_smoothing: 0.0,
            points: None,
            loss_points: 512,
            balance: 0.0,
            validate_every: 1000,
            validation_share: 0.05,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Optimiser {
    AdamW,
    /// Muon (Jordan et al., 2024) for the matrices, and AdamW for the rest.
    Muon,
}

/// Random changes to a training cloud. Each number is the largest change, either way.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(deny_unknown_fields, default)]
pub struct Augment {
    /// Whether x, y and z are each mirrored half of the time.
    pub mirror: [bool; 3],
    /// A share of each axis's length.
    pub scale: f32,
    /// In degrees, about z.
    pub spin: f32,
    /// In degrees, about a random axis.
    pub turn: f32,
    pub shift: f32,
}

/// Masked autoencoding, before the task's own training.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields, default)]
pub struct Pretraining {
    pub steps: usize,
    pub learning_rate: f64,
    /// With `kept` and `masked`, the ratio in which the patches are shared out.
    pub dropped: usize,
    pub kept: usize,
    pub masked: usize,
}

impl Default for Pretraining {
    fn default() -> Self {
        Self { steps: 0, learning_rate: 0.001, dropped: 2, kept: 1, masked: 1 }
    }
}

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Rooms {
    /// Of the training rooms, scanned by the stepping LiDAR. The spinning one scans the rest.
    pub stepping_share: f64,
    /// How many rooms each validation scores.
    pub validation: usize,
}
