//! A finished sweep: a row for each point, judged against the constraints and the other rows.

use std::collections::HashMap;

use indexmap::IndexMap;
use rayon::prelude::*;

use super::chip::Chip;
use super::cost::Accuracy;
use super::options::Options;
use super::plan::{Job, Point};
use super::store::Outcome;
use super::{Cost, Loss, Objective, Plan, Store, Sweep, Workload, pareto};
use crate::cloud::{Order, Source};
use crate::machine::Config;

pub struct Results<'a> {
    pub sweep: &'a Sweep,
    pub grid_size: f64,
    /// The model's name, where there are scores.
    pub model: Option<&'a str>,
    pub rows: Vec<Row<'a>>,
}

pub struct Row<'a> {
    /// Its value on each axis, as the file writes it. Empty for a parameter that does not apply.
    pub cells: Vec<&'a str>,
    pub options: &'a Options,
    /// The cloud, or the slowest frame of a folder.
    pub source: &'a Source,
    /// Those that the sampler gets from `source`.
    pub points: usize,
    pub frames: usize,
    /// Nothing for a point that cannot exist.
    pub measured: Option<Measured<'a>>,
    pub status: Status,
    /// Why it has its status, and what else a reader must know.
    pub notes: Vec<String>,
    pub is_on_front: bool,
}

pub struct Measured<'a> {
    pub chip: &'a Chip,
    pub gpes: usize,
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
}

impl Plan {
    /// Nothing while the store lacks a task.
    pub fn results(&self, store: &Store) -> Option<Results<'_>> {
        let scores = self.scorings.keys().map(|&key| Some((key, store.get::<Accuracy>(key)?)));
        let scores: HashMap<_, _> = scores.collect::<Option<_>>()?;
        let accuracy = |job: &Job| {
            let [own, exact] = job.scores.clone()?.map(|key| scores[&key].clone());
            let (own, judge) = (own?, self.judge.as_ref().expect("only a sweep with a judge has scores"));
            let loss = Loss::new(&own, &exact?, judge.test_size(), self.seeds);
            Ok((own, loss))
        };
        let rows = self.points.par_iter().map(|point| self.row(point, store, &accuracy));
        let mut rows: Vec<Row> = rows.collect::<Option<_>>()?;
        mark_fronts(&mut rows, &self.sweep.objectives);
        let model = self.judge.as_ref().map(|judge| judge.name());
        Some(Results { sweep: &self.sweep, grid_size: self.grid_size, model, rows })
    }

    fn row<'a>(
        &'a self,
        Point { choice, options, frames, job }: &'a Point,
        store: &Store,
        accuracy: &dyn Fn(&Job) -> Outcome<(Accuracy, Loss)>,
    ) -> Option<Row<'a>> {
        let frames = &self.frames[frames.clone()];
        let costs: Outcome<Vec<Cost>> = match job {
            Ok(job) => frames.iter().map(|frame| store.get(job.key_on(frame))).collect::<Option<_>>()?,
            Err(reason) => Err(reason.clone()),
        };
        let slowest = costs.iter().flatten().zip(frames).max_by_key(|(cost, _)| cost.worst_cycles);
        let frame = slowest.map_or(&frames[0], |(_, frame)| frame);
        let axes = self.sweep.knobs.iter().zip(choice).filter(|(knob, _)| knob.is_axis);
        let mut row = Row {
            cells: axes.map(|(knob, value)| value.map_or("", |value| &knob.entry.values[value])).collect(),
            options,
            source: &frame.source,
            points: options.points.unwrap_or(frame.size),
            frames: frames.len(),
            measured: None,
            status: Status::Ok,
            notes: Vec::new(),
            is_on_front: false,
        };
        match (job, costs) {
            (Ok(job), Ok(costs)) => row.measure(&self.sweep, job, Cost::over(&costs), accuracy(job)),
            (_, costs) => row.demote(Status::Impossible, costs.err().unwrap_or_default()),
        }
        Some(row)
    }
}

