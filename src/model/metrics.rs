//! Scores from counts of right and wrong labels.

use super::Task;

/// How a network labelled some shapes or points. Counts add up, so they can be kept cloud by cloud.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct LabelCounts {
    classes: Vec<ClassCounts>,
    clouds: u64,
    /// The sum over the clouds of each one's own mean IoU.
    cloud_ious: f64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
struct ClassCounts {
    hits: u64,
    truly: u64,
    predicted: u64,
}

impl LabelCounts {
    /// Counts one cloud's `(truth, prediction)` pairs, which all lie in `classes`.
    pub fn of_cloud(classes: std::ops::Range<usize>, pairs: impl IntoIterator<Item = (usize, usize)>) -> Self {
        let mut counts = vec![ClassCounts::default(); classes.end];
        for (truth, prediction) in pairs {
            counts[truth].truly += 1;
            counts[prediction].predicted += 1;
            counts[truth].hits += u64::from(truth == prediction);
        }
        // ShapeNet Part's rule: a part that is neither there nor predicted is a full score.
        let cloud_ious = mean(counts[classes].iter().map(|class| class.iou().unwrap_or(1.0)));
        Self { classes: counts, clouds: 1, cloud_ious }
    }

    /// Both counts together.
    pub fn merged(mut self, other: &Self) -> Self {
        self.classes.resize(self.classes.len().max(other.classes.len()), ClassCounts::default());
        for (class, more) in self.classes.iter_mut().zip(&other.classes) {
            class.hits += more.hits;
            class.truly += more.truly;
            class.predicted += more.predicted;
        }
        Self { clouds: self.clouds + other.clouds, cloud_ious: self.cloud_ious + other.cloud_ious, ..self }
    }

    /// The figure that `task` is usually judged by.
    pub fn headline(&self, task: Task) -> f64 {
        match task {
            Task::Classification => self.accuracy(),
            Task::Parts => self.instance_iou(),
            Task::Scenes => self.mean_iou(),
        }
    }

    /// The share of all labels that are right.
    pub fn accuracy(&self) -> f64 {
        let total = |count: fn(&ClassCounts) -> u64| self.classes.iter().map(count).sum::<u64>();
        total(|class| class.hits) as f64 / total(|class| class.truly).max(1) as f64
    }

    /// The share of a class that was found, or nothing for a class that does not occur.
    pub fn recall(&self, class: usize) -> Option<f64> {
        self.occurring(class).map(|class| class.hits as f64 / class.truly as f64)
    }

    /// The mean of [`recall`](Self::recall).
    pub fn class_accuracy(&self) -> f64 {
        mean((0..self.classes.len()).filter_map(|class| self.recall(class)))
    }

    /// Intersection over union, pooled over all clouds, or nothing for a class that does not occur.
    pub fn iou(&self, class: usize) -> Option<f64> {
        self.occurring(class)?.iou()
    }

    /// The mean of [`iou`](Self::iou).
    pub fn mean_iou(&self) -> f64 {
        mean((0..self.classes.len()).filter_map(|class| self.iou(class)))
    }

    /// The mean over the clouds of each one's own mean IoU.
    pub fn instance_iou(&self) -> f64 {
        self.cloud_ious / self.clouds.max(1) as f64
    }

    fn occurring(&self, class: usize) -> Option<&ClassCounts> {
        self.classes.get(class).filter(|class| class.truly > 0)
    }
}

impl<'a> std::iter::Sum<&'a Self> for LabelCounts {
    fn sum<I: Iterator<Item = &'a Self>>(counts: I) -> Self {
        counts.fold(Self::default(), Self::merged)
    }
}

impl ClassCounts {
    fn iou(&self) -> Option<f64> {
        let union = self.truly + self.predicted - self.hits;
        (union > 0).then(|| self.hits as f64 / union as f64)
    }
}

fn mean(values: impl Iterator<Item = f64>) -> f64 {
    let (sum, count) = values.fold((0.0, 0), |(sum, count), value| (sum + value, count + 1));
    sum / f64::from(count.max(1))
}
