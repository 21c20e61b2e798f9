//! `tilesim eval`

use std::path::PathBuf;

use clap::Args;

use super::options::{OrderOption, SAMPLER_HELP, with_baseline};
use super::terminal::{Bar, print_json, print_lines};
use crate::cloud::Axis;
use crate::cloud::room::Scanner;
use crate::error::choose;
use crate::kernels::{Registry, Stage};
use crate::study::{EvalSettings, Judge, Score};
use crate::{Result, report};

/// Scores samplers by what they do to a frozen network's accuracy
#[derive(Args)]
#[command(after_help = "Embedded models: transformer-rooms, pointnet2-rooms, transformer-modelnet40, \
pointnet2-modelnet40 and pointnet2-parts.

Examples:
  tilesim eval --sampler fps --sampler afps:m=32
  tilesim eval --model pointnet2-modelnet40 --dataset ModelNet40 --order sorted --sampler fps npdu-afps
  tilesim eval --model my.safetensors --dataset my-scans --sampler fps --seeds 10 --json")]
pub struct EvalCommand {
    #[arg(long, value_name = "SPEC", required = true, num_args = 1.., help = format!("{SAMPLER_HELP}; may be repeated"))]
    sampler: Vec<String>,
    /// An embedded model's name, or a file that `train` wrote [default: an embedded one with the data's classes]
    #[arg(long, value_name = "NAME|FILE")]
    model: Option<String>,
    /// A data set's folder, whose test split is scored [default: generated rooms]
    #[arg(long, value_name = "DIR")]
    dataset: Option<PathBuf>,
    /// The data set's up axis: x, y or z [default: its release's, unless the model's answers clearly show another]
    #[arg(long, value_name = "AXIS", requires = "dataset")]
    up: Option<String>,
    /// Points in a cloud [default: the model's]
    #[arg(long, value_name = "N")]
    points: Option<usize>,
    #[command(flatten)]
    order: OrderOption,
    /// Points to pick [default: the model's]
    #[arg(long, value_name = "C")]
    samples: Option<usize>,
    /// What gathers the patches [default: the model's]
    #[arg(long, value_name = "SPEC")]
    group: Option<String>,
    /// Scores each sampler with this many seeds, on the same data
    #[arg(long, value_name = "N", default_value_t = 3)]
    seeds: usize,
    /// Scores at most this many clouds, spread over the test split [default: all, or 32 rooms]
    #[arg(long, value_name = "N")]
    limit: Option<usize>,
    /// What scans generated rooms: spinning or stepping [default: spinning]
    #[arg(long, conflicts_with = "dataset")]
    scanner: Option<String>,
    /// Prints one JSON object per sampler
    #[arg(long)]
    json: bool,
}

impl EvalCommand {
    pub fn execute(self, registry: &Registry) -> Result<()> {
        let samplers = with_baseline(&self.sampler, self.json).map(|spec| registry.sampler(spec));
        let samplers: Vec<_> = samplers.collect::<Result<_>>()?;
        let (grouper, order) = (self.group.map(|spec| registry.grouper(&spec)).transpose()?, self.order.order()?);
        let evaluation = EvalSettings {
            model: self.model.as_deref(),
            dataset: self.dataset.as_deref(),
            up: self.up.map(|name| choose("axis", &name, &Axis::NAMES)).transpose()?,
            limit: self.limit,
            scanner: self.scanner.map(|name| choose("scanner", &name, &Scanner::NAMES)).transpose()?,
            points: self.points,
        };
        let bar = Bar::new();
        let judge = Judge::open(&evaluation, &bar)?;
        let own = judge.sizes();
        let score = |sampler| {
            let stage = Stage { grouper: grouper.clone(), ..Stage::new(sampler, self.samples.unwrap_or(own.samples)) };
            judge.score(&stage, self.points.unwrap_or(own.points), &order, self.seeds, &bar)
        };
        let mut scores: Vec<Score> = samplers.into_iter().map(score).collect::<Result<_>>()?;
        drop(bar);
        Score::compare_with_fps(&mut scores);
        if self.json {
            return print_json(&scores);
        }
        print_lines([report::task(&scores[0], judge.name()), report::scores(&scores).to_string()])
    }
}
