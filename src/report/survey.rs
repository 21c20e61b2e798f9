//! The page of `tilesim report`: a section for each experiment.

use super::numbers::{count, duration, rounded};
use super::page::{Page, Section};
use super::plot::{Axis, Bars, Caption, Curves, Figure, Mark, Picture, Plot, Series};
use super::runs::{baseline, comparison, setting, speedup};
use super::scores;
use crate::machine::Cause;
use crate::study::{Run, Survey};

/// Something to plot on a y axis.
struct Measure<'a> {
    name: &'static str,
    title: &'static str,
    axis: Axis,
    of: &'a dyn Fn(&Run) -> Option<f64>,
}

fn latency() -> Measure<'static> {
    Measure {
        name: "latency",
        title: "Latency",
        axis: Axis::log("latency (µs)"),
        of: &|run| Some(1e6 * run.total.seconds),
    }
}

fn coverage() -> Measure<'static> {
    let axis = Axis::from_zero("coverage radius (cloud units)");
    Measure { name: "coverage", title: "Coverage radius", axis, of: &|run| Some(run.coverage_radius.into()) }
}

struct Author<'a> {
    survey: &'a Survey,
    machine: &'a str,
}

pub fn survey_page(survey: &Survey, machine: &str) -> Page {
    let author = Author { survey, machine };
    let overview = &survey.overview;
    Page {
        title: format!("Sampling {} on {machine}", survey.input.facts.cloud),
        sections: vec![
            Section { tables: vec![comparison(overview)], ..Section::new("Summary", setting(&overview[0], machine)) },
            author.standing(),
            author.accuracy(),
            author.sectors(),
            author.sizes(),
            author.scaling(),
            author.stalls(),
            author.stage(),
            author.picks(),
        ],
        machine: toml::to_string(&overview[0].machine).expect("a machine is a table"),
    }
}

