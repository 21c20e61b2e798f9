//! The options of one `tilesim run`, as a point of a sweep sets them.

use crate::cloud::Order;
use crate::document::whole;
use crate::error::require;
use crate::kernels::{Registry, Stage};
use crate::machine::Config;
use crate::program::Mode;
use crate::{Result, Spec};

#[derive(Clone)]
pub struct Options {
    pub hw: String,
    /// Each as `KEY=VALUE`.
    pub changes: Vec<String>,
    /// As the sweep file names it.
    pub cloud: String,
    /// Without it, all.
    pub points: Option<usize>,
    pub order: Order,
    pub sampler: String,
    /// By level.
    pub samples: Vec<usize>,
    pub groups: Vec<String>,
    group_mode: Option<Mode>,
    pub seed: Option<u64>,
    /// Without it, all.
    pub gpes: Option<usize>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            hw: Config::DEFAULT.into(),
            changes: Vec::new(),
            cloud: "room".into(),
            points: None,
            order: Order::default(),
            sampler: "fps".into(),
            samples: vec![512],
            groups: Vec::new(),
            group_mode: None,
            seed: None,
            gpes: None,
        }
    }
}

impl Options {
    pub const KEYS: [&str; 10] =
        ["hw", "cloud", "points", "order", "sampler", "samples", "group", "group_mode", "seed", "gpes"];

    /// The spec and the parameter that a key such as `sampler.m` names.
    pub fn parameter(key: &str) -> Option<(&str, &str)> {
        key.split_once('.').filter(|(spec, _)| ["sampler", "group"].contains(spec))
    }

    /// A spec must be set before its parameters.
    pub fn set(&mut self, key: &str, value: &str) -> Result<()> {
        let unless = |word: &str| (!value.eq_ignore_ascii_case(word)).then_some(value);
        match (key, Self::parameter(key)) {
            ("hw", _) => self.hw = value.into(),
            ("cloud", _) => self.cloud = value.into(),
            ("points", _) => self.points = unless("all").map(whole).transpose()?,
            ("order", _) => self.order = value.parse()?,
            ("sampler", _) => self.sampler = value.into(),
            ("samples", _) => self.samples = value.split(',').map(whole).collect::<Result<_>>()?,
            ("group", _) => {
                self.groups = unless("none").iter().flat_map(|all| all.split(';')).map(Into::into).collect()
            }
            ("group_mode", _) => self.group_mode = unless("none").map(str::parse).transpose()?,
            ("seed", _) => self.seed = unless("none").map(whole).transpose()?,
            ("gpes", _) => self.gpes = unless("all").map(whole).transpose()?,
            (_, Some(("sampler", name))) => add_parameter(&mut self.sampler, name, value),
            (_, Some((_, name))) => {
                require!(!self.groups.is_empty(), "there is no grouper to take it; set `group` too");
                add_parameter(&mut self.groups[0], name, value);
            }
            _ => self.changes.push(format!("{key}={value}")),
        }
        Ok(())
    }

    pub fn stage(&self, registry: &Registry) -> Result<Stage> {
        Ok(Stage {
            seed: self.seed,
            group_mode: self.group_mode(),
            ..registry.stage(&self.sampler, &self.samples, &self.groups)?
        })
    }

    /// It means nothing to a point without a grouper.
    fn group_mode(&self) -> Option<Mode> {
        self.group_mode.filter(|_| !self.groups.is_empty())
    }

    /// The levels' samples, as `--samples` takes them.
    pub fn samples_text(&self) -> String {
        self.samples.iter().map(usize::to_string).collect::<Vec<_>>().join(",")
    }

    /// The names and values of the options of `run`, but for the cloud's.
    pub fn arguments(&self) -> Vec<(&'static str, String)> {
        let mut arguments = vec![("hw", self.hw.clone())];
        arguments.extend(self.changes.iter().map(|change| ("set", change.clone())));
        arguments.extend(self.gpes.map(|gpes| ("gpes", gpes.to_string())));
        arguments.extend(self.points.map(|points| ("points", points.to_string())));
        arguments.extend((self.order != Order::default()).then(|| ("order", self.order.to_string())));
        arguments.extend([("sampler", self.sampler.clone()), ("samples", self.samples_text())]);
        arguments.extend(self.groups.iter().map(|group| ("group", group.clone())));
        arguments.extend(self.group_mode().map(|mode| ("group-mode", mode.to_string())));
        arguments.extend(self.seed.map(|seed| ("seed", seed.to_string())));
        arguments
    }
}

fn add_parameter(spec: &mut String, name: &str, value: &str) {
    let separator = if Spec::name_and_parameters(spec).1.is_empty() && !spec.ends_with(':') { ':' } else { ',' };
    spec.push_str(&format!("{separator}{name}={value}"));
}
