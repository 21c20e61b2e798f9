//! The sections of a recipe that give a network's shape. A list of widths has one for each layer.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct TransformerShape {
    /// Of a token.
    pub width: usize,
    pub layers: usize,
    pub heads: usize,
    pub feed_forward: usize,
    #[serde(default)]
    pub dropout: f64,
    /// The patch embedding's layers before the last, which has `width`.
    pub patch_widths: Vec<usize>,
    pub position: Position,
    /// Of the hidden layers that see a key's coordinates alone.
    pub position_width: usize,
    #[serde(default)]
    pub position_in_every_layer: bool,
}

/// How a token learns where its patch is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Position {
    None,
    Fourier,
    Mlp,
    Global,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct PointNetShape {
    /// Of the first level, whose sampling stage is the recipe's `input`.
    pub widths: Vec<usize>,
    /// Whether the first level sees where its points are, beside their offsets.
    #[serde(default)]
    pub sees_positions: bool,
    pub deeper: Vec<LevelShape>,
    /// Of the level that pools the whole cloud.
    pub global_widths: Vec<usize>,
    /// For segmentation: one list for each level, from the deepest to the first.
    #[serde(default)]
    pub up_widths: Vec<Vec<usize>>,
}

/// Samples the keys of the level before it, always by FPS.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct LevelShape {
    pub samples: usize,
    pub group: String,
    pub offset_scale: f32,
    pub widths: Vec<usize>,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Head {
    pub width: usize,
    /// For segmentation: the keys that a point's features are blended from.
    #[serde(default = "three")]
    pub neighbours: usize,
    /// Before the last layer.
    #[serde(default)]
    pub dropout: f64,
}

fn three() -> usize {
    3
}
