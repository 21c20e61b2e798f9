//! The opening of the report: its main results, and what they rest on.

use super::timing::NPDU_AFPS;
use super::{SectionWriter, claims, find};
use crate::paper::{Experiment, Finding};
use crate::report::numbers::{count, duration, percent, rounded, times};
use crate::report::page::Section;
use crate::report::runs::{setting, speedup};
use crate::study::validation::Errors;

impl SectionWriter<'_> {
    /// Nothing unless every sampler ran.
    pub fn summary(&self) -> Option<Section> {
        let first = &self.results.findings(Experiment::Samplers).first()?.run;
        let points = [self.speed(), self.price(), self.exact(), claims::tally(self.results), self.error()];
        Some(Section {
            points: points.into_iter().flatten().collect(),
            ..Section::new("Summary", setting(first, self.machine))
        })
    }

    fn speed(&self) -> Option<String> {
        let [fps, fast, stride] =
            ["fps", NPDU_AFPS, "stride"].map(|spec| find(self.results.findings(Experiment::Samplers), spec));
        let radius = |finding: &Finding| rounded(finding.run.coverage_radius.into());
        Some(format!(
            "Exact FPS takes {}. NPDU with AFPS is {} as fast, with a coverage radius of {} against {} for FPS, and {} for \
             stride, which never looks at a point.",
            duration(fps?.run.total.seconds),
            times(speedup(&fast?.run, &fps?.run)),
            radius(fast?),
            radius(fps?),
            radius(stride?)
        ))
    }

    fn price(&self) -> Option<String> {
        let findings = self.results.findings(Experiment::Accuracy);
        let [fps, fast, stride] = ["fps", NPDU_AFPS, "stride"].map(|spec| find(findings, spec)?.score.as_ref());
        Some(format!(
            "The {} of {} is {:.3} with FPS, {:.3} with NPDU and AFPS, and {:.3} with stride, on {}.",
            fps?.metric_name(),
            findings[0].task.as_ref()?.1,
            fps?.mean,
            fast?.mean,
            stride?.mean,
            fps?.data
        ))
    }

    fn exact(&self) -> Option<String> {
        let [fps, pruned, fast] = ["fps", "pruned-fps", NPDU_AFPS]
            .map(|spec| Some(&find(self.results.findings(Experiment::Beyond), spec)?.run));
        Some(format!(
            "At {} points, NPDU with AFPS is {} as fast as FPS but never looks at {} of the cloud. pruned-fps is {} as fast, \
             with exactly the picks of FPS.",
            count(fps?.input.points),
            times(speedup(fast?, fps?)),
            percent(fast?.untouched as f64 / fps?.input.points as f64),
            times(speedup(pruned?, fps?))
        ))
    }

    fn error(&self) -> Option<String> {
        let means =
            self.results.gem5.iter().map(|(core, checks)| format!("{:.1}% on gem5-{core}", Errors::of(checks).mean));
        let means: Vec<String> = means.collect();
        (!means.is_empty())
            .then(|| format!("On the kernel that gem5 ran, the mean error of our cycles is {}.", means.join(" and ")))
    }

    pub fn standing(&self) -> Section {
        let cloud = match self.results.is_generated {
            true => "The cloud is generated: a random room in metres, seen by a simulated scanner.",
            false => "The cloud is read from a file, and thinned evenly to each size with its order kept.",
        };
        let points = [
            cloud,
            "Accuracy is never measured on the cloud of --cloud, whose labels are not used. It comes from the embedded task, \
             which is to label generated rooms, or from the test split of --dataset. Each table of scores names its data.",
            "Cycles are checked against a stand-in for Transmuter made of stock gem5 parts. That is a simulator too, not silicon.",
            "This page's check runs the C kernel that gem5 ran, for fps, afps, npdu and npdu-afps, on one tile with shared caches. \
             The built-in samplers are other compiled code. They, grouping, other memory modes and every run on more than one \
             tile lie outside it, and use the same machine model.",
            "stride never looks at a point. A sampler is worth its cost only where it does better.",
            "Figure and table numbers in the headings are those of the AFPS paper, An Adjustable Farthest Point Sampling Method \
             for Approximately-sorted Point Cloud Data.",
        ];
        let left_out = self.results.left_out.iter().map(|reason| format!("Runs were left out: {reason}."));
        Section {
            heading: "What these figures rest on".into(),
            points: points.map(Into::into).into_iter().chain(left_out).collect(),
            ..Section::default()
        }
    }
}
