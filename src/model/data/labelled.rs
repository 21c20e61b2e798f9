//! Scenes with a label for each point, in `train/` and `test/`. A folder of clouds alone is a test split.

use std::collections::BTreeSet;
use std::{path::Path, sync::Arc};

use rayon::prelude::*;

use super::classes::MOST_CLASSES;
use super::{Classes, Dataset, DatasetEntry, DatasetListing, Split, Task, folder, in_order};
use crate::Result;
use crate::cloud::{Request, UNLABELLED};
use crate::error::{mistake, require};

pub fn open(root: &Path) -> Result<DatasetListing> {
    let mut splits = folder::splits(root)?;
    if splits.is_empty() {
        splits.push((Split::Test, root.into()));
    }
    let mut clouds = Vec::new();
    for (split, scenes) in splits {
        clouds.extend(folder::clouds(&scenes)?.into_iter().map(|path| (split, path)));
    }
    if clouds.is_empty() {
        return Ok(None);
    }
    let used = in_order(clouds.par_iter().map(|(_, path)| labels_in(path)))?;

    let list = root.join("classes.txt");
    let (names, labels): (Vec<String>, Arc<[u32]>) = if list.exists() {
        let names = folder::read_names(&list)?;
        let count = names.len() as u32;
        if let Some((label, (_, path))) =
            used.iter().zip(&clouds).find_map(|(its, cloud)| its.range(count..).zip([cloud]).next())
        {
            return Err(mistake!(
                "{} has label {label}, but {} names {count} classes, from 0",
                path.display(),
                list.display()
            ));
        }
        (names, (0..count).collect())
    } else {
        let labels: BTreeSet<u32> = used.into_iter().flatten().collect();
        (labels.iter().map(u32::to_string).collect(), labels.into_iter().collect())
    };
    let count = names.len();
    require!(
        (2..=MOST_CLASSES).contains(&count),
        "{}: scenes need 2 to {MOST_CLASSES} classes, not {count}",
        root.display()
    );
    let entries =
        clouds.into_iter().map(|(split, path)| (split, DatasetEntry::Labelled { path, labels: labels.clone() }));
    Ok(Some(Dataset::new(root.display(), Classes::new(Task::Scenes, names), entries.collect())))
}

fn labels_in(path: &Path) -> Result<BTreeSet<u32>> {
    let cloud = Request { needs_labels: true, ..Request::default() }.read(path)?;
    let mut labels = BTreeSet::new();
    labels.extend(cloud.labels().unwrap_or_default().iter().filter(|&&label| label != UNLABELLED));
    require!(!labels.is_empty(), "{}: none of its points has a label", path.display());
    Ok(labels)
}
