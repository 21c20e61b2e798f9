//! Layers of `key = value` from presets, files and `--set`, each value with the place that it came from.

use std::path::{Path, PathBuf};

use super::keys::MachineKey;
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
pub struct Override {
    pub key: String,
    pub value: String,
    pub place: String,
    pub origin: Origin,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Origin {
    Preset,
    File,
    CommandLine,
}

/// The keys that were set. All others have their defaults.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Overrides {
    known: Vec<&'static str>,
    /// The most recently set last.
    all: Vec<Override>,
    /// Those that were read.
    pub files: Vec<PathBuf>,
}

impl Overrides {
    /// `name` is a preset or a file, which may set `keys`.
    pub fn load(name: &str, keys: &'static [MachineKey]) -> Result<Self> {
        let mut overrides = Self { known: keys.iter().map(|key| key.name.as_str()).collect(), ..Self::default() };
        overrides.apply(name, Path::new(""), MOST_LAYERS)?;
        Ok(overrides)
    }

    fn apply(&mut self, name: &str, folder: &Path, layers_left: usize) -> Result<()> {
        let path: PathBuf = folder.join(name);
        let mut layer = match PRESETS.iter().find(|(preset, _)| preset.eq_ignore_ascii_case(name)) {
            Some((preset, text)) => MachineFile::parse(text, &format!("preset {preset}"), Origin::Preset)?,
            None if path.extension().is_none() && !path.exists() => {
                return Err(unknown("preset", name, PRESETS.iter().map(|&(preset, _)| preset)));
            }
            None => {
                self.files.push(path.clone());
                MachineFile::parse(&files::read_text(&path)?, &path.display().to_string(), Origin::File)?
            }
        };
        let folder = path.parent().unwrap_or(folder);
        for setting in
            layer.settings.iter_mut().filter(|setting| setting.key == "memory.model" && is_file(&setting.value))
        {
            setting.value = folder.join(&setting.value).display().to_string();
        }
        if let Some(Override { value, place, .. }) = layer.extends {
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
        self.replace(Override {
            key: key.trim().to_lowercase(),
            value: value.trim().trim_matches(['"', '\'']).into(),
            place,
            origin: Origin::CommandLine,
        })
    }

    fn replace(&mut self, setting: Override) -> Result<()> {
        if !self.known.contains(&setting.key.as_str()) {
            return Err(unknown("key", &setting.key, self.known.iter().copied()).at(setting.place));
        }
        self.all.push(setting);
        Ok(())
    }

    pub fn value(&self, key: &str) -> Option<&str> {
        self.latest(&[key]).map(|setting| setting.value.as_str())
    }

    /// Blames keys that do not fit together on the one that was set last.
    pub fn blame(&self, keys: &[&str], error: Error) -> Error {
        error.at(self.place(keys))
    }

    /// Where the last of `keys` was set.
    pub fn place(&self, keys: &[&str]) -> &str {
        self.latest(keys).map_or("the default machine", |setting| &setting.place)
    }

    pub fn latest(&self, keys: &[&str]) -> Option<&Override> {
        self.all.iter().rfind(|setting| keys.contains(&setting.key.as_str()))
    }

    /// As they were, had `key` not been set the last time.
    pub fn without_latest(&self, key: &str) -> Self {
        let mut earlier = self.clone();
        if let Some(latest) = self.all.iter().rposition(|setting| setting.key == key) {
            earlier.all.remove(latest);
        }
        earlier
    }
}

/// One TOML text.
struct MachineFile {
    extends: Option<Override>,
    settings: Vec<Override>,
}

impl MachineFile {
    fn parse(text: &str, name: &str, origin: Origin) -> Result<Self> {
        let setting = |entry: Entry| {
            let value = entry.one(|value| Ok(value.to_string()))?;
            Ok(Override { key: entry.key, value, place: entry.place, origin })
        };
        let mut settings: Vec<Override> = entries(text, name)?.into_iter().map(setting).collect::<Result<_>>()?;
        require!(!settings.is_empty(), "{name}: it is empty; set a key, or write extends = \"{}\"", PRESETS[0].0);

        let mut take = |key| settings.iter().position(|setting| setting.key == key).map(|found| settings.remove(found));
        if let Some(Override { value, place, .. }) = take("version") {
            require!(value == "1", "{place}: this tilesim reads machine files of version 1, not {value}");
        }
        let extends = take("extends");
        if let Some(Override { place, .. }) = settings.iter().find(|setting| setting.key.ends_with(".extends")) {
            return Err(mistake!("{place}: `extends` belongs at the top of the file, above any [table]"));
        }
        Ok(Self { extends, settings })
    }
}
