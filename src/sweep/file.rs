//! What a sweep file asks for.

use std::path::{Path, PathBuf};

use super::declare::{KeyFacts, key_table};
use super::options::PointOptions;
use super::settings::SweepSettings;
use super::{Objective, WorkKind, template};
use crate::document::{Entry, entries};
use crate::error::{mistake, require, unknown};
use crate::machine::Config;
use crate::{Result, files};

/// One of the [`PointOptions`], a parameter such as `sampler.m`, a variable such as `args.n`, or a machine key.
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
    pub kind: WorkKind,
    pub settings: SweepSettings,
    pub knobs: Vec<Knob>,
}

impl Sweep {
    pub fn read(path: &Path) -> Result<Self> {
        let mut sweep = Self { path: path.into(), text: files::read_text(path)?, ..Self::default() };
        let entries = entries(&sweep.text, &path.display().to_string())?;
        entries.iter().try_for_each(|entry| sweep.take(entry))?;
        let kind = WorkKind::KEYS.into_iter().find(|(key, _)| sweep.knob(key).is_some());
        (_, sweep.kind) = kind.ok_or_else(|| {
            mistake!(
                "{}: name a sampler, as in sampler = \"fps\", or a `program` or `traces`, or a list of them under [axes]",
                path.display()
            )
        })?;
        entries
            .iter()
            .chain(sweep.knobs.iter().map(|knob| &knob.entry))
            .try_for_each(|entry| sweep.check_kind(entry))?;
        sweep.check_placeholders()?;
        sweep.rival_keys()?;
        if sweep.settings.objectives.is_empty() {
            let quality = if sweep.settings.is_scored() { Objective::Accuracy } else { Objective::Coverage };
            sweep.settings.objectives = vec![Objective::Latency, Objective::Area];
            sweep.settings.objectives.extend((sweep.kind == WorkKind::Sampler).then_some(quality));
        }
        Ok(sweep)
    }

    /// Every key but the machine's, in Markdown.
    pub fn key_tables() -> String {
        format!(
            "These keys take one value at the top, or a list under `[axes]`.\n\n{}\n\
             These hold for the whole sweep, and go above `[axes]`.\n\n{}",
            key_table(PointOptions::KEYS, &PointOptions::default()),
            key_table(SweepSettings::KEYS, &SweepSettings::default())
        )
    }

