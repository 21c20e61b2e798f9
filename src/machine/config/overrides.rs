//! Layers of `key = value` from presets, files and `--set`, each value with the place that it came from.

use std::path::{Path, PathBuf};

use super::keys::Key;
use super::memory::is_file;
use crate::document::{Entry, entries};
use crate::error::{mistake, require, unknown};
use crate::{Error, Result, files};

macro_rules! presets {
    ($($name:literal),*) => {
        &[DEFAULT_PRESET, $(($name, include_str!(concat!("../../../hw_configs/", $name, ".toml")))),*]
    };
}

/// It changes no key. `hw_configs/transmuter.toml` is what `tilesim preset` prints for it.
const DEFAULT_PRESET: (&str, &str) =
    ("transmuter", "# The Transmuter of the AFPS paper. Every other machine starts from it.\nversion = 1");

/// Each one's name and text.
pub const PRESETS: &[(&str, &str)] = presets![
    "transmuter-hbm",
    "transmuter-ddr4",
    "gem5-minor",
    "gem5-simple",
    "private-l1",
    "private-l2",
    "private",
    "coherent",
    "scratchpad",
    "perfect-cache",
    "no-cache"
];

const MOST_LAYERS: usize = 16;

#[derive(Clone, Debug, PartialEq)]
pub struct Setting {
    pub key: String,
    pub value: String,
    pub place: String,
}

/// The keys that were set. All others have their defaults.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Overrides {
    known: Vec<&'static str>,
    /// Each key once, the most recently set last.
    all: Vec<Setting>,
    /// Those that were read.
    pub files: Vec<PathBuf>,
}

impl Overrides {
    /// `name` is a preset or a file, which may set `keys`.
    pub fn load(name: &str, keys: &'static [Key]) -> Result<Self> {
        let mut overrides = Self { known: keys.iter().map(|key| key.name.as_str()).collect(), ..Self::default() };
        overrides.apply(name, Path::new(""), MOST_LAYERS)?;
        Ok(overrides)
    }

    fn apply(&mut self, name: &str, folder: &Path, layers_left: usize) -> Result<()> {
        let path: PathBuf = folder.join(name);
        let mut layer = match PRESETS.iter().find(|(preset, _)| preset.eq_ignore_ascii_case(name)) {
            Some((preset, text)) => Layer::parse(text, &format!("preset {preset}"))?,
            None if path.extension().is_none() && !path.exists() => {
                return Err(unknown("preset", name, PRESETS.iter().map(|&(preset, _)| preset)));
            }
            None => {
                self.files.push(path.clone());
                Layer::parse(&files::read_text(&path)?, &path.display().to_string())?
            }
        };
        let folder = path.parent().unwrap_or(folder);
        for setting in
            layer.settings.iter_mut().filter(|setting| setting.key == "memory.model" && is_file(&setting.value))
        {
            setting.value = folder.join(&setting.value).display().to_string();
        }
        if let Some(Setting { value, place, .. }) = layer.extends {
            require!(layers_left > 0, "{place}: the files extend each other in a circle");
            self.apply(&value, folder, layers_left - 1)
                .map_err(|error| if layers_left == MOST_LAYERS { error.at(place) } else { error })?;
        }
        layer.settings.into_iter().try_for_each(|setting| self.replace(setting))
    }

    /// Takes one `KEY=VALUE` from the command line.
    pub fn set(&mut self, assignment: &str) -> Result<()> {
        let place = format!("--set {assignment}");
        let (key, value) = assignment.split_once('=').ok_or_else(|| mistake!("{place}: write it as KEY=VALUE"))?;
        self.replace(Setting {
            key: key.trim().to_lowercase(),
            value: value.trim().trim_matches(['"', '\'']).into(),
            place,
        })
    }

    fn replace(&mut self, setting: Setting) -> Result<()> {
        if !self.known.contains(&setting.key.as_str()) {
            return Err(unknown("key", &setting.key, self.known.iter().copied()).at(setting.place));
        }
        self.all.retain(|old| old.key != setting.key);
        self.all.push(setting);
        Ok(())
    }

    pub fn value(&self, key: &str) -> Option<&str> {
        self.all.iter().find(|setting| setting.key == key).map(|setting| setting.value.as_str())
    }

    /// Blames keys that do not fit together on the one that was set last.
    pub fn blame(&self, keys: &[&str], error: Error) -> Error {
        error.at(self.place(keys))
    }

    /// Where the last of `keys` was set.
    pub fn place(&self, keys: &[&str]) -> &str {
        let latest = self.all.iter().rfind(|setting| keys.contains(&setting.key.as_str()));
        latest.map_or("the default machine", |setting| &setting.place)
    }
}

/// One TOML text.
struct Layer {
    extends: Option<Setting>,
    settings: Vec<Setting>,
}

impl Layer {
    fn parse(text: &str, name: &str) -> Result<Self> {
        let setting = |entry: Entry| {
            let value = entry.one(|value| Ok(value.to_string()))?;
            Ok(Setting { key: entry.key, value, place: entry.place })
        };
        let mut settings: Vec<Setting> = entries(text, name)?.into_iter().map(setting).collect::<Result<_>>()?;
        require!(!settings.is_empty(), "{name}: it is empty; set a key, or write extends = \"{}\"", PRESETS[0].0);

        let mut take = |key| settings.iter().position(|setting| setting.key == key).map(|found| settings.remove(found));
        if let Some(Setting { value, place, .. }) = take("version") {
            require!(value == "1", "{place}: this tilesim reads machine files of version 1, not {value}");
        }
        let extends = take("extends");
        if let Some(Setting { place, .. }) = settings.iter().find(|setting| setting.key.ends_with(".extends")) {
            return Err(mistake!("{place}: `extends` belongs at the top of the file, above any [table]"));
        }
        Ok(Self { extends, settings })
    }
}