/// The sections.
impl Author<'_> {
    fn standing(&self) -> Section {
        let cloud = match self.survey.is_generated {
            true => "The cloud is generated: a random room in metres, seen by a simulated scanner.",
            false => "The cloud is read from a file, and thinned evenly to each size with its order kept.",
        };
        let points = [
            cloud,
            "Accuracy comes from the embedded task, which is to label generated rooms. It is not measured on a cloud given with --cloud.",
            "Cycles are checked against a stand-in for Transmuter made of stock gem5 parts. That is a simulator too, not silicon.",
            "The check ran fps, afps, npdu and npdu-afps on one tile. Other samplers, clustering and every run on more than \
             one tile lie outside it: they use the same machine model, with instruction counts that we wrote by reading the code.",
            "stride never looks at a point. A sampler is worth its cost only where it does better.",
        ];
        Section {
            heading: "What these figures rest on".into(),
            points: points.map(Into::into).into(),
            ..Section::default()
        }
    }

    fn accuracy(&self) -> Section {
        const HEADING: &str = "Accuracy against latency";
        let accuracy = match &self.survey.accuracy {
            Ok(accuracy) => accuracy,
            Err(reason) => return Section::new(HEADING, format!("Accuracy is left out: {reason}.")),
        };
        let (scores, runs): (Vec<_>, Vec<_>) = accuracy.rows.iter().cloned().unzip();
        let series = accuracy.rows.iter().map(|(score, run)| {
            let mark = Mark { x: 1e6 * run.total.seconds, y: score.mean, spread: Some(score.std) };
            Series { label: run.sampler.clone(), style: self.style(&run.sampler), marks: vec![mark] }
        });
        let x = Axis::log("latency of sampling and grouping (µs)");
        let curves = Curves { x, y: Axis::fitted("mIoU on generated rooms"), series: series.collect() };
        let mut table = scores::scores(&scores);
        table.column("sampling", &runs, |run| duration(run.seconds_in("sampling")));
        table.column("with grouping", &runs, |run| duration(run.total.seconds));
        table.column("speedup over fps", &runs, |run| format!("{}×", rounded(speedup(run, baseline(&runs)))));
        let text = format!(
            "{} Bars show one standard deviation. Latency is on this page's cloud, with the same sizes, order and grouper.",
            scores::task(&scores[0], &accuracy.model)
        );
        let figures = vec![curves.figure(self.caption("accuracy-vs-latency", HEADING, &runs))];
        Section { figures, tables: vec![table], ..Section::new(HEADING, text) }
    }

    fn sectors(&self) -> Section {
        let Survey { by_sectors, overview, .. } = self.survey;
        let fps = baseline(overview);
        let mut rows: Vec<_> =
            by_sectors.iter().map(|(m, run)| (run.sampler.replace(&format!("m={m}"), "m=M"), *m, run)).collect();
        let stride = overview.iter().filter(|run| run.sampler == "stride");
        rows.extend(
            stride.flat_map(|run| [1, by_sectors[by_sectors.len() - 1].0].map(|m| (run.sampler.clone(), m, run))),
        );
        let gain = Measure {
            name: "speedup",
            title: "Speedup",
            axis: Axis::log("speedup over fps"),
            of: &|run| Some(speedup(run, fps)),
        };
        let figures = [latency(), gain, coverage()]
            .map(|measure| self.curves(measure, "sectors", Axis::log2("sectors, M"), &rows));
        let text = "AFPS cuts the cloud into M runs and samples each alone, so its work falls with M. The coverage radius shows \
                    the price. With one sector, afps is fps.";
        Section { figures: figures.into(), ..Section::new("Sectors", text) }
    }

    fn sizes(&self) -> Section {
        let rows: Vec<_> =
            self.survey.by_points.iter().map(|run| (run.sampler.clone(), run.input.points, run)).collect();
        let hit_rate = |name, title, of| Measure { name, title, axis: Axis::from_zero("hit rate (%)"), of };
        let measures = [
            latency(),
            coverage(),
            hit_rate("l1-hit-rate", "L1 hit rate", &|run| Some(100.0 * run.total.counts.l1.hit_rate()?)),
            hit_rate("l2-hit-rate", "L2 hit rate", &|run| Some(100.0 * run.total.counts.l2.hit_rate()?)),
        ];
        let figures = measures.map(|measure| self.curves(measure, "points", Axis::log2("points, N"), &rows));
        let config = &rows[0].2.machine;
        let text = format!(
            "FPS keeps 16 bytes for each point, so a tile's L1 holds {} of them. An access that joins a pending miss is not a hit.",
            count(config.l1.banks * config.l1.bank_size / 16)
        );
        Section { figures: figures.into(), ..Section::new("Cloud size", text) }
    }

    fn scaling(&self) -> Section {
        let runs = &self.survey.by_gpes;
        let rows: Vec<_> = runs.iter().map(|run| (run.sampler.clone(), run.gpes, run)).collect();
        let over_one =
            |run: &Run| Some(speedup(run, runs.iter().find(|alone| alone.sampler == run.sampler && alone.gpes == 1)?));
        let gain = Measure {
            name: "speedup",
            title: "Speedup",
            axis: Axis::log("speedup over itself on 1 GPE"),
            of: &over_one,
        };
        let figures = [latency(), gain].map(|measure| self.curves(measure, "GPEs", Axis::log2("GPEs in use"), &rows));
        let text = format!(
            "The chip stays as it is, and a job uses its first GPEs. Picks, and so their quality, are the same on any number. \
             Beyond {} GPEs a job spans tiles, which lies outside the check against gem5.",
            runs[0].machine.gpes_per_tile
        );
        Section { figures: figures.into(), ..Section::new("Scaling", text) }
    }

    fn stalls(&self) -> Section {
        let runs = &self.survey.overview;
        let shares = |run: &Run| {
            let stalls = run.total.gpe_stalls;
            (
                run.sampler.clone(),
                Cause::ALL.map(|(cause, _)| 100.0 * stalls[cause] as f64 / stalls.total() as f64).into(),
            )
        };
        let parts = Cause::ALL.map(|(_, name)| name.replace('_', " ")).into();
        let bars = Bars { label: "share of GPE cycles (%)".into(), parts, bars: runs.iter().map(shares).collect() };
        let text = "Every cycle of every GPE has one cause. l1 is the hit latency, which all accesses pay; l2 and memory are waits \
                    for a missing line; queue is time spent on or waiting for the control core.";
        Section {
            figures: vec![bars.figure(self.caption("stalls", "Stall breakdown", runs))],
            ..Section::new("Stalls", text)
        }
    }

    fn stage(&self) -> Section {
        let runs = &self.survey.stage;
        let parts = ["sampling", "grouping"];
        let bar = |run: &Run| (run.sampler.clone(), parts.map(|phase| 1e3 * run.seconds_in(phase)).into());
        let bars = Bars {
            label: "latency (ms)".into(),
            parts: parts.map(Into::into).into(),
            bars: runs.iter().map(bar).collect(),
        };
        let text = format!(
            "A plain transformer picks keys, then gives each point to its nearest key. {}",
            setting(&runs[0], self.machine)
        );
        let figures = vec![bars.figure(self.caption("transformer-stage", "The transformer's sampling stage", runs))];
        Section { figures, tables: vec![comparison(runs)], ..Section::new("Transformer stage", text) }
    }

    fn picks(&self) -> Section {
        let (cloud, runs) = (&self.survey.input.cloud, &self.survey.stage);
        let point =
            |position: usize| [0, 1, 2].map(|axis| f64::from(cloud.points()[position][axis]) + cloud.origin()[axis]);
        let by_index = |index: &u32| point(cloud.indices().partition_point(|other| other < index));
        let panel =
            |run: &Run| (run.sampler.clone(), self.style(&run.sampler), run.indices.iter().map(by_index).collect());
        let picture =
            Picture { cloud: (0..cloud.points().len()).map(point).collect(), panels: runs.iter().map(panel).collect() };
        let figures = vec![picture.figure(self.caption("picks", "Each sampler's picks", runs))];
        Section {
            figures,
            ..Section::new("Picks", "The keys of the transformer stage above, seen along the cloud's thinnest axis.")
        }
    }
}

