//! From a sweep file to its points, and the distinct simulations and scores that they need.

use std::collections::{BTreeMap, HashMap};
use std::{ops::Range, path::PathBuf};

use rayon::prelude::*;

use super::chip::Chip;
use super::frames::{self, CloudFrame};
use super::grid::{Choice, PointGrid};
use super::inputs::InputFiles;
use super::options::PointOptions;
use super::programs::CheckedReads;
use super::store::{TaskKey, TaskResult};
use super::{Sweep, WorkKind};
use crate::cloud::Order;
use crate::document::whole;
use crate::error::{mistake, require};
use crate::kernels::{Registry, Stage};
use crate::machine::Config;
use crate::progress::Tally;
use crate::study::{EvalSettings, Judge};
use crate::{Progress, Result, Spec};

/// The most points times frames of one sweep.
const MOST_SIMULATIONS: usize = 2_000_000;

/// Everything that a sweep has to do. Making it reads every input, and writes nothing.
pub struct SweepPlan {
    pub sweep: Sweep,
    /// Of the whole grid, which may be more than were drawn.
    pub grid_size: f64,
    pub(super) points: Vec<DesignPoint>,
    pub(super) frames: Vec<CloudFrame>,
    machine_files: Vec<PathBuf>,
    pub(super) judge: Option<Judge>,
    pub(super) files: InputFiles,
    pub(super) checked_reads: CheckedReads,
    /// Each with the number of a point that needs it, and for a sampler that of its frame.
    pub(super) simulations: BTreeMap<TaskKey, (usize, Option<usize>)>,
    pub(super) scorings: BTreeMap<TaskKey, Scoring>,
}

pub struct DesignPoint {
    pub choice: Choice,
    pub options: PointOptions,
    /// Empty for a program or traces.
    pub frames: Range<usize>,
    pub design: TaskResult<Design>,
}

/// A point that can exist, as far as can be told without running it.
pub struct Design {
    pub chip: Chip,
    /// For a sampler.
    pub stage: Option<Stage>,
    /// Of the build, the machine and the work, but not of the cloud.
    key: TaskKey,
    /// Of its score and of exact FPS's, or why it has none.
    pub scores: TaskResult<[TaskKey; 2]>,
}

/// One score to find.
pub struct Scoring {
    pub stage: Stage,
    pub points: usize,
    pub order: Order,
}

impl SweepPlan {
    pub fn new(sweep: Sweep, registry: &Registry, progress: &dyn Progress) -> Result<Self> {
        let grid = PointGrid::new(&sweep, registry)?;
        let choices = grid.choices()?;
        let files_of = |hw: &str| Ok(Config::load(&sweep.file_or_name(hw), &[""; 0])?.files().to_vec());
        let machine_files = sweep.knob("hw").map(|hw| sweep.knobs[hw].entry.each(files_of)).transpose()?;
        let machine_files = machine_files.unwrap_or_default().concat();
        let (frames, clouds) = read_clouds(&sweep, &choices, progress)?;
        let judge = sweep.settings.is_scored().then(|| open_judge(&sweep, &frames, progress)).transpose()?;
        let mut defaults = PointOptions::default();
        if let Some(own) = judge.as_ref().map(Judge::sizes) {
            // A cloud that the file names is the job to be timed, whatever size the model was trained for.
            defaults.points = sweep.knob("cloud").is_none().then(|| own.points.min(largest(&frames)));
            (defaults.samples, defaults.group) = (vec![own.samples], vec![own.group]);
        }

        let options = |choice| {
            let mut options = grid.options(choice, &defaults)?;
            options.hw = sweep.file_or_name(&options.hw);
            options.sampler = sweep.spec_beside(&options.sampler);
            for change in &mut options.changes {
                if let Some(model) = change.strip_prefix("memory.model=") {
                    *change = format!("memory.model={}", sweep.file_or_name(model));
                }
            }
            Ok(options)
        };
        let options: Vec<PointOptions> = choices.iter().map(options).collect::<Result<_>>()?;
        let files = InputFiles::read(&sweep, &options)?;
        let (chips, build) = (Chip::of_each(&options), TaskKey::of_build()?);
        let point = |(choice, options, chip): (Choice, PointOptions, TaskResult<Chip>)| {
            let range = clouds.get(&options.cloud).cloned().unwrap_or_default();
            let design = |chip: Chip| {
                let (gpes, all) = (options.gpes.unwrap_or(chip.gpes), chip.gpes);
                require!((1..=all).contains(&gpes), "cannot use {gpes} GPEs: the machine has {all}");
                let (stage, work) = match sweep.kind {
                    WorkKind::Sampler => sampling_work(&options, &frames[range.clone()], registry)?,
                    _ => (None, files.work(&sweep, &options, &chip)?),
                };
                let key = TaskKey::of(&(build, chip.key, gpes, work, sweep.settings.no_check));
                Ok(Design { chip, stage, key, scores: Err("the sweep names no model".into()) })
            };
            let design = chip.and_then(|chip| design(chip).map_err(|error| error.to_string()));
            DesignPoint { choice, options, frames: range, design }
        };
        let points: Vec<DesignPoint> = (choices, options, chips).into_par_iter().map(point).collect();
        if let (Err(reason), true) = (&points[0].design, points.iter().all(|point| point.design.is_err())) {
            return Err(mistake!("{}: no point can exist. The first: {reason}", sweep.path.display()));
        }

        let mut plan = Self {
            grid_size: grid.size(),
            sweep,
            points,
            frames,
            machine_files,
            judge,
            files,
            checked_reads: CheckedReads::default(),
            simulations: BTreeMap::new(),
            scorings: BTreeMap::new(),
        };
        plan.list_simulations();
        plan.list_scorings(registry, build)?;
        Ok(plan)
    }

