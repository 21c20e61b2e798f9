//! A sweep's outcome, in words.

use super::{Columns, common, workloads};
use crate::report::numbers::{count, counted, duration, energy, rounded};
use crate::report::table::Table;
use crate::study::parts::Source;
use crate::sweep::{Accuracy, Objective, Status, SweepResults, SweepRow, WorkKind};

/// The most rows of a table that is read whole.
const MOST_ROWS: usize = 40;

/// For the terminal: every row if they are few, and otherwise the front.
pub fn summary(results: &SweepResults, columns: &Columns) -> String {
    let table = match results.rows.len() {
        ..=MOST_ROWS => columns.short_table(&results.rows.iter().collect::<Vec<_>>()),
        _ => front_table(results, columns),
    };
    let table = if table.rows.is_empty() { String::new() } else { format!("{table}\n\n") };
    format!("{table}{}", sentences(results).join("\n"))
}

/// Workload by workload, and best first in the first objective.
fn front<'a>(results: &'a SweepResults) -> Vec<&'a SweepRow<'a>> {
    let (mut front, first) = (Vec::new(), results.sweep.settings.objectives[0]);
    for mut rows in results.by_workload().into_values() {
        rows.retain(|row| row.is_on_front);
        rows.sort_by(|a, b| a.penalty(first).total_cmp(&b.penalty(first)));
        front.extend(rows);
    }
    front
}

pub fn front_table(results: &SweepResults, columns: &Columns) -> Table {
    let front = front(results);
    let step = front.len().div_ceil(MOST_ROWS).max(1);
    let mut table = columns.short_table(&front.iter().copied().step_by(step).collect::<Vec<_>>());
    table.notes.extend((step > 1).then(|| format!("One in {step} of the front's points is shown.")));
    table
}

pub fn sentences(results: &SweepResults) -> Vec<String> {
    let SweepResults { sweep, rows, grid_size, model } = results;
    let drawn =
        if *grid_size > rows.len() as f64 { format!(", drawn at random from {grid_size}") } else { String::new() };
    let (shared, timed) = setting(results);
    let shared: String = shared.into_iter().flatten().map(|fact| format!("; {fact}")).collect();
    let mut sentences = vec![
        format!("{}{drawn}{shared}.", counted(rows.len(), "design point")),
        format!(
            "Latency is that of {timed}. Energy and area are estimates, whose ranges halve and double the assumed part."
        ),
    ];
    if rows.iter().any(|row| row.program.is_some()) {
        sentences.push("What each point printed and wrote is in the folder that its output column names.".into());
    }
    if rows.iter().any(|row| row.frames > 1) {
        sentences.push("Over a folder's frames, latency is the mean, and max_seconds holds for the worst.".into());
    }
    if let Some((model, task)) = model.zip(task(results)) {
        sentences.push(format!(
            "Accuracy is the {} of {model} on {}, not on the timed cloud. Its loss is against fps at the same sizes.",
            task.metric, task.data
        ));
    }
    let constraints =
        sweep.settings.constraints().into_iter().filter_map(|(name, most)| Some(format!("{name} = {}", most?)));
    sentences
        .extend(constraints.reduce(|all, next| format!("{all}, {next}")).map(|all| format!("Constraints: {all}.")));
    sentences.extend(faults(rows));
    sentences.extend(winners(results));
    sentences
}

/// The facts of the job that all rows may have in common, and what was timed.
fn setting(results: &SweepResults) -> (Vec<Option<String>>, &'static str) {
    let has_groups = results.rows.iter().any(|row| !row.options.group.is_empty());
    match results.sweep.kind {
        WorkKind::Sampler => (
            vec![
                common(results, |row| row.options.sampler.clone()),
                common(results, |row| format!("{} samples", row.options.samples_text())),
                common(results, |row| format!("from {}", counted(row.points, "point"))),
                common(results, |row| row.options.group.join(" and ")).filter(|groups| !groups.is_empty()),
                common(results, input),
                common(results, |row| format!("{} order", row.options.order)),
            ],
            if has_groups { "sampling and grouping, without the network" } else { "sampling, without the network" },
        ),
        WorkKind::Program => (vec![common(results, input)], "the program, or of its regions of interest if it has any"),
        WorkKind::Traces => (vec![common(results, input)], "the replay"),
    }
}

