//! ShapeNet Part, in either of its releases as text.
//!
//! The first has `ID/points/NAME.pts` and `ID/points_label/NAME.seg`, with labels from 1 in each category. The one with
//! normals has `ID/NAME.txt`, whose last column numbers the parts of all categories in one run.

use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::classes::MOST_CLASSES;
use super::{Classes, Dataset, DatasetEntry, DatasetListing, Split, Task, folder, in_order};
use crate::cloud::{Axis, Cloud, Request};
use crate::error::{mistake, require};
use crate::{Result, files};

const LISTS: [(&str, Split); 3] = [("train", Split::Training), ("val", Split::Validation), ("test", Split::Test)];

/// Where a shape is.
#[derive(Clone, Debug)]
pub struct Files {
    pub points: PathBuf,
    labels: Option<PathBuf>,
}

pub fn open(root: &Path) -> Result<DatasetListing> {
    let index = root.join("synsetoffset2category.txt");
    if !index.exists() {
        return Ok(None);
    }
    let mut categories = read_categories(&index, |id| root.join(id).is_dir())?;
    categories.sort_by_key(|(name, _)| name.to_lowercase());
    let mut shapes = Vec::new();
    for (name, split) in LISTS {
        let list = root.join("train_test_split").join(format!("shuffled_{name}_file_list.json"));
        if split == Split::Validation && !list.exists() {
            continue;
        }
        let names: Vec<String> = serde_json::from_str(&files::read_text(&list)?)
            .map_err(|cause| mistake!("{}: this is not a list of shapes: {cause}", list.display()))?;
        for name in names {
            // Each is `shape_data/ID/NAME`. People choose categories by deleting lines of the index.
            let [.., id, shape] = name.split('/').collect::<Vec<_>>()[..] else {
                return Err(mistake!("{}: `{name}` does not end in ID/NAME", list.display()));
            };
            let category = categories.iter().position(|(_, its)| its == id);
            shapes.extend(category.map(|category| (category, split, Files::find(&root.join(id), shape))));
        }
    }
    shapes.sort_by(|a, b| (a.0, &a.2.points).cmp(&(b.0, &b.2.points)));

    let mut ranges = vec![PartRange::EMPTY; categories.len()];
    for (ends, (category, ..)) in
        in_order(shapes.par_iter().map(|shape| shape.2.label_range()))?.into_iter().zip(&shapes)
    {
        ends.into_iter().for_each(|label| ranges[*category].include(label));
    }
    let (parts, is_shapenet) =
        (ranges.iter().map(|range| range.count()).collect(), categories.iter().any(|(_, id)| is_synset(id)));
    let classes = Classes { parts, ..Classes::new(Task::Parts, categories.into_iter().map(|(name, _)| name)) };
    let entry = |(category, split, files): (usize, _, _)| {
        (split, DatasetEntry::Parts { files, category, first_label: ranges[category].first })
    };
    let dataset = Dataset::new(root.display(), classes, shapes.into_iter().map(entry).collect());
    Ok(Some(Dataset { up: Some(Axis::Y), is_shapenet, ..dataset }))
}

/// Names and ids, in the file's order.
pub fn read_categories(index: &Path, is_id: impl Fn(&str) -> bool) -> Result<Vec<(String, String)>> {
    let separates = |c: char| c.is_whitespace() || ",;|\"".contains(c);
    let category = |(number, line): (usize, String)| {
        let (name, id) = line.rsplit_once(separates).filter(|(_, id)| is_id(id)).ok_or_else(|| {
            mistake!(
                "{}: line {number} should hold a category's name and its id, which names its folder",
                index.display()
            )
        })?;
        Ok((name.trim_matches(separates).into(), id.into()))
    };
    folder::read_items(index)?.into_iter().map(category).collect()
}

/// ShapeNet's ids are those of WordNet's nouns, from 02691156 for airplanes to 04379243 for tables.
pub fn is_synset(id: &str) -> bool {
    id.len() == 8 && ("02691156"..="04379243").contains(&id)
}

/// The labels that a category's parts have.
#[derive(Clone, Copy)]
pub struct PartRange {
    pub first: u32,
    last: u32,
}

impl PartRange {
    pub const EMPTY: Self = Self { first: u32::MAX, last: 0 };

    pub fn include(&mut self, label: u32) {
        *self = Self { first: self.first.min(label), last: self.last.max(label) };
    }

    pub fn count(self) -> usize {
        self.last.saturating_sub(self.first) as usize + 1
    }
}

impl Files {
    fn find(category: &Path, shape: &str) -> Self {
        if !category.join("points").is_dir() {
            return Self { points: category.join(format!("{shape}.txt")), labels: None };
        }
        let labels = Some(category.join("points_label").join(format!("{shape}.seg")));
        Self { points: category.join("points").join(format!("{shape}.pts")), labels }
    }

    pub fn read(&self, request: Request) -> Result<Cloud> {
        let cloud = Request { needs_labels: self.labels.is_none(), ..request }.read(&self.points)?;
        let Some(path) = &self.labels else { return Ok(cloud) };
        let (labels, points) = (read_labels(path)?, cloud.points().len() + cloud.dropped());
        require!(labels.len() == points, "{} has {} labels for {points} points", path.display(), labels.len());
        Ok(cloud.with_labels(&labels))
    }

    /// The lowest label that its category may have, and the highest that it has itself.
    fn label_range(&self) -> Result<[u32; 2]> {
        if let Some(path) = &self.labels {
            return Ok([1, read_labels(path)?.into_iter().max().unwrap_or(1)]);
        }
        let cloud = self.read(Request::default())?;
        let labels = cloud.labels().unwrap_or_default();
        let range = labels.iter().fold([u32::MAX, 0], |[first, last], &label| [first.min(label), last.max(label)]);
        require!(
            range[1] as usize <= MOST_CLASSES,
            "{}: a part is a number from 0 to {MOST_CLASSES}",
            self.points.display()
        );
        Ok(range)
    }
}

fn read_labels(path: &Path) -> Result<Vec<u32>> {
    let label = |(number, line): (usize, String)| {
        let label = line.parse().ok().filter(|label| (1..=MOST_CLASSES as u32).contains(label));
        label.ok_or_else(|| mistake!("{}: line {number}: a part is a number from 1 to {MOST_CLASSES}", path.display()))
    };
    (1..).zip(folder::read_list(path)?).map(label).collect()
}
