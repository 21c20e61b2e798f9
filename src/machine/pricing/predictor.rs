//! A core's branch predictor: a two-bit counter for each block.

const WEAKLY_NOT_TAKEN: u8 = 1;
const STRONGLY_TAKEN: u8 = 3;

#[derive(Clone)]
pub struct Predictor([u8; 1 << u8::BITS]);

impl Default for Predictor {
    fn default() -> Self {
        Self([WEAKLY_NOT_TAKEN; _])
    }
}

impl Predictor {
    /// Learns the outcome of the branch at `site`, and says whether it had guessed otherwise.
    #[inline(always)]
    pub fn mispredicts(&mut self, site: u8, taken: bool) -> bool {
        let counter = &mut self.0[usize::from(site)];
        if *counter == STRONGLY_TAKEN * u8::from(taken) {
            return false;
        }
        std::hint::cold_path();
        let guess = *counter > WEAKLY_NOT_TAKEN;
        *counter = if taken { *counter + 1 } else { *counter - 1 };
        guess != taken
    }
}
