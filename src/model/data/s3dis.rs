//! S3DIS: `Area_N/ROOM/Annotations/CLASS_K.txt`, or `Area_N_ROOM.npy` as PointNet's scripts prepare it.
//!
//! Area 5 is the test split, as in the transformer paper.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Classes, Dataset, DatasetEntry, DatasetListing, Split, Task, folder};
use crate::Result;
use crate::cloud::{Axis, Cloud, Request};
use crate::error::{choose, require};

const CLASSES: [&str; 13] = [
    "ceiling", "floor", "wall", "beam", "column", "window", "door", "table", "chair", "sofa", "bookcase", "board",
    "clutter",
];

pub fn open(root: &Path) -> Result<DatasetListing> {
    let mut entries = Vec::new();
    for area in folder::subfolders(root)? {
        let Some(split) = split_of(&area) else { continue };
        for room in folder::subfolders(&area)? {
            let annotations = room.join("Annotations");
            require!(annotations.is_dir(), "{} has no folder Annotations", room.display());
            entries.push((split, DatasetEntry::Annotations(annotations)));
        }
    }
    if entries.is_empty() {
        let labels: Arc<[u32]> = (0..CLASSES.len() as u32).collect();
        let room = |path: PathBuf| Some((split_of(&path)?, DatasetEntry::Labelled { path, labels: labels.clone() }));
        // With a list of classes of their own, files with such names are another data set.
        entries
            .extend(folder::clouds(root)?.into_iter().filter(|_| !root.join("classes.txt").exists()).filter_map(room));
    }
    let dataset = Dataset::new(root.display(), Classes::new(Task::Scenes, CLASSES), entries);
    Ok((!dataset.entries.is_empty()).then_some(Dataset { up: Some(Axis::Z), ..dataset }))
}

/// For `Area_N`, or a file `Area_N_ROOM`.
fn split_of(path: &Path) -> Option<Split> {
    let area: u32 = folder::key(path).strip_prefix("area_")?.split('_').next()?.parse().ok()?;
    Some(if area == 5 { Split::Test } else { Split::Training })
}

/// Joins a room's objects, each labelled by its file's name.
pub fn read(annotations: &Path, request: Request) -> Result<Cloud> {
    // The release has a few stray control characters, one of them in the test area.
    let request = Request { drops_garbled_rows: true, ..request };
    let (mut rows, mut labels, mut extras) = (Vec::new(), Vec::new(), Vec::new());
    for path in folder::clouds(annotations)? {
        let (class, object) = (class_of(&path).map_err(|error| error.at(path.display()))?, request.read(&path)?);
        let origin = object.origin();
        rows.extend(object.points().iter().map(|point| [0, 1, 2].map(|axis| origin[axis] + f64::from(point[axis]))));
        labels.resize(rows.len(), class);
        extras.extend(object.extras().unwrap_or_default());
    }
    let room = Cloud::new(&rows).map_err(|error| error.at(annotations.display()))?.with_labels(&labels);
    Ok(if extras.is_empty() { room } else { room.with_extras(&extras) })
}

fn class_of(path: &Path) -> Result<u32> {
    // Stairs occur in the files, but are not among the benchmark's classes.
    let name = folder::key(path).replace("stairs", "clutter");
    choose(
        "class",
        name.split(['_', '.']).next().unwrap_or_default(),
        &CLASSES.into_iter().zip(0..).collect::<Vec<_>>(),
    )
}
