//! `tilesim preset`

use clap::Args;

use super::terminal::print_lines;
use crate::Result;
use crate::error::{choose, require};
use crate::machine::Config;
use crate::machine::memory::dram::Standard;

/// Lists the machine presets, or prints one with every key, unit and default explained
#[derive(Args)]
#[command(after_help = "Examples:
  tilesim preset
  tilesim preset transmuter > mine.toml
  tilesim preset gem5-minor --set l1.ways=8
  tilesim preset ddr4-2400 > my-dram.toml")]
pub struct PresetCommand {
    /// A preset's name, a TOML file, or a DRAM standard's name
    hw: Option<String>,
    /// Changes one key of the machine; may be repeated
    #[arg(long, value_name = "KEY=VALUE", requires = "hw")]
    set: Vec<String>,
}

impl PresetCommand {
    pub fn execute(self) -> Result<()> {
        if let Some(Ok(table)) = self.hw.as_ref().map(|name| choose("standard", name, Standard::BUILT_IN)) {
            require!(self.set.is_empty(), "--set changes a machine; to change a DRAM standard, edit its printed table");
            return print_lines([table.trim_end()]);
        }
        match self.hw {
            Some(hw) => print_lines([
                format!("# A machine for tilesim, from {hw:?}."),
                Config::load(&hw, &self.set)?.explained(),
            ]),
            None => print_lines(Config::presets().map(|(name, sentence)| format!("{name:17}{sentence}"))),
        }
    }
}
