//! A finished sweep: a row for each point, judged against the constraints and the other rows.

use std::collections::HashMap;

use indexmap::IndexMap;
use rayon::prelude::*;

use super::chip::Chip;
use super::cost::Accuracy;
use super::options::PointOptions;
use super::plan::{Design, DesignPoint};
use super::store::{Stored, TaskResult};
use super::{Cost, Loss, Objective, ProgramRecord, ResultStore, Sweep, SweepPlan, WorkKind, Workload, pareto};
use crate::cloud::{Order, Source};
use crate::machine::Config;
use crate::study::Job;

pub struct SweepResults<'a> {
    pub sweep: &'a Sweep,
    pub grid_size: f64,
    /// The model's name, where there are scores.
    pub model: Option<&'a str>,
    pub rows: Vec<SweepRow<'a>>,
}

pub struct SweepRow<'a> {
    /// Its value on each axis, as the file writes it. Empty for a parameter that does not apply.
    pub cells: Vec<&'a str>,
    pub options: &'a PointOptions,
    /// What reproduces it. For a folder of frames, that is the job on the slowest.
    pub job: Job,
    /// The cloud of that job, for a sampler.
    pub source: Option<&'a Source>,
    /// Those that the sampler gets from `source`.
    pub points: usize,
    pub frames: usize,
    /// For a program that started.
    pub program: Option<ProgramRecord>,
    /// Nothing for a point that failed or cannot exist.
    pub measured: Option<Measured<'a>>,
    pub status: Status,
    /// Why it has its status, and what else a reader must know.
    pub notes: Vec<String>,
    pub is_on_front: bool,
}

pub struct Measured<'a> {
    pub chip: &'a Chip,
    pub workload: Workload<'a>,
    pub cost: Cost,
    /// With what it loses against exact FPS.
    pub accuracy: Option<(Accuracy, Loss)>,
}

/// Only a row that is `Ok` can be on the front.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Ok,
    /// It breaks a constraint.
    Over,
    /// Its cloud was reordered for free.
    Reordered,
    /// It lacks an energy or an area that an objective or a constraint needs.
    Unestimated,
    /// It lacks a score that an objective or a constraint needs.
    Unscored,
    /// Its loss of accuracy is within the noise of the constraint.
    Unsettled,
    Impossible,
    /// Its program faulted or exited with an error, or its traces could not be replayed.
    Failed,
}

impl SweepPlan {
    /// Nothing while the store lacks a task.
    pub fn results(&self, store: &ResultStore) -> Option<SweepResults<'_>> {
        let scores = self.scorings.keys().map(|&key| Some((key, store.get::<Accuracy>(key)?.outcome)));
        let scores: HashMap<_, _> = scores.collect::<Option<_>>()?;
        let accuracy = |design: &Design| {
            let [own, exact] = design.scores.clone()?.map(|key| scores[&key].clone());
            let (own, judge) = (own?, self.judge.as_ref().expect("only a sweep with a judge has scores"));
            let loss = Loss::new(&own, &exact?, judge.test_size(), self.sweep.settings.seeds);
            Ok((own, loss))
        };
        let rows = self.points.par_iter().map(|point| self.row(point, store, &accuracy));
        let mut rows: Vec<SweepRow> = rows.collect::<Option<_>>()?;
        mark_fronts(&mut rows, &self.sweep.settings.objectives);
        let model = self.judge.as_ref().map(|judge| judge.name());
        Some(SweepResults { sweep: &self.sweep, grid_size: self.grid_size, model, rows })
    }

    fn row<'a>(
        &'a self,
        point @ DesignPoint { choice, options, frames, design }: &'a DesignPoint,
        store: &ResultStore,
        accuracy: &dyn Fn(&Design) -> TaskResult<(Accuracy, Loss)>,
    ) -> Option<SweepRow<'a>> {
        let stored = self.simulations_of(point).into_iter().map(|(key, _)| self.finished(key, store));
        let mut stored: Vec<Stored<Cost>> = stored.collect::<Option<_>>()?;
        let program = stored.first_mut().and_then(|stored| stored.program.take());
        let costs: TaskResult<Vec<Cost>> = stored.into_iter().map(|stored| stored.outcome).collect();
        let slowest = costs.iter().flatten().zip(frames.clone()).max_by_key(|(cost, _)| cost.worst_cycles);
        let number = slowest.map(|(_, frame)| frame).or(frames.clone().next());
        let frame = number.map(|number| &self.frames[number]);
        let axes = self.sweep.knobs.iter().zip(choice).filter(|(knob, _)| knob.is_axis);
        let mut row = SweepRow {
            cells: axes.map(|(knob, value)| value.map_or("", |value| &knob.entry.values[value])).collect(),
            options,
            job: self.job(point, number),
            source: frame.map(|frame| &frame.source),
            points: options.points.or(frame.map(|frame| frame.size)).unwrap_or(0),
            frames: frames.len(),
            program,
            measured: None,
            status: Status::Ok,
            notes: Vec::new(),
            is_on_front: false,
        };
        match (design, costs) {
            (Err(reason), _) => row.demote(Status::Impossible, reason.clone()),
            (Ok(_), Err(reason)) if self.sweep.kind == WorkKind::Sampler => row.demote(Status::Impossible, reason),
            (Ok(_), Err(reason)) => row.demote(Status::Failed, reason),
            (Ok(design), Ok(costs)) => {
                let workload = match &design.stage {
                    Some(stage) => Workload::of_sampler(&row, stage),
                    None => Workload::of_keys(&self.sweep, choice),
                };
                row.measure(&self.sweep, design, workload, Cost::over(&costs), accuracy(design));
            }
        }
        Some(row)
    }
}

