//! The section on how far our cycles are from gem5's.

use super::text;
use crate::report::page::Section;
use crate::report::plot::{Axis, Caption, Curves, Mark, Plot, Scatter, Series};
use crate::report::table::Table;
use crate::study::validation::{Check, Errors};

pub fn section(by_core: &[(&str, Vec<Check>)]) -> Section {
    let marks = by_core.iter().flat_map(|(core, checks)| {
        checks
            .iter()
            .map(move |check| (format!("gem5-{core}"), Mark::at(check.gem5_cycles as f64 / 1e6, check.cycle_error)))
    });
    let foreground = Curves {
        x: Axis::log("cycles in gem5 (millions)"),
        y: Axis::fitted("error of our cycles (%)"),
        series: Series::gather(marks, |_, number| number),
    };
    let caption = Caption {
        name: "gem5-error".into(),
        title: "Error against gem5".into(),
        cloud: "generated uniform points, sorted along x".into(),
        order: "stored".into(),
        setting: "A mark for each job; one tile of 1 to 16 GPEs".into(),
    };

    let (mut table, errors): (_, Vec<_>) =
        (Table::default(), by_core.iter().map(|(_, checks)| Errors::of(checks)).collect());
    table.column("preset", by_core, |(core, _)| format!("gem5-{core}"));
    table.column("jobs", by_core, |(_, checks)| checks.len().to_string());
    table.column("mean error of cycles", &errors, |errors| format!("{:.1}%", errors.mean));
    table.column("worst", &errors, |errors| format!("{:.1}%", errors.worst));
    table.column("worst error of the L1 hit rate", &errors, |errors| format!("{:.2} points", errors.worst_hit_rate));
    let lead = "The paper's gem5 model of Transmuter is not public. These jobs were timed on a stand-in of the same shape, \
                made of stock gem5 23.0 parts with RISC-V cores, and are simulated again for this page. They do not depend on \
                its cloud or machine. The pipelined core's penalties were fitted to these same jobs.";
    let figures = vec![Scatter { foreground, background: Vec::new(), background_label: "" }.figure(caption)];
    Section { figures, tables: vec![table], ..text(lead) }
}
