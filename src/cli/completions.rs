//! `tilesim completions`

use clap::{Args, Command};
use clap_complete::Shell;

use super::terminal::print_lines;
use crate::Result;

/// Prints a script with which a shell completes tilesim's commands and options
#[derive(Args)]
#[command(after_help = "Examples:
  tilesim completions bash > ~/.local/share/bash-completion/completions/tilesim
  tilesim completions powershell | Out-String | Invoke-Expression")]
pub struct CompletionsCommand {
    shell: Shell,
}

impl CompletionsCommand {
    pub fn execute(self, mut command: Command, program: String) -> Result<()> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut command, program, &mut script);
        print_lines([String::from_utf8_lossy(&script).trim_end()])
    }
}
