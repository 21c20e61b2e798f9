//! The rows that compete with each other, and the words that tell one such group from the rest.

use crate::report::numbers::count;
use crate::sweep::{SweepResults, SweepRow, Workload};

/// The most that get their own sentences and plots.
const MOST_GROUPS: usize = 12;

pub struct Group<'a> {
    /// From 1.
    pub number: usize,
    /// Such as " for 256 points". Empty if the sweep has no other group.
    pub scope: String,
    pub rows: Vec<&'a SweepRow<'a>>,
}

pub fn first_few<'a>(results: &'a SweepResults) -> Vec<Group<'a>> {
    let groups = results.by_workload();
    let all_facts: Vec<_> = groups.keys().map(|workload| facts(workload)).collect();
    let differs_at = |at: usize| all_facts.iter().any(|facts| facts[at] != all_facts[0][at]);
    let varies: Vec<bool> = (0..all_facts.first().map_or(0, Vec::len)).map(differs_at).collect();
    let group = |(number, (facts, rows)): (usize, (Vec<String>, _))| {
        let telling: Vec<String> =
            facts.into_iter().zip(&varies).filter_map(|(fact, varies)| varies.then_some(fact)).collect();
        let scope = if telling.is_empty() { String::new() } else { format!(" for {}", telling.join(", ")) };
        Group { number, scope, rows }
    };
    (1..=MOST_GROUPS).zip(all_facts.into_iter().zip(groups.into_values())).map(group).collect()
}

fn facts(workload: &Workload) -> Vec<String> {
    let by_level = |sizes: &[usize]| sizes.iter().map(|&size| count(size)).collect::<Vec<_>>().join(" then ");
    match workload {
        Workload::Sampling { cloud, points, samples, patch_sizes } => vec![
            cloud.to_string(),
            format!("{} points", points.map_or("all".into(), count)),
            format!("{} samples", by_level(samples)),
            if patch_sizes.is_empty() { "no patches".into() } else { format!("patches of {}", by_level(patch_sizes)) },
        ],
        Workload::Keys(keys) => keys.iter().map(|(key, value)| format!("{key} = {value}")).collect(),
    }
}
