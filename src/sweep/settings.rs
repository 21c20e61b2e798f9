//! The keys that hold for a sweep as a whole.

use super::Objective;
use super::declare::keys;
use crate::Result;
use crate::cloud::{Axis, Order};
use crate::document::{Entry, at_least_one, whole};
use crate::error::{choose, mistake, require};
use crate::process::Limits;
use crate::study::limits;

keys! {
    /// Paths are as the file writes them.
    pub struct SweepSettings(&Entry) {
        #[serde(skip)]
        objectives: Vec<Objective> = Vec::new(), [], objectives,
            "Any of `latency`, `energy` and `area`, and for samplers `accuracy` and `coverage`. The default is latency and \
             area, and for samplers accuracy with a model or else coverage";
        max_seconds: Option<f64> = None, [], |entry| one(entry, amount),
            "A constraint on latency. A point that breaks one keeps its row, and stays off the front";
        max_area_mm2: Option<f64> = None, [], |entry| one(entry, amount), "The same for area";
        max_accuracy_loss: Option<f64> = None, [Sampler], |entry| one(entry, share),
            "The same for accuracy, against `fps` at the same sizes, order and grouper. 0.01 is one point";
        set: Vec<(String, String)> = Vec::new(), [], |entry| entry.each(assignment),
            "Machine keys as `--set` takes them: `[\"l1.ways=2\"]`";
        random: Option<usize> = None, [], |entry| one(entry, at_least_one),
            "Draws this many points from the grid. A larger number keeps the points of a smaller one";
        random_seed: u64 = 0, [], |entry| entry.one(whole), "Drives that draw";
        #[serde(skip)]
        sensor_order: Vec<Order> = Vec::new(), [Sampler], |entry| entry.each(str::parse),
            "The order, or orders, that the sensor delivers. A row in any other order but `stored` stays off the front, \
             since its sort was not timed";
        frames: Option<usize> = None, [Sampler], |entry| one(entry, at_least_one),
            "Takes at most this many frames of a folder, evenly spaced by name";
        floats_per_point: Option<usize> = None, [Sampler], |entry| one(entry, whole), "For raw `.bin` files";
        model: Option<String> = None, [Sampler], |entry| one(entry, text), "The network that scores the samplers, as in `eval`";
        dataset: Option<String> = None, [Sampler], |entry| one(entry, text), "The folder of its test clouds";
        #[serde(skip)]
        up: Option<Axis> = None, [Sampler], |entry| one(entry, |name| choose("axis", name, &Axis::NAMES)),
            "The data set's up axis";
        limit: Option<usize> = None, [Sampler], |entry| one(entry, at_least_one), "The most test clouds";
        seeds: usize = 3, [Sampler], |entry| entry.one(at_least_one), "The seeds that a score is the mean over";
        #[serde(skip)]
        compete: Option<Entry> = None, [Program, Traces], |entry| Ok(Some(entry.clone())),
            "The keys whose values are ways to do one job, and so share a front: `[\"program\", \"args.tile\"]`";
        no_check: bool = false, [Sampler, Program], |entry| entry.one(|flag| choose("value", flag, &[("true", true), ("false", false)])),
            "With `true`, your own code may read stale data, as with `--no-check`";
        dir: Vec<String> = Vec::new(), [Program], |entry| entry.each(text),
            "Folders that a program can read, beside the sweep file's";
        max_memory: Option<u64> = None, [Program], |entry| one(entry, limits::bytes),
            "The memory that each point may touch, as in `exec`";
        max_output: Option<u64> = None, [Program], |entry| one(entry, limits::bytes),
            "The same for the bytes that it writes";
        max_instructions: Option<u64> = None, [Program], |entry| one(entry, limits::instructions),
            "The same for the instructions that it runs";
        radix: Option<u32> = None, [Traces], |entry| one(entry, |radix| choose("radix", radix, &[("10", 10), ("16", 16)])),
            "Of the addresses, 10 or 16, for a trace that does not show it";
        title: Option<String> = None, [], |entry| one(entry, text), "The page's title";
        #[serde(skip)]
        show: Option<Entry> = None, [], |entry| Ok(Some(entry.clone())), "The columns for the terminal";
        version: u32 = 1, [], |entry| entry.one(version), "Of the file's format";
    }
}

impl SweepSettings {
    /// On the worst latency, the area and the loss of accuracy.
    pub fn constraints(&self) -> [(&'static str, Option<f64>); 3] {
        [
            ("max_seconds", self.max_seconds),
            ("max_area_mm2", self.max_area_mm2),
            ("max_accuracy_loss", self.max_accuracy_loss),
        ]
    }

    /// Whether it asks for task accuracy in any way.
    pub fn is_scored(&self) -> bool {
        self.model.is_some() || self.dataset.is_some() || self.needs_score()
    }

    /// Whether an objective or a constraint is on accuracy.
    pub fn needs_score(&self) -> bool {
        self.max_accuracy_loss.is_some() || self.objectives.contains(&Objective::Accuracy)
    }

    pub fn limits(&self) -> Limits {
        Limits::with(self.max_memory, self.max_output, self.max_instructions)
    }
}

fn one<T>(entry: &Entry, parse: fn(&str) -> Result<T>) -> Result<Option<T>> {
    entry.one(parse).map(Some)
}

fn text(text: &str) -> Result<String> {
    Ok(text.into())
}

fn objectives(entry: &Entry) -> Result<Vec<Objective>> {
    let named = entry.each(|name| choose("objective", name, &Objective::NAMES))?;
    Ok(named.into_iter().collect::<indexmap::IndexSet<_>>().into_iter().collect())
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

fn version(text: &str) -> Result<u32> {
    require!(text == "1", "this tilesim reads sweep files of version 1, not {text}");
    Ok(1)
}
