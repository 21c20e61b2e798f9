//! The columns of a sweep. The CSV, the JSON Lines, the page and the terminal all take them from here.

use indexmap::IndexSet;
use serde_json::Value;

use crate::Result;
use crate::error::unknown;
use crate::report::CommandLine;
use crate::report::numbers::{count, duration, energy, percent, rounded};
use crate::report::table::Table;
use crate::sweep::{Measured, Objective, Status, SweepPlan, SweepRow, WorkKind};

type Cell<'a> = Box<dyn Fn(&SweepRow) -> Value + 'a>;

/// The axes, then the rest of the job, its costs, its quality and its status.
pub struct Columns<'a> {
    all: Vec<(&'a str, Cell<'a>)>,
    /// Those of a short table.
    main: Vec<usize>,
}

impl<'a> Columns<'a> {
    /// `program` is what the command that reproduces a row starts with.
    pub fn new(plan: &'a SweepPlan, program: &'a str) -> Result<Self> {
        let sweep = &plan.sweep;
        let mut columns = Self { all: Vec::new(), main: Vec::new() };
        for (number, axis) in sweep.axes().enumerate() {
            columns.add(&axis.key, move |row| as_written(row.cells[number]));
        }
        columns.main.extend(0..columns.all.len());
        columns.add_job(sweep.kind);
        columns.add_costs(sweep.kind);
        match sweep.kind {
            WorkKind::Sampler => columns.add_quality(sweep.settings.is_scored()),
            WorkKind::Program => columns.add_output(),
            WorkKind::Traces => {}
        }
        columns.add("pareto", |row| row.is_on_front);
        columns.add("status", |row| status_name(row.status));
        columns.add("note", |row| row.notes.join("; "));
        columns.add("command", move |row| CommandLine::for_job(program, &row.job).to_string());

        let number = |name: &str| {
            columns.names().position(|other| other == name).ok_or_else(|| unknown("column", name, columns.names()))
        };
        let shown = match &sweep.settings.show {
            Some(show) => show.each(number)?,
            None => main_results(plan).into_iter().map(number).collect::<Result<_>>()?,
        };
        let axes = columns.main.len();
        columns.main.extend(shown.into_iter().filter(|&column| column >= axes));
        Ok(columns)
    }

    pub(super) fn names(&self) -> impl Iterator<Item = &'a str> {
        self.all.iter().map(|&(name, _)| name)
    }

    pub(super) fn values(&self, row: &SweepRow) -> Vec<Value> {
        self.all.iter().map(|(_, cell)| cell(row)).collect()
    }

    /// A value for each column, with the axes and the main results in front, where a screen shows them.
    pub(super) fn main_first<'v, T>(&self, values: &'v [T]) -> Vec<&'v T> {
        let rest = (0..values.len()).filter(|column| !self.main.contains(column));
        self.main.iter().copied().chain(rest).map(|column| &values[column]).collect()
    }

    /// The axes and the main results, rounded for reading.
    pub(super) fn short_table(&self, rows: &[&SweepRow]) -> Table {
        let mut table = Table::default();
        for (name, cell) in self.main.iter().map(|&column| &self.all[column]) {
            table.column(heading(name), rows, |row| readable(name, &cell(row)));
        }
        table
    }

    fn add_job(&mut self, kind: WorkKind) {
        match kind {
            WorkKind::Sampler => self.add_sampler(),
            WorkKind::Program => {
                self.add("program", |row| row.options.program.clone());
                self.add("args", |row| as_written(&CommandLine::words(&row.options.args)));
            }
            WorkKind::Traces => self.add("traces", |row| row.options.traces.join(";")),
        }
        self.measure("gpes", |measured| measured.cost.gpes);
        if kind == WorkKind::Sampler {
            self.add("frames", |row| row.frames);
        }
    }

    fn add_output(&mut self) {
        self.add("exit_code", |row| row.program.as_ref().and_then(|program| program.exit_code));
        self.add("last_line", |row| row.program.as_ref().map(|program| program.last_line.clone()));
        self.add("output", |row| row.program.as_ref().map(|program| program.folder.clone()));
    }

    fn add_sampler(&mut self) {
        self.add("sampler", |row| row.options.sampler.clone());
        self.add("cloud", |row| row.options.cloud.clone());
        self.add("order", |row| row.options.order.to_string());
        self.add("points", |row| row.points);
        self.add("samples", |row| as_written(&row.options.samples_text()));
        self.add("group", |row| as_written(&row.options.group.join(";")));
    }

    fn add_costs(&mut self, kind: WorkKind) {
        let rate = |hits: f64, accesses: f64| (accesses > 0.0).then(|| hits / accesses);
        self.measure("cycles", |measured| measured.cost.cycles.round() as u64);
        self.objective(Objective::Latency);
        if kind == WorkKind::Sampler {
            self.measure("worst_cycles", |measured| measured.cost.worst_cycles);
            self.measure("worst_seconds", |measured| measured.chip.seconds(measured.cost.worst_cycles as f64));
            self.measure("sampling_seconds", |measured| measured.chip.seconds(measured.cost.sampling_cycles));
        }
        self.objective(Objective::Energy);
        self.objective(Objective::Area);
        self.measure("energy_low_joules", |measured| measured.cost.energy_joules.map(|energy| energy.low));
        self.measure("energy_high_joules", |measured| measured.cost.energy_joules.map(|energy| energy.high));
        self.measure("area_low_mm2", |measured| measured.cost.area_mm2.map(|area| area.low));
        self.measure("area_high_mm2", |measured| measured.cost.area_mm2.map(|area| area.high));
        self.measure("instructions", |measured| measured.cost.instructions.round() as u64);
        self.measure("waiting", |measured| measured.cost.waiting);
        self.measure("l1_misses", |measured| measured.cost.l1_misses.round() as u64);
        self.measure("l1_hit_rate", move |measured| rate(measured.cost.l1_hits, measured.cost.l1_accesses));
        self.measure("l2_hit_rate", move |measured| rate(measured.cost.l2_hits, measured.cost.l2_accesses));
        self.measure("row_hit_rate", move |measured| rate(measured.cost.row_hits, measured.cost.bursts));
        self.measure("memory_gb_s", move |Measured { cost, chip, .. }| {
            rate(cost.memory_bytes / 1e9, chip.seconds(cost.cycles))
        });
        self.measure("memory_queue_cycles", move |Measured { cost, .. }| {
            rate(cost.memory_queue_cycles, cost.memory_reads)
        });
    }

    fn add_quality(&mut self, is_scored: bool) {
        self.objective(Objective::Coverage);
        self.measure("untouched", |measured| measured.cost.untouched);
        if is_scored {
            self.objective(Objective::Accuracy);
            self.measure("accuracy_std", |measured| measured.accuracy.as_ref().map(|(accuracy, _)| accuracy.std));
            self.measure("accuracy_loss", |measured| measured.accuracy.as_ref().map(|(_, loss)| loss.value));
            self.measure("accuracy_loss_noise", |measured| {
                measured.accuracy.as_ref().and_then(|(_, loss)| loss.margin())
            });
        }
    }

    /// Unless an axis has the name already.
    fn add<T: Into<Value>>(&mut self, name: &'a str, cell: impl Fn(&SweepRow) -> T + 'a) {
        if self.names().all(|other| other != name) {
            self.all.push((name, Box::new(move |row| cell(row).into())));
        }
    }

    fn measure<T: Into<Value>>(&mut self, name: &'a str, cell: impl Fn(&Measured) -> T + 'a) {
        self.add(name, move |row| row.measured.as_ref().map(&cell));
    }

    fn objective(&mut self, objective: Objective) {
        self.add(column_of(objective), move |row| row.value(objective));
    }
}

