//! The sections on the plain transformer's sampling stage.

use super::figures::Measure;
use super::{SectionWriter, runs, text};
use crate::paper::Finding;
use crate::report::numbers::{duration, percent};
use crate::report::page::Section;
use crate::report::plot::{Axis, Bars, Picture, Plot};
use crate::report::runs::{comparison, setting};
use crate::report::table::Table;
use crate::study::SamplingRun;

impl SectionWriter<'_> {
    pub fn stage(&self, findings: &[Finding]) -> Section {
        let parts = ["sampling", "grouping"];
        let bar = |Finding { run, .. }: &Finding| {
            (run.sampler.clone(), parts.map(|phase| 1e3 * run.seconds_in(phase)).into())
        };
        let bars = Bars {
            label: "latency (ms)".into(),
            parts: parts.map(Into::into).into(),
            bars: findings.iter().map(bar).collect(),
        };
        let lead = format!(
            "A plain transformer picks keys, then gives each point to its nearest key. pruned-fps finds that key as it \
             samples, and leaves little to do. {}",
            setting(&findings[0].run, self.machine)
        );
        let figures =
            vec![bars.figure(self.caption("transformer-stage", "The transformer's sampling stage", findings))];
        Section { figures, tables: vec![comparison(&runs(findings))], ..text(lead) }
    }

    pub fn patchifiers(&self, findings: &[Finding]) -> Section {
        let group = |run: &SamplingRun| run.group.clone().unwrap_or_default();
        let axis = Axis::log("latency of grouping (µs)");
        let cost = Measure::new("latency", "Latency", axis, |finding| Some(1e6 * finding.run.seconds_in("grouping")));
        let mut figures = vec![self.dots(cost, "patchifier", findings, group)];
        figures.extend(
            findings[0].score.as_ref().map(|_| self.dots(Measure::quality(findings), "patchifier", findings, group)),
        );

        let mut table = Table::default();
        table.column("patchifier", findings, |finding| group(&finding.run));
        table.column("grouping", findings, |finding| duration(finding.run.seconds_in("grouping")));
        table.column("with fps", findings, |finding| duration(finding.run.total.seconds));
        table.column("in a patch", findings, |finding| percent(finding.run.patches.map(|patches| patches.coverage)));
        table.column("overlap", findings, |finding| percent(finding.run.patches.map(|patches| patches.overlap)));
        table.notes.push("Overlap is the share of the points in a patch that are also in another.".into());
        self.add_scores(&mut table, findings, &group(&findings[0].run));
        let lead = "The four ways of the transformer paper to gather a patch around each key. That paper trains a model for \
                    each. Here one frozen model sees all four, which favours the one that it was trained with.";
        Section { figures, tables: vec![table], ..text(lead) }
    }

    pub fn picks(&self, findings: &[Finding]) -> Section {
        let cloud = &self.results.input.cloud;
        let point =
            |position: usize| [0, 1, 2].map(|axis| f64::from(cloud.points()[position][axis]) + cloud.origin()[axis]);
        let by_index = |index: &u32| point(cloud.indices().partition_point(|other| other < index));
        let panel = |Finding { run, .. }: &Finding| {
            (run.sampler.clone(), self.style(&run.sampler), run.indices.iter().map(by_index).collect())
        };
        let picture = Picture {
            cloud: (0..cloud.points().len()).map(point).collect(),
            panels: findings.iter().map(panel).collect(),
        };
        let figures = vec![picture.figure(self.caption("picks", "Each sampler's picks", findings))];
        Section { figures, ..text("The keys of the transformer stage, seen along the cloud's thinnest axis.") }
    }
}
