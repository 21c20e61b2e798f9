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
use crate::paper::{Experiment, Finding, Survey};
use crate::study::SamplingRun;

struct Author<'a> {
    survey: &'a Survey,
    /// As the user named it.
    machine: &'a str,
}

/// `command` is the one that makes the whole page.
pub fn survey_page(survey: &Survey, machine: &str, command: &CommandLine) -> Page {
    let author = Author { survey, machine };
    let mut sections: Vec<Section> = author.summary().into_iter().collect();
    for (experiment, findings) in &survey.experiments {
        // Into a folder of its own, since a page replaces the one before it.
        let command = command.clone().option("only", experiment.name()).option("out", experiment.name());
        sections.push(Section { command: Some(command.to_string()), ..author.section(*experiment, findings) });
    }
    let after_the_claims =
        sections.len() - survey.experiments.len() + usize::from(survey.experiments[0].0 == Experiment::Claims);
    sections.insert(after_the_claims, author.standing());
    Page {
        title: format!("Sampling {} on {machine}", survey.input.facts.cloud),
        sections,
        machine: toml::to_string(&survey.machine).expect("a machine is a table"),
    }
}

/// What the terminal shows of a survey.
pub fn survey_summary(survey: &Survey, machine: &str) -> Vec<String> {
    let (runs, mut lines) = (runs(survey.findings(Experiment::Samplers)), Vec::new());
    lines.extend(runs.first().map(|run| format!("{}\n{}\n", setting(run, machine), comparison(&runs))));
    lines.extend(Author { survey, machine }.summary().into_iter().flat_map(|summary| summary.points));
    lines
}

impl Author<'_> {
    fn section(&self, experiment: Experiment, findings: &[Finding]) -> Section {
        type Writer<'a> = fn(&Author<'a>, &[Finding]) -> Section;
        let (heading, write): (&str, Writer) = match experiment {
            Experiment::Claims => ("The papers' claims", |author, findings| claims::section(author.survey, findings)),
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
            Experiment::Gem5 => ("Error against gem5", |author, _| gem5::section(&author.survey.gem5)),
        };
        let section = match (findings, experiment, self.survey.unscored.first()) {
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