/// The objectives, and what it takes to read the latency and to see why a row breaks a constraint.
fn main_results(plan: &SweepPlan) -> IndexSet<&'static str> {
    let sweep = &plan.sweep;
    let extras = [
        ("seconds", plan.has_several_clocks() || sweep.settings.max_seconds.is_some()),
        ("worst_seconds", plan.has_frames()),
        ("area_mm2", sweep.settings.max_area_mm2.is_some()),
        ("accuracy_loss", sweep.settings.max_accuracy_loss.is_some()),
        ("accuracy_loss_noise", sweep.settings.max_accuracy_loss.is_some()),
    ];
    let objectives = sweep.settings.objectives.iter().map(|&objective| column_of(objective));
    let extras = extras.into_iter().filter_map(|(name, is_needed)| is_needed.then_some(name));
    ["cycles"].into_iter().chain(objectives).chain(extras).chain(["pareto", "status"]).collect()
}

fn heading(name: &str) -> String {
    if name.starts_with("args.") { name.into() } else { name.replace("seconds", "latency").replace("_joules", "") }
}

fn column_of(objective: Objective) -> &'static str {
    match objective {
        Objective::Latency => "seconds",
        Objective::Energy => "energy_joules",
        Objective::Area => "area_mm2",
        Objective::Accuracy => "accuracy",
        Objective::Coverage => "coverage_radius",
    }
}

fn status_name(status: Status) -> &'static str {
    match status {
        Status::Ok => "ok",
        Status::Over => "over",
        Status::Reordered => "reordered",
        Status::Unestimated => "unestimated",
        Status::Unscored => "unscored",
        Status::Unsettled => "unsettled",
        Status::Impossible => "impossible",
        Status::Failed => "failed",
    }
}

/// A number where the text is exactly one.
fn as_written(text: &str) -> Value {
    let number = text.parse::<serde_json::Number>().ok().filter(|number| number.to_string() == text);
    if text.is_empty() { Value::Null } else { number.map_or_else(|| text.into(), Value::Number) }
}

pub fn exact(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        other => other.to_string(),
    }
}

fn readable(name: &str, value: &Value) -> String {
    match (value.as_u64(), value.as_f64(), value) {
        (Some(whole), ..) => count(whole),
        // An argument may be called anything, such as `args.seconds`.
        _ if name.starts_with("args") => exact(value),
        (_, Some(seconds), _) if name.ends_with("seconds") => duration(seconds),
        (_, Some(joules), _) if name.ends_with("joules") => energy(joules),
        (_, Some(share), _) if name.ends_with("hit_rate") || name == "waiting" => percent(share),
        (_, Some(score), _) if name.starts_with("accuracy") => format!("{score:.3}"),
        (_, Some(number), _) => rounded(number),
        (.., Value::Bool(flag)) => if *flag { "yes" } else { "" }.into(),
        _ => exact(value),
    }
}
