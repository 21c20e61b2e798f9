//! ShapeNet Part, in either of its releases.
//!
//! The first has `ID/points/NAME.pts` and `ID/points_label/NAME.seg`, with labels from 1 in each category. The one with
//! normals has `ID/NAME.txt`, whose last column numbers the parts of all categories in one run.

use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::classes::MOST_CLASSES;
use super::{Classes, Entry, Listing, Split, Task, folder, in_order};
use crate::cloud::{Cloud, Request};
use crate::error::{mistake, require};
use crate::{Result, files};

const LISTS: [(&str, Split); 3] = [("train", Split::Training), ("val", Split::Validation), ("test", Split::Test)];

/// Where a shape is.
#[derive(Clone, Debug)]
pub struct Files {
    pub points: PathBuf,
    labels: Option<PathBuf>,
}

pub fn open(root: &Path) -> Result<Listing> {
    let index = root.join("synsetoffset2category.txt");
    if !index.exists() {
        return Ok(None);
    }
    let categories = read_categories(&index)?;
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

    let mut ranges = vec![[u32::MAX, 0]; categories.len()];
    for ([first, last], (category, ..)) in
        in_order(shapes.par_iter().map(|shape| shape.2.label_range()))?.into_iter().zip(&shapes)
    {
        ranges[*category] = [ranges[*category][0].min(first), ranges[*category][1].max(last)];
    }
    let parts: Vec<usize> = ranges.iter().map(|&[first, last]| last.saturating_sub(first) as usize + 1).collect();
    let classes = Classes { parts, ..Classes::new(Task::Parts, categories.into_iter().map(|(name, _)| name)) };
    let entry = |(category, split, files): (usize, _, _)| {
        (split, Entry::Parts { files, category, first_label: ranges[category][0] })
    };
    Ok(Some((classes, shapes.into_iter().map(entry).collect())))
}

/// Names and ids, by name.
fn read_categories(index: &Path) -> Result<Vec<(String, String)>> {
    let mut categories = Vec::new();
    for (number, line) in (1..).zip(folder::read_list(index)?).filter(|(_, line)| !line.is_empty()) {
        let fields = line.rsplit_once(char::is_whitespace).filter(|(_, id)| index.with_file_name(id).is_dir());
        let (name, id) = fields.ok_or_else(|| {
            mistake!("{}: line {number} should hold a category's name and a folder beside this file", index.display())
        })?;
        categories.push((name.trim().to_string(), id.to_string()));
    }
    categories.sort_by_key(|(name, _)| name.to_lowercase());
    Ok(categories)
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