    /// All points, and those that are already known to be impossible.
    pub fn count_points(&self) -> (usize, usize) {
        (self.points.len(), self.points.iter().filter(|point| point.design.is_err()).count())
    }

    /// The sweep file, and the files that it names.
    pub fn inputs(&self) -> Vec<&PathBuf> {
        let clouds = self.frames.iter().filter_map(|frame| frame.source.file());
        [&self.sweep.path].into_iter().chain(&self.machine_files).chain(clouds).chain(self.files.paths()).collect()
    }

    /// Whether a cloud is a folder of several frames.
    pub fn has_frames(&self) -> bool {
        self.points.iter().any(|point| point.frames.len() > 1)
    }

    /// Whether cycles fail to tell latency, because the machines run at different clocks.
    pub fn has_several_clocks(&self) -> bool {
        let mut clocks = self.points.iter().flat_map(|point| &point.design).map(|design| design.chip.clock_mhz);
        clocks.next().is_some_and(|first| clocks.any(|clock| clock != first))
    }

    /// A sampler needs one for each frame, a program or traces one, and a point that cannot exist none.
    pub(super) fn simulations_of(&self, point: &DesignPoint) -> Vec<(TaskKey, Option<usize>)> {
        let on_frame = |key: TaskKey, frame: usize| (TaskKey::of(&(key, self.frames[frame].fingerprint)), Some(frame));
        match &point.design {
            Err(_) => Vec::new(),
            Ok(design) if point.frames.is_empty() => vec![(design.key, None)],
            Ok(design) => point.frames.clone().map(|frame| on_frame(design.key, frame)).collect(),
        }
    }

    fn list_simulations(&mut self) {
        for (number, point) in self.points.iter().enumerate() {
            for (key, frame) in self.simulations_of(point) {
                self.simulations.entry(key).or_insert((number, frame));
            }
        }
    }

    /// A score does not depend on the machine or on the timed cloud, so most points share theirs.
    fn list_scorings(&mut self, registry: &Registry, build: TaskKey) -> Result<()> {
        let Some(judge) = &self.judge else { return Ok(()) };
        let (test, fps) =
            (TaskKey::of(&(build, judge.fingerprint(), self.sweep.settings.seeds)), registry.sampler("fps")?);
        for DesignPoint { options, frames, design, .. } in &mut self.points {
            let Ok(Design { stage: Some(own), scores, .. }) = design else { continue };
            let points = options.points.unwrap_or(largest(&self.frames[frames.clone()]));
            *scores = if own.grouper.is_none() {
                Err("the model needs a grouper".into())
            } else {
                Ok([own.sampler.clone(), fps.clone()].map(|sampler| {
                    let stage = Stage { sampler, seed: None, group_mode: None, ..own.clone() };
                    let key = TaskKey::of(&(test, describe(&stage), points, options.order.to_string()));
                    self.scorings.entry(key).or_insert_with(|| Scoring { stage, points, order: options.order.clone() });
                    key
                }))
            };
        }
        Ok(())
    }
}

