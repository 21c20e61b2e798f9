//! Lists folders in a fixed order, without what file managers and archivers leave in them.

use std::path::{Path, PathBuf};

use super::Split;
use crate::cloud::Request;
use crate::{Error, Result, files};

const SPLITS: [(&str, Split); 7] = [
    ("train", Split::Training),
    ("training", Split::Training),
    ("val", Split::Validation),
    ("valid", Split::Validation),
    ("validation", Split::Validation),
    ("test", Split::Test),
    ("testing", Split::Test),
];

pub fn subfolders(folder: &Path) -> Result<Vec<PathBuf>> {
    Ok(contents(folder)?.into_iter().filter(|path| path.is_dir()).collect())
}

/// The files in a format that can be read, less the notes that often lie beside them.
pub fn clouds(folder: &Path) -> Result<Vec<PathBuf>> {
    let is_note = |path: &Path| ["readme", "licen", "classes."].iter().any(|start| key(path).starts_with(start));
    Ok(contents(folder)?
        .into_iter()
        .filter(|path| Request::can_read(path) && !is_note(path) && !path.is_dir())
        .collect())
}

/// The subfolders that are named for a split.
pub fn splits(folder: &Path) -> Result<Vec<(Split, PathBuf)>> {
    let split = |path: PathBuf| SPLITS.iter().find(|(name, _)| *name == key(&path)).map(|&(_, split)| (split, path));
    Ok(subfolders(folder)?.into_iter().filter_map(split).collect())
}

/// A list's lines, trimmed, whichever of LF, CRLF and CR ends them.
pub fn read_list(path: &Path) -> Result<Vec<String>> {
    let text = std::fs::File::open(path).and_then(|file| std::io::read_to_string(files::decoded(file)));
    let text = text.map_err(|cause| Error::reading(path, cause))?.replace("\r\n", "\n");
    Ok(text.trim_end().split_terminator(['\n', '\r']).map(|line| line.trim().into()).collect())
}

pub fn name(path: &Path) -> String {
    path.file_name().unwrap_or_default().display().to_string()
}

/// The name in lower case.
pub fn key(path: &Path) -> String {
    name(path).to_lowercase()
}

fn contents(folder: &Path) -> Result<Vec<PathBuf>> {
    let paths = folder.read_dir().and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<PathBuf> = paths.map_err(|cause| Error::reading(folder, cause))?;
    paths.retain(|path| !name(path).starts_with('.') && name(path) != "__MACOSX");
    paths.sort_by_cached_key(|path| (key(path), path.clone()));
    Ok(paths)
}
