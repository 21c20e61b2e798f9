//! `tilesim train`

use std::path::PathBuf;

use clap::Args;

use crate::Result;
use crate::kernels::Registry;

/// Trains a network from a recipe, on generated rooms. Needs a build with `--features train`
#[derive(Args)]
#[command(after_help = "Example:
  tilesim train weights/transformer-rooms.toml --out my.safetensors")]
pub struct Train {
    /// The network's shape and how to train it
    #[arg(value_name = "RECIPE.toml")]
    recipe: PathBuf,
    /// Where the weights go, each time that they score better on the validation rooms
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
}

impl Train {
    #[cfg(feature = "train")]
    pub fn execute(self, registry: &Registry) -> Result<()> {
        use super::terminal::{Bar, print_lines};
        use crate::model::{Checkpoint, Recipe, train};

        let recipe = Recipe::read(&self.recipe)?;
        crate::files::check_apart(&self.recipe, &self.out)?;
        crate::files::check_writable(&self.out)?;
        let bar = Bar::new();
        train(&recipe, registry, &bar, |Checkpoint { step, loss, mean_iou, best }| {
            best.map(|model| model.save(&self.out)).transpose()?;
            let saved = if best.is_some() { ", saved" } else { "" };
            bar.0
                .suspend(|| print_lines([format!("step {step}: loss {loss:.3}, validation mIoU {mean_iou:.3}{saved}")]))
        })
    }

    #[cfg(not(feature = "train"))]
    pub fn execute(self, _: &Registry) -> Result<()> {
        Err(super::needs_feature("train"))
    }
}