/// A sampler's stage, and a key of its work on any cloud.
fn sampling_work(
    options: &PointOptions,
    frames: &[CloudFrame],
    registry: &Registry,
) -> Result<(Option<Stage>, TaskKey)> {
    let stage = options.sampling().stage(registry)?;
    let fewest = frames.iter().map(|frame| frame.size).min().unwrap_or(0);
    let points = options.points.unwrap_or(fewest);
    require!((1..=fewest).contains(&points), "cannot thin to {points} points: the cloud has {fewest}");
    require!((1..=points).contains(&stage.samples), "cannot pick {} of {points} points", stage.samples);
    let key = TaskKey::of(&(describe(&stage), options.points, options.order.to_string()));
    Ok((Some(stage), key))
}

/// Every field of a stage, as text.
fn describe(Stage { sampler, grouper, samples, seed, deeper, group_mode }: &Stage) -> String {
    let deeper = deeper.iter().map(|level| (level.samples, &level.grouper));
    let levels = [(*samples, grouper)].into_iter().chain(deeper);
    let levels: Vec<_> =
        levels.map(|(samples, grouper)| (samples, grouper.as_ref().map(ToString::to_string))).collect();
    // A compiled sampler goes by its bytes, so that it is run again when it is rebuilt, and not when it is moved.
    let spec = sampler.to_string();
    let sampler =
        sampler.fingerprint().map_or(spec.clone(), |hash| format!("{hash}:{}", Spec::name_and_parameters(&spec).1));
    format!("{sampler} {levels:?} {seed:?} {group_mode:?}")
}

/// The frames of all clouds that were chosen, and which of them each name stands for.
type Clouds = (Vec<CloudFrame>, HashMap<String, Range<usize>>);

fn read_clouds(sweep: &Sweep, choices: &[Choice], progress: &dyn Progress) -> Result<Clouds> {
    if sweep.kind != WorkKind::Sampler {
        return Ok(Clouds::default());
    }
    let (knob, usual) = (sweep.knob("cloud"), PointOptions::default().cloud);
    let (mut sources, mut clouds, mut simulations) = (Vec::new(), HashMap::new(), 0);
    for choice in choices {
        let entry = knob.map(|knob| (&sweep.knobs[knob].entry, choice[knob].unwrap_or(0)));
        let name = entry.map_or(&usual, |(entry, value)| &entry.values[value]);
        if !clouds.contains_key(name) {
            let first = sources.len();
            let found = frames::sources(sweep, name);
            sources.extend(found.map_err(|error| error.at(entry.map_or(name, |(entry, _)| &entry.place)))?);
            clouds.insert(name.clone(), first..sources.len());
        }
        simulations += clouds[name].len();
        require!(
            simulations <= MOST_SIMULATIONS,
            "{}: points times frames are past the limit of {MOST_SIMULATIONS}; take fewer, as with frames = 20",
            sweep.path.display()
        );
    }
    let tally = Tally::new(progress, "reading clouds", sources.len());
    Ok((CloudFrame::read_all(sources, || tally.step())?, clouds))
}

fn largest(frames: &[CloudFrame]) -> usize {
    frames.iter().map(|frame| frame.size).max().unwrap_or(0)
}

fn open_judge(sweep: &Sweep, frames: &[CloudFrame], progress: &dyn Progress) -> Result<Judge> {
    let points = match sweep.knob("points").map(|knob| &sweep.knobs[knob].entry.values) {
        Some(sizes) => sizes.iter().map(|size| whole(size).unwrap_or(largest(frames))).max(),
        None => sweep.knob("cloud").map(|_| largest(frames)),
    };
    let model = sweep.settings.model.as_ref().map(|name| sweep.file_or_name(name));
    let dataset = sweep.settings.dataset.as_ref().map(|name| sweep.beside(name));
    let evaluation = EvalSettings {
        model: model.as_deref(),
        dataset: dataset.as_deref(),
        up: sweep.settings.up,
        limit: sweep.settings.limit,
        points,
        ..EvalSettings::default()
    };
    Judge::open(&evaluation, progress).map_err(|error| error.at(sweep.path.display()))
}
