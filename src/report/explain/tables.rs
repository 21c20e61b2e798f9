//! The tables of an explanation.

use super::{MOST_ROWS_LISTED, Subject, cause_name, shortened};
use crate::report::numbers::{bytes, count, energy, percent, rounded};
use crate::report::table::Table;
use crate::study::parts::{ArrayCounts, ArrayRecord, Cause, Estimate, Stalls};

/// A row for each name, with the share of its cycles that each cause took.
pub fn stalls(heading: &str, rows: &[(String, Stalls)]) -> Table {
    let mut table = Table::default();
    table.column(heading, rows, |(name, _)| name.clone());
    for (cause, _) in Cause::ALL {
        table.column(cause_name(cause), rows, |(_, stalls)| {
            percent(stalls[cause] as f64 / stalls.total().max(1) as f64)
        });
    }
    table
}

impl Subject<'_> {
    pub fn stalls_by_phase(&self) -> Vec<(String, Stalls)> {
        let ((gpes, lcps), mut rows) = (self.gpes_and_lcps(), Vec::new());
        for phase in &self.cost.phases {
            for (kind, cores) in [("GPEs", gpes), ("LCPs", lcps)].into_iter().filter(|(_, cores)| !cores.is_empty()) {
                let stalls = cores.iter().map(|&core| &phase.core_stalls[core]).sum();
                rows.push((format!("{}, {kind}", phase.name.unwrap_or_default()), stalls));
            }
        }
        rows
    }

    /// Evenly spread GPEs and LCPs, `most` of them or fewer, by number.
    pub fn some_cores(&self, most: usize) -> Vec<usize> {
        if self.cores.len() <= most {
            return self.cores.clone();
        }
        let (gpes, lcps) = self.gpes_and_lcps();
        let shares = [(gpes, most - most / 8), (lcps, most / 8)].into_iter();
        shares.flat_map(|(cores, most)| cores.iter().step_by(cores.len().div_ceil(most).max(1))).copied().collect()
    }

    pub fn stalls_by_core(&self, most: usize) -> Vec<(String, Stalls)> {
        self.some_cores(most)
            .into_iter()
            .map(|core| (self.cost.name_of(core), self.cost.total.core_stalls[core]))
            .collect()
    }

    /// The arrays that miss most often.
    pub fn arrays(&self, level: &str, counts: fn(&ArrayRecord) -> ArrayCounts) -> Table {
        let size = self.seen.arrays.iter().map(|array| array.bytes).sum();
        let arrays = self.seen.arrays.iter().map(|array| (shortened(array.name), array.bytes, counts(array)));
        let mut rows: Vec<_> = arrays.filter(|row| size > 0 && row.2.accesses() > 0).collect();
        rows.sort_by_key(|row| std::cmp::Reverse((row.2.misses(), row.2.accesses())));
        if rows.len() > MOST_ROWS_LISTED {
            let mut others = (format!("{} more", count(rows.len() - MOST_ROWS_LISTED)), 0, ArrayCounts::default());
            for (_, bytes, counts) in rows.drain(MOST_ROWS_LISTED..) {
                others.1 += bytes;
                others.2 += counts;
            }
            rows.push(others);
        }
        rows.push(("all".into(), size, self.totals(counts)));
        let mut table = Table::default();
        table.column(format!("array, at {level}"), &rows, |row| row.0.clone());
        table.column("size", &rows, |row| if row.1 > 0 { bytes(row.1 as usize) } else { "-".into() });
        table.column("accesses", &rows, |row| count(row.2.accesses()));
        table.column("hits", &rows, |row| count(row.2.hits));
        table.column("merged", &rows, |row| count(row.2.merged));
        table.column("misses", &rows, |row| count(row.2.misses()));
        table.column("compulsory", &rows, |row| count(row.2.compulsory));
        table.column("capacity", &rows, |row| count(row.2.capacity));
        table.column("conflict", &rows, |row| count(row.2.conflict));
        if self.is_coherent() && level == "L1" {
            table.column("true sharing", &rows, |row| count(row.2.true_sharing));
            table.column("false sharing", &rows, |row| count(row.2.false_sharing));
        }
        table
    }

    /// Each capacity in lines, with its miss ratio: `steps` to a doubling, up to where the curve goes flat.
    pub fn miss_ratios(&self, steps: u32) -> Vec<(usize, f64)> {
        let (level, own) = (&self.seen.l1, self.cost.machine.l1.capacity() / self.cost.machine.line_size);
        let doublings = level.lines_needed().max(own).next_power_of_two().ilog2() + 1;
        let mut sizes: Vec<_> =
            (0..=doublings * steps).map(|step| (f64::from(step) / f64::from(steps)).exp2().round() as usize).collect();
        sizes.dedup();
        sizes
            .into_iter()
            .map(|lines| (lines, level.misses_with(lines) as f64 / level.misses_with(0).max(1) as f64))
            .collect()
    }

    pub fn miss_ratio_note(&self) -> String {
        let standing = match self.is_curve_exact() {
            true => "It is exact, since one blocking core uses one bank",
            false => {
                "It is approximate, since another cache would interleave the cores' accesses differently and has banks"
            }
        };
        format!(
            "The miss ratio is that of a fully associative LRU cache in place of each L1, with no prefetcher or coherence. {standing}."
        )
    }

    pub fn miss_ratio_table(&self) -> Table {
        let (mut table, rows) = (Table::default(), self.miss_ratios(1));
        table.column("L1 capacity", &rows, |(lines, _)| bytes(lines * self.cost.machine.line_size));
        table.column("misses", &rows, |&(lines, _)| count(self.seen.l1.misses_with(lines)));
        table.column("miss ratio", &rows, |(_, ratio)| format!("{}%", rounded(100.0 * ratio)));
        table.notes.push(self.miss_ratio_note());
        table
    }

    pub fn bank_loads(&self) -> Table {
        let (mut table, rows) =
            (Table::default(), [("L1", self.l1_bank_loads()), ("L2", &self.seen.l2.bank_loads[..])]);
        table.column("load of a bank", &rows, |(name, _)| name.to_string());
        table.column("banks", &rows, |(_, loads)| count(loads.len()));
        table.column("least", &rows, |(_, loads)| count(*loads.iter().min().unwrap_or(&0)));
        table.column("mean", &rows, |(_, loads)| count(loads.iter().sum::<u64>() / loads.len() as u64));
        table.column("most", &rows, |(_, loads)| count(*loads.iter().max().unwrap_or(&0)));
        table
    }

    pub fn estimates(&self) -> Vec<Table> {
        let of_energy = self.cost.energy.iter().map(|joules| estimate("energy", joules, energy));
        let of_area = self.cost.area.iter().map(|area| estimate("area", area, |mm2| format!("{} mm²", rounded(mm2))));
        of_energy.chain(of_area).collect()
    }
}

