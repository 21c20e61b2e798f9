//! What a sweep writes: its CSV, its JSON Lines, its page and a summary for the terminal.

mod columns;
mod effects;
mod front;
mod summary;
mod workloads;

use serde_json::{Value, json};

pub use columns::Columns;
pub use summary::summary;

use super::file_names::RESULT_FILES;
use super::page::{Attachment, Page, Section};
use super::plot::{Axis, Caption};
use super::table::Table;
use crate::sweep::{Objective, SweepResults, SweepRow, WorkKind};

/// `command` is the one that ran the sweep.
pub fn sweep_page(results: &SweepResults, columns: &Columns, command: &str) -> Page {
    let sweep = results.sweep;
    let redrawn = |section: Section| Section { command: Some(command.into()), ..section };
    let mut sections = vec![
        Section { heading: "Summary".into(), points: summary::sentences(results), ..Section::default() },
        redrawn(front::section(results, columns)),
    ];
    sections.extend(effects::section(results).map(redrawn));
    sections.push(all_points(results, columns));
    sections.push(Section {
        listing: Some(sweep.text.clone()),
        ..Section::new("Sweep file", sweep.path.display().to_string())
    });
    let name = sweep.path.file_name().unwrap_or_default().display();
    Page { title: sweep.settings.title.clone().unwrap_or(format!("The sweep {name}")), sections, ..Page::default() }
}

fn all_points(results: &SweepResults, columns: &Columns) -> Section {
    let names: Vec<&str> = columns.names().collect();
    // The command is last. It holds paths, which would make the CSV depend on where the sweep was started.
    let mut csv =
        Table { header: names[..names.len() - 1].iter().map(|&name| name.into()).collect(), ..Table::default() };
    let (mut lines, mut rows) = (String::new(), Vec::new());
    for row in &results.rows {
        let values = columns.values(row);
        csv.rows.push(values[..names.len() - 1].iter().map(columns::exact).collect());
        rows.push(json!(columns.main_first(&values)).to_string());
        let fields = names.iter().map(|&name| name.to_string()).zip(values);
        lines += &format!("{}\n", Value::Object([("version".into(), 1.into())].into_iter().chain(fields).collect()));
    }
    let text = "Click a heading to sort. The box below it takes text, a value, or a comparison such as <3ms, >=4KiB, \
                <2.3M, =fps or !=ok. \
                Click a row for the command that reproduces it, from the folder where the sweep was started.";
    let attachments = RESULT_FILES.into_iter().zip([csv.csv(), lines.into_bytes()]);
    Section {
        browser: Some(format!(r#"{{"columns":{},"rows":[{}]}}"#, json!(columns.main_first(&names)), rows.join(",\n"))),
        attachments: attachments.map(|(name, bytes)| Attachment { name, bytes }).collect(),
        ..Section::new("All points", text)
    }
}

/// The axis of an objective, and what to multiply its values by.
fn axis(results: &SweepResults, objective: Objective) -> (Axis, f64) {
    match objective {
        Objective::Latency => (Axis::log("latency (ms)"), 1e3),
        Objective::Energy => (Axis::log("estimated energy (µJ)"), 1e6),
        Objective::Area => (Axis::log("estimated area (mm²)"), 1.0),
        Objective::Accuracy => (Axis::fitted(summary::task(results).map_or("accuracy", |task| &task.metric)), 1.0),
        Objective::Coverage => (Axis::from_zero("coverage radius (cloud units)"), 1.0),
    }
}

/// What all rows have in common, if anything.
fn common(results: &SweepResults, of: impl Fn(&SweepRow) -> String) -> Option<String> {
    let first = of(&results.rows[0]);
    results.rows.iter().all(|row| of(row) == first).then_some(first)
}

fn caption(results: &SweepResults, name: String, title: String, setting: &str) -> Caption {
    let several = if results.sweep.kind == WorkKind::Sampler { "several clouds" } else { "several inputs" };
    let order = |row: &SweepRow| row.source.map(|_| row.options.order.to_string()).unwrap_or_default();
    Caption {
        name,
        title,
        cloud: common(results, summary::input).unwrap_or(several.into()),
        order: common(results, order).unwrap_or("more than one".into()),
        setting: setting.into(),
    }
}
