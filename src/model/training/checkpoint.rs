//! The state of an unfinished run, in one file that is replaced in one step.

use std::path::{Path, PathBuf};

use safetensors::{Dtype, SafeTensors, tensor::TensorView};
use serde::{Deserialize, Serialize};
use twox_hash::XxHash64;

use super::{Trainer, TrainingData};
use crate::error::{mistake, require};
use crate::model::Recipe;
use crate::{Error, Result, files};

/// The file is safetensors with these arrays of bytes, followed by a checksum of itself.
const PARTS: [&str; 5] = ["course", "standing", "best", "weights", "optimiser"];
const VERSION: u32 = 1;

/// How far a run has come.
#[derive(Default, Deserialize, Serialize)]
pub struct TrainingState {
    pub step: usize,
    /// Since the last report.
    losses: Vec<f32>,
    pub best_score: f32,
    /// A weights file.
    #[serde(skip)]
    pub best_weights: Vec<u8>,
}

impl TrainingState {
    pub fn record(&mut self, step: usize, loss: f64) {
        self.step = step;
        self.losses.push(loss as f32);
    }

    pub fn take_mean_loss(&mut self) -> f64 {
        let count = self.losses.len() as f64;
        self.losses.drain(..).map(f64::from).sum::<f64>() / count
    }
}

pub struct Checkpoint {
    path: PathBuf,
    /// The version, the recipe and a hash of the data. A run resumes only under the same.
    job: String,
}

impl Checkpoint {
    pub fn beside(out: &Path, recipe: &Recipe, training_data: &TrainingData) -> Self {
        let job = format!("{VERSION}\n{}{}", recipe.to_toml(), training_data.fingerprint());
        Self { path: out.with_added_extension("checkpoint"), job }
    }

    /// Brings `trainer` to where an earlier run stopped, if there was one.
    pub fn resume(&self, trainer: &mut Trainer) -> Result<TrainingState> {
        if !self.path.exists() {
            return Ok(TrainingState::default());
        }
        let bytes = std::fs::read(&self.path).map_err(|cause| Error::reading(&self.path, cause))?;
        self.restore(&bytes, trainer).map_err(|error| {
            mistake!("{}: {error}. Delete it to start again, or name another --out", self.path.display())
        })
    }

    fn restore(&self, bytes: &[u8], trainer: &mut Trainer) -> Result<TrainingState> {
        let damaged = || mistake!("this checkpoint is damaged");
        let (body, _) = bytes.split_last_chunk().filter(|&(body, &sum)| checksum(body) == sum).ok_or_else(damaged)?;
        let file = SafeTensors::deserialize(body).map_err(|_| damaged())?;
        let [job, training_state, best, weights, optimiser] =
            PARTS.map(|name| file.tensor(name).map_or(&[][..], |part| part.data()));
        require!(job == self.job.as_bytes(), "this checkpoint is from another recipe, other data or another version");
        trainer.restore([weights, optimiser])?;
        Ok(TrainingState {
            best_weights: best.into(),
            ..serde_json::from_slice(training_state).map_err(|_| damaged())?
        })
    }

    pub fn write(&self, training_state: &TrainingState, trainer: &Trainer) -> Result<()> {
        let ([weights, optimiser], json) = (trainer.to_bytes()?, serde_json::json!(training_state).to_string());
        let parts = [self.job.as_bytes(), json.as_bytes(), &training_state.best_weights, &weights, &optimiser];
        let parts =
            parts.map(|bytes| TensorView::new(Dtype::U8, vec![bytes.len()], bytes).expect("the shape is the length"));
        let mut bytes = safetensors::serialize(PARTS.into_iter().zip(parts), None)
            .map_err(|cause| Error::Failure(format!("cannot encode the checkpoint: {cause}")))?;
        bytes.extend(checksum(&bytes));
        files::write_atomically(&self.path, &bytes)
    }

    pub fn remove(&self) -> Result<()> {
        if self.path.exists() {
            std::fs::remove_file(&self.path).map_err(|cause| Error::writing(&self.path, cause))
        } else {
            Ok(())
        }
    }
}

fn checksum(bytes: &[u8]) -> [u8; 8] {
    XxHash64::oneshot(0, bytes).to_le_bytes()
}
