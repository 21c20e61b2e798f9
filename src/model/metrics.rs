//! Segmentation scores, pooled over all points.

/// Counts of points by true and predicted class.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Confusion {
    classes: usize,
    counts: Vec<u64>,
}

impl Confusion {
    /// Counts `(truth, prediction)` pairs.
    pub fn new(classes: usize, pairs: impl IntoIterator<Item = (u32, u32)>) -> Self {
        let mut counts = vec![0; classes * classes];
        for (truth, prediction) in pairs {
            counts[truth as usize * classes + prediction as usize] += 1;
        }
        Self { classes, counts }
    }

    /// Both counts together.
    pub fn merged(mut self, other: Self) -> Self {
        self.counts.iter_mut().zip(other.counts).for_each(|(count, more)| *count += more);
        self
    }

    /// Intersection over union, or nothing for a class that has no points.
    pub fn iou(&self, class: usize) -> Option<f64> {
        let count = |truth: usize, prediction: usize| self.counts[truth * self.classes + prediction];
        let truly: u64 = (0..self.classes).map(|prediction| count(class, prediction)).sum();
        let predicted: u64 = (0..self.classes).map(|truth| count(truth, class)).sum();
        (truly > 0).then(|| count(class, class) as f64 / (truly + predicted - count(class, class)) as f64)
    }

    /// The mean of [`iou`](Self::iou) over the classes that have points.
    pub fn mean_iou(&self) -> f64 {
        let ious: Vec<f64> = (0..self.classes).filter_map(|class| self.iou(class)).collect();
        ious.iter().sum::<f64>() / ious.len() as f64
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn mean_iou_matches_a_worked_case_and_skips_absent_classes() {
        let confusion = Confusion::new(3, [(0, 0), (0, 0), (0, 1)]).merged(Confusion::new(3, [(1, 1), (1, 2)]));
        assert_eq!([0, 1, 2].map(|class| confusion.iou(class)), [Some(2.0 / 3.0), Some(1.0 / 3.0), None]);
        assert_eq!(confusion.mean_iou(), 0.5);
    }
}
