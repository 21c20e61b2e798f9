//! A recipe: a network's shape, its input, and how it is trained. `weights/transformer-rooms.toml` explains each key.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::rooms;
use crate::error::{mistake, require};
use crate::{Result, files};

/// Everything needed to train a model again.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Recipe {
    version: u32,
    pub(super) input: Input,
    pub(super) network: Network,
    pub(super) training: Training,
}

/// The sampling stage that a model expects.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Input {
    /// Points in a cloud.
    pub points: usize,
    /// Patches in a cloud.
    pub samples: usize,
    /// The grouper's spec.
    pub group: String,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Network {
    pub width: usize,
    pub layers: usize,
    pub heads: usize,
    pub feed_forward: usize,
    pub head_width: usize,
    pub head_neighbours: usize,
    pub dropout: f64,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Training {
    pub seed: u64,
    pub steps: usize,
    pub batch: usize,
    pub learning_rate: f64,
    pub weight_decay: f64,
    pub loss_points: usize,
    pub stepping_share: f64,
    pub validate_every: usize,
    pub validation_rooms: usize,
}

impl Recipe {
    /// Reads and checks a recipe file.
    pub fn read(path: &Path) -> Result<Self> {
        Self::parse(&files::read_text(path)?).map_err(|error| error.at(path.display()))
    }

    pub(super) fn parse(text: &str) -> Result<Self> {
        let recipe: Self = toml::from_str(text).map_err(|error| mistake!("{}", error.to_string().trim_end()))?;
        let Self { version, input, network, training } = &recipe;
        require!(*version == 1, "this tilesim reads recipes of version 1, not {version}");
        let counts = [
            ("input.points", input.points, 2, rooms::POINTS),
            ("input.samples", input.samples, 2, input.points.min(super::example::MOST_PATCHES)),
            ("network.width", network.width, 4, 1024),
            ("network.layers", network.layers, 1, 48),
            ("network.heads", network.heads, 1, network.width),
            ("network.feed_forward", network.feed_forward, 1, 4096),
            ("network.head_width", network.head_width, 1, 1024),
            ("network.head_neighbours", network.head_neighbours, 1, 64),
            ("training.steps", training.steps, 1, 100_000_000),
            ("training.batch", training.batch, 1, 256),
            ("training.loss_points", training.loss_points, 2, rooms::POINTS),
            ("training.validate_every", training.validate_every, 1, 100_000_000),
            ("training.validation_rooms", training.validation_rooms, 1, rooms::MOST_ROOMS),
        ];
        for (key, value, least, most) in counts {
            require!((least..=most).contains(&value), "{key} must be from {least} to {most}, not {value}");
        }
        let shares = [
            ("network.dropout", network.dropout),
            ("training.learning_rate", training.learning_rate),
            ("training.weight_decay", training.weight_decay),
            ("training.stepping_share", training.stepping_share),
        ];
        for (key, value) in shares {
            require!((0.0..=1.0).contains(&value), "{key} must be from 0 to 1, not {value}");
        }
        require!(network.width % network.heads == 0, "network.heads must divide network.width, {}", network.width);
        Ok(recipe)
    }
}
