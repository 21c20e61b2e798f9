//! The cores: the cycles of a block if every access hits, and which of its branches are mispredicted.

mod load_store;
mod pipeline;
mod predictor;
mod timer;
mod units;

pub use pipeline::FETCH_BUFFER;
pub use predictor::Predictor;
pub use timer::{CoreTimer, Untimed};
