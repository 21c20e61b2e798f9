//! A sampler's score on a task. It exists in builds without the model too.

use serde::{Deserialize, Serialize};

/// A difference of at most this many standard errors is noise.
pub(crate) const STANDARD_ERRORS: f64 = 3.0;

/// The first sampling stage that a model was trained for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sizes {
    /// Points in a cloud.
    pub points: usize,
    /// Patches in a cloud.
    pub samples: usize,
    /// The grouper's spec.
    pub group: String,
}

/// What `tilesim eval --json` prints.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Score {
    /// The sampler's spec in full.
    pub sampler: String,
    /// `accuracy` for classification, `instance_miou` for parts, and `miou` for scenes.
    pub metric: &'static str,
    /// Of that metric over the seeds, from 0 to 1.
    pub mean: f64,
    /// The sample standard deviation over the seeds; 0 for one seed.
    pub std: f64,
    /// The share of shapes or points that are labelled right.
    pub accuracy: Spread,
    /// That share within each class, averaged over the classes.
    pub class_accuracy: Spread,
    /// How it differs from FPS, where both were scored.
    pub against_fps: Option<Difference>,
    /// Each class's accuracy or, in segmentation, its intersection over union.
    pub classes: serde_json::Map<String, serde_json::Value>,
    /// The order that the sampler saw.
    pub order: String,
    /// Points in a cloud. One that has fewer is used whole.
    pub points: usize,
    /// Patches in a cloud.
    pub samples: usize,
    /// The grouper's spec.
    pub group: String,
    /// Seeds that the mean is over.
    pub seeds: usize,
    /// What the score is on, in words.
    pub data: String,
    /// The metric with each share of the test clouds left out in turn.
    #[serde(skip)]
    pub(super) jackknife: Vec<f64>,
}

/// A figure over the seeds.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Spread {
    /// From 0 to 1.
    pub mean: f64,
    /// The sample standard deviation; 0 for one seed.
    pub std: f64,
}

/// One score less another, on the same clouds.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Difference {
    /// Between the means.
    pub difference: f64,
    /// From the choice of test clouds or of seeds, whichever is larger.
    pub standard_error: f64,
    /// Whether it is at most three standard errors.
    pub within_noise: bool,
}

/// How a score moves with the choice of seeds and of test clouds.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Variability {
    mean: f64,
    /// Of that mean.
    seed_variance: f64,
    jackknife: Vec<f64>,
}

/// The standard errors of a difference between two scores.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Noise {
    pub over_clouds: f64,
    pub over_seeds: f64,
}

/// The numbers of test clouds and seeds behind a score.
#[derive(Clone, Copy, Debug)]
pub(crate) struct TestSize {
    pub clouds: usize,
    /// What the data set has, or what can be generated.
    pub most_clouds: usize,
    pub most_seeds: usize,
}

impl Variability {
    pub fn noise_against(&self, other: &Self) -> Noise {
        // Samplers that make the same picks have the same score on any clouds, so their difference has no noise.
        if self == other {
            return Noise::default();
        }
        let gaps: Vec<f64> = self.jackknife.iter().zip(&other.jackknife).map(|(ours, theirs)| ours - theirs).collect();
        let shares = gaps.len() as f64;
        Noise {
            over_clouds: Spread::of(&gaps).std * (shares - 1.0) / shares.sqrt(),
            over_seeds: (self.seed_variance + other.seed_variance).sqrt(),
        }
    }
}

impl Noise {
    pub fn standard_error(self) -> f64 {
        self.over_clouds.max(self.over_seeds)
    }
}

impl Spread {
    /// Of at least one value.
    pub fn of(values: &[f64]) -> Self {
        // Taken from the first value, so that equal values give exactly no spread.
        let mean = values[0] + values.iter().map(|value| value - values[0]).sum::<f64>() / values.len() as f64;
        let squares: f64 = values.iter().map(|value| (value - mean).powi(2)).sum();
        Self { mean, std: (squares / (values.len() - 1).max(1) as f64).sqrt() }
    }
}

impl Score {
    /// The metric, as a heading or an axis names it.
    pub fn metric_name(&self) -> &'static str {
        Self::name_of(self.metric)
    }

    pub(crate) fn name_of(metric: &str) -> &'static str {
        match metric {
            "miou" => "mIoU",
            "instance_miou" => "instance mIoU",
            _ => "accuracy",
        }
    }

    /// This score less `other`, which the same judge gave.
    pub fn minus(&self, other: &Self) -> Difference {
        let (difference, noise) = (self.mean - other.mean, self.variability().noise_against(&other.variability()));
        let standard_error = noise.standard_error();
        Difference { difference, standard_error, within_noise: difference.abs() <= STANDARD_ERRORS * standard_error }
    }

    pub(crate) fn variability(&self) -> Variability {
        let seed_variance = self.std.powi(2) / self.seeds as f64;
        Variability { mean: self.mean, seed_variance, jackknife: self.jackknife.clone() }
    }

    /// Fills in [`against_fps`](Self::against_fps), if one of `scores` is for FPS.
    pub fn compare_with_fps(scores: &mut [Self]) {
        let Some(fps) = scores.iter().find(|score| score.sampler == "fps").cloned() else { return };
        for score in scores.iter_mut().filter(|score| score.sampler != "fps") {
            score.against_fps = Some(score.minus(&fps));
        }
    }
}
