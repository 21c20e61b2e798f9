//! A sweep's outcome, in words.

use super::{Columns, common};
use crate::report::numbers::{count, counted, duration, energy, rounded};
use crate::report::table::Table;
use crate::study::parts::Source;
use crate::study::sweep::{Accuracy, Objective, Results, Row, Status};

/// The most rows of a table that is read whole.
const MOST_ROWS: usize = 40;

/// For the terminal: every row if they are few, and otherwise the front.
pub fn summary(results: &Results, columns: &Columns) -> String {
    let table = match results.rows.len() {
        ..=MOST_ROWS => columns.brief(&results.rows.iter().collect::<Vec<_>>()),
        _ => front_table(results, columns),
    };
    let table = if table.rows.is_empty() { String::new() } else { format!("{table}\n\n") };
    format!("{table}{}", sentences(results).join("\n"))
}

/// Best first in the first objective.
pub fn front<'a>(results: &'a Results) -> Vec<&'a Row<'a>> {
    let mut front: Vec<&Row> = results.rows.iter().filter(|row| row.is_on_front).collect();
    front.sort_by(|a, b| a.penalty(results.sweep.objectives[0]).total_cmp(&b.penalty(results.sweep.objectives[0])));
    front
}

pub fn front_table(results: &Results, columns: &Columns) -> Table {
    let front = front(results);
    let step = front.len().div_ceil(MOST_ROWS).max(1);
    let mut table = columns.brief(&front.iter().copied().step_by(step).collect::<Vec<_>>());
    table.notes.extend((step > 1).then(|| format!("One in {step} of the front's points is shown.")));
    table
}

pub fn sentences(results: &Results) -> Vec<String> {
    let Results { sweep, rows, grid_size, model } = results;
    let drawn =
        if *grid_size > rows.len() as f64 { format!(", drawn at random from {grid_size}") } else { String::new() };
    let shared = [
        common(results, |row| row.options.sampler.clone()),
        common(results, |row| format!("{} samples", row.options.samples_text())),
        common(results, |row| format!("from {}", counted(row.points, "point"))),
        common(results, |row| row.options.groups.join(" and ")).filter(|groups| !groups.is_empty()),
        common(results, cloud),
        common(results, |row| format!("{} order", row.options.order)),
    ];
    let shared: String = shared.into_iter().flatten().map(|fact| format!("; {fact}")).collect();
    let mut sentences = vec![
        format!("{}{drawn}{shared}.", counted(rows.len(), "design point")),
        "Latency is that of the sampling stage alone. Energy and area are estimates.".into(),
    ];
    if rows.iter().any(|row| row.frames > 1) {
        sentences.push("Over a folder's frames, latency is the mean, and max_seconds holds for the worst.".into());
    }
    if let Some((model, task)) = model.zip(task(results)) {
        sentences.push(format!(
            "Accuracy is the {} of {model} on {}, not on the timed cloud. Its loss is against fps at the same sizes.",
            task.metric, task.data
        ));
    }
    let constraints = sweep.constraints().into_iter().filter_map(|(name, most)| Some(format!("{name} = {}", most?)));
    sentences
        .extend(constraints.reduce(|all, next| format!("{all}, {next}")).map(|all| format!("Constraints: {all}.")));
    sentences.extend(faults(rows));

    let (front, names) = (front(results), sweep.objectives.iter().map(|objective| objective.name()));
    let each = if common(results, cloud).is_none() { ", one for each cloud," } else { "" };
    let names = names.collect::<Vec<_>>().join(", ");
    sentences.push(format!("The Pareto front{each} over {names} has {}.", counted(front.len(), "point")));
    for &objective in sweep.objectives.iter().filter(|_| rows.len() > 1) {
        let best = front.iter().min_by(|a, b| a.penalty(objective).total_cmp(&b.penalty(objective)));
        sentences.extend(best.map(|row| format!("Best {}: {}.", objective.name(), describe(results, row))));
    }
    sentences
}

/// A sentence for each reason that keeps rows off the front, and one for NPDU's blind spot.
fn faults(rows: &[Row]) -> Vec<String> {
    let reasons = [
        (Status::Impossible, "cannot exist"),
        (Status::Over, "broke a constraint"),
        (Status::Reordered, "had a sort that was not timed, and cannot be on the front unless sensor_order names it"),
        (Status::Unscored, "could not be scored"),
    ];
    let mut sentences = Vec::new();
    for (status, reason) in reasons {
        let mut found = rows.iter().filter(|row| row.status == status);
        let Some(first) = found.next() else { continue };
        let has_cause = matches!(status, Status::Impossible | Status::Unscored);
        let cause = if has_cause { format!(" The first: {}.", first.notes[0]) } else { String::new() };
        sentences.push(format!("{} {reason}.{cause}", counted(1 + found.count(), "point")));
    }
    let blind = rows.iter().flat_map(|row| &row.measured).filter(|measured| measured.cost.remedy.is_some()).count();
    sentences.extend(
        (blind > 0).then(|| {
            format!("{} left part of the cloud untouched; the notes give the remedy.", counted(blind, "point"))
        }),
    );
    sentences
}

/// A row's place on the axes, and its objectives.
fn describe(results: &Results, row: &Row) -> String {
    let cells = results.sweep.axes().zip(&row.cells).filter(|(_, cell)| !cell.is_empty());
    let cells: Vec<String> = cells.map(|(axis, cell)| format!("{} = {cell}", axis.key)).collect();
    let values =
        results.sweep.objectives.iter().filter_map(|&objective| Some(amount(objective, row.value(objective)?)));
    format!("{} ({})", cells.join(", "), values.collect::<Vec<_>>().join(", "))
}

fn amount(objective: Objective, value: f64) -> String {
    match objective {
        Objective::Latency => duration(value),
        Objective::Energy => energy(value),
        Objective::Area => format!("{} mm²", rounded(value)),
        Objective::Accuracy => format!("accuracy {value:.3}"),
        Objective::Coverage => format!("coverage radius {}", rounded(value)),
    }
}

/// Any score, for what all have in common.
pub fn task<'a>(results: &'a Results) -> Option<&'a Accuracy> {
    results.rows.iter().find_map(|row| Some(&row.measured.as_ref()?.accuracy.as_ref()?.0))
}

pub fn cloud(row: &Row) -> String {
    match row.source {
        Source::Room { .. } => format!("generated {}", row.source),
        _ if row.frames > 1 => format!("{} frames of {}", count(row.frames), row.options.cloud),
        _ => row.options.cloud.clone(),
    }
}
