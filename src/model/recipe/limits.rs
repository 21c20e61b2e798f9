//! Refuses a recipe that cannot work, before any time is spent on it.

use std::{fmt::Display, ops::RangeInclusive};

use super::{PointNetShape, Recipe, TransformerShape};
use crate::Result;
use crate::error::{mistake, require};
use crate::kernels::Registry;
use crate::model::{Dataset, Task};

/// Attention needs memory in the square of this.
const MOST_PATCHES: usize = 8192;
/// Every point of every patch is a row of activations.
const MOST_PATCH_POINTS: usize = 1 << 21;
const MOST_POINTS: usize = 1 << 20;
const MOST_STEPS: usize = 100_000_000;
const WIDTHS: RangeInclusive<usize> = 1..=2048;
const SCALES: RangeInclusive<f32> = 1e-6..=1e6;

pub fn check_patches(patches: usize, patch_size: usize) -> Result<()> {
    let members = patches.saturating_mul(patch_size);
    require!(
        patches <= MOST_PATCHES && members <= MOST_PATCH_POINTS,
        "a network takes up to {MOST_PATCHES} patches with {MOST_PATCH_POINTS} points in all, not {patches} with {members}"
    );
    Ok(())
}

pub fn check(recipe: &Recipe) -> Result<()> {
    let Recipe { version, task, input, head, .. } = recipe;
    require!(*version == 1, "this tilesim reads recipes of version 1, not {version}");
    within("input.points", input.points, 2..=MOST_POINTS)?;
    check_stage("input", input.samples, input.points, &input.group, input.offset_scale)?;
    within("input.voxel", input.voxel.unwrap_or(1.0), SCALES)?;
    require!(!input.crop || *task == Task::Scenes, "input.crop is for scenes only");
    within("head.width", head.width, WIDTHS)?;
    within("head.neighbours", head.neighbours, 1..=64)?;
    within("head.dropout", head.dropout, 0.0..=0.9)?;
    match (&recipe.transformer, &recipe.pointnet2) {
        (Some(shape), None) => check_transformer(shape)?,
        (None, Some(shape)) => check_pointnet(shape, recipe)?,
        _ => return Err(mistake!("a recipe needs one network: either [transformer] or [pointnet2]")),
    }
    check_training(recipe)
}

fn check_transformer(shape: &TransformerShape) -> Result<()> {
    within("transformer.width", shape.width, 2..=1024)?;
    within("transformer.layers", shape.layers, 1..=48)?;
    within("transformer.feed_forward", shape.feed_forward, 1..=4096)?;
    within("transformer.dropout", shape.dropout, 0.0..=0.9)?;
    within("transformer.position_width", shape.position_width, WIDTHS)?;
    require!(shape.width.is_multiple_of(shape.heads), "transformer.heads must divide its width, {}", shape.width);
    check_widths("transformer.patch_widths", &shape.patch_widths)
}

fn check_pointnet(shape: &PointNetShape, recipe: &Recipe) -> Result<()> {
    check_widths("pointnet2.widths", &shape.widths)?;
    check_widths("pointnet2.global_widths", &shape.global_widths)?;
    within("the number of pointnet2.deeper levels", shape.deeper.len(), 0..=8)?;
    let mut below = recipe.input.samples;
    for level in &shape.deeper {
        check_stage("pointnet2.deeper", level.samples, below, &level.group, level.offset_scale)?;
        check_widths("pointnet2.deeper.widths", &level.widths)?;
        below = level.samples;
    }
    let lists = if recipe.task == Task::Classification { 0 } else { shape.deeper.len() + 1 };
    require!(shape.up_widths.len() == lists, "pointnet2.up_widths must hold {lists} lists for {}", recipe.task);
    require!(recipe.pretraining.steps == 0, "[pretraining] is for the transformer only");
    shape.up_widths.iter().try_for_each(|widths| check_widths("pointnet2.up_widths", widths))
}

fn check_training(Recipe { task, input, training, augment, pretraining, rooms, .. }: &Recipe) -> Result<()> {
    within("training.seed", training.seed, 0..=u32::MAX.into())?;
    within("training.steps", training.steps, 1..=MOST_STEPS)?;
    // Batch normalisation needs two clouds to compare.
    within("training.batch", training.batch, 2..=256)?;
    let [fewest, most] = training.points.unwrap_or([input.points; 2]);
    within("the first of training.points", fewest, input.samples..=MOST_POINTS)?;
    within("the second of training.points", most, fewest..=MOST_POINTS)?;
    within("training.loss_points", training.loss_points, 2..=1 << 16)?;
    within("training.validate_every", training.validate_every, 1..=MOST_STEPS)?;
    within("training.validation_share", training.validation_share, 0.001..=0.5)?;
    within("training.gradient_clip", training.gradient_clip, 1e-6..=1e6)?;
    for (key, share) in [
        ("training.learning_rate", training.learning_rate),
        ("training.weight_decay", training.weight_decay),
        ("training.label_smoothing", training.label_smoothing),
        ("training.balance", training.balance),
        ("pretraining.learning_rate", pretraining.learning_rate),
    ] {
        within(key, share, 0.0..=1.0)?;
    }
    within("augment.scale", augment.scale, 0.0..=0.9)?;
    within("augment.spin", augment.spin, 0.0..=180.0)?;
    within("augment.turn", augment.turn, 0.0..=180.0)?;
    within("augment.shift", augment.shift, 0.0..=1e6)?;
    within("pretraining.steps", pretraining.steps, 0..=MOST_STEPS)?;
    within("pretraining.dropped", pretraining.dropped, 0..=100)?;
    within("pretraining.kept", pretraining.kept, 1..=100)?;
    within("pretraining.masked", pretraining.masked, 1..=100)?;
    let shares = pretraining.dropped + pretraining.kept + pretraining.masked;
    require!(
        pretraining.steps == 0 || input.samples * pretraining.kept.min(pretraining.masked) >= shares,
        "{} patches are too few to share out in the ratio of [pretraining]",
        input.samples
    );
    let Some(rooms) = rooms else { return Ok(()) };
    require!(*task == Task::Scenes, "[rooms] is for scenes only");
    within("rooms.stepping_share", rooms.stepping_share, 0.0..=1.0)?;
    within("rooms.validation", rooms.validation, 1..=Dataset::MOST_ROOMS)
}

fn check_stage(section: &str, samples: usize, points: usize, group: &str, offset_scale: f32) -> Result<()> {
    within(&format!("{section}.samples"), samples, 1..=points)?;
    within(&format!("{section}.offset_scale"), offset_scale, SCALES)?;
    let grouper = Registry::default().grouper(group).map_err(|error| error.at(format_args!("{section}.group")))?;
    check_patches(samples, grouper.patch_size()).map_err(|error| error.at(section))
}

fn check_widths(key: &str, widths: &[usize]) -> Result<()> {
    within(&format!("the number of {key}"), widths.len(), 1..=8)?;
    widths.iter().try_for_each(|&width| within(key, width, WIDTHS))
}

fn within<T: PartialOrd + Display>(key: &str, value: T, range: RangeInclusive<T>) -> Result<()> {
    require!(range.contains(&value), "{key} must be from {} to {}, not {value}", range.start(), range.end());
    Ok(())
}
