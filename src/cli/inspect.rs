//! `tilesim inspect`

use clap::Args;

use super::options::{OrderOption, RawOptions};
use super::terminal::{print_json, print_lines};
use crate::study::{Input, inspect};
use crate::{Result, report};

/// Says what a cloud holds, and whether its order suits AFPS and NPDU
#[derive(Args)]
#[command(after_help = "Examples:
  tilesim inspect scan.pcd
  tilesim inspect shape.npy --order morton")]
pub struct InspectCommand {
    /// A point-cloud file, or a room's spec
    file: String,
    #[command(flatten)]
    raw: RawOptions,
    #[command(flatten)]
    order: OrderOption,
    /// Prints one JSON object
    #[arg(long)]
    json: bool,
}

impl InspectCommand {
    pub fn execute(self) -> Result<()> {
        let profile = inspect(&Input::load(&self.raw.source(&self.file)?, None, &self.order.order()?)?);
        if self.json { print_json(&[profile]) } else { print_lines([report::profile(&profile)]) }
    }
}
