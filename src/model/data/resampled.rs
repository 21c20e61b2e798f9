//! PointNet++'s `modelnet40_normal_resampled`: `CLASS/CLASS_NUMBER.txt`, with a list of shapes for each split.

use std::path::Path;

use super::{Classes, Dataset, DatasetEntry, DatasetListing, Split, Task, folder};
use crate::Result;
use crate::cloud::Axis;
use crate::error::mistake;

pub fn open(root: &Path) -> Result<DatasetListing> {
    // The release has the lists of both.
    let list = |set: &str, name: &str| Some(root.join(format!("{set}_{name}.txt"))).filter(|list| list.exists());
    let Some(set) = ["modelnet40", "modelnet10"].into_iter().find(|set| list(set, "test").is_some()) else {
        return Ok(None);
    };
    let names = folder::read_items(&list(set, "shape_names").unwrap_or(root.join("shape_names.txt")))?;
    let mut entries = Vec::new();
    for (name, split) in [("train", Split::Training), ("test", Split::Test)] {
        let Some(list) = list(set, name) else { continue };
        for (number, shape) in folder::read_items(&list)? {
            let class = shape.rsplit_once('_').map_or("", |(class, _)| class);
            let category = names.iter().position(|(_, name)| name.eq_ignore_ascii_case(class)).ok_or_else(|| {
                mistake!(
                    "{}: line {number}: `{shape}` is not a listed class and a number, as in bed_0001",
                    list.display()
                )
            })?;
            entries
                .push((split, DatasetEntry::Shape { path: root.join(class).join(format!("{shape}.txt")), category }));
        }
    }
    let classes = Classes::new(Task::Classification, names.into_iter().map(|(_, name)| name));
    Ok(Some(Dataset { up: Some(Axis::Y), is_in_fps_order: true, ..Dataset::new(root.display(), classes, entries) }))
}
