//! A core's branch predictor: a two-bit counter for each branch.

use crate::program::{Branch, Transfer};

const COUNTERS: usize = 2048;
const WEAKLY_NOT_TAKEN: u8 = 1;
const STRONGLY_TAKEN: u8 = 3;

#[derive(Clone)]
pub struct Predictor(Box<[u8; COUNTERS]>);

impl Default for Predictor {
    fn default() -> Self {
        Self(Box::new([WEAKLY_NOT_TAKEN; _]))
    }
}

impl Predictor {
    /// Learns what `branch` did, and says whether it had guessed otherwise.
    #[inline(always)]
    pub fn mispredicts(&mut self, branch: Branch) -> bool {
        let (counter, is_taken) =
            (&mut self.0[branch.site().index() % COUNTERS], branch.transfer() != Transfer::NotTaken);
        let guess = *counter > WEAKLY_NOT_TAKEN;
        *counter = if is_taken { STRONGLY_TAKEN.min(*counter + 1) } else { counter.saturating_sub(1) };
        guess != is_taken
    }
}
