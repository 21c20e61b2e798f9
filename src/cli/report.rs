//! `tilesim report`

use std::{num::NonZero, path::PathBuf};

use clap::{Args, builder::PossibleValuesParser};

use super::options::{CloudOptions, MachineOptions};
use super::program_name;
use super::terminal::{Bar, print_lines};
use crate::Result;
use crate::cloud::Source;
use crate::error::require;
use crate::kernels::Registry;
use crate::paper::{Experiment, ExperimentSettings, POINTS, PaperResults};
use crate::report::{self, CommandLine, Folder};
use crate::study::EvalSettings;

/// Test clouds, few enough that the report takes under a minute.
const ROOMS: usize = 24;
const OF_A_DATASET: usize = 100;

/// Redraws the papers' figures: every sampler's latency, cache hits and scaling beside its task accuracy
#[derive(Args)]
#[command(after_help = "Examples:
  tilesim report
  tilesim report --cloud scan.bin --hw gem5-simple --out scan-report
  tilesim report --dataset ModelNet40 --model pointnet2-modelnet40 --order sorted
  tilesim report --sampler ./mine.elf:look=8
  tilesim report --only sectors --out sectors")]
pub struct ReportCommand {
    #[command(flatten)]
    cloud: CloudOptions,
    #[command(flatten)]
    machine: MachineOptions,
    /// Adds a sampler beside the built-in ones, such as ./mine.elf:look=8; may be repeated
    #[arg(long, value_name = "SPEC", num_args = 1..)]
    sampler: Vec<String>,
    /// Scores on this data set's test split; may be repeated [default: generated rooms]
    #[arg(long, value_name = "DIR")]
    dataset: Vec<PathBuf>,
    /// The model to score; may be repeated, once for each data set if there are several [default: embedded ones]
    #[arg(long, value_name = "NAME|FILE")]
    model: Vec<String>,
    #[arg(long, value_name = "N", help = format!("Scores at most this many clouds [default: {ROOMS} rooms, or {OF_A_DATASET}]"))]
    limit: Option<usize>,
    /// Scores each sampler with this many seeds
    #[arg(long, value_name = "N", default_value = "2")]
    seeds: NonZero<usize>,
    /// Makes only this section; may be repeated
    #[arg(long, value_name = "SECTION", value_parser = PossibleValuesParser::new(Experiment::NAMES.map(|(name, _)| name)))]
    only: Vec<String>,
    /// The folder for index.html, and for each plot as SVG and CSV
    #[arg(long, value_name = "DIR", default_value = "tilesim-report")]
    out: PathBuf,
}

impl ReportCommand {
    pub fn execute(self, registry: &Registry) -> Result<()> {
        let (config, source, order) = (self.machine.config()?, self.cloud.source()?, self.cloud.order()?);
        let is_wanted = |(name, _): &(&str, _)| self.only.is_empty() || self.only.iter().any(|only| only == name);
        let experiments: Vec<_> = Experiment::NAMES.into_iter().filter(is_wanted).map(|(_, wanted)| wanted).collect();
        let (evaluations, seeds) = (self.evaluations(&source)?, self.seeds.get());
        let samplers = self.sampler.iter().map(|spec| Ok(registry.sampler(spec)?.to_string()));
        let samplers: Vec<String> = samplers.collect::<Result<_>>()?;
        let settings = ExperimentSettings {
            registry,
            samplers: &samplers,
            config: &config,
            source: &source,
            order: &order,
            evaluations: &evaluations,
            seeds,
            experiments: &experiments,
        };

        let inputs: Vec<_> = config.files().iter().chain(source.file()).collect();
        let folder = Folder::claim(&self.out, "report", report::is_paper_file, &inputs)?;
        let (results, machine) = (PaperResults::run(&settings, &Bar::new())?, self.machine.name());
        let index = folder.publish(&report::paper_page(&results, &machine, &command()))?;
        print_lines(report::paper_summary(&results, &machine))?;
        print_lines([format!("\nThe report is in {index}")])
    }

    fn evaluations(&self, source: &Source) -> Result<Vec<EvalSettings<'_>>> {
        let scanner = if let Source::Room { scan, .. } = source { Some(scan.scanner) } else { None };
        let limit = self.limit.or(Some(if self.dataset.is_empty() { ROOMS } else { OF_A_DATASET }));
        let (models, datasets) = (self.model.len(), self.dataset.len());
        require!(
            models <= 1 || datasets <= 1 || models == datasets,
            "{models} models do not pair up with {datasets} data sets"
        );
        if models + datasets == 0 && cfg!(feature = "model") {
            // Each paper's network, the first at the AFPS paper's size.
            let embedded = [("pointnet2-rooms", Some(POINTS)), ("transformer-rooms", None)];
            return Ok(embedded
                .map(|(name, points)| EvalSettings {
                    model: Some(name),
                    dataset: None,
                    up: None,
                    limit,
                    scanner,
                    points,
                })
                .into());
        }
        let evaluation = |number: usize| EvalSettings {
            up: None,
            model: self.model.get(number).or(self.model.first()).map(String::as_str),
            dataset: self.dataset.get(number).or(self.dataset.first()).map(PathBuf::as_path),
            limit,
            scanner,
            points: None,
        };
        Ok((0..models.max(datasets)).map(evaluation).collect())
    }
}

/// The command as it was given, less the options that do not change a figure.
fn command() -> CommandLine {
    let (mut command, mut words) = (CommandLine::new(&program_name()), std::env::args_os().skip(1));
    while let Some(word) = words.next() {
        let word = word.to_string_lossy();
        match word.split_once('=').map_or((&*word, false), |(name, _)| (name, true)) {
            ("--out" | "--only" | "--threads", true) => {}
            ("--out" | "--only" | "--threads", false) => _ = words.next(),
            _ => command = command.word(&word),
        }
    }
    command
}
