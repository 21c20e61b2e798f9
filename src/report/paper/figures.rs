//! What the report's figures share.

use super::{SectionWriter, parameter};
use crate::paper::Finding;
use crate::report::numbers::count;
use crate::report::plot::{Axis, Caption, Curves, Dot, Dots, Figure, Mark, Plot, Series};
use crate::study::SamplingRun;

type Reading<'a> = Box<dyn Fn(&Finding) -> Option<f64> + 'a>;

/// Something to plot.
pub struct Measure<'a> {
    /// Of its files.
    name: &'static str,
    title: &'static str,
    axis: Axis,
    of: Reading<'a>,
}

impl<'a> Measure<'a> {
    pub fn new(name: &'static str, title: &'static str, axis: Axis, of: impl Fn(&Finding) -> Option<f64> + 'a) -> Self {
        Self { name, title, axis, of: Box::new(of) }
    }

    /// Of sampling, without any grouping.
    pub fn latency() -> Self {
        let axis = Axis::log("latency of sampling (µs)");
        Self::new("latency", "Latency", axis, |finding| Some(1e6 * finding.run.seconds_in("sampling")))
    }

    pub fn coverage() -> Self {
        let axis = Axis::from_zero("coverage radius (cloud units)");
        Self::new("coverage", "Coverage radius", axis, |finding| Some(finding.run.coverage_radius.into()))
    }

    /// The score where `findings` have one, and otherwise the coverage radius.
    pub fn quality(findings: &[Finding]) -> Self {
        let Some((score, (_, model))) = findings[0].score.as_ref().zip(findings[0].task.as_ref()) else {
            return Self::coverage();
        };
        let axis = Axis::fitted(&format!("{} of {}", score.metric_name(), model_name(model)));
        Self::new("accuracy", "Accuracy", axis, |finding| Some(finding.score.as_ref()?.mean))
    }

    fn mark(&self, x: usize, finding: &Finding) -> Option<Mark> {
        let spread = finding.score.as_ref().filter(|_| self.name == "accuracy").map(|score| score.std);
        Some(Mark { x: x as f64, y: (self.of)(finding)?, spread })
    }
}

/// A model's name, or its file's without the folders.
pub fn model_name(model: &str) -> &str {
    model.rsplit(['/', '\\']).next().unwrap_or(model)
}

/// A curve's label, an x, and what was found there.
pub type Placed<'a> = (String, usize, &'a Finding);

/// Puts each finding at its value of the sampler's parameter `name`. One without it becomes a level line.
pub fn along<'a>(findings: &'a [Finding], name: &str) -> Vec<Placed<'a>> {
    let values = || findings.iter().filter_map(|finding| parameter(&finding.run, name));
    let place = |finding: &'a Finding| match (parameter(&finding.run, name), &finding.run.sampler) {
        (Some(x), spec) => {
            vec![(spec.replace(&format!("{name}={x}"), &format!("{name}={}", name.to_uppercase())), x, finding)]
        }
        (None, spec) => values().min().into_iter().chain(values().max()).map(|x| (spec.clone(), x, finding)).collect(),
    };
    findings.iter().flat_map(place).collect()
}

impl SectionWriter<'_> {
    /// A sampler looks the same in every figure.
    pub fn style(&self, spec: &str) -> usize {
        self.results.samplers.iter().position(|name| name == crate::Spec::name_and_parameters(spec).0).unwrap_or(0)
    }

    /// Names the sizes that all of `findings` have in common.
    pub fn caption<'a>(&self, name: &str, title: &str, findings: impl IntoIterator<Item = &'a Finding>) -> Caption {
        let runs: Vec<&SamplingRun> = findings.into_iter().map(|finding| &finding.run).collect();
        let common = |of: &dyn Fn(&SamplingRun) -> Option<String>| {
            of(runs.first()?).filter(|first| runs.iter().all(|run| of(run).as_ref() == Some(first)))
        };
        let sizes = [
            Some(self.machine.to_string()),
            common(&|run| Some(format!("{} points", count(run.input.points)))),
            common(&|run| Some(format!("{} samples", count(run.samples)))),
            common(&|run| run.group.clone()),
            common(&|run| Some(format!("{} GPEs", count(run.gpes)))),
        ];
        let generated = if self.results.is_generated { "generated " } else { "" };
        Caption {
            name: name.to_lowercase(),
            title: title.into(),
            cloud: format!("{generated}{}", self.results.input.facts.cloud),
            order: common(&|run| Some(run.input.order.clone())).unwrap_or("each curve's".into()),
            setting: sizes.into_iter().flatten().collect::<Vec<_>>().join(", "),
        }
    }

    /// A curve for each label, in its sampler's style unless two curves would share one.
    pub fn curves(&self, measure: Measure, against: &str, x: Axis, placed: &[Placed]) -> Figure {
        let marks = placed.iter().filter_map(|(label, x, finding)| Some((label.clone(), measure.mark(*x, finding)?)));
        let mut series = Series::gather(marks, |label, _| self.style(label));
        if (1..series.len()).any(|later| series[..later].iter().any(|earlier| earlier.style == series[later].style)) {
            series.iter_mut().enumerate().for_each(|(number, series)| series.style = number);
        }
        let name = format!("{}-vs-{}", measure.name, against.replace(' ', "-"));
        let caption =
            self.caption(&name, &format!("{} against {against}", measure.title), placed.iter().map(|row| row.2));
        Curves { x, y: measure.axis, series }.figure(caption)
    }

    /// A dot for each finding. `what` says what tells them apart, and `label` names each.
    pub fn dots(
        &self,
        measure: Measure,
        what: &str,
        findings: &[Finding],
        label: fn(&SamplingRun) -> String,
    ) -> Figure {
        let dot = |finding: &Finding| {
            let Mark { y, spread, .. } = measure.mark(0, finding)?;
            let range = spread.map(|spread| [y - spread, y + spread]);
            Some(Dot { name: label(&finding.run), style: self.style(&finding.run.sampler), value: y, range })
        };
        let name = format!("{}-by-{}", measure.name, what.replace(' ', "-"));
        let caption = self.caption(&name, &format!("{} of each {what}", measure.title), findings);
        Dots { dots: findings.iter().filter_map(dot).collect(), x: measure.axis }.figure(caption)
    }
}