/// The size of the front, and each workload's best row in each objective.
fn winners(results: &SweepResults) -> Vec<String> {
    let (objectives, count_of_workloads) = (&results.sweep.settings.objectives, results.by_workload().len());
    let names = objectives.iter().map(|objective| objective.name()).collect::<Vec<_>>().join(", ");
    let size = counted(front(results).len(), "point");
    let job = if results.sweep.kind == WorkKind::Sampler { "cloud and size of job" } else { "job" };
    let mut sentences = vec![match count_of_workloads {
        ..=1 => format!("The Pareto front over {names} has {size}."),
        fronts => {
            format!("Each {job} has its own Pareto front over {names}. The {} fronts have {size}.", count(fronts))
        }
    }];
    let groups = workloads::first_few(results);
    for group in groups.iter().filter(|group| group.rows.len() > 1) {
        for &objective in objectives {
            // Ties go to the row that is better in the first objective.
            let rank = |row: &SweepRow| [row.penalty(objective), row.penalty(objectives[0])];
            let front = group.rows.iter().filter(|row| row.is_on_front);
            let best = front.min_by(|a, b| rank(a).partial_cmp(&rank(b)).expect("objectives are numbers"));
            sentences.extend(
                best.map(|row| format!("Best {}{}: {}.", objective.name(), group.scope, describe(results, row))),
            );
        }
    }
    if count_of_workloads > groups.len() {
        sentences.push(format!("The first {} are described and plotted; results.csv marks all.", groups.len()));
    }
    sentences
}

/// A sentence for each reason that keeps rows off the front, and one for samplers that leave points untouched.
fn faults(rows: &[SweepRow]) -> Vec<String> {
    let reasons = [
        (Status::Impossible, "cannot exist"),
        (Status::Failed, "failed"),
        (Status::Over, "broke a constraint"),
        (Status::Reordered, "had a sort that was not timed, and cannot be on the front unless sensor_order names it"),
        (Status::Unestimated, "had too fast a clock to be on the front"),
        (Status::Unscored, "could not be scored"),
        (
            Status::Unsettled,
            "came too near max_accuracy_loss to tell, and cannot be on the front until that is settled",
        ),
    ];
    let mut sentences = Vec::new();
    for (status, reason) in reasons {
        let mut found = rows.iter().filter(|row| row.status == status);
        let Some(first) = found.next() else { continue };
        let has_cause = matches!(
            status,
            Status::Impossible | Status::Failed | Status::Unestimated | Status::Unscored | Status::Unsettled
        );
        let cause =
            if has_cause { format!(" The first: {}.", first.notes[0].trim_end_matches('.')) } else { String::new() };
        sentences.push(format!("{} {reason}.{cause}", counted(1 + found.count(), "point")));
    }
    let partial = rows.iter().flat_map(|row| &row.measured).filter(|measured| measured.cost.remedy.is_some()).count();
    sentences.extend((partial > 0).then(|| {
        format!("{} left part of the cloud untouched; the notes give the remedy.", counted(partial, "point"))
    }));
    sentences
}

/// A row's place on the axes, and its objectives.
fn describe(results: &SweepResults, row: &SweepRow) -> String {
    let cells = results.sweep.axes().zip(&row.cells).filter(|(_, cell)| !cell.is_empty());
    let cells: Vec<String> = cells.map(|(axis, cell)| format!("{} = {cell}", axis.key)).collect();
    let values = results.sweep.settings.objectives.iter().filter_map(|&objective| {
        let (cost, value) = (&row.measured.as_ref()?.cost, amount(objective, row.value(objective)?));
        let range = match objective {
            Objective::Energy => cost.energy_joules?,
            Objective::Area => cost.area_mm2?,
            _ => return Some(value),
        };
        Some(format!("{value} [{} to {}]", amount(objective, range.low), amount(objective, range.high)))
    });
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
pub fn task<'a>(results: &'a SweepResults) -> Option<&'a Accuracy> {
    results.rows.iter().find_map(|row| Some(&row.measured.as_ref()?.accuracy.as_ref()?.0))
}

/// A row's cloud, program or traces.
pub fn input(SweepRow { source, options, frames, .. }: &SweepRow) -> String {
    match source {
        None if options.traces.is_empty() => options.program.clone(),
        None => options.traces.join(", "),
        Some(room @ Source::Room { .. }) => format!("generated {room}"),
        _ if *frames > 1 => format!("{} frames of {}", count(*frames), options.cloud),
        _ => options.cloud.clone(),
    }
}
