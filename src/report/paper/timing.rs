//! The sections on latency, caches and scaling.

use super::figures::{Measure, Placed, along};
use super::{SectionWriter, find, runs, text};
use crate::paper::Finding;
use crate::report::numbers::{count, duration, percent, rounded, times};
use crate::report::page::Section;
use crate::report::plot::{Axis, Bars, Plot};
use crate::report::runs::{comparison, setting, speedup};
use crate::report::table::Table;
use crate::study::SamplingRun;
use crate::study::parts::Cause;

pub const NPDU: &str = "npdu:k=8";
pub const NPDU_AFPS: &str = "npdu-afps:m=32,k=16";

impl SectionWriter<'_> {
    pub fn samplers(&self, findings: &[Finding]) -> Section {
        self.side_by_side("sampler", findings, "")
    }

    pub fn beyond(&self, findings: &[Finding]) -> Section {
        let lead = "pruned-fps gives exactly the picks of fps, and skips each run of points whose box is too far from the \
                    new pick to matter; sort=true first sorts the cloud, and pays for it. argmax=tree gives exactly NPDU's \
                    picks, with no scan for the farthest point. prime=true looks at every point once, \
                    which does not make its picks better spread. ";
        self.side_by_side("faster kernel", findings, lead)
    }

    fn side_by_side(&self, what: &str, findings: &[Finding], lead: &str) -> Section {
        let figure = |measure| self.dots(measure, what, findings, |run| run.sampler.clone());
        Section {
            figures: [Measure::latency(), Measure::coverage()].map(figure).into(),
            tables: vec![comparison(&runs(findings))],
            ..text(format!("{lead}{}", setting(&findings[0].run, self.machine)))
        }
    }

    pub fn sectors(&self, findings: &[Finding]) -> Section {
        let over_fps = |finding: &Finding| Some(speedup(&finding.run, &find(findings, "fps")?.run));
        let gain = Measure::new("speedup", "Speedup", Axis::log("speedup over fps"), over_fps);
        let figure = |measure| self.curves(measure, "sectors", Axis::log2("sectors, M"), &along(findings, "m"));
        let lead = "AFPS cuts the cloud into M runs and samples each alone, so its work falls with M. The coverage radius \
                    shows the price. With one sector, afps is fps.";
        Section { figures: [Measure::latency(), gain, Measure::coverage()].map(figure).into(), ..text(lead) }
    }

    pub fn sizes(&self, findings: &[Finding]) -> Section {
        let hit_rate = |name, title, of: fn(&SamplingRun) -> Option<f64>| {
            Measure::new(name, title, Axis::fitted("hit rate (%)"), move |finding| Some(100.0 * of(&finding.run)?))
        };
        let measures = [
            Measure::latency(),
            Measure::coverage(),
            hit_rate("l1-hit-rate", "L1 hit rate", |run| run.total.counts.l1.hit_rate()),
            hit_rate("l2-hit-rate", "L2 hit rate", |run| run.total.counts.l2.hit_rate()),
        ];
        let placed = by(findings, |run| run.input.points);
        let figures = measures.map(|measure| self.curves(measure, "points", Axis::log2("points, N"), &placed));

        let pairs: Vec<(&SamplingRun, &SamplingRun)> =
            of_sampler(findings, "fps").into_iter().zip(of_sampler(findings, NPDU_AFPS)).collect();
        let mut table = Table::default();
        table.column("points", &pairs, |(fps, _)| count(fps.input.points));
        table.column("fps", &pairs, |(fps, _)| duration(fps.total.seconds));
        table.column(NPDU_AFPS, &pairs, |(_, fast)| duration(fast.total.seconds));
        table.column("speedup over fps", &pairs, |(fps, fast)| times(speedup(fast, fps)));
        table.column("its coverage radius", &pairs, |(_, fast)| rounded(fast.coverage_radius.into()));
        table.column("that of fps", &pairs, |(fps, _)| rounded(fps.coverage_radius.into()));
        table.column("untouched", &pairs, |(_, fast)| percent(fast.untouched as f64 / fast.input.points as f64));
        let l1 = &self.results.machine.l1;
        let lead = format!(
            "FPS keeps 16 bytes for each point, so a tile's L1 holds {} of them. An access that joins a pending miss is not a hit.",
            count(l1.banks * l1.bank_size / 16)
        );
        Section { figures: figures.into(), tables: vec![table], ..text(lead) }
    }

    pub fn scaling(&self, findings: &[Finding]) -> Section {
        let over_one = |run: &SamplingRun| {
            Some(speedup(run, of_sampler(findings, &run.sampler).first().filter(|one| one.gpes == 1)?))
        };
        let axis = Axis::log("speedup over itself on 1 GPE");
        let gain = Measure::new("speedup", "Speedup", axis, |finding| over_one(&finding.run));
        let placed = by(findings, |run| run.gpes);
        let figures =
            [Measure::latency(), gain].map(|measure| self.curves(measure, "GPEs", Axis::log2("GPEs in use"), &placed));

        let (mut table, rows) = (Table::default(), of_sampler(findings, &findings[0].run.sampler));
        table.column("GPEs", &rows, |row| count(row.gpes));
        for sampler in ["fps", "afps:m=32", NPDU, NPDU_AFPS, "stride"] {
            let same_size =
                |row: &SamplingRun| of_sampler(findings, sampler).into_iter().find(|run| run.gpes == row.gpes);
            table.column(sampler, &rows, |row| same_size(row).and_then(over_one).map_or("-".into(), times));
        }
        table.notes.push("Each sampler's speedup over itself on 1 GPE.".into());
        let lead = format!(
            "The chip stays as it is, and a job uses its first GPEs. Picks, and so their quality, are the same on any number. \
             Beyond {} GPEs a job spans tiles, which lies outside the check against gem5.",
            self.results.machine.gpes_per_tile
        );
        Section { figures: figures.into(), tables: vec![table], ..text(lead) }
    }

    pub fn stalls(&self, findings: &[Finding]) -> Section {
        let shares = |Finding { run, .. }: &Finding| {
            let stalls = run.total.gpe_stalls;
            let share = |(cause, _)| 100.0 * stalls[cause] as f64 / stalls.total() as f64;
            (run.sampler.clone(), Cause::ALL.map(share).into())
        };
        let parts = Cause::ALL.map(|(_, name)| name.replace('_', " ")).into();
        let bars = Bars { label: "share of GPE cycles (%)".into(), parts, bars: findings.iter().map(shares).collect() };
        let lead = "Every cycle of every GPE has one cause. l1 is the wait for a hit; l2 and memory are waits for a missing \
                    line; queue is time spent on or waiting for the control core.";
        Section { figures: vec![bars.figure(self.caption("stalls", "Stall breakdown", findings))], ..text(lead) }
    }
}

fn by(findings: &[Finding], x: fn(&SamplingRun) -> usize) -> Vec<Placed<'_>> {
    findings.iter().map(|finding| (finding.run.sampler.clone(), x(&finding.run), finding)).collect()
}

fn of_sampler<'a>(findings: &'a [Finding], sampler: &str) -> Vec<&'a SamplingRun> {
    findings.iter().map(|finding| &finding.run).filter(|run| run.sampler == sampler).collect()
}
