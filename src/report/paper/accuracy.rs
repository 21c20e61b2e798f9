//! The sections on what an approximation costs the network.

use super::figures::{Measure, Placed, along, model_name};
use super::{SectionWriter, find, parameter, text};
use crate::paper::Finding;
use crate::report::numbers::{count, duration, percent, rounded, times};
use crate::report::page::Section;
use crate::report::plot::{Axis, Curves, Mark, Plot, Series};
use crate::report::runs::speedup;
use crate::report::scores::task;
use crate::report::table::Table;

impl SectionWriter<'_> {
    pub fn accuracy(&self, findings: &[Finding]) -> Section {
        let mut section = text(
            "Each model is frozen, and saw only FPS in training. Bars show one standard deviation over the seeds. Latency is \
             on this page's cloud, with the same sizes, order and grouper as the score.",
        );
        for findings in findings.chunk_by(|a, b| a.task == b.task) {
            let Some((score, (number, model))) = findings[0].score.as_ref().zip(findings[0].task.as_ref()) else {
                continue;
            };
            let mark = |Finding { run, score, .. }: &Finding| {
                let score = score.as_ref()?;
                Some((
                    run.sampler.clone(),
                    Mark { x: 1e6 * run.seconds_in("sampling"), y: score.mean, spread: Some(score.std) },
                ))
            };
            let curves = Curves {
                x: Axis::log("latency of sampling (µs)"),
                y: Axis::fitted(score.metric_name()),
                series: Series::gather(findings.iter().filter_map(mark), |_, number| number),
            };
            let name =
                format!("accuracy-vs-latency{}", if *number > 0 { format!("-{}", number + 1) } else { String::new() });
            let title = format!("Accuracy against latency: {}", model_name(model));
            section.figures.push(curves.figure(self.caption(&name, &title, findings)));
            section.tables.push(self.trade_offs(findings, |finding| finding.run.sampler.clone()));
        }
        section.paragraphs.extend(self.results.unscored.iter().map(|reason| format!("A task is left out: {reason}.")));
        section
    }

    pub fn orders(&self, findings: &[Finding]) -> Section {
        let fps = find(findings, "fps").into_iter().flat_map(|fps| [2, 32].map(|m| ("fps".into(), m, fps)));
        let afps =
            findings.iter().filter_map(|one| Some((one.run.input.order.clone(), parameter(&one.run, "m")?, one)));
        let placed: Vec<Placed> = fps.chain(afps).collect();
        let figure =
            self.curves(Measure::quality(findings), "sectors in each order", Axis::log2("sectors of afps, M"), &placed);
        let label = |Finding { run, .. }: &Finding| format!("{}, {}", run.sampler, run.input.order);
        let lead = "A sector is a run of the array, so AFPS depends on how the points are stored. Shuffled has no locality. \
                    Binned is the paper's approximately sorted order, and sorted along z is what a 2D LiDAR on a stepping \
                    motor delivers. The reordering is not timed.";
        Section { figures: vec![figure], tables: vec![self.trade_offs(findings, label)], ..text(lead) }
    }

    pub fn windows(&self, findings: &[Finding]) -> Section {
        let lead = "NPDU updates only the k distances stored around each pick. Until every point has been touched, its picks \
                    ignore the geometry and walk the array in steps of ⌊k/2⌋ + 1. A step in time with the \
                    scanner's beams keeps hitting the same few, so a larger k can be worse.";
        self.by_window("the window", findings, lead)
    }

    pub fn combined(&self, findings: &[Finding]) -> Section {
        let lead = "NPDU within each of M sectors. The level lines have no window: AFPS alone, exact FPS, and stride.";
        self.by_window("the window with sectors", findings, lead)
    }

    fn by_window(&self, against: &str, findings: &[Finding], lead: &str) -> Section {
        let figure = |measure, placed: &[Placed]| self.curves(measure, against, Axis::log2("window, k"), placed);
        // Stride takes so little time that it would flatten the other curves.
        let (all, mut timed) = (along(findings, "k"), along(findings, "k"));
        timed.retain(|(label, ..)| label != "stride");
        Section {
            figures: vec![figure(Measure::latency(), &timed), figure(Measure::quality(findings), &all)],
            tables: vec![self.trade_offs(findings, |finding| finding.run.sampler.clone())],
            ..text(lead)
        }
    }

    /// Latency beside quality, against the first finding.
    fn trade_offs(&self, findings: &[Finding], label: impl Fn(&Finding) -> String) -> Table {
        let (mut table, first) = (Table::default(), &findings[0].run);
        table.column("sampler", findings, label);
        table.column("sampling", findings, |finding| duration(finding.run.seconds_in("sampling")));
        table.column(format!("speedup over {}", first.sampler), findings, |finding| {
            times(first.seconds_in("sampling") / finding.run.seconds_in("sampling"))
        });
        if first.group.is_some() {
            table.column("with grouping", findings, |Finding { run, .. }| {
                format!("{} ({})", duration(run.total.seconds), times(speedup(run, first)))
            });
        }
        table.column("coverage radius", findings, |finding| rounded(finding.run.coverage_radius.into()));
        table.column("untouched", findings, |Finding { run, .. }| {
            percent(run.untouched as f64 / run.input.points as f64)
        });
        self.add_scores(&mut table, findings, &first.sampler);
        table
    }

    /// Adds each score and its difference from the first, which is called `baseline`.
    pub fn add_scores(&self, table: &mut Table, findings: &[Finding], baseline: &str) {
        let scores: Vec<_> = findings.iter().filter_map(|finding| finding.score.as_ref()).collect();
        let Some((_, model)) = &findings[0].task else {
            let sizes =
                format!("{} samples of {} points", count(findings[0].run.samples), count(findings[0].run.input.points));
            return table.notes.push(format!("{sizes}. There are no scores: {}.", self.results.unscored.join("; ")));
        };
        table.column(scores[0].metric_name(), &scores, |score| format!("{:.3} ± {:.3}", score.mean, score.std));
        table.column(format!("against {baseline}"), &scores, |&score| match score.minus(scores[0]) {
            _ if std::ptr::eq(score, scores[0]) => String::new(),
            gap if gap.within_noise => format!("({:+.3})", gap.difference),
            gap => format!("{:+.3}", gap.difference),
        });
        table.notes.push(format!(
            "{} A difference in brackets is within the noise: three standard errors, over test clouds or seeds.",
            task(scores[0], model)
        ));
    }
}
