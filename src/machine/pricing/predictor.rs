//! A core's branch predictor: a two-bit counter for each block.

const WEAKLY_NOT_TAKEN: u8 = 1;
const STRONGLY_TAKEN: u8 = 3;

#[derive(Clone, Default)]
pub struct Predictor(Vec<u8>);

impl Predictor {
    /// Learns the outcome of the branch at `site`, and says whether it had guessed otherwise.
    #[inline(always)]
    pub fn mispredicts(&mut self, site: usize, taken: bool) -> bool {
        self.0.get(site) != Some(&(STRONGLY_TAKEN * u8::from(taken))) && self.learn(site, taken)
    }

    #[cold]
    fn learn(&mut self, site: usize, taken: bool) -> bool {
        if self.0.len() <= site {
            self.0.resize(site + 1, WEAKLY_NOT_TAKEN);
        }
        let counter = self.0[site];
        self.0[site] = if taken { (counter + 1).min(STRONGLY_TAKEN) } else { counter.saturating_sub(1) };
        (counter > WEAKLY_NOT_TAKEN) != taken
    }
}
