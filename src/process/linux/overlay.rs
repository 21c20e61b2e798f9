//! A private folder laid over a read-only one, as in Linux's overlay file system.
//!
//! A program sees the two as one. A file is copied up to the private folder before it is changed, and one that is
//! removed is only hidden. Everything that the program learns of the read-only folder is recorded.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use cap_std::fs::{Dir, Metadata};

use super::errno::{Errno, Reply};
use super::originals::{Aspect, FolderEntries, Originals, list};
use super::stop;

/// The most memory for the record of one folder's reads.
const MOST_RECORDED_BYTES: usize = 64 << 20;

/// Paths are relative to both folders.
pub struct Overlay {
    lower: Originals,
    upper: Dir,
    /// What the program has removed or replaced of `lower`, with all that was in it.
    removed: BTreeSet<PathBuf>,
    /// The hash of each thing that it has learnt of `lower`.
    pub reads: BTreeMap<(PathBuf, Aspect), u64>,
    recorded_bytes: usize,
}

impl Overlay {
    pub fn new(lower: Originals, upper: Dir) -> Self {
        Self { lower, upper, removed: BTreeSet::new(), reads: BTreeMap::new(), recorded_bytes: 0 }
    }

    /// The folder in which to look for `path`.
    pub fn layer_to_read(&mut self, path: &Path, aspect: Aspect) -> Reply<&Dir> {
        if self.upper.exists(path) || !self.reaches_lower(path) {
            return Ok(&self.upper);
        }
        self.record(path, aspect)?;
        Ok(&self.lower.folder)
    }

    /// Makes the private folder ready for a change to `path`, and returns it and the bytes that had to be copied.
    ///
    /// Unless the change `keeps_contents`, it makes no difference whether the read-only folder has such a file.
    pub fn layer_to_write(&mut self, path: &Path, keeps_contents: bool) -> Reply<(&Dir, u64)> {
        let Some(parent) = path.parent().filter(|_| !self.upper.exists(path)) else { return Ok((&self.upper, 0)) };
        if !self.status(parent)?.is_dir() {
            return Err(Errno::NOT_A_FOLDER.into());
        }
        self.upper.create_dir_all(parent)?;
        let found = self.lower.folder.metadata(path).map_err(|error| error.kind());
        let is_file_or_missing =
            found.as_ref().map_or_else(|&kind| kind == ErrorKind::NotFound, |found| found.is_file());
        if !self.reaches_lower(path) || is_file_or_missing && !keeps_contents {
            return Ok((&self.upper, 0));
        }
        self.record(path, Aspect::Contents)?;
        let copied = match found {
            Ok(found) if found.is_file() => {
                io::copy(&mut self.lower.folder.open(path)?, &mut self.upper.create(path)?)?
            }
            Ok(found) if found.is_dir() => self.upper.create_dir(path).map(|()| 0)?,
            Err(ErrorKind::NotFound) => 0,
            _ => return Err(Errno::NO_ACCESS.into()),
        };
        Ok((&self.upper, copied))
    }

    pub fn list(&mut self, path: &Path) -> Reply<FolderEntries> {
        let mut entries = FolderEntries::new();
        if self.reaches_lower(path) {
            self.record(path, Aspect::Contents)?;
            if self.lower.folder.is_dir(path) {
                entries = self.lower.list(path)?;
                entries.retain(|name, _| !self.removed.contains(&path.join(name)));
            }
        }
        if self.upper.is_dir(path) {
            entries.extend(list(&self.upper, path)?);
        }
        Ok(entries)
    }

    pub fn remove(&mut self, path: &Path, is_folder: bool) -> Reply<()> {
        match (self.status(path)?.is_dir(), is_folder) {
            (true, false) => return Err(Errno::IS_A_FOLDER.into()),
            (false, true) => return Err(Errno::NOT_A_FOLDER.into()),
            (true, true) if !self.list(path)?.is_empty() => return Err(Errno::NOT_EMPTY.into()),
            _ if !self.upper.exists(path) => {}
            (true, true) => self.upper.remove_dir(path)?,
            (false, false) => self.upper.remove_file(path)?,
        }
        self.hide(path)
    }

    /// Refuses to move or replace a folder that has read-only files, which would all have to be copied.
    pub fn check_movable(&mut self, path: &Path) -> Reply<()> {
        if self.reaches_lower(path) && self.lower.folder.is_dir(path) {
            self.record(path, Aspect::Status)?;
            return Err(Errno::CROSSES_DEVICES.into());
        }
        Ok(())
    }

    /// From now on, the read-only folder has nothing at `path`.
    pub fn hide(&mut self, path: &Path) -> Reply<()> {
        if self.removed.insert(path.into()) { self.count_memory(path) } else { Ok(()) }
    }

    fn status(&mut self, path: &Path) -> Reply<Metadata> {
        Ok(self.layer_to_read(path, Aspect::Status)?.metadata(path)?)
    }

    fn reaches_lower(&self, path: &Path) -> bool {
        !self.lower.hides(path) && !path.ancestors().any(|above| self.removed.contains(above))
    }

    fn record(&mut self, path: &Path, aspect: Aspect) -> Reply<()> {
        let key = (path.to_path_buf(), aspect);
        if self.reads.contains_key(&key) {
            return Ok(());
        }
        self.reads.insert(key, self.lower.hash(path, aspect));
        self.count_memory(path)
    }

    fn count_memory(&mut self, path: &Path) -> Reply<()> {
        self.recorded_bytes += 128 + path.as_os_str().len();
        if self.recorded_bytes > MOST_RECORDED_BYTES {
            return Err(stop(format!("uses more file names than fit in {} MiB", MOST_RECORDED_BYTES >> 20)));
        }
        Ok(())
    }
}
