//! What each axis does to each objective.

use std::collections::HashMap;

use super::{axis, caption, common};
use crate::report::file_names::effect_figure;
use crate::report::numbers::{rounded, times};
use crate::report::page::Section;
use crate::report::plot::{Dot, Dots, Figure, Plot};
use crate::report::table::Table;
use crate::sweep::{Objective, SweepResults};

/// A longer axis is thinned for its plot.
const MOST_DOTS: usize = 24;

/// An objective over the rows that have one value of an axis.
struct AxisValue<'a> {
    cell: &'a str,
    /// The lowest, the median and the highest.
    spread: [f64; 3],
}

/// Nothing if no axis has two values.
pub fn section(results: &SweepResults) -> Option<Section> {
    // Each cloud has its own units, so radii of several have no median.
    let has_one_cloud = common(results, |row| row.options.cloud.clone()).is_some();
    let mut objectives = results.sweep.settings.objectives.clone();
    objectives.retain(|&objective| has_one_cloud || objective != Objective::Coverage);
    let header = ["axis"].into_iter().chain(objectives.iter().map(|objective| objective.name()));
    let (mut table, mut figures) = (Table { header: header.map(Into::into).collect(), ..Table::default() }, Vec::new());
    for (number, entry) in results.sweep.axes().enumerate().filter(|(_, entry)| entry.values.len() > 1) {
        let mut cells = vec![entry.key.clone()];
        for &objective in &objectives {
            let axis_values = axis_values(results, number, &entry.values, objective);
            let has_effect = axis_values.iter().any(|axis_value| axis_value.spread != axis_values[0].spread);
            cells.push(if has_effect { strength(&axis_values, objective) } else { "none".into() });
            figures.extend(has_effect.then(|| figure(results, &entry.key, &axis_values, objective)));
        }
        table.rows.push(cells);
    }
    table
        .notes
        .push("Each cell compares the highest median of an axis with its lowest, as a ratio or a difference.".into());
    let text = "For each value of an axis, the median and the range over all points that have it and can exist. Where points \
                were drawn at random, or some cannot exist, the values are not compared on equal terms.";
    (!table.rows.is_empty() && !objectives.is_empty()).then(|| Section {
        figures,
        tables: vec![table],
        ..Section::new("Each axis's effect", text)
    })
}

fn axis_values<'a>(
    results: &SweepResults,
    axis: usize,
    cells: &'a [String],
    objective: Objective,
) -> Vec<AxisValue<'a>> {
    let mut by_cell: HashMap<&str, Vec<f64>> = HashMap::new();
    for (row, value) in results.rows.iter().filter_map(|row| Some((row, row.value(objective)?))) {
        by_cell.entry(row.cells[axis]).or_default().push(value);
    }
    let axis_value = |cell: &'a String| {
        let mut values = by_cell.remove(cell.as_str())?;
        values.sort_by(f64::total_cmp);
        let last = values.len() - 1;
        Some(AxisValue { cell, spread: [values[0], values[last / 2].midpoint(values[last.div_ceil(2)]), values[last]] })
    };
    cells.iter().filter_map(axis_value).collect()
}

fn strength(axis_values: &[AxisValue], objective: Objective) -> String {
    let medians = || axis_values.iter().map(|axis_value| axis_value.spread[1]);
    let (low, high) = (medians().fold(f64::INFINITY, f64::min), medians().fold(0.0, f64::max));
    if matches!(objective, Objective::Accuracy | Objective::Coverage) { rounded(high - low) } else { times(high / low) }
}

fn figure(results: &SweepResults, key: &str, axis_values: &[AxisValue], objective: Objective) -> Figure {
    let (x, scale) = axis(results, objective);
    let dot = |axis_value: &AxisValue| {
        let [low, median, high] = axis_value.spread.map(|value| scale * value);
        Dot { name: axis_value.cell.into(), style: objective as usize, value: median, range: Some([low, high]) }
    };
    let dots = axis_values.iter().step_by(axis_values.len().div_ceil(MOST_DOTS)).map(dot).collect();
    let (name, title) = (effect_figure(objective, key), format!("The effect of {key} on {}", objective.name()));
    Dots { x, dots }.figure(caption(results, name, title, "The median, and the range over the other axes"))
}
