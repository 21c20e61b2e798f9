//! A recipe: a network's input, its shape, and how it is trained. `docs/models.md` explains each key.

mod limits;
mod shapes;
mod training;

use std::path::Path;

use serde::{Deserialize, Serialize};
use toml::{Table, Value};

pub use limits::check_patches;
pub use shapes::{Head, PointNetShape, Position, TransformerShape};
pub use training::*;

use super::Task;
use super::pose::Pose;
use crate::cloud::{Axis, Extra};
use crate::error::mistake;
use crate::{Error, Result, files};

/// Everything needed to train a model again.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Recipe {
    version: u32,
    pub(super) task: Task,
    pub(super) input: InputShape,
    /// A recipe has either this or the other network's section.
    pub(super) transformer: Option<TransformerShape>,
    pub(super) pointnet2: Option<PointNetShape>,
    pub(super) head: Head,
    pub(super) training: Training,
    #[serde(default)]
    pub(super) augment: Augment,
    #[serde(default)]
    pub(super) pretraining: Pretraining,
    /// Only a recipe for generated rooms has this.
    pub(super) rooms: Option<Rooms>,
}

/// The clouds and the first sampling stage that a model expects.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct InputShape {
    /// Points in a cloud.
    pub points: usize,
    /// Patches in a cloud.
    pub samples: usize,
    /// The grouper's spec.
    pub group: String,
    /// Multiplies the offsets within a patch, to bring them to about unit size.
    pub(super) offset_scale: f32,
    #[serde(default)]
    pub(super) pose: Pose,
    /// The axis that points up, if the recipe says.
    pub(super) up: Option<Axis>,
    pub(super) extra: Option<Extra>,
    /// Keeps one point in each cube of this size.
    pub(crate) voxel: Option<f32>,
    /// Cuts a larger cloud into neighbourhoods of `points`, where it would otherwise be thinned.
    #[serde(default)]
    pub(super) crop: bool,
}

impl Recipe {
    /// Reads and checks a recipe file, after `changes` such as `training.seed=2`.
    pub fn read(path: &Path, changes: &[String]) -> Result<Self> {
        let text = files::read_text(path)?;
        Self::parse(&text, changes).map_err(|error| error.at(path.display()))
    }

    /// The clouds and the first sampling stage that it is for.
    pub fn input(&self) -> &InputShape {
        &self.input
    }

    pub(super) fn parse(text: &str, changes: &[String]) -> Result<Self> {
        // The text is parsed once without the changes, so that a mistake in it is shown with its line.
        let mut recipe: Self = toml::from_str(text).map_err(invalid)?;
        let mut table: Table = toml::from_str(text).map_err(invalid)?;
        for change in changes {
            let changed = parse_change(change).and_then(|change| {
                merge(&mut table, change);
                table.clone().try_into().map_err(invalid)
            });
            recipe = changed.map_err(|error| error.at(format_args!("--set {change}")))?;
        }
        limits::check(&recipe)?;
        Ok(recipe)
    }

    pub(super) fn to_toml(&self) -> String {
        toml::to_string(self).expect("a recipe holds only what TOML can")
    }
}

fn invalid(error: toml::de::Error) -> Error {
    mistake!("{}", error.to_string().trim_end())
}

/// A value that is not TOML is text, so that a spec needs no quotes.
fn parse_change(change: &str) -> Result<Table> {
    let (key, value) = change.split_once('=').ok_or_else(|| mistake!("write it as KEY=VALUE"))?;
    toml::from_str(change).or_else(|_| toml::from_str(&format!("{key}={}", Value::from(value.trim())))).map_err(invalid)
}

fn merge(table: &mut Table, changes: Table) {
    for (key, change) in changes {
        match (table.get_mut(&key), change) {
            (Some(Value::Table(inner)), Value::Table(changes)) => merge(inner, changes),
            (_, value) => drop(table.insert(key, value)),
        }
    }
}
