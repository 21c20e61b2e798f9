//! Lists folders in a fixed order, without what file managers and archivers leave in them.

use std::path::{Path, PathBuf};

use super::Split;
use crate::cloud::Request;
use crate::error::require;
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

/// A list's lines, less the padding and quotes that a spreadsheet adds, whichever of LF, CRLF and CR ends them.
pub fn read_list(path: &Path) -> Result<Vec<String>> {
    let text = std::fs::File::open(path).and_then(|file| std::io::read_to_string(files::decoded(file)));
    let text = text.map_err(|cause| Error::reading(path, cause))?.replace("\r\n", "\n");
    let is_padding = |c: char| c.is_whitespace() || ",;\"\x1a".contains(c);
    let lines = text.trim_end_matches(is_padding).split_terminator(['\n', '\r']);
    Ok(lines.map(|line| line.trim_matches(is_padding).into()).collect())
}

/// The lines that are neither empty nor a `#` comment, with their numbers.
pub fn read_items(path: &Path) -> Result<Vec<(usize, String)>> {
    Ok((1..).zip(read_list(path)?).filter(|(_, line)| !line.is_empty() && !line.starts_with('#')).collect())
}

/// The names of the labels from 0, one to a line.
pub fn read_names(path: &Path) -> Result<Vec<String>> {
    let names = read_list(path)?;
    for (number, name) in (1..).zip(&names) {
        require!(
            !name.is_empty() && !name.starts_with('#'),
            "{}: line {number} names no class, so the labels of those below are in doubt; remove it, or give it a name",
            path.display()
        );
    }
    Ok(names)
}

pub fn name(path: &Path) -> String {
    path.file_name().unwrap_or_default().display().to_string()
}

/// The name in lower case.
pub fn key(path: &Path) -> String {
    name(path).to_lowercase()
}

pub fn contents(folder: &Path) -> Result<Vec<PathBuf>> {
    let paths = folder.read_dir().and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<PathBuf> = paths.map_err(|cause| Error::reading(folder, cause))?;
    paths.retain(|path| !name(path).starts_with('.') && name(path) != "__MACOSX");
    paths.sort_by_cached_key(|path| (key(path), path.clone()));
    Ok(paths)
}
