//! The cores: the cycles of a block if every access hits, and what mispredicted branches add.

mod pipeline;
mod predictor;

pub use pipeline::{CoreTimer, Untimed};
pub use predictor::Predictor;
