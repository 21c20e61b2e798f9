//! Labelled data: folders as their publishers lay them out, and generated rooms. `docs/models.md` has the layouts.

mod classes;
pub(super) mod crops;
mod entry;
pub(super) mod folder;
mod hdf5;
mod labelled;
mod resampled;
mod rooms;
mod s3dis;
mod shapenet;
mod shapes;

use std::{hash::Hasher, path::Path};

use rayon::prelude::*;

pub use classes::{Classes, Task};
#[cfg(feature = "train")]
pub use entry::DatasetEntry;
#[cfg(not(feature = "train"))]
use entry::DatasetEntry;

use super::InputShape;
use crate::cloud::{Axis, Cloud};
use crate::error::require;
use crate::memory::Purpose;
use crate::progress::Tally;
use crate::{Progress, Result};

/// What clouds are used for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Split {
    /// For fitting the weights.
    Training,
    /// For choosing among checkpoints.
    Validation,
    /// For the scores that are reported.
    Test,
}

/// A cloud of a data set.
#[derive(Clone, Debug)]
pub struct Example {
    /// Its file, for messages.
    pub name: String,
    /// Its labels count from 0: among the classes of a scene, or among the parts of its category.
    pub cloud: Cloud,
    /// A shape's class or category, and 0 for a scene.
    pub category: usize,
    /// Whether its first points are a smaller cloud of the same shape, so that those are taken in place of thinning it.
    pub is_in_fps_order: bool,
}

/// A data set's classes, and where the clouds of each split are.
#[derive(Clone, Debug)]
pub struct Dataset {
    /// Its folder, or what generates it.
    pub name: String,
    /// What its labels mean.
    pub classes: Classes,
    pub(super) entries: Vec<(Split, DatasetEntry)>,
    /// The up axis of the release that is laid out like this.
    pub(super) up: Option<Axis>,
    is_in_fps_order: bool,
    /// Whether its categories are ShapeNet's own, and not only laid out like them.
    pub(super) is_shapenet: bool,
    /// Once it is fitted to a model: the model's number for each class, and its own up axis with the model's.
    pub(super) numbers: Option<Vec<usize>>,
    pub(super) turn: Option<(Axis, Axis)>,
}

impl Dataset {
    pub(super) fn new(name: impl ToString, classes: Classes, entries: Vec<(Split, DatasetEntry)>) -> Self {
        let name = name.to_string();
        Self { name, classes, entries, up: None, is_in_fps_order: false, is_shapenet: false, numbers: None, turn: None }
    }

    /// Tells the layout of `folder` from what it holds.
    pub fn open(folder: &Path) -> Result<Self> {
        require!(folder.is_dir(), "{} is not a folder", folder.display());
        let _purpose = Purpose::new(format!("open the data set {}", folder.display()));
        for layout in [hdf5::open, shapenet::open, resampled::open, s3dis::open, shapes::open, labelled::open] {
            if let Some(dataset) = layout(folder)? {
                return Ok(dataset);
            }
        }
        Err(crate::error::mistake!(
            "{} is not a data set. It should hold class folders with `train` and `test` in each, \
             modelnet40_test.txt, synsetoffset2category.txt (ShapeNet Part), HDF5 files with shape_names.txt or \
             all_object_categories.txt, Area_N folders or files (S3DIS), or `train` and `test` with labelled clouds",
            folder.display()
        ))
    }

    pub(super) fn is_generated(&self) -> bool {
        matches!(self.entries.first(), Some((_, DatasetEntry::Room { .. })))
    }

    /// How many clouds `split` has.
    pub fn count(&self, split: Split) -> usize {
        self.entries.iter().filter(|&&(its, _)| its == split).count()
    }

    /// Reads the clouds of `split` as `input` wants them; at most `limit`, spread evenly through it.
    pub fn load(
        &self,
        split: Split,
        input: &InputShape,
        limit: usize,
        progress: &dyn Progress,
    ) -> Result<Vec<Example>> {
        let all: Vec<&DatasetEntry> =
            self.entries.iter().filter(|&&(its, _)| its == split).map(|(_, entry)| entry).collect();
        require!(!all.is_empty(), "{} has no {} clouds", self.name, format!("{split:?}").to_lowercase());
        let count = limit.min(all.len());
        let tally = Tally::new(progress, "reading", count);
        let _purpose = Purpose::new(format!("hold {count} clouds of {}", self.name));
        let load = |i: usize| Ok(self.fitted(all[i * all.len() / count].load(input)?, input));
        in_order((0..count).into_par_iter().map(|i| load(i).inspect(|_| tally.step())))
    }

    fn fitted(&self, Example { name, mut cloud, mut category, .. }: Example, input: &InputShape) -> Example {
        if self.is_in_fps_order {
            // As many as are drawn from a mesh.
            cloud = cloud.prefix(2 * input.points);
        }
        if let Some((from, to)) = self.turn.or(self.up.zip(input.up)).filter(|(from, to)| from != to) {
            cloud = cloud.turned(from, to, input.extra);
        }
        match &self.numbers {
            Some(numbers) if self.classes.task == Task::Scenes => {
                cloud = cloud.relabelled(|label| numbers.get(label as usize).map_or(label, |&number| number as u32));
            }
            Some(numbers) => category = numbers[category],
            None => {}
        }
        Example { name, cloud, category, is_in_fps_order: self.is_in_fps_order }
    }
}

/// Collects with the first error in order, so that the message does not depend on the threads.
pub(crate) fn in_order<T: Send>(results: impl ParallelIterator<Item = Result<T>>) -> Result<Vec<T>> {
    results.collect::<Vec<_>>().into_iter().collect()
}

/// A hash of everything that a network could see of `examples`.
pub fn fingerprint(examples: &[Example]) -> String {
    let mut hasher = twox_hash::XxHash64::default();
    for Example { cloud, category, .. } in examples {
        let values = cloud.points().iter().chain(cloud.extras().unwrap_or_default()).flatten();
        let words = [*category as u32, cloud.points().len() as u32]
            .into_iter()
            .chain(values.map(|value| value.to_bits()))
            .chain(cloud.labels().unwrap_or_default().iter().copied());
        hasher.write(&words.flat_map(u32::to_le_bytes).collect::<Vec<u8>>());
    }
    format!("{:016x}", hasher.finish())
}

/// What a layout finds in a folder, or nothing if the folder is laid out in another way.
type DatasetListing = Option<Dataset>;
