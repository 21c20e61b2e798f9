//! The Pareto front, plotted and listed.

use super::workloads::{self, Group};
use super::{Columns, axis, caption, summary};
use crate::report::file_names::front_figure;
use crate::report::page::Section;
use crate::report::plot::{Caption, Curves, Figure, Mark, Plot, Scatter, Series};
use crate::sweep::{Objective, SweepResults, SweepRow, WorkKind};

const HEADING: &str = "Pareto front";

pub fn section(results: &SweepResults, columns: &Columns) -> Section {
    let objectives = &results.sweep.settings.objectives;
    // A lone objective still needs something to be plotted against.
    let partner = [if objectives[0] == Objective::Latency { Objective::Area } else { Objective::Latency }];
    let others = if objectives.len() > 1 { &objectives[1..] } else { &partner };
    let workloads = workloads::first_few(results);
    let figures_of = |group| others.iter().map(move |&other| figure(results, group, objectives[0], other));
    let figures = workloads.iter().flat_map(figures_of).collect();
    let table = summary::front_table(results, columns);
    if table.rows.is_empty() {
        return Section { figures, ..Section::new(HEADING, "No point qualifies for the front.") };
    }
    let text = "A point is on the front if it meets the constraints, and no other that does is as good in every objective \
                and better in one, for the same job. \
                With more than two objectives, a point may owe its place to one that a plot leaves out.";
    Section { figures, tables: vec![table], ..Section::new(HEADING, text) }
}

fn figure(results: &SweepResults, group: &Group, across: Objective, up: Objective) -> Figure {
    let [(x, x_scale), (y, y_scale)] = [across, up].map(|objective| axis(results, objective));
    let mark = |row: &SweepRow| Some(Mark::at(x_scale * row.value(across)?, y_scale * row.value(up)?));
    let label = |row: &SweepRow| match results.sweep.kind {
        WorkKind::Sampler => format!("front: {}", crate::Spec::name_and_parameters(&row.options.sampler).0),
        WorkKind::Program => format!("front: {}", row.options.program),
        WorkKind::Traces => "front".into(),
    };
    let (front, rest): (Vec<&SweepRow>, Vec<&SweepRow>) = group.rows.iter().partition(|row| row.is_on_front);
    let series = Series::gather(front.into_iter().filter_map(|row| Some((label(row), mark(row)?))), |_, number| number);
    let scatter = Scatter {
        foreground: Curves { x, y, series },
        background: rest.into_iter().filter_map(mark).collect(),
        background_label: "beaten, or ruled out",
    };
    let title = format!("Pareto front: {} against {}", up.name(), across.name());
    let name = front_figure(across, up) + &if group.number > 1 { format!("-{}", group.number) } else { String::new() };
    let setting = format!("A mark for each design point{}", group.scope);
    let (caption, input) = (caption(results, name, title, &setting), summary::input(group.rows[0]));
    let has_one_input = group.rows.iter().all(|row| summary::input(row) == input);
    scatter.figure(if has_one_input { Caption { cloud: input, ..caption } } else { caption })
}
