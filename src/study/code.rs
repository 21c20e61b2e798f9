//! A run's cycles and misses, by function and by source line.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::AddAssign;

use rustc_hash::FxHashMap;
use serde::Serialize;

use super::sources::{SourceFile, SourceFinder};
use crate::machine::{ArrayCounts, Cause, Cycle, Observations, SiteCounts, Stalls};
use crate::process::{Location, Profile, Symbols};
use crate::program::Site;

/// Where in its code a job spent its cycles. The functions add up to all cores' cycles, apart from idle ones.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct CodeCosts {
    /// The costliest first.
    pub functions: Vec<FunctionCost>,
    /// Those of the user's own source, by file and number. There are none without debug information.
    pub lines: Vec<LineCost>,
    /// The files of those lines, by their name there.
    #[serde(skip)]
    pub sources: BTreeMap<String, SourceFile>,
}

/// What some instructions have cost, over all cores.
#[derive(Clone, Copy, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct CodeCost {
    /// How many were run.
    pub instructions: u64,
    /// The total of `stalls`.
    pub cycles: Cycle,
    /// Those cycles by cause.
    pub stalls: Stalls,
    /// Their accesses at L1.
    pub l1: ArrayCounts,
    /// The requests at L2 that those led to, prefetches included.
    pub l2: ArrayCounts,
}

/// A function's own instructions, without those of the functions that it calls.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct FunctionCost {
    /// As in the source, or in parentheses for cycles that belong to no function that is known.
    pub name: String,
    /// What they have cost.
    #[serde(flatten)]
    pub cost: CodeCost,
}

/// A line's instructions, with those that were inlined there from a library's headers.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct LineCost {
    /// As the compiler recorded it.
    pub file: String,
    /// From 1.
    pub line: u32,
    /// What the line says, if its file could be read.
    pub text: Option<String>,
    /// What it has cost.
    #[serde(flatten)]
    pub cost: CodeCost,
}

impl AddAssign for CodeCost {
    fn add_assign(&mut self, more: Self) {
        self.instructions += more.instructions;
        self.cycles += more.cycles;
        self.stalls += &more.stalls;
        self.l1 += more.l1;
        self.l2 += more.l2;
    }
}

impl std::iter::Sum for CodeCost {
    fn sum<I: Iterator<Item = Self>>(costs: I) -> Self {
        let mut sum = Self::default();
        costs.for_each(|cost| sum += cost);
        sum
    }
}

impl CodeCost {
    fn of(instructions: u64, by_cause: &[(Cause, Cycle)]) -> Self {
        let mut stalls = Stalls::default();
        by_cause.iter().for_each(|&(cause, cycles)| stalls[cause] = cycles);
        Self { instructions, cycles: stalls.total(), stalls, ..Self::default() }
    }
}

impl CodeCosts {
    /// Joins what programs have counted, in their `profiles`, with what the machine that ran them has `seen`.
    pub(super) fn of(profiles: &[Profile], seen: &Observations, finder: &SourceFinder) -> Self {
        let (mut by_function, mut by_line) = (BTreeMap::<_, CodeCost>::new(), BTreeMap::<_, CodeCost>::new());
        for (location, cost) in instruction_costs(profiles, seen) {
            if let Some(line) = location.line.clone().filter(|(_, line)| location.is_users() && *line > 0) {
                *by_line.entry(line).or_default() += cost;
            }
            *by_function.entry(location.function.unwrap_or("(no symbol)".into())).or_default() += cost;
        }
        if seen.emptying_cycles > 0 {
            by_function
                .insert("(emptying the caches)".into(), CodeCost::of(0, &[(Cause::Memory, seen.emptying_cycles)]));
        }
        let mut functions: Vec<_> = by_function.into_iter().map(|(name, cost)| FunctionCost { name, cost }).collect();
        functions.sort_by_key(|function| Reverse(function.cost.cycles));

        let last_lines: BTreeMap<&String, u32> = by_line.keys().map(|(file, line)| (file, *line)).collect();
        let sources = finder.read(last_lines);
        let line_cost = |((file, line), cost): ((String, u32), _)| {
            let text = sources[&file].lines.get(line as usize - 1).cloned();
            LineCost { file, line, text, cost }
        };
        Self { functions, lines: by_line.into_iter().map(line_cost).collect(), sources }
    }

    /// Of all functions.
    pub fn total(&self) -> CodeCost {
        self.functions.iter().map(|function| function.cost).sum()
    }
}

fn instruction_costs(profiles: &[Profile], seen: &Observations) -> Vec<(Location, CodeCost)> {
    let (mut costs, mut places) = (Vec::new(), FxHashMap::default());
    let all_symbols: Vec<_> = profiles.iter().map(|profile| Symbols::of(&profile.executable)).collect();
    for (profile, symbols) in profiles.iter().zip(&all_symbols) {
        for (&address, fixed) in &profile.instructions {
            places.insert(Site::at(address), costs.len());
            let cycles = [(Cause::Compute, fixed.compute_cycles), (Cause::L1, fixed.l1_cycles)];
            costs.push((symbols.locate(address), CodeCost::of(fixed.runs, &cycles)));
        }
    }
    for (site, &SiteCounts { stalls, l1, l2, .. }) in &seen.sites {
        let cost = CodeCost { instructions: 0, cycles: stalls.total(), stalls, l1, l2 };
        match places.get(site) {
            Some(&place) => costs[place].1 += cost,
            // A thread can wait through a whole region at an instruction that it never runs there.
            None => {
                costs.extend(
                    profiles.iter().zip(&all_symbols).next_back().map(|(profile, symbols)| {
                        (symbols.locate(site.address_near(profile.executable.entry())), cost)
                    }),
                )
            }
        }
    }
    costs
}
