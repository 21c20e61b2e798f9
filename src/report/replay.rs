//! A replay, in a sentence and a table.

use super::explain::Setting;
use super::numbers::{count, counted};
use super::runs::{add_estimates, add_hit_rates, add_latency};
use super::table::Table;
use crate::study::Replay;
use crate::trace::WriteConflicts;

pub fn replayed(Replay { traces, formats, write_conflicts, cost }: &Replay, machine: String) -> Setting {
    let input = match &traces[..] {
        [only] => only.clone(),
        _ => format!("{} and {}", traces[0], counted(traces.len() - 1, "other trace")),
    };
    let mut formats = formats.clone();
    formats.sort_unstable();
    formats.dedup();
    let (mut summary, costs) = (Table::default(), [cost]);
    summary.column("instructions", &costs, |cost| count(cost.total.counts.instructions));
    add_latency(&mut summary, &costs);
    summary.column("L1 accesses", &costs, |cost| count(cost.total.counts.l1.accesses));
    summary.column("L1 misses", &costs, |cost| count(cost.total.counts.l1.misses));
    summary.column("L1 evictions", &costs, |cost| count(cost.total.counts.l1.evictions));
    summary.column("missed references", &costs, |cost| count(cost.total.counts.missed_references));
    add_hit_rates(&mut summary, &costs);
    summary
        .notes
        .push("A reference that straddles lines is an access to each, and at most one missed reference.".into());
    add_estimates(&mut summary, &costs);
    let warning = write_conflicts.as_ref().map(lost_data).unwrap_or_default();
    let sentence = format!(
        "{input} ({}), on {} of the {} GPEs of {machine}, at {} MHz.{warning}",
        formats.join(", "),
        count(cost.gpes),
        count(cost.machine.gpes()),
        count(cost.machine.clock_mhz)
    );
    Setting { input, order: "recorded".into(), machine, sentence, summary }
}

fn lost_data(WriteConflicts { lines, first_address, cores: [one, other], .. }: &WriteConflicts) -> String {
    format!(
        "\nReal hardware could lose data here: cores write {} through caches that are not coherent, such as {one} and \
         {other} at {first_address}. The figures hold no cost for coherence.",
        counted(*lines, "line")
    )
}
