//! Weights files: safetensors, with the recipe, the classes and a checksum in the metadata.

use std::{borrow::Cow, fmt::Display, hash::Hasher, path::Path};

use burn::module::Module;
use burn_store::{ModuleSnapshot, SafetensorsStore};
use safetensors::SafeTensors;
use serde::{Deserialize, Serialize};
use twox_hash::XxHash64;

use super::pose::Pose;
use super::{Backend, Classes, Model, Recipe};
use crate::cloud::Axis;
use crate::error::{mistake, require, unknown};
use crate::{Error, Result};

macro_rules! embed {
    ($($name:literal),*) => { &[$(($name, include_bytes!(concat!("../../weights/", $name, ".safetensors")))),*] };
}

const EMBEDDED: &[(&str, &[u8])] =
    embed!("transformer-rooms", "pointnet2-rooms", "transformer-modelnet40", "pointnet2-modelnet40", "pointnet2-parts");

/// The metadata is one entry of JSON, as several entries would be written in a random order.
const KEY: &str = "tilesim";
const VERSION: u32 = 1;
const MOST_BYTES: u64 = 1 << 30;

#[derive(Deserialize, Serialize)]
struct Label {
    version: u32,
    recipe: String,
    classes: Classes,
    checksum: String,
}

impl Model {
    /// The name of the model that `report` uses.
    pub const DEFAULT: &str = EMBEDDED[0].0;

    /// The names of the embedded models.
    pub fn embedded() -> impl Iterator<Item = &'static str> {
        EMBEDDED.iter().map(|&(name, _)| name)
    }

    /// An embedded model by name, or a file that `train` wrote.
    pub fn load(name: &str, backend: Backend) -> Result<Self> {
        let path = Path::new(name);
        let bytes = match EMBEDDED.iter().find(|(embedded, _)| embedded.eq_ignore_ascii_case(name)) {
            Some(&(_, bytes)) => Cow::from(bytes),
            None if path.extension().is_none() && !path.exists() => {
                return Err(unknown("model", name, Self::embedded()));
            }
            None => {
                let size = path.metadata().map_err(|cause| Error::reading(path, cause))?.len();
                require!(size <= MOST_BYTES, "{name}: a weights file may hold 1 GiB at most");
                std::fs::read(path).map_err(|cause| Error::reading(path, cause))?.into()
            }
        };
        let mut model = Self::from_bytes(&bytes, backend).map_err(|error| error.at(name))?;
        model.is_embedded = matches!(bytes, Cow::Borrowed(_));
        // The embedded files do not record it, and all that depend on it were trained with z up.
        if model.is_embedded && model.input().pose != Pose::Principal {
            model.recipe.input.up.get_or_insert(Axis::Z);
        }
        Ok(model)
    }

    fn from_bytes(bytes: &[u8], backend: Backend) -> Result<Self> {
        let (label, _) = split(bytes)?;
        let label = label
            .ok_or_else(|| mistake!("these weights are for another network: `tilesim train` did not write them"))?;
        let label: serde_json::Value = serde_json::from_str(&label).map_err(damaged)?;
        let version = &label["version"];
        require!(*version == VERSION, "this tilesim reads weights of version {VERSION}, not {version}");
        let Label { recipe, classes, checksum: stated, .. } = serde_json::from_value(label).map_err(damaged)?;
        require!(checksum(&recipe, &classes, bytes)? == stated, "the file is damaged: its checksum does not match");

        let recipe = Recipe::parse(&recipe, &[]).map_err(|error| error.at("its recipe"))?;
        let mut model = Self::untrained(recipe, classes, backend);
        restore(&mut model.network, bytes)?;
        Ok(model)
    }

    /// The weights file's contents.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let label = Label {
            version: VERSION,
            recipe: self.recipe.to_toml(),
            classes: self.classes.clone(),
            checksum: self.checksum_with(&self.recipe)?,
        };
        encode(&self.network, serde_json::json!(label).to_string())
    }

    /// A hash of its weights, recipe and classes. The up axis is left out, as it shows in the clouds that it turns.
    pub fn checksum(&self) -> Result<String> {
        let mut recipe = self.recipe.clone();
        recipe.input.up = None;
        self.checksum_with(&recipe)
    }

    fn checksum_with(&self, recipe: &Recipe) -> Result<String> {
        checksum(&recipe.to_toml(), &self.classes, &encode(&self.network, String::new())?)
    }
}

fn checksum(recipe: &str, classes: &Classes, file: &[u8]) -> Result<String> {
    let mut hasher = XxHash64::default();
    hasher.write(serde_json::json!([recipe, classes]).to_string().as_bytes());
    hasher.write(split(file)?.1);
    Ok(format!("{:016x}", hasher.finish()))
}

/// A file's label, and the bytes of its tensors.
fn split(file: &[u8]) -> Result<(Option<String>, &[u8])> {
    let (_, header) = SafeTensors::read_metadata(file)
        .map_err(|cause| mistake!("the file is damaged, or not a safetensors file: {cause}"))?;
    let label = header.metadata().as_ref().and_then(|entries| entries.get(KEY)).cloned();
    Ok((label, &file[file.len() - header.data_len()..]))
}

fn damaged(cause: impl Display) -> Error {
    mistake!("the file is damaged: {cause}")
}

pub(super) fn encode(module: &impl Module, label: String) -> Result<Vec<u8>> {
    let mut store = SafetensorsStore::from_bytes(None).clear_metadata().metadata(KEY, label);
    let bytes = module.save_into(&mut store).and_then(|()| store.get_bytes());
    bytes.map_err(|cause| Error::Failure(format!("cannot encode the weights: {cause}")))
}

pub(super) fn restore(module: &mut impl Module, bytes: &[u8]) -> Result<()> {
    let loaded = module.load_from(&mut SafetensorsStore::from_bytes(Some(bytes.into())));
    loaded
        .map(drop)
        .map_err(|_| mistake!("the file is damaged, or for another network: its tensors do not fit its recipe"))
}
