//! The keys that may differ between the points of a sweep. They are the options of `run`, `exec` and `replay`.

use super::declare::keys;
use super::template;
use crate::cloud::Order;
use crate::document::whole;
use crate::error::{mistake, require};
use crate::machine::Config;
use crate::program::Mode;
use crate::study::SamplingJob;
use crate::{Result, Spec};

keys! {
    /// One point's values. The paths of clouds, programs and their inputs are as the sweep file writes them.
    pub struct PointOptions(&str) {
        hw: String = Config::DEFAULT.into(), [], text, "A machine: a preset's name or a file";
        gpes: Option<usize> = None, [Sampler, Program], |value| unless("all", value, whole),
            "Uses the first so many GPEs, or `\"all\"`";
        sampler: String = String::new(), [Sampler], text, "A sampler's spec, which may start with the path of [your own](own-kernel.md)";
        cloud: String = "room".into(), [Sampler], text, "A file, a generated room, or a folder of frames";
        points: Option<usize> = None, [Sampler], |value| unless("all", value, whole),
            "Thins the cloud to so many points, or keeps `\"all\"`";
        #[serde(serialize_with = "as_text")]
        order: Order = Order::default(), [Sampler], |value| value.parse(), "The order of the points, as in `run`";
        samples: Vec<usize> = SamplingJob::default().samples, [Sampler], |value| value.split(',').map(whole).collect(),
            "The points to pick, or `\"512,128\"` for several levels";
        group: Vec<String> = Vec::new(), [Sampler],
            |value| Ok(unless("none", value, semicolons)?.unwrap_or_default()),
            "A grouper's spec, `\"none\"`, or a spec for each level with `;` between them";
        group_mode: Option<String> = None, [Sampler],
            |value| unless("none", value, |mode| Ok(mode.parse::<Mode>()?.to_string())),
            "The mode that L1 changes to for grouping, or `\"none\"`";
        seed: Option<u64> = None, [Sampler], |value| unless("none", value, whole),
            "Drives the sampler's random choices, or `\"none\"`";
        program: String = String::new(), [Program], text, "A static RISC-V Linux program";
        args: Vec<String> = Vec::new(), [Program], words, "Its arguments, quoted as for a shell";
        env: Vec<String> = Vec::new(), [Program], variables, "Its environment, as in `\"A=1 B=2\"`";
        stdin: Option<String> = None, [Program], |value| unless("none", value, text),
            "The file that it reads as standard input, or `\"none\"`";
        traces: Vec<String> = Vec::new(), [Traces], semicolons,
            "A trace as `replay` takes it, or one for each GPE with `;` between them";
    }
    {
        /// To the machine, each as `KEY=VALUE`.
        changes: Vec<String>,
    }
}

impl PointOptions {
    /// The keys whose values may hold placeholders, such as `{n}`.
    pub const TEMPLATES: [&str; 5] = ["program", "args", "env", "stdin", "traces"];

    /// The spec and the parameter that a key such as `sampler.m` names.
    pub fn parameter(key: &str) -> Option<(&str, &str)> {
        key.split_once('.').filter(|(spec, _)| ["sampler", "group"].contains(spec))
    }

    /// A spec must be set before its parameters.
    pub fn set(&mut self, key: &str, value: &str) -> Result<()> {
        match Self::parameter(key) {
            Some(("sampler", name)) => add_parameter(&mut self.sampler, name, value),
            Some((_, name)) => {
                require!(!self.group.is_empty(), "there is no grouper to take it; set `group` too");
                add_parameter(&mut self.group[0], name, value);
            }
            None if template::is_variable(key) || self.read(key, value)? => {}
            None => self.changes.push(format!("{key}={value}")),
        }
        Ok(())
    }

    /// Puts the values of the point's `settings` in place of its placeholders.
    pub fn fill(&mut self, settings: &[(&str, &str)]) -> Result<()> {
        for words in [&mut self.args, &mut self.env, &mut self.traces] {
            *words = template::fill_words(words, settings)?;
        }
        for path in self.stdin.iter_mut().chain([&mut self.program]) {
            *path = template::fill(path, settings)?;
        }
        Ok(())
    }

    /// Its sampling stage, on the default cloud.
    pub fn sampling(&self) -> SamplingJob {
        SamplingJob {
            points: self.points,
            order: self.order.to_string(),
            sampler: self.sampler.clone(),
            samples: self.samples.clone(),
            group: self.group.clone(),
            // It means nothing to a point without a grouper.
            group_mode: self.group_mode.clone().filter(|_| !self.group.is_empty()),
            seed: self.seed,
            ..SamplingJob::default()
        }
    }

    /// The program and its standard input, or the traces.
    pub fn files(&self) -> impl Iterator<Item = &String> {
        Some(&self.program).filter(|program| !program.is_empty()).into_iter().chain(&self.stdin).chain(&self.traces)
    }

    /// The levels' samples, as `--samples` takes them.
    pub fn samples_text(&self) -> String {
        self.samples.iter().map(usize::to_string).collect::<Vec<_>>().join(",")
    }
}

fn add_parameter(spec: &mut String, name: &str, value: &str) {
    let separator = if Spec::name_and_parameters(spec).1.is_empty() && !spec.ends_with(':') { ':' } else { ',' };
    spec.push_str(&format!("{separator}{name}={value}"));
}

fn text(value: &str) -> Result<String> {
    Ok(value.into())
}

/// Nothing if `value` is `word`.
fn unless<T>(word: &str, value: &str, parse: fn(&str) -> Result<T>) -> Result<Option<T>> {
    (!value.eq_ignore_ascii_case(word)).then(|| parse(value)).transpose()
}

fn semicolons(value: &str) -> Result<Vec<String>> {
    Ok(value.split(';').map(|part| part.trim().into()).collect())
}

fn words(value: &str) -> Result<Vec<String>> {
    let words = shlex::split(value).ok_or_else(|| mistake!("`{value}` has a quote that is not closed"))?;
    require!(
        !value.split_whitespace().any(|word| ["<", ">", ">>", "|"].contains(&word) && words.iter().any(|w| w == word)),
        "no shell runs `{value}`; name its input with `stdin`, and find its output in the results"
    );
    Ok(words)
}

fn variables(value: &str) -> Result<Vec<String>> {
    let variables = words(value)?;
    require!(variables.iter().all(|variable| variable.contains('=')), "write each variable of `{value}` as NAME=VALUE");
    Ok(variables)
}

fn as_text<S: serde::Serializer>(order: &Order, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(order)
}
