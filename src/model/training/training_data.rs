//! The clouds for training and for validation.

use std::{borrow::Cow, path::Path};

use rand::{Rng, RngExt};

use super::TrainingJob;
use crate::cloud::room::Scanner;
use crate::cloud::shuffled_positions;
use crate::error::{mistake, require};
use crate::model::data::{DatasetEntry, folder};
use crate::model::{Classes, Dataset, Example, Recipe, Split, fingerprint};
use crate::{Progress, Result};

pub struct TrainingData {
    pub description: String,
    pub classes: Classes,
    pub validation: Vec<Example>,
    /// Empty for generated rooms, each of which is made when it is needed and used once.
    training: Vec<Example>,
    /// Empty unless pre-training has clouds of its own.
    unlabelled: Vec<Example>,
}

impl TrainingData {
    pub fn open(
        &TrainingJob { recipe, dataset, pretrain_on, .. }: &TrainingJob,
        progress: &dyn Progress,
    ) -> Result<Self> {
        let load = |dataset: &Dataset, split| {
            let examples = dataset.load(split, &recipe.input, usize::MAX, progress)?;
            for Example { name, cloud, .. } in &examples {
                let (points, samples) = (cloud.points().len(), recipe.input.samples);
                require!(points >= samples, "{name} has {points} points, too few for input.samples, {samples}");
            }
            Ok(examples)
        };
        let (dataset, training) = match (dataset, &recipe.rooms) {
            (Some(folder), _) => {
                let dataset = Dataset::open(folder)?;
                let (ours, theirs) = (recipe.task, dataset.classes.task);
                require!(ours == theirs, "the recipe is for {ours}, but {} is for {theirs}", dataset.name);
                let dataset = with_validation(dataset, recipe.training.validation_share)?;
                let training = load(&dataset, Split::Training)?;
                (dataset, training)
            }
            (None, Some(rooms)) => (Dataset::rooms(Split::Validation, rooms.validation, Scanner::Spinning), Vec::new()),
            (None, None) => return Err(mistake!("this recipe needs --dataset DIR, with data for {}", recipe.task)),
        };
        require!(
            pretrain_on.is_none() || recipe.pretraining.steps > 0,
            "--pretrain-on needs pretraining.steps above 0"
        );
        let unlabelled = pretrain_on.map(|folder| load(&unlabelled(folder, &dataset)?, Split::Training)).transpose()?;
        let validation = load(&dataset, Split::Validation)?;
        let description = match training.len() {
            0 => format!("generated rooms, with {} for validation", validation.len()),
            count => format!("{count} clouds of {}, with {} more for validation", dataset.name, validation.len()),
        };
        Ok(Self {
            description,
            classes: dataset.classes,
            validation,
            training,
            unlabelled: unlabelled.unwrap_or_default(),
        })
    }

    /// The training cloud with this `number`, of which `points` will be used. Each pass over the data has an order of its own.
    pub fn draw(
        &self,
        recipe: &Recipe,
        number: usize,
        points: usize,
        is_pretraining: bool,
        random: &mut impl Rng,
    ) -> Result<Cow<'_, Example>> {
        let clouds = if is_pretraining && !self.unlabelled.is_empty() { &self.unlabelled } else { &self.training };
        if let Some(rooms) = recipe.rooms.as_ref().filter(|_| clouds.is_empty()) {
            let scanner = if random.random_bool(rooms.stepping_share) { Scanner::Stepping } else { Scanner::Spinning };
            // Casting rays that are then left out would take a sixth of the time. A crop or a voxel needs them all.
            let rays =
                if recipe.input.crop || recipe.input.voxel.is_some() { usize::MAX } else { points + points / 8 + 64 };
            return DatasetEntry::room(Split::Training, number, scanner, rays).load(&recipe.input).map(Cow::Owned);
        }
        let pass = shuffled_positions(clouds.len(), (recipe.training.seed << 32) + (number / clouds.len()) as u64);
        Ok(Cow::Borrowed(&clouds[pass[number % clouds.len()] as usize]))
    }

    pub fn fingerprint(&self) -> String {
        [&self.training, &self.validation, &self.unlabelled].map(|clouds| fingerprint(clouds)).concat()
    }
}

/// Where there is no validation split, takes one from the training split. It is evenly spaced, so it spans the classes.
fn with_validation(mut dataset: Dataset, share: f64) -> Result<Dataset> {
    let count = dataset.count(Split::Training);
    if dataset.count(Split::Validation) == 0 {
        require!(count >= 2, "{} has {count} training clouds, and training needs 2 or more", dataset.name);
        let held = ((count as f64 * share).round() as usize).max(1);
        let mut training: Vec<_> = dataset.entries.iter_mut().filter(|(split, _)| *split == Split::Training).collect();
        (1..=held).for_each(|i| training[i * count / held - 1].0 = Split::Validation);
    }
    Ok(dataset)
}

fn unlabelled(clouds: &Path, like: &Dataset) -> Result<Dataset> {
    let entries =
        folder::clouds(clouds)?.into_iter().map(|path| (Split::Training, DatasetEntry::Shape { path, category: 0 }));
    Ok(Dataset::new(clouds.display(), like.classes.clone(), entries.collect()))
}
