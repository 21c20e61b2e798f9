//! What an explanation says of coherent L1s.

use super::{Subject, shortened};
use crate::report::numbers::{count, percent};
use crate::report::table::Table;
use crate::study::parts::Mode;

const MOST_LINES_LISTED: usize = 10;

impl Subject<'_> {
    pub fn is_coherent(&self) -> bool {
        self.cost.machine.l1.mode == Mode::Coherent || self.cost.total.counts.coherence.requests > 0
    }

    /// The traffic among the L1s, and the lines with the most coherence misses.
    pub fn sharing_tables(&self) -> Vec<Table> {
        let (mut traffic, counts) = (Table::default(), self.cost.total.counts.coherence);
        let rows = [
            ("requests", counts.requests),
            ("upgrades", counts.upgrades),
            ("lines from another L1", counts.transfers),
            ("snoops", counts.snoops),
            ("invalidations", counts.invalidations),
            ("evictions", counts.evictions),
        ];
        traffic.column("coherence traffic", &rows, |row| row.0.into());
        traffic.column("count", &rows, |row| count(row.1));

        let (mut lines, all) = (Table::default(), &self.seen.shared_lines);
        let rows = &all[..all.len().min(MOST_LINES_LISTED)];
        lines.column("shared line", rows, |line| format!("{:#x}", line.address));
        lines.column("array", rows, |line| shortened(line.array));
        lines.column("L1s", rows, |line| count(line.caches));
        lines.column("true sharing", rows, |line| count(line.true_sharing));
        lines.column("false sharing", rows, |line| count(line.false_sharing));
        if all.len() > rows.len() {
            lines
                .notes
                .push(format!("These have the most coherence misses of the {} lines that have any.", count(all.len())));
        }
        [self.is_coherent().then_some(traffic), (!all.is_empty()).then_some(lines)].into_iter().flatten().collect()
    }

    pub(super) fn sharing(&self) -> Option<String> {
        let (worst, totals) = (self.seen.shared_lines.first()?, self.totals(|array| array.l1));
        let share = |misses: u64| percent(misses as f64 / totals.misses() as f64);
        (20 * totals.coherence() >= totals.misses()).then(|| {
            format!(
                "{} of L1's misses come from true sharing, where cores pass the same bytes, and {} from false sharing, where \
                 they use different bytes of one line. The line at {:#x}, in `{}`, has the most.",
                share(totals.true_sharing),
                share(totals.false_sharing),
                worst.address,
                shortened(worst.array)
            )
        })
    }
}
