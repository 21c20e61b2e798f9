//! PointNet's HDF5 releases of ModelNet40 (`modelnet40_ply_hdf5_2048`) and ShapeNet Part (`hdf5_data`).
//!
//! A file holds many shapes: `data` has their points, `label` their classes, and `pid` a part for each point. The parts
//! of all categories are numbered in one run.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use super::classes::MOST_CLASSES;
use super::{Classes, Dataset, DatasetEntry, DatasetListing, Split, Task, folder, shapenet};
use crate::cloud::{Axis, Cloud, Extra, MOST_POINTS};
use crate::error::{mistake, require};
use crate::{Result, files};

const SPLITS: [(&str, Split); 3] = [("train", Split::Training), ("val", Split::Validation), ("test", Split::Test)];

/// One file. Its compressed chunks span many shapes, so an array is read whole, when it is first needed.
pub struct Shapes {
    pub path: PathBuf,
    count: usize,
    points_each: usize,
    /// Empty for classification.
    parts: Vec<u32>,
    points: OnceLock<Result<Vec<f32>, String>>,
    normals: OnceLock<Result<Vec<f32>, String>>,
}

pub fn open(root: &Path) -> Result<DatasetListing> {
    let is_hdf5 = |path: &PathBuf| [".h5", ".hdf5"].iter().any(|ending| folder::key(path).ends_with(ending));
    let all: Vec<PathBuf> = folder::contents(root)?.into_iter().filter(is_hdf5).collect();
    let (names, categories) = (root.join("shape_names.txt"), root.join("all_object_categories.txt"));
    if all.is_empty() || !names.exists() && !categories.exists() {
        return Ok(None);
    }
    let has_parts = categories.exists();
    let (names, ids) = if has_parts {
        shapenet::read_categories(&categories, |id| id.bytes().all(|byte| byte.is_ascii_digit()))?.into_iter().unzip()
    } else {
        (folder::read_names(&names)?, Vec::new())
    };

    let (mut found, mut ranges) = (Vec::new(), listed_parts(root, &ids)?);
    for (word, split) in SPLITS {
        for path in files_of(root, word, &all)? {
            let (shapes, labels) =
                Shapes::open(&path, names.len(), has_parts).map_err(|error| error.at(path.display()))?;
            for (parts, &category) in shapes.parts.chunks(shapes.points_each).zip(&labels) {
                parts.iter().for_each(|&part| ranges[category as usize].include(part));
            }
            let shapes = Arc::new(shapes);
            found.extend((0..).zip(labels).map(|(row, category)| (split, shapes.clone(), row, category as usize)));
        }
    }
    let entries = found.into_iter().map(|(split, shapes, row, category)| {
        let first_label = ranges.get(category).map_or(0, |range| range.first);
        (split, DatasetEntry::Hdf5 { shapes, row, category, first_label })
    });
    let task = if has_parts { Task::Parts } else { Task::Classification };
    let classes = Classes { parts: ranges.iter().map(|range| range.count()).collect(), ..Classes::new(task, names) };
    Ok(Some(Dataset {
        up: Some(Axis::Y),
        is_in_fps_order: !has_parts,
        is_shapenet: ids.iter().any(|id| shapenet::is_synset(id)),
        ..Dataset::new(root.display(), classes, entries.collect())
    }))
}

/// Those in the split's list or, without a list, those with `word` in their names.
fn files_of(root: &Path, word: &str, all: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let lists = [format!("{word}_files.txt"), format!("{word}_hdf5_file_list.txt")].map(|name| root.join(name));
    let Some(list) = lists.iter().find(|list| list.exists()) else {
        return Ok(all.iter().filter(|path| folder::key(path).contains(word)).cloned().collect());
    };
    // ModelNet40's lists have paths from PointNet's own folder.
    let find = |(number, line): (usize, String)| {
        let name = line.rsplit(['/', '\\']).next().unwrap_or_default();
        let path = all.iter().find(|path| folder::name(path) == name);
        path.cloned().ok_or_else(|| mistake!("{}: line {number}: `{name}` is no HDF5 file beside it", list.display()))
    };
    folder::read_items(list)?.into_iter().map(find).collect()
}

