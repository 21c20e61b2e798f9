//! The cross-entropy of a batch, for any of the three tasks.

use burn::tensor::{Device, Tensor, activation::log_softmax};

use super::batches::BatchItem;
use crate::model::network::{Network, matrix};
use crate::model::patching::Queries;
use crate::model::{Classes, Recipe, Task};

/// Added to the score of a part that the shape's category does not have.
const RULED_OUT: f32 = -1e4;

/// Nothing if no point of the batch has a label.
pub fn cross_entropy(
    network: &Network,
    items: &[BatchItem],
    recipe: &Recipe,
    classes: &Classes,
    device: &Device,
) -> Option<Tensor<1>> {
    let (width, smoothing) = (classes.outputs(), recipe.training.label_smoothing as f32);
    let (mut targets, mut handicaps) = (Vec::new(), Vec::new());
    for BatchItem { patched, view, positions, .. } in items {
        let choices = classes.choices(patched.category);
        let labels = positions.iter().map(|&position| choices.start + view.labels[position as usize] as usize);
        for truth in labels.chain((classes.task == Task::Classification).then_some(patched.category)) {
            let (row, allowed) = (targets.len(), targets.len() + choices.start..targets.len() + choices.end);
            targets.resize(row + width, 0.0);
            handicaps.resize(row + width, RULED_OUT);
            handicaps[allowed.clone()].fill(0.0);
            targets[allowed].fill(smoothing / choices.len() as f32);
            targets[row + truth] += 1.0 - smoothing;
        }
    }
    let rows = std::num::NonZero::new(targets.len() / width)?.get();

    let features = network.encode(&items.iter().map(|item| &item.patched).collect::<Vec<_>>(), device);
    let logits = if classes.task == Task::Classification {
        network.classify(features)
    } else {
        let queries =
            items.iter().map(|BatchItem { patched, view, positions, .. }| Queries { patched, view, positions });
        network.segment(features, &queries.collect::<Vec<_>>(), recipe)
    };
    let likelihoods = log_softmax(logits + matrix(handicaps, width, device), 1);
    Some((likelihoods * matrix(targets, width, device)).sum() / -(rows as f32))
}
