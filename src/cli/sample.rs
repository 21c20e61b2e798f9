//! `tilesim sample`

use std::path::PathBuf;

use clap::Args;

use super::options::{CloudOptions, SAMPLER_HELP, StageOptions};
use super::terminal::{Bar, note, print_lines};
use crate::cloud::Writer;
use crate::kernels::{Device, Picked, Registry};
use crate::study::{Input, PatchFacts};
use crate::{Result, files, report};

/// Samples a cloud at full speed, and prints each pick's index in the file
#[derive(Args)]
#[command(after_help = "With --group, each line holds the indices of one patch, in pick order.
An empty line comes before each further level of --samples, and --out takes the last level.

Examples:
  tilesim sample --cloud scan.bin --sampler fps --samples 4096
  tilesim sample --cloud survey.laz --sampler fps --out picks.ply")]
pub struct SampleCommand {
    #[arg(long, value_name = "SPEC", help = SAMPLER_HELP)]
    sampler: String,
    #[command(flatten)]
    cloud: CloudOptions,
    #[command(flatten)]
    stage: StageOptions,
    /// Also writes the picked points, with their original coordinates, as .ply, .pcd, .npy or .csv
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
}

impl SampleCommand {
    pub fn execute(self, registry: &Registry) -> Result<()> {
        let (stage, source) = (self.stage.stage(registry, &self.sampler)?, self.cloud.source()?);
        if let Some(out) = &self.out {
            files::check_apart(source.file(), out)?;
        }
        let writer = self.out.as_deref().map(Writer::new).transpose()?;
        let input = Input::load(&source, self.stage.points, &self.cloud.order()?)?;
        let _purpose = input.purpose(&stage, "");
        let picked = stage.run(&mut Device::native().watched_by(&Bar::new()), input.cloud.points())?;
        if let Some(writer) = writer {
            let last = picked.deeper.last().unwrap_or(&picked);
            writer.write(&source.original_points(&input.indices(&last.picks))?)?;
        }

        note(format_args!("{} picked {} of {}", stage.sampler, stage.samples, report::cloud(&input.facts)));
        if let Some(remedy) = &picked.remedy {
            note(report::untouched(&stage.sampler.to_string(), picked.untouched, input.facts.points, remedy));
        }
        if let Some(patches) = PatchFacts::of(&picked, input.facts.points) {
            note(report::patches(patches));
        }
        let deeper = picked.deeper.iter().flat_map(|level| [String::new()].into_iter().chain(lines(level, &input)));
        print_lines(lines(&picked, &input).chain(deeper))
    }
}

/// One for each pick: its patch, or else the pick itself.
fn lines(level: &Picked, input: &Input) -> impl Iterator<Item = String> {
    let positions = if level.patches.is_empty() { &level.picks } else { &level.patches };
    let line = |patch| input.indices(patch).iter().map(u32::to_string).collect::<Vec<_>>().join(" ");
    positions.chunks(positions.len() / level.picks.len()).map(line)
}
