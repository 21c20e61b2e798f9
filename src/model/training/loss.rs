//! The cross-entropy of a batch, for any of the three tasks.

use burn::tensor::{Device, Tensor, activation::log_softmax};

use super::lessons::Lesson;
use crate::model::example::Queries;
use crate::model::network::{Network, matrix};
use crate::model::{Classes, Recipe, Task};

/// Added to the score of a part that the shape's category does not have.
const RULED_OUT: f32 = -1e4;

/// Nothing if no point of the batch has a label.
pub fn cross_entropy(
    network: &Network,
    lessons: &[Lesson],
    recipe: &Recipe,
    classes: &Classes,
    device: &Device,
) -> Option<Tensor<1>> {
    let (width, smoothing) = (classes.outputs(), recipe.training.label_smoothing as f32);
    let (mut targets, mut handicaps) = (Vec::new(), Vec::new());
    for Lesson { example, view, positions, .. } in lessons {
        let choices = classes.choices(example.category);
        let labels = positions.iter().map(|&position| choices.start + view.labels[position as usize] as usize);
        for truth in labels.chain((classes.task == Task::Classification).then_some(example.category)) {
            let (row, allowed) = (targets.len(), targets.len() + choices.start..targets.len() + choices.end);
            targets.resize(row + width, 0.0);
            handicaps.resize(row + width, RULED_OUT);
            handicaps[allowed.clone()].fill(0.0);
            targets[allowed].fill(smoothing / choices.len() as f32);
            targets[row + truth] += 1.0 - smoothing;
        }
    }
    let rows = std::num::NonZero::new(targets.len() / width)?.get();

    let features = network.encode(&lessons.iter().map(|lesson| &lesson.example).collect::<Vec<_>>(), device);
    let logits = if classes.task == Task::Classification {
        network.classify(features)
    } else {
        let queries =
            lessons.iter().map(|Lesson { example, view, positions, .. }| Queries { example, view, positions });
        network.segment(features, &queries.collect::<Vec<_>>(), recipe)
    };
    let likelihoods = log_softmax(logits + matrix(handicaps, width, device), 1);
    Some((likelihoods * matrix(targets, width, device)).sum() / -(rows as f32))
}
