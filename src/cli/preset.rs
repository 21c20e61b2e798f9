//! `tilesim preset`

use clap::Args;

use super::terminal::print_lines;
use crate::Result;
use crate::machine::Config;

/// Lists the machine presets, or prints one with every key, unit and default explained
#[derive(Args)]
#[command(after_help = "Examples:
  tilesim preset
  tilesim preset transmuter > mine.toml
  tilesim preset gem5-minor --set l1.ways=8")]
pub struct Preset {
    /// A preset's name or a TOML file
    hw: Option<String>,
    /// Changes one key of the machine; may be repeated
    #[arg(long, value_name = "KEY=VALUE", requires = "hw")]
    set: Vec<String>,
}

impl Preset {
    pub fn execute(self) -> Result<()> {
        match self.hw {
            Some(hw) => print_lines([
                format!("# A machine for tilesim, from {hw:?}."),
                Config::load(&hw, &self.set)?.explained(),
            ]),
            None => print_lines(Config::presets().map(|(name, sentence)| format!("{name:15}{sentence}"))),
        }
    }
}
