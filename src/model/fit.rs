//! Fits a data set to a model: its classes are numbered as the model's, and its clouds are turned the model's way up.

use rayon::prelude::*;

use super::data::in_order;
use super::patching::KERNELS;
use super::pose::Pose;
use super::{Dataset, Example, LabelCounts, Model, Split, Task};
use crate::Result;
use crate::cloud::{Axis, Order};
use crate::error::require;
use crate::kernels::Stage;

/// Clouds on which each way up is tried. A scene has many labels, and a shape one.
const TRIAL_SHAPES: usize = 80;
const TRIAL_SCENES: usize = 6;
const FEWEST_TRIALS: usize = 4;
/// Another way up must raise the accuracy by this much, and by three standard errors.
const CLEAR_GAIN: f64 = 0.1;

/// The data's up axis, and the model's.
type Turn = (Axis, Axis);

impl Model {
    /// Refuses data that it would get a meaningless score on.
    pub fn check_fit(&self, dataset: &Dataset) -> Result<()> {
        self.classes.numbers_of(&dataset.classes)?;
        require!(
            !(self.is_embedded && dataset.is_shapenet),
            "it knows the parts of the Princeton Segmentation Benchmark, which are not those of ShapeNet Part"
        );
        Ok(())
    }

    /// `dataset` as this model needs it, with what was done added to its name. `up` is the data's up axis, if known.
    ///
    /// No file records which axis is up. Unless `up` says, the layout's usual axis is assumed, or else the model's,
    /// but another is taken if the model's answers are clearly better with it.
    pub fn fit(&self, mut dataset: Dataset, up: Option<Axis>) -> Result<Dataset> {
        self.check_fit(&dataset)?;
        dataset.numbers = Some(self.classes.numbers_of(&dataset.classes)?);
        let (from, to) = self.choose_turn(&mut dataset, up)?;
        dataset.turn = Some((from, to));

        let (theirs, ours) = (dataset.classes.names.len(), self.classes.names.len());
        let subset = (theirs < ours).then(|| format!("{theirs} of the model's {ours} classes"));
        let turn = (from != to).then(|| format!("turned from {from} up to {to} up"));
        let notes: Vec<String> = subset.into_iter().chain(turn).collect();
        if !notes.is_empty() {
            dataset.name += &format!(" ({})", notes.join("; "));
        }
        Ok(dataset)
    }

    fn choose_turn(&self, dataset: &mut Dataset, up: Option<Axis>) -> Result<Turn> {
        const AS_STORED: Turn = (Axis::Z, Axis::Z);
        if self.input().pose == Pose::Principal {
            return Ok(AS_STORED);
        }
        let (up, model_up) = (up.or(dataset.up.filter(|_| dataset.is_generated())), self.input().up);
        let assumed = up.or(dataset.up).zip(model_up).filter(|(from, to)| from != to).unwrap_or(AS_STORED);
        let froms = up.map_or(vec![Axis::X, Axis::Y, Axis::Z], |up| vec![up]);
        let tos = model_up.map_or(vec![Axis::Y, Axis::Z], |up| vec![up]);
        let mut others: Vec<Turn> = froms.iter().flat_map(|&from| tos.iter().map(move |&to| (from, to))).collect();
        others.iter_mut().filter(|(from, to)| from == to).for_each(|turn| *turn = AS_STORED);
        others.retain(|&turn| turn != assumed);
        if others.is_empty() || dataset.is_generated() || dataset.count(Split::Test) < FEWEST_TRIALS {
            return Ok(assumed);
        }

        dataset.turn = Some(AS_STORED);
        let count = if self.classes.task == Task::Classification { TRIAL_SHAPES } else { TRIAL_SCENES };
        let clouds = dataset.load(Split::Test, self.input(), count, &())?;
        let (baseline, mut best) = (self.accuracies(&clouds, assumed)?, (CLEAR_GAIN, assumed));
        for turn in others {
            let gains: Vec<f64> = self.accuracies(&clouds, turn)?.iter().zip(&baseline).map(|(a, b)| a - b).collect();
            let count = gains.len() as f64;
            let mean = gains.iter().sum::<f64>() / count;
            let variance = gains.iter().map(|gain| (gain - mean).powi(2)).sum::<f64>() / (count - 1.0);
            if mean > best.0 && mean > 3.0 * (variance / count).sqrt() {
                best = (mean, turn);
            }
        }
        Ok(best.1)
    }

    /// The accuracy on each cloud after `turn`, with FPS's picks. Of a scene that is cropped, the first crop will do.
    fn accuracies(&self, clouds: &[Example], (from, to): Turn) -> Result<Vec<f64>> {
        let (input, fps) = (self.input(), KERNELS.sampler("fps")?);
        in_order(clouds.par_iter().map(|example| {
            let turned = Example { cloud: example.cloud.clone().turned(from, to, input.extra), ..example.clone() };
            let stage = Stage::new(fps.clone(), input.samples.min(turned.cloud.points().len()));
            let scenes = self.scenes(&turned, input.points, &Order::default())?;
            let counts =
                scenes.first().map(|scene| self.counts(scene, &scene.sample(&stage)?, &*self.grouper(&stage)?));
            Ok(counts.transpose()?.as_ref().map_or(0.0, LabelCounts::accuracy))
        }))
    }
}