    /// The knobs that tell one job from another in a sweep of programs or traces.
    pub(super) fn job_knobs(&self) -> Vec<usize> {
        let rivals = self.rival_keys().expect("the file was checked");
        (0..self.knobs.len()).filter(|knob| names_job(&self.knobs[*knob].entry.key) && !rivals.contains(knob)).collect()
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

    /// The folder that a program starts in, and the others that it can read.
    pub(super) fn folders(&self) -> Vec<PathBuf> {
        let own = Some(self.beside("")).filter(|folder| folder != Path::new("")).unwrap_or(".".into());
        [own].into_iter().chain(self.settings.dir.iter().map(|name| self.beside(name))).collect()
    }

    fn take(&mut self, entry: &Entry) -> Result<()> {
        if !self.settings.read(&entry.key, entry)? {
            return self.add_knob(entry.clone());
        }
        for (key, value) in std::mem::take(&mut self.settings.set) {
            self.add_knob(Entry { key, values: vec![value], is_list: false, place: entry.place.clone() })?;
        }
        Ok(())
    }

    fn add_knob(&mut self, mut entry: Entry) -> Result<()> {
        // `--sampler` repeats, so a list of them is an axis anywhere.
        let is_axis = entry.key.starts_with("axes.") || entry.key == "sampler" && entry.is_list;
        entry.key = entry.key.trim_start_matches("axes.").trim_start_matches("set.").into();
        if !is_axis {
            join_list(&mut entry);
        }
        let Entry { key, place, .. } = &entry;
        let names = |keys: &'static [KeyFacts]| keys.iter().map(|key| key.name);
        require!(
            names(SweepSettings::KEYS).all(|name| name != key),
            "{place}: {key} cannot be an axis; move it above [axes]"
        );
        let machine_keys = Config::keys();
        let mut known: Vec<&str> = names(PointOptions::KEYS).collect();
        known.extend(machine_keys.iter().map(String::as_str));
        if PointOptions::parameter(key).is_none() && !template::is_variable(key) && !known.contains(&key.as_str()) {
            require!(!key.starts_with("env."), "{place}: write a variable as in env = \"OMP_NUM_THREADS={{threads}}\"");
            known.extend(names(SweepSettings::KEYS).chain(["axes"]).map(|name| name as &str));
            return Err(unknown("key", key, known).at(place));
        }
        require!(is_axis || !entry.is_list, "{place}: {key} has a list; move it under [axes]");
        require!(!entry.values.is_empty(), "{place}: {key} has no values");
        if let Some(first) = self.knob(key) {
            return Err(mistake!("{place}: {key} is set twice, first in {}", self.knobs[first].entry.place));
        }
        self.knobs.push(Knob { entry, is_axis });
        Ok(())
    }

    /// Refuses what only another kind of sweep has.
    fn check_kind(&self, entry: &Entry) -> Result<()> {
        let Entry { key, place, .. } = entry;
        let (name, kind) = (PointOptions::parameter(key).map_or(key.as_str(), |(spec, _)| spec), self.kind.plural());
        if let Some(facts) = PointOptions::KEYS.iter().chain(SweepSettings::KEYS).find(|facts| facts.name == name) {
            require!(
                facts.kinds.is_empty() || facts.kinds.contains(&self.kind),
                "{place}: {key} is for {}, and this sweep times {kind}",
                facts.scope()
            );
        }
        let is_quality = |objective| matches!(objective, &Objective::Accuracy | &Objective::Coverage);
        require!(
            key != "objectives" || self.kind == WorkKind::Sampler || !self.settings.objectives.iter().any(is_quality),
            "{place}: {kind} have no accuracy or coverage; the objectives are latency, energy and area"
        );
        Ok(())
    }

    /// Each placeholder needs values, and each variable a placeholder.
    fn check_placeholders(&self) -> Result<()> {
        let entries = || self.knobs.iter().map(|knob| &knob.entry);
        let settings: Vec<_> = entries().map(|entry| (entry.key.as_str(), "")).collect();
        let mut used = Vec::new();
        for entry in entries().filter(|entry| PointOptions::TEMPLATES.contains(&entry.key.as_str())) {
            used.extend(entry.each(|text| template::used_by(text, &settings))?.concat());
        }
        for (knob, Entry { key, place, .. }) in entries().enumerate() {
            require!(
                !template::is_variable(key) || used.contains(&knob),
                "{place}: nothing uses {key}; give it a place, as in args = \"{{{}}}\"",
                template::placeholder_of(key)
            );
        }
        Ok(())
    }

    /// The knobs that `compete` names.
    fn rival_keys(&self) -> Result<Vec<usize>> {
        let find = |name: &str| {
            let key = name.to_lowercase().replace('-', "_");
            let choices = self.knobs.iter().map(|knob| knob.entry.key.as_str()).filter(|key| names_job(key));
            self.knob(&key).ok_or_else(|| unknown("key", name, choices))
        };
        self.settings.compete.as_ref().map_or(Ok(Vec::new()), |entry| entry.each(find))
    }
}

fn names_job(key: &str) -> bool {
    PointOptions::TEMPLATES.contains(&key) || template::is_variable(key)
}

/// Above `[axes]`, a list of arguments, variables or traces is one value.
fn join_list(entry: &mut Entry) {
    let joined = match entry.key.as_str() {
        "args" | "env" if entry.is_list => shlex::try_join(entry.values.iter().map(String::as_str)).ok(),
        "traces" if entry.is_list => Some(entry.values.join(";")),
        _ => None,
    };
    if let Some(joined) = joined {
        (entry.values, entry.is_list) = (vec![joined], false);
    }
}
