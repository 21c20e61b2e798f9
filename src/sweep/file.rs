//! What a sweep file asks for.

use std::path::{Path, PathBuf};

use super::Objective;
use super::options::Options;
use crate::cloud::{Axis, Order};
use crate::document::{Entry, at_least_one, entries, whole};
use crate::error::{choose, mistake, require, unknown};
use crate::machine::Config;
use crate::{Result, files};

/// The keys that hold for a sweep as a whole.
const OWN_KEYS: [&str; 18] = [
    "version",
    "title",
    "set",
    "objectives",
    "max_seconds",
    "max_area_mm2",
    "max_accuracy_loss",
    "sensor_order",
    "random",
    "random_seed",
    "frames",
    "floats_per_point",
    "model",
    "dataset",
    "up",
    "limit",
    "seeds",
    "show",
];

/// An option of `run`, a parameter such as `sampler.m`, or a machine key.
pub struct Knob {
    pub entry: Entry,
    /// Otherwise it has one value, and no column of its own.
    pub is_axis: bool,
}

/// A sweep file, read and checked key by key.
#[derive(Default)]
pub struct Sweep {
    pub path: PathBuf,
    pub text: String,
    pub title: Option<String>,
    pub knobs: Vec<Knob>,
    pub objectives: Vec<Objective>,
    pub max_seconds: Option<f64>,
    pub max_area_mm2: Option<f64>,
    pub max_accuracy_loss: Option<f64>,
    /// Orders that cost nothing, because the sensor delivers them.
    pub sensor_orders: Vec<Order>,
    /// How many points to draw from the grid.
    pub random: Option<usize>,
    pub random_seed: u64,
    /// The most frames to take from a folder.
    pub frames: Option<usize>,
    pub floats_per_point: Option<usize>,
    pub model: Option<String>,
    pub dataset: Option<PathBuf>,
    /// The data set's up axis.
    pub up: Option<Axis>,
    /// The most test clouds.
    pub limit: Option<usize>,
    pub seeds: Option<usize>,
    /// The columns for the terminal.
    pub show: Option<Entry>,
}

impl Sweep {
    pub fn read(path: &Path) -> Result<Self> {
        let mut sweep = Self { path: path.into(), text: files::read_text(path)?, ..Self::default() };
        entries(&sweep.text, &path.display().to_string())?.into_iter().try_for_each(|entry| sweep.take(entry))?;
        require!(
            sweep.knob("sampler").is_some(),
            "{}: name a sampler, as in sampler = \"fps\", or a list of them under [axes]",
            path.display()
        );
        if sweep.objectives.is_empty() {
            let quality = if sweep.is_scored() { Objective::Accuracy } else { Objective::Coverage };
            sweep.objectives = vec![Objective::Latency, Objective::Area, quality];
        }
        Ok(sweep)
    }

    /// Whether it asks for task accuracy in any way.
    pub fn is_scored(&self) -> bool {
        self.model.is_some()
            || self.dataset.is_some()
            || self.max_accuracy_loss.is_some()
            || self.objectives.contains(&Objective::Accuracy)
    }

