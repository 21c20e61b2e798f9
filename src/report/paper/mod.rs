//! The page of `tilesim report`: a summary, and a section for each experiment.

mod accuracy;
mod claims;
mod figures;
mod gem5;
mod stage;
mod summary;
mod timing;

use super::CommandLine;
use super::page::{Page, Section};
use super::runs::{comparison, setting};
use crate::paper::{Experiment, Finding, PaperResults};
use crate::study::SamplingRun;

struct SectionWriter<'a> {
    results: &'a PaperResults,
    /// As the user named it.
    machine: &'a str,
}

/// `command` is the one that makes the whole page.
pub fn paper_page(results: &PaperResults, machine: &str, command: &CommandLine) -> Page {
    let writer = SectionWriter { results, machine };
    let mut sections: Vec<Section> = writer.summary().into_iter().collect();
    for (experiment, findings) in &results.experiments {
        // Into a folder of its own, since a page replaces the one before it.
        let command = command.clone().option("only", experiment.name()).option("out", experiment.name());
        sections.push(Section { command: Some(command.to_string()), ..writer.section(*experiment, findings) });
    }
    let after_the_claims =
        sections.len() - results.experiments.len() + usize::from(results.experiments[0].0 == Experiment::Claims);
    sections.insert(after_the_claims, writer.standing());
    Page {
        title: format!("Sampling {} on {machine}", results.input.facts.cloud),
        sections,
        machine: toml::to_string(&results.machine).expect("a machine is a table"),
    }
}

/// What the terminal shows of the experiments.
pub fn paper_summary(results: &PaperResults, machine: &str) -> Vec<String> {
    let (runs, mut lines) = (runs(results.findings(Experiment::Samplers)), Vec::new());
    lines.extend(runs.first().map(|run| format!("{}\n{}\n", setting(run, machine), comparison(&runs))));
    lines.extend(SectionWriter { results, machine }.summary().into_iter().flat_map(|summary| summary.points));
    lines
}

impl SectionWriter<'_> {
    fn section(&self, experiment: Experiment, findings: &[Finding]) -> Section {
        type WriteSection<'a> = fn(&SectionWriter<'a>, &[Finding]) -> Section;
        let (heading, write): (&str, WriteSection) = match experiment {
            Experiment::Claims => ("The papers' claims", |writer, findings| claims::section(writer.results, findings)),
            Experiment::Samplers => ("Samplers (figure 8a)", Self::samplers),
            Experiment::Accuracy => ("Accuracy against latency (figure 8b)", Self::accuracy),
            Experiment::Sectors => ("Sectors (figure 4)", Self::sectors),
            Experiment::Orders => ("Storage order (table II)", Self::orders),
            Experiment::Sizes => ("Cloud size (figure 5, table IV)", Self::sizes),
            Experiment::Windows => ("NPDU's window (figure 6)", Self::windows),
            Experiment::Combined => ("NPDU with AFPS (figure 7)", Self::combined),
            Experiment::Scaling => ("Scaling (table III)", Self::scaling),
            Experiment::Stalls => ("Stalls", Self::stalls),
            Experiment::Stage => ("Transformer stage", Self::stage),
            Experiment::Patchifiers => ("Patchifiers", Self::patchifiers),
            Experiment::Beyond => ("Beyond the paper", Self::beyond),
            Experiment::Picks => ("Picks", Self::picks),
            Experiment::Gem5 => ("Error against gem5", |writer, _| gem5::section(&writer.results.gem5)),
        };
        let section = match (findings, experiment, self.results.unscored.first()) {
            ([], Experiment::Accuracy, Some(reason)) => text(format!("Accuracy is left out: {reason}.")),
            ([], _, _) if experiment != Experiment::Gem5 => text("None of its runs fits this cloud and machine."),
            _ => write(self, findings),
        };
        Section { heading: heading.into(), ..section }
    }
}

/// A section that gets its heading later.
fn text(text: impl Into<String>) -> Section {
    Section::new("", text)
}

fn runs(findings: &[Finding]) -> Vec<SamplingRun> {
    findings.iter().map(|finding| finding.run.clone()).collect()
}

/// The first finding of a sampler, by its spec in full.
fn find<'a>(findings: &'a [Finding], sampler: &str) -> Option<&'a Finding> {
    findings.iter().find(|finding| finding.run.sampler == sampler)
}

/// The value of `name` in a run's sampler spec.
fn parameter(run: &SamplingRun, name: &str) -> Option<usize> {
    run.sampler.split([':', ',']).find_map(|part| part.strip_prefix(name)?.strip_prefix('=')?.parse().ok())
}
