//! `tilesim eval`

use clap::Args;

use super::options::{OrderOption, SAMPLER_HELP};
use crate::Result;
use crate::kernels::Registry;

/// Scores samplers under a frozen network, on generated rooms that it never saw
#[derive(Args)]
#[command(after_help = "Examples:
  tilesim eval --sampler fps --sampler afps:m=32
  tilesim eval --model my.safetensors --order shuffled --sampler npdu-afps --seeds 10 --json")]
pub struct Eval {
    #[arg(long, value_name = "SPEC", required = true, num_args = 1.., help = format!("{SAMPLER_HELP}; may be repeated"))]
    sampler: Vec<String>,
    /// An embedded model's name, or a file that `train` wrote
    #[arg(long, value_name = "NAME|FILE", default_value = "transformer-rooms")]
    model: String,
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
    /// Rooms to score
    #[arg(long, value_name = "N", default_value_t = 32)]
    rooms: usize,
    /// What scans them: spinning or stepping
    #[arg(long, default_value = "spinning")]
    scanner: String,
    /// Prints one JSON object per sampler
    #[arg(long)]
    json: bool,
}

impl Eval {
    #[cfg(feature = "model")]
    pub fn execute(self, registry: &Registry) -> Result<()> {
        use super::options::with_baseline;
        use super::terminal::{Bar, print_json, print_lines};
        use crate::cloud::room::Scanner;
        use crate::model::{Backend, Model};
        use crate::study::{Task, evaluate};

        let samplers: Vec<_> =
            with_baseline(&self.sampler, self.json).map(|spec| registry.sampler(spec)).collect::<Result<_>>()?;
        let model = Model::load(&self.model, Backend::default())?;
        let task = Task {
            rooms: self.rooms,
            scanner: crate::error::choose("scanner", &self.scanner, &Scanner::NAMES)?,
            points: self.points.unwrap_or(model.input().points),
            order: self.order.order()?,
            samples: self.samples.unwrap_or(model.input().samples),
            grouper: registry.grouper(self.group.as_ref().unwrap_or(&model.input().group))?,
            seeds: self.seeds,
        };
        let scores = evaluate(&model, &task, &samplers, &Bar::new())?;
        if self.json {
            return print_json(&scores);
        }
        print_lines([crate::report::task(&scores[0], &self.model), crate::report::scores(&scores).to_string()])
    }

    #[cfg(not(feature = "model"))]
    pub fn execute(self, _: &Registry) -> Result<()> {
        Err(super::needs_feature("model"))
    }
}
