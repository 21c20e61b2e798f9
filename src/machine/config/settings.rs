//! Layers of `key = value` from presets, files and `--set`, each value with the place that it came from.

use std::path::{Path, PathBuf};

use toml::de::{DeTable, DeValue};

use crate::error::{mistake, require, unknown};
use crate::{Error, Result, files};

macro_rules! presets {
    ($($name:literal),*) => { &[$(($name, include_str!(concat!("../../../hw_configs/", $name, ".toml")))),*] };
}

/// The first lists every key, and lies under all other layers.
pub const PRESETS: &[(&str, &str)] = presets![
    "transmuter",
    "gem5-minor",
    "gem5-simple",
    "private-l1",
    "private-l2",
    "private",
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

/// Every key once, the most recently set last.
#[derive(Clone, Debug, PartialEq)]
pub struct Settings(Vec<Setting>);

impl Settings {
    /// `name` is a preset or a file.
    pub fn load(name: &str) -> Result<Self> {
        let (base, text) = PRESETS[0];
        let mut settings = Self(Layer::parse(text, &format!("preset {base}"))?.settings);
        settings.apply(name, Path::new(""), MOST_LAYERS)?;
        Ok(settings)
    }

    fn apply(&mut self, name: &str, folder: &Path, layers_left: usize) -> Result<()> {
        let path: PathBuf = folder.join(name);
        let layer = match PRESETS.iter().find(|(preset, _)| preset.eq_ignore_ascii_case(name)) {
            Some((preset, text)) => Layer::parse(text, &format!("preset {preset}"))?,
            None if path.extension().is_none() && !path.exists() => {
                return Err(unknown("preset", name, PRESETS.iter().map(|&(preset, _)| preset)));
            }
            None => Layer::parse(&files::read_text(&path)?, &path.display().to_string())?,
        };
        if let Some(Setting { value, place, .. }) = layer.extends {
            require!(layers_left > 0, "{place}: the files extend each other in a circle");
            let folder = path.parent().unwrap_or(folder);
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
        let Some(old) = self.0.iter().position(|old| old.key == setting.key) else {
            return Err(unknown("key", &setting.key, self.0.iter().map(|known| known.key.as_str())).at(setting.place));
        };
        self.0.remove(old);
        self.0.push(setting);
        Ok(())
    }

    /// Reads `key` through `parse`, whose error gets the place and the key.
    pub fn get<T>(&self, key: &str, parse: impl FnOnce(&str) -> Result<T>) -> Result<T> {
        let setting = self.latest(&[key]);
        parse(&setting.value).map_err(|error| error.at(key).at(&setting.place))
    }

    /// Blames keys that do not fit together on the one that was set last.
    pub fn blame(&self, keys: &[&str], error: Error) -> Error {
        error.at(&self.latest(keys).place)
    }

    pub fn latest(&self, keys: &[&str]) -> &Setting {
        self.0.iter().rfind(|setting| keys.contains(&setting.key.as_str())).expect("the first preset lists every key")
    }
}

/// One TOML text.
struct Layer {
    extends: Option<Setting>,
    settings: Vec<Setting>,
}

impl Layer {
    fn parse(text: &str, name: &str) -> Result<Self> {
        let place =
            |offset: usize| format!("{name}, line {}", text.as_bytes()[..offset].split(|&byte| byte == b'\n').count());
        let table = DeTable::parse(text).map_err(|error| {
            let hint =
                if error.message().contains("number") { " (a size with a unit needs quotes: \"4KiB\")" } else { "" };
            mistake!("{}: not valid TOML: {}{hint}", place(error.span().map_or(0, |span| span.start)), error.message())
        })?;
        let mut settings = Vec::new();
        flatten(table.get_ref(), "", &place, &mut settings)?;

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

fn flatten(table: &DeTable, prefix: &str, place: &dyn Fn(usize) -> String, settings: &mut Vec<Setting>) -> Result<()> {
    const MOST_KEYS: usize = 1000;
    for (name, value) in table {
        let (key, here) = (format!("{prefix}{}", name.get_ref().to_lowercase()), place(name.span().start));
        let value = match value.get_ref() {
            DeValue::Table(inner) => {
                flatten(inner, &format!("{key}."), place, settings)?;
                continue;
            }
            DeValue::String(text) => text.trim().to_string(),
            DeValue::Integer(number) => i128::from_str_radix(number.as_str(), number.radix())
                .map_or_else(|_| number.to_string(), |number| number.to_string()),
            DeValue::Float(number) => number.as_str().into(),
            DeValue::Boolean(flag) => flag.to_string(),
            other => return Err(mistake!("{here}: {key} takes one number or word, not this {}", other.type_str())),
        };
        require!(settings.iter().all(|setting| setting.key != key), "{here}: {key} is set twice");
        require!(settings.len() < MOST_KEYS, "{here}: a machine has far fewer keys than this");
        settings.push(Setting { key, value, place: here });
    }
    Ok(())
}
