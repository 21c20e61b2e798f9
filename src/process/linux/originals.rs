//! The read-only folders under a private one, and the record of what a program has learnt of them.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use cap_std::fs::Dir;
use serde::{Deserialize, Serialize};

use crate::files::hash_of;

/// A folder's names, each with whether it is a folder too.
pub type FolderEntries = BTreeMap<String, bool>;

/// How much a program learns of a path.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Aspect {
    /// Whether it exists, and its kind and size.
    Status,
    /// A file's bytes too, or a folder's names.
    Contents,
}

/// Something that a program's run depended on. That includes a file which it looked for and did not find.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct FileRead {
    /// The folder's place in [`Options::folders`](crate::process::Options::folders).
    pub(super) folder: usize,
    pub(super) path: PathBuf,
    pub(super) aspect: Aspect,
    pub(super) hash: String,
}

impl FileRead {
    /// Whether a program would find the same again in `folders`, with the same paths `hidden` from it.
    pub fn is_current(&self, folders: &[PathBuf], hidden: &[PathBuf]) -> bool {
        let originals = folders.get(self.folder).and_then(|folder| Originals::open(folder, hidden).ok());
        originals.is_some_and(|originals| self.hash == format!("{:016x}", originals.hash(&self.path, self.aspect)))
    }
}

/// One read-only folder.
pub struct Originals {
    pub folder: Dir,
    /// Relative to it.
    hidden: Vec<PathBuf>,
}

impl Originals {
    pub fn open(path: &Path, hidden: &[PathBuf]) -> io::Result<Self> {
        let root = path.canonicalize()?;
        // A hidden path need not exist yet, but its folder does.
        let inside = |path: &PathBuf| {
            let path = Path::new(".").join(path).parent()?.canonicalize().ok()?.join(path.file_name()?);
            Some(Path::new(".").join(path.strip_prefix(&root).ok()?))
        };
        let hidden = hidden.iter().filter_map(inside).collect();
        Ok(Self { folder: Dir::open_ambient_dir(path, cap_std::ambient_authority())?, hidden })
    }

    pub fn hides(&self, path: &Path) -> bool {
        self.hidden.iter().any(|hidden| path.starts_with(hidden))
    }

    pub fn list(&self, path: &Path) -> io::Result<FolderEntries> {
        let mut entries = list(&self.folder, path)?;
        entries.retain(|name, _| !self.hides(&path.join(name)));
        Ok(entries)
    }

    /// It changes whenever a program could tell a difference in that `aspect` of `path`.
    pub fn hash(&self, path: &Path, aspect: Aspect) -> u64 {
        let describe = || -> io::Result<String> {
            let found = self.folder.metadata(path)?;
            Ok(match aspect {
                Aspect::Status if found.is_dir() => "folder".into(),
                Aspect::Contents if found.is_dir() => format!("{:?}", self.list(path)?),
                Aspect::Contents if found.is_file() => hash_of(self.folder.open(path)?)?.to_string(),
                _ => format!("{} bytes", found.len()),
            })
        };
        twox_hash::XxHash64::oneshot(0, describe().unwrap_or_else(|error| error.kind().to_string()).as_bytes())
    }
}

pub fn list(folder: &Dir, path: &Path) -> io::Result<FolderEntries> {
    let describe = |entry: io::Result<cap_std::fs::DirEntry>| {
        let entry = entry?;
        Ok((entry.file_name().to_string_lossy().into_owned(), entry.file_type()?.is_dir()))
    };
    folder.read_dir(path)?.map(describe).collect()
}