    /// On the worst latency, the area and the loss of accuracy.
    pub fn constraints(&self) -> [(&'static str, Option<f64>); 3] {
        [
            ("max_seconds", self.max_seconds),
            ("max_area_mm2", self.max_area_mm2),
            ("max_accuracy_loss", self.max_accuracy_loss),
        ]
    }

    pub fn axes(&self) -> impl Iterator<Item = &Entry> {
        self.knobs.iter().filter(|knob| knob.is_axis).map(|knob| &knob.entry)
    }

    pub(super) fn knob(&self, key: &str) -> Option<usize> {
        self.knobs.iter().position(|knob| knob.entry.key == key)
    }

    /// Paths start from the file's folder, so that it means the same wherever it is run.
    pub(super) fn beside(&self, name: &str) -> PathBuf {
        self.path.with_file_name("").join(name)
    }

    /// For a name that is either a file, which has an ending or a folder, or something embedded.
    pub(super) fn file_or_name(&self, name: &str) -> String {
        let is_file = name.contains(['.', '/', '\\']);
        if is_file { self.beside(name).display().to_string() } else { name.into() }
    }

    /// The same for a spec, whose name may be that of a compiled sampler.
    pub(super) fn spec_beside(&self, spec: &str) -> String {
        match crate::Spec::name_and_parameters(spec) {
            (name, "") => self.file_or_name(name),
            (name, parameters) => format!("{}:{parameters}", self.file_or_name(name)),
        }
    }

    fn take(&mut self, entry: Entry) -> Result<()> {
        let text = |text: &str| Ok(text.to_string());
        match entry.key.as_str() {
            "version" => entry.one(|version| {
                require!(version == "1", "this tilesim reads sweep files of version 1, not {version}");
                Ok(())
            })?,
            "title" => self.title = Some(entry.one(text)?),
            "objectives" => {
                for objective in entry.each(|name| choose("objective", name, &Objective::NAMES))? {
                    self.objectives.extend((!self.objectives.contains(&objective)).then_some(objective));
                }
            }
            "max_seconds" => self.max_seconds = Some(entry.one(amount)?),
            "max_area_mm2" => self.max_area_mm2 = Some(entry.one(amount)?),
            "max_accuracy_loss" => self.max_accuracy_loss = Some(entry.one(share)?),
            "sensor_order" => self.sensor_orders = entry.each(str::parse)?,
            "random" => self.random = Some(entry.one(at_least_one)?),
            "random_seed" => self.random_seed = entry.one(whole)?,
            "frames" => self.frames = Some(entry.one(at_least_one)?),
            "floats_per_point" => self.floats_per_point = Some(entry.one(whole)?),
            "model" => self.model = Some(self.file_or_name(&entry.one(text)?)),
            "dataset" => self.dataset = Some(self.beside(&entry.one(text)?)),
            "up" => self.up = Some(entry.one(|name| choose("axis", name, &Axis::NAMES))?),
            "limit" => self.limit = Some(entry.one(at_least_one)?),
            "seeds" => self.seeds = Some(entry.one(at_least_one)?),
            "show" => self.show = Some(entry),
            "set" => {
                for (key, value) in entry.each(assignment)? {
                    self.add_knob(Entry { key, values: vec![value], is_list: false, place: entry.place.clone() })?;
                }
            }
            _ => self.add_knob(entry)?,
        }
        Ok(())
    }

    fn add_knob(&mut self, mut entry: Entry) -> Result<()> {
        // `--sampler` repeats, so a list of them is an axis anywhere.
        let is_axis = entry.key.starts_with("axes.") || entry.key == "sampler" && entry.is_list;
        entry.key = entry.key.trim_start_matches("axes.").trim_start_matches("set.").into();
        let Entry { key, place, .. } = &entry;
        require!(!OWN_KEYS.contains(&key.as_str()), "{place}: {key} cannot be an axis; move it above [axes]");
        let machine_keys = Config::keys();
        let known = || Options::KEYS.into_iter().chain(machine_keys.iter().map(String::as_str));
        if Options::parameter(key).is_none() && known().all(|known| known != key) {
            return Err(unknown("key", key, known().chain(OWN_KEYS).chain(["axes"])).at(place));
        }
        require!(is_axis || !entry.is_list, "{place}: {key} has a list; move it under [axes]");
        require!(!entry.values.is_empty(), "{place}: {key} has no values");
        if let Some(first) = self.knob(key) {
            return Err(mistake!("{place}: {key} is set twice, first in {}", self.knobs[first].entry.place));
        }
        self.knobs.push(Knob { entry, is_axis });
        Ok(())
    }
}

fn amount(text: &str) -> Result<f64> {
    text.parse().ok().filter(|&amount| amount >= 0.0).ok_or_else(|| mistake!("`{text}` is not a number of 0 or more"))
}

fn share(text: &str) -> Result<f64> {
    let share = amount(text)?;
    require!(share < 1.0, "accuracy runs from 0 to 1, so write a loss of {text} points as {}", share / 100.0);
    Ok(share)
}

fn assignment(text: &str) -> Result<(String, String)> {
    let (key, value) = text.split_once('=').ok_or_else(|| mistake!("write `{text}` as KEY=VALUE"))?;
    Ok((key.trim().to_lowercase(), value.trim().into()))
}
