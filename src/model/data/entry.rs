//! One cloud of a data set, before it is read.

use std::{path::PathBuf, sync::Arc};

use super::{Example, crops, hdf5, s3dis, shapenet};
use crate::Result;
use crate::cloud::room::{Room, Scan};
use crate::cloud::{Request, UNLABELLED};
use crate::error::{mistake, require};
use crate::model::InputShape;

#[derive(Clone, Debug)]
pub enum DatasetEntry {
    /// A cloud or mesh that has a class as a whole.
    Shape {
        path: PathBuf,
        category: usize,
    },
    /// `first_label` is the file's label for the category's first part.
    Parts {
        files: shapenet::Files,
        category: usize,
        first_label: u32,
    },
    /// One of the shapes of an HDF5 file.
    Hdf5 {
        shapes: Arc<hdf5::Shapes>,
        row: usize,
        category: usize,
        first_label: u32,
    },
    /// `labels` has the file's label for each class, in rising order.
    Labelled {
        path: PathBuf,
        labels: Arc<[u32]>,
    },
    /// A folder with a file for each object of a room.
    Annotations(PathBuf),
    Room {
        seed: u64,
        scan: Scan,
        rays: usize,
    },
}

impl DatasetEntry {
    pub fn load(&self, input: &InputShape) -> Result<Example> {
        let request = Request { extra: input.extra, ..Request::default() };
        let (name, cloud, category) = match self {
            Self::Shape { path, category } => {
                // Twice as many as needed, so that training draws different ones each time.
                let cloud = Request { surface_points: Some(2 * input.points), ..request }.read(path)?;
                (path.display().to_string(), cloud, *category)
            }
            Self::Parts { files, category, first_label } => {
                let cloud = files.read(request)?.relabelled(|label| label.saturating_sub(*first_label));
                (files.points.display().to_string(), cloud, *category)
            }
            Self::Hdf5 { shapes, row, category, first_label } => {
                let name = format!("{}, shape {row}", shapes.path.display());
                let cloud = shapes.cloud(*row, input.extra).map_err(|error| error.at(&name))?;
                (name, cloud.relabelled(|label| label - first_label), *category)
            }
            Self::Labelled { path, labels } => {
                let cloud = Request { needs_labels: true, ..request }.read(path)?;
                let class = |label| labels.binary_search(&label).map_or(UNLABELLED, |class| class as u32);
                let is_stray = |&&label: &&u32| label != UNLABELLED && class(label) == UNLABELLED;
                if let Some(label) = cloud.labels().unwrap_or_default().iter().find(is_stray) {
                    return Err(mistake!(
                        "{} has label {label}, but there are {} classes",
                        path.display(),
                        labels.len()
                    ));
                }
                (path.display().to_string(), cloud.relabelled(class), 0)
            }
            Self::Annotations(folder) => (folder.display().to_string(), s3dis::read(folder, request)?, 0),
            Self::Room { seed, scan, rays } => {
                require!(input.extra.is_none(), "generated rooms have no colours or normals, which the model needs");
                (format!("room:seed={seed}"), Room::generate(*seed).scan_sparsely(*scan, *rays), 0)
            }
        };
        let cloud = match input.voxel {
            Some(size) => crops::one_per_voxel(&cloud, size),
            None => cloud,
        };
        Ok(Example { name, cloud, category, is_in_fps_order: false })
    }
}
