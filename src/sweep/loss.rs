//! What a sampler loses against exact FPS, and whether the scores can tell that from a limit.

use super::Accuracy;
use crate::study::accuracy::{Noise, STANDARD_ERRORS, TestSize};

pub struct Loss {
    /// From -1 to 1.
    pub value: f64,
    /// Nothing if there is only one test cloud, which gives no measure of the noise.
    noise: Option<Noise>,
    test: TestSize,
    seeds: usize,
}

impl Loss {
    pub(super) fn new(own: &Accuracy, exact: &Accuracy, test: TestSize, seeds: usize) -> Self {
        let is_known = test.clouds > 1 || own.variability == exact.variability;
        let noise = is_known.then(|| own.variability.noise_against(&exact.variability));
        Self { value: exact.mean - own.mean, noise, test, seeds }
    }

    /// How far the true loss may lie to either side.
    pub fn margin(&self) -> Option<f64> {
        self.noise.map(|noise| STANDARD_ERRORS * noise.standard_error())
    }

    /// If the loss could lie on either side of `most`, a note that says what would settle it.
    pub(super) fn doubt(&self, most: f64) -> Option<String> {
        let Self { value, test, seeds, .. } = *self;
        let (Some(noise), Some(margin)) = (self.noise, self.margin()) else {
            return Some(
                "one test cloud gives no measure of the noise; more would settle it, as with limit = 32".into(),
            );
        };
        let gap = (value - most).abs();
        if gap >= margin {
            return None;
        }
        // Noise falls with the square root of the sample. More clouds lower both kinds, and more seeds only their own.
        let enough = |count: usize| (count as f64 * (margin / gap).powi(2)).ceil();
        let remedy = if enough(test.clouds) <= test.most_clouds as f64 {
            format!("about limit = {} would settle it", enough(test.clouds))
        } else if STANDARD_ERRORS * noise.over_clouds < gap && enough(seeds) <= test.most_seeds as f64 {
            format!("about seeds = {} would settle it", enough(seeds))
        } else {
            let passing = ((value + margin) * 1e4).ceil() / 1e4;
            format!("all {} test clouds may not settle it, but max_accuracy_loss = {passing} would", test.most_clouds)
        };
        Some(format!("its loss of {value:.4} ± {margin:.4} may lie on either side of max_accuracy_loss; {remedy}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn doubt(value: f64, over_clouds: f64, over_seeds: f64) -> Option<String> {
        let test = TestSize { clouds: 8, most_clouds: 100, most_seeds: 1000 };
        Loss { value, noise: Some(Noise { over_clouds, over_seeds }), test, seeds: 2 }.doubt(0.25)
    }

    #[test]
    fn a_loss_is_settled_from_three_standard_errors_on() {
        let error = 1.0 / 64.0;
        for side in [-1.0, 1.0] {
            assert_eq!(doubt(0.25 + side * 3.0 * error, error, 0.0), None);
            assert!(doubt(0.25 + side * 2.9 * error, 0.0, error).is_some());
        }
        assert_eq!(doubt(0.25, 0.0, 0.0), None);
    }

    #[test]
    fn the_remedy_follows_the_square_root_law() {
        let error = 1.0 / 64.0;
        // The noise must fall to a third, and then to a sixth.
        assert!(doubt(0.25 + error, error, 0.0).unwrap().contains("limit = 72 "));
        assert!(doubt(0.25 + error / 2.0, 0.0, error).unwrap().contains("seeds = 72 "));
        assert!(doubt(0.25, error, 0.0).unwrap().contains("max_accuracy_loss = 0.2969 "));
    }
}