fn estimate(
    name: &str,
    Estimate { total, low, high, assumed_share, items }: &Estimate,
    show: fn(f64) -> String,
) -> Table {
    let mut table = Table::default();
    table.column(format!("estimated {name}"), items, |item| item.component.clone());
    table.column("count", items, |item| {
        if item.count.fract() == 0.0 { count(item.count as u64) } else { rounded(item.count) }
    });
    table.column("unit cost", items, |item| format!("{} = {}", item.key, rounded(item.unit_cost)));
    if items.iter().any(|item| item.scale != 1.0) {
        table.column("scale", items, |item| rounded(item.scale));
    }
    table.column(name, items, |item| show(item.amount));
    table.column("share", items, |item| percent(item.amount / total));

    let mut sources: Vec<&str> = Vec::new();
    items.iter().for_each(|item| sources.extend(Some(&*item.source.text).filter(|text| !sources.contains(text))));
    table.column("source", items, |item| {
        format!("[{}]", sources.iter().take_while(|&&text| text != item.source.text).count() + 1)
    });
    table.notes.push(format!(
        "In all {}, of which {} rests on assumptions; {} to {} with that halved or doubled.",
        show(*total),
        percent(*assumed_share),
        show(*low),
        show(*high)
    ));
    table.notes.extend((1..).zip(sources).map(|(number, text)| format!("[{number}] {text}")));
    table
}
