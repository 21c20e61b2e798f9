//! `tilesim run`

use clap::Args;

use super::options::{CloudOptions, MachineOptions, SAMPLER_HELP, StageOptions, with_baseline};
use super::terminal::{Bar, print_json, print_lines};
use crate::kernels::Registry;
use crate::study::{Input, simulate};
use crate::{Result, report};

/// Times samplers on a simulated machine, and compares them
#[derive(Args)]
#[command(after_help = "Examples:
  tilesim run --points 2048 --gpes 16 --sampler fps --sampler afps:m=32
  tilesim run --cloud scan.pcd --set l1.bank_size=16KiB --sampler npdu-afps --group fpc:k=64 --json")]
pub struct Run {
    #[arg(long, value_name = "SPEC", required = true, num_args = 1.., help = format!("{SAMPLER_HELP}; may be repeated"))]
    sampler: Vec<String>,
    #[command(flatten)]
    cloud: CloudOptions,
    #[command(flatten)]
    stage: StageOptions,
    #[command(flatten)]
    machine: MachineOptions,
    /// Uses the first N GPEs, tile by tile, and leaves the chip as it is [default: all]
    #[arg(long, value_name = "N")]
    gpes: Option<usize>,
    /// Prints one JSON object per sampler
    #[arg(long)]
    json: bool,
}

impl Run {
    pub fn execute(self, registry: &Registry) -> Result<()> {
        let config = self.machine.config()?;
        let stages = with_baseline(&self.sampler, self.json).map(|spec| self.stage.stage(registry, spec));
        let stages: Vec<_> = stages.collect::<Result<_>>()?;
        let input = Input::load(&self.cloud.source()?, self.stage.points, &self.cloud.order()?)?;
        let gpes = self.gpes.unwrap_or(config.gpes());
        let runs: Vec<_> =
            stages.iter().map(|stage| simulate(&config, gpes, &input, stage, &Bar::new())).collect::<Result<_>>()?;
        if self.json {
            return print_json(&runs);
        }
        print_lines([report::setting(&runs[0], &self.machine.name()), report::comparison(&runs).to_string()])
    }
}
