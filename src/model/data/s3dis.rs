//! S3DIS: `Area_N/ROOM/Annotations/CLASS_K.txt`. Area 5 is the test split, as in the transformer paper.

use std::path::Path;

use super::{Classes, Entry, Listing, Split, Task, folder};
use crate::Result;
use crate::cloud::{Cloud, Request};
use crate::error::{choose, require};

const CLASSES: [&str; 13] = [
    "ceiling", "floor", "wall", "beam", "column", "window", "door", "table", "chair", "sofa", "bookcase", "board",
    "clutter",
];

pub fn open(root: &Path) -> Result<Listing> {
    let mut entries = Vec::new();
    for area in folder::subfolders(root)?.iter().filter(|area| folder::key(area).starts_with("area_")) {
        let split = if folder::key(area) == "area_5" { Split::Test } else { Split::Training };
        for room in folder::subfolders(area)? {
            let annotations = room.join("Annotations");
            require!(annotations.is_dir(), "{} has no folder Annotations", room.display());
            entries.push((split, Entry::Annotations(annotations)));
        }
    }
    Ok((!entries.is_empty()).then(|| (Classes::new(Task::Scenes, CLASSES), entries)))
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