impl<'a> Row<'a> {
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

    fn measure(&mut self, sweep: &Sweep, job: &'a Job, cost: Cost, accuracy: Outcome<(Accuracy, Loss)>) {
        let loss = accuracy.as_ref().ok().map(|(_, loss)| loss);
        let doubt = loss.zip(sweep.max_accuracy_loss).and_then(|(loss, most)| loss.doubt(most));
        let settled_loss = loss.filter(|_| doubt.is_none()).map(|loss| loss.value);
        let values =
            [Some(job.chip.seconds(cost.worst_cycles as f64)), cost.area_mm2.map(|area| area.total), settled_loss];
        for ((name, most), value) in sweep.constraints().into_iter().zip(values) {
            if most.zip(value).is_some_and(|(most, value)| value > most) {
                self.demote(Status::Over, format!("past {name}"));
            }
        }
        if cost.area_mm2.is_none() {
            let is_estimate = |objective: &Objective| matches!(objective, Objective::Energy | Objective::Area);
            let is_needed = sweep.max_area_mm2.is_some() || sweep.objectives.iter().any(is_estimate);
            self.demote(if is_needed { Status::Unestimated } else { Status::Ok }, Config::why_no_estimates());
        }
        if self.options.order != Order::default() {
            match sweep.sensor_orders.contains(&self.options.order) {
                true => self.notes.push("the sort was not timed: the sensor delivers this order".into()),
                false => self.demote(Status::Reordered, "the sort was not timed".into()),
            }
        }
        if let (Err(reason), true) = (&accuracy, sweep.is_scored()) {
            let is_needed = sweep.max_accuracy_loss.is_some() || sweep.objectives.contains(&Objective::Accuracy);
            self.demote(if is_needed { Status::Unscored } else { Status::Ok }, format!("no score: {reason}"));
        }
        if let Some(doubt) = doubt {
            self.demote(Status::Unsettled, doubt);
        }
        self.notes.extend(cost.remedy.iter().map(|remedy| format!("it leaves points untouched: {remedy}")));
        let interpolated = &job.chip.interpolated_levels;
        self.notes.extend(interpolated.iter().map(|level| format!("the costs of an {level} bank are interpolated")));
        let workload = Workload::of(self, &job.stage);
        self.measured = Some(Measured { chip: &job.chip, gpes: job.gpes, workload, cost, accuracy: accuracy.ok() });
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

impl<'a> Results<'a> {
    /// The rows that can exist, for each workload in the file's order.
    pub fn by_workload(&self) -> IndexMap<&Workload<'a>, Vec<&Row<'a>>> {
        let rows_of = |numbers: Vec<usize>| numbers.into_iter().map(|number| &self.rows[number]).collect();
        group_by_workload(&self.rows).into_iter().map(|(workload, numbers)| (workload, rows_of(numbers))).collect()
    }
}

fn group_by_workload<'r, 'a>(rows: &'r [Row<'a>]) -> IndexMap<&'r Workload<'a>, Vec<usize>> {
    let mut groups: IndexMap<_, Vec<usize>> = IndexMap::new();
    for (number, measured) in rows.iter().enumerate().filter_map(|(number, row)| Some((number, row.measured.as_ref()?)))
    {
        groups.entry(&measured.workload).or_default().push(number);
    }
    groups
}

/// Each workload has a front of its own: a design cannot win by being given less to do.
fn mark_fronts(rows: &mut [Row], objectives: &[Objective]) {
    for mut rivals in group_by_workload(rows).into_values().collect::<Vec<_>>() {
        rivals.retain(|&number| rows[number].status == Status::Ok);
        let penalties = |&number: &usize| objectives.iter().map(|&objective| rows[number].penalty(objective)).collect();
        for winner in pareto::front(&rivals.iter().map(penalties).collect::<Vec<_>>()) {
            rows[rivals[winner]].is_on_front = true;
        }
    }
}
