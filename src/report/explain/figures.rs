//! The plots of an explanation.

use super::{Subject, cause_name};
use crate::report::plot::{Axis, Bars, Caption, Curves, Figure, Heat, Mark, Patch, Plot, Series, Strips};
use crate::report::table::Table;
use crate::study::parts::{Cause, Cycle, Stalls};

const MOST_ROWS: usize = 40;
const MOST_COLUMNS: usize = 128;

fn cause_names() -> Vec<String> {
    Cause::ALL.map(|(cause, _)| cause_name(cause)).into()
}

/// Where each cause starts and ends in a stack from 0 to 1, with its number.
fn stacked(stalls: Stalls) -> impl Iterator<Item = (std::ops::Range<f64>, usize)> {
    let (mut end, total) = (0, stalls.total().max(1) as f64);
    Cause::ALL.into_iter().enumerate().map(move |(part, (cause, _))| {
        end += stalls[cause];
        ((end - stalls[cause]) as f64 / total..end as f64 / total, part)
    })
}

fn with_cycles<R>(mut table: Table, rows: &[R], stalls: impl Fn(&R) -> Stalls) -> Table {
    for (cause, name) in Cause::ALL {
        table.column(name, rows, |row| stalls(row)[cause].to_string());
    }
    table
}

impl Subject<'_> {
    /// `caption` takes a file name and a title.
    pub fn figures(&self, caption: impl Fn(&str, &str) -> Caption) -> Vec<Figure> {
        let machine = &self.cost.machine;
        let heat = |row, columns: usize, counts: &[u64]| Heat {
            row,
            column: "bank",
            quantity: "requests",
            columns: columns.min(counts.len()),
            counts: counts.into(),
        };
        vec![
            self.phase_stacks().figure(caption("stalls-by-phase", "Stalls by phase")),
            self.miss_ratio_curve().figure(caption("miss-ratio", "Miss ratio against L1 capacity")),
            heat("tile", machine.l1.banks, self.l1_bank_loads()).figure(caption("l1-banks", "Load on L1's banks")),
            heat("L2", machine.l2.banks_per_cache(), &self.seen.l2.bank_loads)
                .figure(caption("l2-banks", "Load on L2's banks")),
            self.core_stacks().figure(caption("stalls-by-core", "Stalls by core")),
            self.timeline().figure(caption("timeline", "Timeline")),
        ]
    }

    fn phase_stacks(&self) -> Bars {
        let bar =
            |(name, stalls)| (name, stacked(stalls).map(|(share, _)| 100.0 * (share.end - share.start)).collect());
        Bars {
            label: "share of cycles (%)".into(),
            parts: cause_names(),
            bars: self.stalls_by_phase().into_iter().map(bar).collect(),
        }
    }

    fn miss_ratio_curve(&self) -> Curves {
        let kib = |lines: usize| (lines * self.cost.machine.line_size) as f64 / 1024.0;
        let curve = self.miss_ratios(4).into_iter().filter(|&(_, ratio)| ratio > 0.0);
        let label = if self.is_curve_exact() { "fully associative" } else { "fully associative (approximate)" };
        let mut series = vec![Series {
            label: label.into(),
            style: 0,
            marks: curve.map(|(lines, ratio)| Mark::at(kib(lines), 100.0 * ratio)).collect(),
        }];
        let (l1, counts) = (self.cost.machine.l1, self.cost.total.counts.l1);
        if l1.mode.is_cache() && counts.misses > 0 {
            let mark = Mark::at(l1.capacity() as f64 / 1024.0, 100.0 * counts.misses as f64 / counts.accesses as f64);
            series.push(Series { label: "this L1".into(), style: 3, marks: vec![mark] });
        }
        Curves { x: Axis::log2("capacity (KiB)"), y: Axis::log("miss ratio (%)"), series }
    }

    fn core_stacks(&self) -> Strips {
        let patch = |(share, part): (std::ops::Range<f64>, _)| Patch {
            along: 100.0 * share.start..100.0 * share.end,
            across: 0.0..1.0,
            part,
        };
        let rows = self
            .stalls_by_core(MOST_ROWS)
            .into_iter()
            .map(|(name, stalls)| (name, stacked(stalls).map(patch).collect()));
        let (mut data, all) = (Table::default(), self.stalls_by_core(usize::MAX));
        data.column("core", &all, |(name, _)| name.clone());
        Strips {
            label: "share of cycles (%)".into(),
            parts: cause_names(),
            rows: rows.collect(),
            data: with_cycles(data, &all, |row| row.1),
        }
    }

    /// Each column of a row is a stack of what the core did in that time.
    fn timeline(&self) -> Strips {
        let (mut rows, mut cells) = (Vec::new(), Vec::<(String, Cycle, Stalls)>::new());
        for core in self.some_cores(MOST_ROWS) {
            let (name, slices): (_, Vec<_>) = (self.cost.name_of(core), self.seen.timeline.slices(core).collect());
            let mut patches: Vec<Patch> = Vec::new();
            for column in slices.chunks(slices.len().div_ceil(MOST_COLUMNS).max(1)) {
                let (start, stalls) = (column[0].0.start, column.iter().map(|(_, stalls)| stalls).sum::<Stalls>());
                let along = [start, start + stalls.total()].map(|cycle| 1e6 * self.cost.machine.seconds(cycle));
                patches.extend(stacked(stalls).map(|(across, part)| Patch { along: along[0]..along[1], across, part }));
                cells.push((name.clone(), start, stalls));
            }
            rows.push((name, patches));
        }
        let mut data = Table::default();
        data.column("core", &cells, |cell| cell.0.clone()).column("from cycle", &cells, |cell| cell.1.to_string());
        let mut parts = cause_names();
        parts[Cause::Compute as usize] = "compute and hits".into();
        Strips { label: "time (µs)".into(), parts, rows, data: with_cycles(data, &cells, |cell| cell.2) }
    }
}