/// What the sections share.
impl Author<'_> {
    /// A sampler looks the same in every figure.
    fn style(&self, spec: &str) -> usize {
        let find = |is_it: &dyn Fn(&str) -> bool| self.survey.overview.iter().position(|run| is_it(&run.sampler));
        find(&|other| other == spec).or(find(&|other| other.split(':').next() == spec.split(':').next())).unwrap_or(0)
    }

    /// Names the sizes that all of `runs` have in common.
    fn caption<'a>(&self, name: &str, title: &str, runs: impl IntoIterator<Item = &'a Run>) -> Caption {
        let runs: Vec<&Run> = runs.into_iter().collect();
        let common = |unit, of: fn(&Run) -> usize| {
            runs.iter().all(|run| of(run) == of(runs[0])).then(|| format!("{} {unit}", count(of(runs[0]))))
        };
        let sizes = [
            common("points", |run| run.input.points),
            common("samples", |run| run.samples),
            runs[0].group.clone(),
            common("GPEs", |run| run.gpes),
        ];
        let generated = if self.survey.is_generated { "generated " } else { "" };
        Caption {
            name: name.to_lowercase(),
            title: title.into(),
            cloud: format!("{generated}{}", runs[0].input.cloud),
            order: runs[0].input.order.clone(),
            setting: format!("{}; {}", self.machine, sizes.into_iter().flatten().collect::<Vec<_>>().join(", ")),
        }
    }

    /// A curve for each label among `rows` of label, x and run.
    fn curves(&self, measure: Measure, against: &str, x: Axis, rows: &[(String, usize, &Run)]) -> Figure {
        let mut series: Vec<Series> = Vec::new();
        for (label, x, run) in rows {
            let place = series.iter().position(|series| series.label == *label).unwrap_or_else(|| {
                series.push(Series { label: label.clone(), style: self.style(label), marks: Vec::new() });
                series.len() - 1
            });
            series[place].marks.extend((measure.of)(run).map(|y| Mark::at(*x as f64, y)));
        }
        let (name, title) = (format!("{}-vs-{against}", measure.name), format!("{} against {against}", measure.title));
        Curves { x, y: measure.axis, series }.figure(self.caption(&name, &title, rows.iter().map(|row| row.2)))
    }
}
