//! Timed runs, side by side.

use super::numbers::{count, duration, percent, rounded};
use super::table::Table;
use crate::study::{CloudFacts, Run};

/// The points of a cloud, where they came from and their order.
pub fn cloud(facts: &CloudFacts) -> String {
    let CloudFacts { cloud, format, order, points, dropped } = facts;
    let dropped = if *dropped > 0 { format!("; {} dropped as not finite", count(*dropped)) } else { String::new() };
    let untimed = if order == "stored" { "" } else { " (reordering is not timed)" };
    format!("{} points of {cloud} ({format}{dropped}), in {order} order{untimed}", count(*points))
}

/// What the runs of one comparison have in common.
pub fn setting(run: &Run, machine: &str) -> String {
    let group = run.group.as_ref().map_or(String::new(), |group| format!(", grouped by {group}"));
    format!(
        "{} samples{group} from {}.\nOn {} of the {} GPEs of {machine}, at {} MHz. Latency is that of the sampling stage alone.",
        count(run.samples),
        cloud(&run.input),
        count(run.gpes),
        count(run.machine.gpes()),
        count(run.machine.clock_mhz),
    )
}

pub fn untouched(sampler: &str, untouched: usize, points: usize, remedy: &str) -> String {
    let share = percent(untouched as f64 / points as f64);
    format!(
        "{sampler} never looked at {} points ({share}), and its picks ignore the geometry; {remedy}.",
        count(untouched)
    )
}

/// Plain FPS if it ran, and otherwise the first.
pub fn baseline(runs: &[Run]) -> &Run {
    runs.iter().find(|run| run.sampler == "fps").unwrap_or(&runs[0])
}

pub fn speedup(run: &Run, baseline: &Run) -> f64 {
    baseline.total.seconds / run.total.seconds
}

pub fn comparison(runs: &[Run]) -> Table {
    let (mut table, baseline) = (Table::default(), baseline(runs));
    table.column("sampler", runs, |run| run.sampler.clone());
    table.column("cycles", runs, |run| count(run.total.counts.cycles));
    table.column("latency", runs, |run| duration(run.total.seconds));
    for name in baseline.phases.iter().filter_map(|phase| phase.name).filter(|_| baseline.phases.len() > 1) {
        table.column(name, runs, |run| duration(run.seconds_in(name)));
    }
    if runs.len() > 1 {
        table.column(format!("speedup over {}", baseline.sampler), runs, |run| {
            format!("{}×", rounded(speedup(run, baseline)))
        });
    }
    table.column("coverage radius", runs, |run| rounded(run.coverage_radius.into()));
    table.column("untouched", runs, |run| count(run.untouched));
    table.column("L1 hits", runs, |run| percent(run.total.counts.l1.hit_rate()));
    table.column("L2 hits", runs, |run| percent(run.total.counts.l2.hit_rate()));

    table
        .notes
        .push("The coverage radius is the largest distance from a point to its nearest pick; lower is better.".into());
    let warning = |run: &Run| Some(untouched(&run.sampler, run.untouched, run.input.points, run.remedy.as_ref()?));
    table.notes.extend(runs.iter().filter_map(warning));
    table
}
