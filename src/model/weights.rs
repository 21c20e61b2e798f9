//! Weights files: safetensors, with the format's version and the recipe in the metadata.

use std::path::Path;

use burn_store::{ModuleSnapshot, SafetensorsStore};
use safetensors::SafeTensors;

use super::{Backend, Model, Recipe, Transformer, rooms};
use crate::error::{mistake, require, unknown};
use crate::{Error, Result};

const EMBEDDED: [(&str, &[u8]); 1] =
    [("transformer-rooms", include_bytes!("../../weights/transformer-rooms.safetensors"))];

const VERSION_KEY: &str = "tilesim_weights";
const VERSION: &str = "1";
const RECIPE_KEY: &str = "recipe";

impl Model {
    /// The name of the model that `report` uses.
    pub const DEFAULT: &str = EMBEDDED[0].0;

    /// An embedded model by name, or a file that `train` wrote.
    pub fn load(name: &str, backend: Backend) -> Result<Self> {
        let path = Path::new(name);
        let bytes = match EMBEDDED.iter().find(|(embedded, _)| embedded.eq_ignore_ascii_case(name)) {
            Some((_, bytes)) => bytes.to_vec(),
            None if path.extension().is_none() && !path.exists() => {
                return Err(unknown("model", name, EMBEDDED.map(|(name, _)| name)));
            }
            None => std::fs::read(path).map_err(|cause| Error::reading(path, cause))?,
        };
        Self::from_bytes(bytes, backend).map_err(|error| error.at(name))
    }

    fn from_bytes(bytes: Vec<u8>, backend: Backend) -> Result<Self> {
        let (_, header) = SafeTensors::read_metadata(&bytes)
            .map_err(|cause| mistake!("damaged, or not a safetensors file: {cause}"))?;
        let entry = |key| header.metadata().as_ref().and_then(|entries| entries.get(key));
        let (Some(version), Some(recipe)) = (entry(VERSION_KEY), entry(RECIPE_KEY)) else {
            return Err(mistake!("these weights are for another network: `tilesim train` did not write them"));
        };
        require!(version == VERSION, "this tilesim reads weights of version {VERSION}, not {version}");
        let recipe = Recipe::parse(recipe).map_err(|error| error.at("its recipe"))?;
        let device = backend.device();
        let mut network = Transformer::new(&recipe.network, rooms::CLASSES, &device);
        network
            .load_from(&mut SafetensorsStore::from_bytes(Some(bytes)))
            .map_err(|cause| mistake!("the weights do not fit the network that their recipe describes: {cause}"))?;
        Ok(Self { recipe, network, device })
    }

    /// Writes the weights and the recipe to `path`, in one step.
    pub fn save(&self, path: &Path) -> Result<()> {
        let failed = |cause: &dyn std::fmt::Display| Error::Failure(format!("cannot encode the weights: {cause}"));
        let recipe = toml::to_string(&self.recipe).map_err(|cause| failed(&cause))?;
        let mut store = SafetensorsStore::from_bytes(None).metadata(VERSION_KEY, VERSION).metadata(RECIPE_KEY, recipe);
        let bytes =
            self.network.save_into(&mut store).and_then(|()| store.get_bytes()).map_err(|cause| failed(&cause))?;
        crate::files::write_atomically(path, &bytes)
    }
}
