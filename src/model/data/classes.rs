//! What a data set's labels mean.

use std::{fmt, ops::Range};

use serde::{Deserialize, Serialize};

use crate::Result;
use crate::error::{mistake, require};

/// The most classes, or parts of one category. More are likely to be instances or intensities.
pub const MOST_CLASSES: usize = 1024;

/// What a network is asked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Task {
    /// A class for a whole shape.
    Classification,
    /// A part for each point of a shape whose category is known.
    Parts,
    /// A class for each point of a scene.
    Scenes,
}

/// A task with its labels.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub struct Classes {
    /// What is labelled.
    pub task: Task,
    /// The classes or, for parts, the categories of shape.
    pub names: Vec<String>,
    /// For parts, how many each category has. Otherwise empty.
    pub parts: Vec<usize>,
}

impl Classes {
    /// For classification or scenes.
    pub fn new(task: Task, names: impl IntoIterator<Item: Into<String>>) -> Self {
        Self { task, names: names.into_iter().map(Into::into).collect(), parts: Vec::new() }
    }

    /// How many scores a network gives.
    pub fn outputs(&self) -> usize {
        if self.task == Task::Parts { self.parts.iter().sum() } else { self.names.len() }
    }

    /// The outputs that may be right for a cloud of `category`.
    pub fn choices(&self, category: usize) -> Range<usize> {
        let Some(parts) = self.parts.get(category) else { return 0..self.outputs() };
        let first: usize = self.parts[..category].iter().sum();
        first..first + parts
    }

    /// A name for each output.
    pub fn output_names(&self) -> Vec<String> {
        if self.task != Task::Parts {
            return self.names.clone();
        }
        let categories = self.names.iter().zip(&self.parts);
        categories.flat_map(|(name, &parts)| (1..=parts).map(move |part| format!("{name} {part}"))).collect()
    }

    /// The number here of each of the classes of `data`, which may have fewer, in any order.
    pub fn numbers_of(&self, data: &Self) -> Result<Vec<usize>> {
        require!(self.task == data.task, "the model is for {}, but the data set is for {}", self.task, data.task);
        let key = |name: &str| name.to_lowercase().replace([' ', '-'], "_");
        let number = |(class, name): (usize, &String)| {
            // Two classes with the same name are told apart by their positions in the list.
            let is_it = |&number: &usize| self.names.get(number).is_some_and(|ours| key(ours) == key(name));
            let number = [class].into_iter().chain(0..self.names.len()).find(is_it).ok_or_else(|| {
                let (theirs, ours) = (data.names.len(), self.names.len());
                mistake!("the data set's {theirs} classes are not the model's {ours}: only the data set has `{name}`")
            })?;
            if let Some((ours, theirs)) = self.parts.get(number).zip(data.parts.get(class)) {
                require!(theirs <= ours, "the data set's `{name}` has {theirs} parts, but the model's has {ours}");
            }
            Ok(number)
        };
        data.names.iter().enumerate().map(number).collect()
    }
}

impl fmt::Display for Task {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Classification => "classification",
            Self::Parts => "part segmentation",
            Self::Scenes => "scene segmentation",
        })
    }
}
