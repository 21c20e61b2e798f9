//! Shapes to classify, in `CLASS/SPLIT/` as ModelNet has them, or in `SPLIT/CLASS/`.

use std::path::Path;

use super::{Classes, Dataset, DatasetEntry, DatasetListing, Task, folder};
use crate::Result;

pub fn open(root: &Path) -> Result<DatasetListing> {
    let mut found = Vec::new();
    for class in folder::subfolders(root)? {
        found.extend(folder::splits(&class)?.into_iter().map(|(split, path)| (folder::key(&class), split, path)));
    }
    for (split, classes) in folder::splits(root)? {
        if folder::clouds(&classes)?.is_empty() {
            found.extend(folder::subfolders(&classes)?.into_iter().map(|path| (folder::key(&path), split, path)));
        }
    }
    found.sort_by(|a, b| a.0.cmp(&b.0));

    let (mut names, mut entries) = (Vec::new(), Vec::new());
    for (name, split, shapes) in found {
        if names.last() != Some(&name) {
            names.push(name);
        }
        let category = names.len() - 1;
        entries
            .extend(folder::clouds(&shapes)?.into_iter().map(|path| (split, DatasetEntry::Shape { path, category })));
    }
    Ok((!entries.is_empty()).then(|| Dataset::new(root.display(), Classes::new(Task::Classification, names), entries)))
}