/// Each category's parts as the release lists them, since its shapes may not show them all.
fn listed_parts(root: &Path, ids: &[String]) -> Result<Vec<shapenet::PartRange>> {
    let (mut ranges, path) = (vec![shapenet::PartRange::EMPTY; ids.len()], root.join("overallid_to_catid_partid.json"));
    if path.exists() {
        let parts: Vec<(String, serde_json::Value)> = serde_json::from_str(&files::read_text(&path)?)
            .map_err(|cause| mistake!("{}: this is not a list of parts: {cause}", path.display()))?;
        for (part, (id, _)) in (0..).zip(parts) {
            ranges.iter_mut().zip(ids).filter(|(_, its)| **its == id).for_each(|(range, _)| range.include(part));
        }
    }
    Ok(ranges)
}

impl Shapes {
    /// Also returns each shape's class.
    fn open(path: &Path, classes: usize, has_parts: bool) -> Result<(Self, Vec<u32>)> {
        let (count, points_each) = match array(path, "data")?.shape().map_err(unreadable)?[..] {
            [count, each @ 1..=u64::MAX, 3] if count.max(1).saturating_mul(each) <= MOST_POINTS as u64 => {
                (count as usize, each as usize)
            }
            ref shape => {
                return Err(mistake!(
                    "`data` has the shape {shape:?}, but needs [shapes, points, 3], with up to {MOST_POINTS} points in all"
                ));
            }
        };
        let labels = read_labels(path, "label", count, classes)?;
        let parts = if has_parts { read_labels(path, "pid", count * points_each, MOST_CLASSES)? } else { Vec::new() };
        let (points, normals) = Default::default();
        Ok((Self { path: path.into(), count, points_each, parts, points, normals }, labels))
    }

    /// Shape number `row`, with the file's own part labels.
    pub fn cloud(&self, row: usize, extra: Option<Extra>) -> Result<Cloud> {
        require!(extra != Some(Extra::Colour), "the model needs colours, and this file has none");
        let span = row * self.points_each..(row + 1) * self.points_each;
        let mut cloud = Cloud::new(&self.vectors(&self.points, "data")?[span.clone()])?;
        if extra.is_some() {
            cloud = cloud.with_extras(&self.vectors(&self.normals, "normal")?[span.clone()]);
        }
        Ok(if self.parts.is_empty() { cloud } else { cloud.with_labels(&self.parts[span]) })
    }

    fn vectors<'a>(&self, cache: &'a OnceLock<Result<Vec<f32>, String>>, name: &str) -> Result<&'a [[f32; 3]]> {
        let read = || sized(&self.path, name, 3 * self.count * self.points_each)?.read_f32().map_err(unreadable);
        let values = cache.get_or_init(|| read().map_err(|error| error.to_string()));
        Ok(values.as_ref().map_err(|cause| mistake!("{cause}"))?.as_chunks().0)
    }
}

impl fmt::Debug for Shapes {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.path.fmt(f)
    }
}

fn array(path: &Path, name: &str) -> Result<hdf5_pure::Dataset> {
    let file = hdf5_pure::File::open_streaming(path).map_err(unreadable)?;
    file.dataset(name).map_err(|cause| mistake!("its array `{name}` cannot be read: {cause}"))
}

fn sized(path: &Path, name: &str, values: usize) -> Result<hdf5_pure::Dataset> {
    let array = array(path, name)?;
    let shape = array.shape().map_err(unreadable)?;
    let held = shape.iter().fold(1, |held, &length| length.saturating_mul(held));
    require!(held == values as u64, "`{name}` has the shape {shape:?}, but needs {values} values to match `data`");
    Ok(array)
}

fn read_labels(path: &Path, name: &str, count: usize, choices: usize) -> Result<Vec<u32>> {
    let label = |value: f32| {
        let is_label = value.fract() == 0.0 && (0.0..choices as f32).contains(&value);
        require!(is_label, "`{name}` holds {value}, but there are {choices} labels, from 0");
        Ok(value as u32)
    };
    sized(path, name, count)?.read_f32().map_err(unreadable)?.into_iter().map(label).collect()
}

fn unreadable(cause: hdf5_pure::Error) -> crate::Error {
    mistake!("cannot be read as HDF5: {cause}")
}