impl<'a> SweepRow<'a> {
    /// Latency is the mean over the frames.
    pub fn value(&self, objective: Objective) -> Option<f64> {
        let Measured { chip, cost, accuracy, .. } = self.measured.as_ref()?;
        match objective {
            Objective::Latency => Some(chip.seconds(cost.cycles)),
            Objective::Energy => cost.energy_joules.map(|energy| energy.total),
            Objective::Area => cost.area_mm2.map(|area| area.total),
            Objective::Accuracy => accuracy.as_ref().map(|(accuracy, _)| accuracy.mean),
            // By way of text, so that it keeps the digits that `run` prints.
            Objective::Coverage => cost.coverage_radius.to_string().parse().ok(),
        }
    }

    /// Less is better, and a row without the value is worst.
    pub fn penalty(&self, objective: Objective) -> f64 {
        let sign = if objective == Objective::Accuracy { -1.0 } else { 1.0 };
        self.value(objective).map_or(f64::INFINITY, |value| sign * value)
    }

    fn measure(
        &mut self,
        Sweep { settings, .. }: &Sweep,
        design: &'a Design,
        workload: Workload<'a>,
        cost: Cost,
        accuracy: TaskResult<(Accuracy, Loss)>,
    ) {
        let loss = accuracy.as_ref().ok().map(|(_, loss)| loss);
        let doubt = loss.zip(settings.max_accuracy_loss).and_then(|(loss, most)| loss.doubt(most));
        let settled_loss = loss.filter(|_| doubt.is_none()).map(|loss| loss.value);
        let values =
            [Some(design.chip.seconds(cost.worst_cycles as f64)), cost.area_mm2.map(|area| area.total), settled_loss];
        for ((name, most), value) in settings.constraints().into_iter().zip(values) {
            if most.zip(value).is_some_and(|(most, value)| value > most) {
                self.demote(Status::Over, format!("past {name}"));
            }
        }
        if cost.area_mm2.is_none() {
            let is_estimate = |objective: &Objective| matches!(objective, Objective::Energy | Objective::Area);
            let is_needed = settings.max_area_mm2.is_some() || settings.objectives.iter().any(is_estimate);
            self.demote(if is_needed { Status::Unestimated } else { Status::Ok }, Config::why_no_estimates());
        }
        if self.options.order != Order::default() {
            match settings.sensor_order.contains(&self.options.order) {
                true => self.notes.push("the sort was not timed: the sensor delivers this order".into()),
                false => self.demote(Status::Reordered, "the sort was not timed".into()),
            }
        }
        if let (Err(reason), true) = (&accuracy, settings.is_scored()) {
            self.demote(
                if settings.needs_score() { Status::Unscored } else { Status::Ok },
                format!("no score: {reason}"),
            );
        }
        if let Some(doubt) = doubt {
            self.demote(Status::Unsettled, doubt);
        }
        self.notes.extend(cost.remedy.iter().map(|remedy| format!("it leaves points untouched: {remedy}")));
        self.notes.extend(cost.unused_keys.iter().map(|(_, note)| note.clone()));
        // The row's command leaves those out, since it would be refused with them.
        for (key, _) in &cost.unused_keys {
            self.job
                .set
                .retain(|change| !change.split('=').next().unwrap_or_default().trim().eq_ignore_ascii_case(key));
        }
        self.notes.extend(cost.notes.iter().cloned());
        let interpolated = &design.chip.interpolated_levels;
        self.notes.extend(interpolated.iter().map(|level| format!("the costs of an {level} bank are interpolated")));
        self.measured = Some(Measured { chip: &design.chip, workload, cost, accuracy: accuracy.ok() });
    }

    /// The first fault gives the status, and the first note.
    fn demote(&mut self, status: Status, note: String) {
        if self.status == Status::Ok && status != Status::Ok {
            self.status = status;
            self.notes.insert(0, note);
        } else {
            self.notes.push(note);
        }
    }
}

impl<'a> SweepResults<'a> {
    /// The rows that were measured, for each workload in the file's order.
    pub fn by_workload(&self) -> IndexMap<&Workload<'a>, Vec<&SweepRow<'a>>> {
        let rows_of = |numbers: Vec<usize>| numbers.into_iter().map(|number| &self.rows[number]).collect();
        group_by_workload(&self.rows).into_iter().map(|(workload, numbers)| (workload, rows_of(numbers))).collect()
    }
}

fn group_by_workload<'r, 'a>(rows: &'r [SweepRow<'a>]) -> IndexMap<&'r Workload<'a>, Vec<usize>> {
    let mut groups: IndexMap<_, Vec<usize>> = IndexMap::new();
    for (number, measured) in rows.iter().enumerate().filter_map(|(number, row)| Some((number, row.measured.as_ref()?)))
    {
        groups.entry(&measured.workload).or_default().push(number);
    }
    groups
}

/// Each workload has a front of its own: a design cannot win by being given less to do.
fn mark_fronts(rows: &mut [SweepRow], objectives: &[Objective]) {
    for mut rivals in group_by_workload(rows).into_values().collect::<Vec<_>>() {
        rivals.retain(|&number| rows[number].status == Status::Ok);
        let penalties = |&number: &usize| objectives.iter().map(|&objective| rows[number].penalty(objective)).collect();
        for winner in pareto::front(&rivals.iter().map(penalties).collect::<Vec<_>>()) {
            rows[rivals[winner]].is_on_front = true;
        }
    }
}
