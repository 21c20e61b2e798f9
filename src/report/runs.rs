//! Timed runs, side by side.

use super::numbers::{count, duration, energy, percent, rounded, times};
use super::table::Table;
use crate::study::parts::Estimate;
use crate::study::{CloudFacts, Measurement, PatchFacts, SamplingRun};

/// The points of a cloud, where they came from and their order.
pub fn cloud(facts: &CloudFacts) -> String {
    let CloudFacts { cloud, format, order, points, dropped } = facts;
    let dropped = if *dropped > 0 { format!("; {} dropped as not finite", count(*dropped)) } else { String::new() };
    let untimed = if order == "stored" { "" } else { " (reordering is not timed)" };
    format!("{} points of {cloud} ({format}{dropped}), in {order} order{untimed}", count(*points))
}

/// What the runs of one comparison have in common.
pub fn setting(run: &SamplingRun, machine: &str) -> String {
    let grouped =
        |group: &Option<String>| group.as_ref().map_or(String::new(), |group| format!(", grouped by {group}"));
    let deeper =
        run.deeper.iter().map(|level| format!(", then {}{}", count(level.indices.len()), grouped(&level.group)));
    let group = grouped(&run.group) + &deeper.collect::<String>() + if run.group.is_some() { "," } else { "" };
    let timed = if run.group.is_some() { "sampling and grouping together" } else { "sampling alone" };
    format!(
        "{} samples{group} from {}.\nOn {} of the {} GPEs of {machine}, at {} MHz. Latency is that of {timed}.",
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
pub fn baseline(runs: &[SamplingRun]) -> &SamplingRun {
    runs.iter().find(|run| run.sampler == "fps").unwrap_or(&runs[0])
}

pub fn speedup(run: &SamplingRun, baseline: &SamplingRun) -> f64 {
    baseline.total.seconds / run.total.seconds
}

pub fn patches(PatchFacts { covered, coverage, overlap }: PatchFacts) -> String {
    format!(
        "The patches cover {} points ({}), of which {} are in more than one.",
        count(covered),
        percent(coverage),
        percent(overlap)
    )
}

pub fn comparison(runs: &[SamplingRun]) -> Table {
    let (mut table, baseline) = (Table::default(), baseline(runs));
    let costs: Vec<&Measurement> = runs.iter().map(|run| &run.cost).collect();
    table.column("sampler", runs, |run| run.sampler.clone());
    add_latency(&mut table, &costs);
    if runs.len() > 1 {
        table.column(format!("speedup over {}", baseline.sampler), runs, |run| times(speedup(run, baseline)));
    }
    table.column("coverage radius", runs, |run| rounded(run.coverage_radius.into()));
    table.column("untouched", runs, |run| count(run.untouched));
    table
        .notes
        .push("The coverage radius is the largest distance from a point to its nearest pick; lower is better.".into());
    if baseline.patches.is_some() {
        table.column("in a patch", runs, |run| percent(run.patches.map(|patches| patches.coverage)));
        table.column("overlap", runs, |run| percent(run.patches.map(|patches| patches.overlap)));
        table.notes.push("Overlap is the share of the points in a patch that are also in another.".into());
    }
    add_hit_rates(&mut table, &costs);
    add_estimates(&mut table, &costs);
    let warning =
        |run: &SamplingRun| Some(untouched(&run.sampler, run.untouched, run.input.points, run.remedy.as_ref()?));
    table.notes.extend(runs.iter().filter_map(warning));
    table
}

pub(super) fn add_latency(table: &mut Table, costs: &[&Measurement]) {
    table.column("cycles", costs, |cost| count(cost.total.counts.cycles));
    table.column("latency", costs, |cost| duration(cost.total.seconds));
    for name in costs[0].phases.iter().filter_map(|phase| phase.name).filter(|_| costs[0].phases.len() > 1) {
        table.column(name, costs, |cost| duration(cost.seconds_in(name)));
    }
}

pub(super) fn add_hit_rates(table: &mut Table, costs: &[&Measurement]) {
    table.column("L1 hits", costs, |cost| percent(cost.total.counts.l1.hit_rate()));
    table.column("L2 hits", costs, |cost| percent(cost.total.counts.l2.hit_rate()));
    if costs.iter().any(|cost| cost.machine.memory.dram().is_some()) {
        table.column("row hits", costs, |cost| percent(cost.total.counts.memory.row_hit_rate()));
        table.column("memory GB/s", costs, |cost| rounded(cost.total.memory_gb_s));
        table.column("queueing", costs, |cost| rounded(cost.total.counts.memory.mean_queue_cycles().unwrap_or(0.0)));
        table.notes.push(
            "Queueing is the mean of the cycles that a read waits in memory for other requests or a refresh.".into(),
        );
    }
    for (level, name) in ["prefetches", "L2 prefetches"].into_iter().enumerate() {
        let of = |cost: &Measurement| [cost.total.counts.prefetches, cost.total.counts.l2_prefetches][level];
        if costs.iter().any(|cost| of(cost).issued > 0) {
            table.column(format!("{name} useful/late/useless"), costs, |cost| {
                [of(cost).useful, of(cost).late, of(cost).useless].map(count).join("/")
            });
        }
    }
}

/// The costs are of one machine.
pub(super) fn add_estimates(table: &mut Table, costs: &[&Measurement]) {
    table.notes.extend(costs[0].unused_keys.iter().map(|unused| format!("{}: {}.", unused.place, unused.message())));
    let Measurement { machine, area: Some(area), energy: Some(first), .. } = costs[0] else {
        return table.notes.push(format!("There is {}.", crate::machine::Config::why_no_estimates()));
    };
    let show = |cost: &Measurement, text: fn(&Estimate) -> String| cost.energy.as_ref().map(text).unwrap_or_default();
    table.column("energy", costs, |cost| show(cost, |estimate| energy(estimate.total)));
    table.notes.push(format!(
        "Energy and the chip's area of {} mm² are estimates at {} nm; assumptions carry {} of the {}energy and {} of the area.",
        rounded(area.total),
        machine.process_nm,
        percent(first.assumed_share),
        if costs.len() > 1 { "first " } else { "" },
        percent(area.assumed_share)
    ));
    let ranges: Vec<_> = costs
        .iter()
        .map(|cost| show(cost, |range| format!("{} to {}", energy(range.low), energy(range.high))))
        .collect();
    table.notes.push(format!(
        "With those halved or doubled, the area is {} to {} mm², and the energy {}.",
        rounded(area.low),
        rounded(area.high),
        ranges.join("; ")
    ));
    let levels = machine.interpolated_levels().join(" and ");
    if !levels.is_empty() {
        table.notes.push(format!(
            "The table of SRAM costs has no bank of the shape in {levels}, so its figures are interpolated."
        ));
    }
}
