//! A program's run, in a sentence and a table.

use super::explain::Setting;
use super::numbers::{count, counted};
use super::runs::{add_estimates, add_hit_rates, add_latency};
use super::table::Table;
use crate::study::Execution;

pub fn executed(execution: &Execution, machine: String) -> Setting {
    let Execution { program, arguments, exit_code, threads, all_instructions, notes, cost, .. } = execution;
    let input = std::iter::once(program).chain(arguments).map(String::as_str).collect::<Vec<_>>().join(" ");
    let (mut summary, costs, counts) = (Table::default(), [cost], &cost.total.counts);
    if cost.phases.is_empty() {
        summary.column("instructions, untimed", &costs, |_| count(*all_instructions));
    } else {
        summary.column("instructions", &costs, |_| count(counts.instructions));
        add_latency(&mut summary, &costs);
        summary.column("L1 accesses", &costs, |_| count(counts.l1.accesses));
        summary.column("L1 misses", &costs, |_| count(counts.l1.misses));
        add_hit_rates(&mut summary, &costs);
        add_estimates(&mut summary, &costs);
        if counts.instructions < *all_instructions {
            summary.notes.push(format!(
                "Only its regions of interest were timed. In all it ran {} instructions.",
                count(*all_instructions)
            ));
        }
    }
    summary.notes.extend(notes.iter().cloned());
    let sentence = format!(
        "{input} exited with {exit_code}. It ran on {} of {machine}, at {} MHz.",
        counted(*threads, "core"),
        count(cost.machine.clock_mhz)
    );
    Setting { input, order: "executed".into(), machine, sentence, summary }
}
