//! From counts of right and wrong labels to the figures of a score.

use serde_json::{Map, Value};

use crate::model::{Classes, LabelCounts, Task};
use crate::study::{Score, Spread};

pub struct ScoredCounts<'a> {
    classes: &'a Classes,
    by_seed: Vec<LabelCounts>,
    by_share: Vec<LabelCounts>,
}

impl<'a> ScoredCounts<'a> {
    /// `counts` has those of each seed, for each share of the test clouds.
    pub fn new(classes: &'a Classes, counts: Vec<Vec<LabelCounts>>) -> Self {
        let by_seed = (0..counts[0].len()).map(|seed| counts.iter().map(|share| &share[seed]).sum()).collect();
        Self { classes, by_seed, by_share: counts.iter().map(|share| share.iter().sum()).collect() }
    }

    pub fn headline(&self) -> Spread {
        self.over_seeds(|counts| counts.headline(self.classes.task))
    }

    pub fn over_seeds(&self, figure: impl Fn(&LabelCounts) -> f64) -> Spread {
        Spread::of(&self.by_seed.iter().map(figure).collect::<Vec<_>>())
    }

    pub fn by_class(&self) -> Map<String, Value> {
        let figure = if self.classes.task == Task::Classification { LabelCounts::recall } else { LabelCounts::iou };
        let pooled: LabelCounts = self.by_seed.iter().sum();
        (0..).zip(self.classes.output_names()).map(|(class, name)| (name, figure(&pooled, class).into())).collect()
    }

    /// The headline figure with each share left out in turn.
    pub fn jackknife(&self) -> Vec<f64> {
        let without =
            |share: usize| self.by_share[..share].iter().chain(&self.by_share[share + 1..]).sum::<LabelCounts>();
        (0..self.by_share.len()).map(|share| without(share).headline(self.classes.task)).collect()
    }
}

impl Score {
    pub(crate) fn metric_of(task: Task) -> &'static str {
        match task {
            Task::Classification => "accuracy",
            Task::Parts => "instance_miou",
            Task::Scenes => "miou",
        }
    }
}
