//! `tilesim train`

use std::path::PathBuf;

use clap::Args;

use crate::Result;
use crate::kernels::Registry;

/// Trains a network from a recipe. Needs a build with `--features train`
#[derive(Args)]
#[command(after_help = "An interrupted run leaves FILE.checkpoint, and the same command goes on from there.

Examples:
  tilesim train weights/transformer-rooms.toml --out my.safetensors
  tilesim train weights/pointnet2-modelnet40.toml --dataset ModelNet40 --set training.seed=2 --out my.safetensors")]
pub struct TrainCommand {
    /// The network's shape and how to train it
    #[arg(value_name = "RECIPE.toml")]
    recipe: PathBuf,
    /// A data set's folder; its test split is never trained on or used for a choice [default: generated rooms]
    #[arg(long, value_name = "DIR")]
    dataset: Option<PathBuf>,
    /// A folder of clouds for the recipe's pre-training, which needs no labels [default: the training split]
    #[arg(long, value_name = "DIR")]
    pretrain_on: Option<PathBuf>,
    /// Changes one key of the recipe; may be repeated
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,
    /// Where the weights that scored best in validation go
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
}

impl TrainCommand {
    #[cfg(feature = "train")]
    pub fn execute(self, _: &Registry) -> Result<()> {
        use super::terminal::{Bar, print_lines};
        use crate::model::{Recipe, TrainingJob, train};

        let recipe = Recipe::read(&self.recipe, &self.set)?;
        crate::files::check_apart([&self.recipe], &self.out)?;
        crate::files::check_writable(&self.out)?;
        let (dataset, pretrain_on) = (self.dataset.as_deref(), self.pretrain_on.as_deref());
        let bar = Bar::new();
        let job = TrainingJob { recipe: &recipe, dataset, pretrain_on, out: &self.out };
        let score = train(&job, &bar, |event| bar.0.suspend(|| print_lines([describe(event)])))?;
        drop(bar);
        print_lines([format!("Wrote {}, which scored {score:.3} in validation.", self.out.display())])
    }

    #[cfg(not(feature = "train"))]
    pub fn execute(self, _: &Registry) -> Result<()> {
        Err(super::needs_feature("train"))
    }
}

#[cfg(feature = "train")]
fn describe(event: crate::model::TrainingEvent) -> String {
    use crate::model::TrainingEvent;
    use crate::study::Score;

    match event {
        TrainingEvent::Started { data, parameters, steps } => {
            format!("{parameters} parameters, {steps} steps on {data}.")
        }
        TrainingEvent::Resumed { step } => format!("Resuming after step {step}."),
        TrainingEvent::Pretrained { step, loss } => format!("step {step}: pre-training loss {loss:.3}"),
        TrainingEvent::Validated { step, loss, task, score, is_best } => {
            let (metric, best) =
                (Score::name_of(Score::metric_of(task)), if is_best { ", the best so far" } else { "" });
            format!("step {step}: loss {loss:.3}, validation {metric} {score:.3}{best}")
        }
    }
}
