//! What the reruns on changed machines have shown.

use super::Subject;
use crate::report::numbers::{count, counted, rounded};
use crate::report::page::Section;
use crate::report::plot::{Bars, Caption, Plot};
use crate::report::table::Table;
use crate::study::{Trial, WhatIf};

/// A speedup below this is worth no sentence.
const SLIGHT: f64 = 1.01;

/// From `before` to `after`, as in `+12.5%`.
fn growth(before: Option<f64>, after: Option<f64>) -> String {
    before.zip(after).map_or("-".into(), |(before, after)| format!("{:+.1}%", 100.0 * (after / before - 1.0)))
}

impl Subject<'_> {
    /// For the terminal.
    pub fn what_if_text(&self) -> Option<String> {
        let what_if = self.cost.what_if.as_ref()?;
        Some(format!(
            "\n== {}: what if ==\n\n- {}\n{}",
            self.name,
            self.gains(what_if).join("\n- "),
            self.trials(what_if)
        ))
    }

    pub fn what_if_section(&self, caption: Caption) -> Option<Section> {
        let what_if = self.cost.what_if.as_ref()?;
        let bar = |trial: &Trial| (trial.change.replace("--set ", ""), vec![trial.speedup]);
        let bars = Bars {
            label: "speedup".into(),
            parts: vec!["measured".into()],
            bars: what_if.trials.iter().map(bar).collect(),
        };
        Some(Section {
            heading: format!("{}: what if", self.name),
            points: self.gains(what_if),
            figures: Some(bars)
                .filter(|bars| !bars.bars.is_empty())
                .map(|bars| bars.figure(caption))
                .into_iter()
                .collect(),
            tables: vec![self.trials(what_if)],
            ..Section::default()
        })
    }

    fn gains(&self, what_if: &WhatIf) -> Vec<String> {
        let (gains, reruns) =
            (what_if.trials.iter().filter(|trial| trial.speedup >= SLIGHT), counted(what_if.trials.len(), "rerun"));
        let Some(best) = gains.clone().next() else { return vec![format!("Of {reruns}, none was even 1% faster.")] };
        let outcome = |trial: &Trial| {
            let area = trial.area_mm2.map(|_| format!(", for {} in area", growth(self.cost.area_mm2, trial.area_mm2)));
            format!("`{}`: {:.2} times as fast{}", trial.change, trial.speedup, area.unwrap_or_default())
        };
        let mut sentences = vec![format!("Of {reruns}, the fastest was with {}.", outcome(best))];
        let area_per_gain =
            |trial: &Trial| Some((trial.area_mm2? - self.cost.area_mm2?).max(0.0) / (trial.speedup - 1.0));
        let cheapest =
            gains.filter_map(|trial| Some((area_per_gain(trial)?, trial))).min_by(|a, b| a.0.total_cmp(&b.0));
        let cheapest = cheapest.map(|(_, trial)| trial).filter(|trial| trial.change != best.change);
        sentences.extend(cheapest.map(|trial| format!("The best gain for its area was with {}.", outcome(trial))));
        sentences
    }

    fn trials(&self, WhatIf { trials, skipped }: &WhatIf) -> Table {
        let (mut table, base) = (Table::default(), self.cost);
        let (cycles, area_mm2, energy_joules) = (base.total.counts.cycles, base.area_mm2, base.energy_joules);
        let mut rows = trials.clone();
        let unchanged = Trial { change: "no change".into(), cycles, speedup: 1.0, area_mm2, energy_joules };
        rows.insert(rows.partition_point(|trial| trial.cycles < cycles), unchanged);
        table.column("change", &rows, |trial| trial.change.clone());
        table.column("cycles", &rows, |trial| count(trial.cycles));
        table.column("speedup", &rows, |trial| format!("{:.3}×", trial.speedup));
        table.column("area (mm²)", &rows, |trial| trial.area_mm2.map_or("-".into(), rounded));
        table.column("area", &rows, |trial| growth(area_mm2, trial.area_mm2));
        table.column("energy", &rows, |trial| growth(energy_joules, trial.energy_joules));
        table.notes.push(
            "Each row is a whole run with that one change. Keys that are \"auto\" follow it, as the banks follow the GPEs. \
             Area and energy are estimates."
                .into(),
        );
        table.notes.extend(skipped.iter().map(|skipped| format!("No row for {}: {}.", skipped.change, skipped.reason)));
        table
    }
}
