//! The part of the host's file system that a program can reach.
//!
//! `cap-std` keeps every operation inside the folder that it starts from, whatever `..` and symbolic links would do.

use std::path::{Component, Path, PathBuf};

use cap_std::fs::Dir;

use super::errno::{Errno, Reply};
use crate::{Error, Result};

/// C libraries look for things here, and do without.
const SYSTEM_FOLDERS: [&str; 5] = ["/etc", "/usr", "/proc", "/sys", "/dev"];

pub struct Folders {
    /// Each under the names that it goes by.
    roots: Vec<([PathBuf; 2], Dir)>,
    pub current: PathBuf,
    /// For a note to the user.
    pub first_refused: Option<PathBuf>,
}

impl Folders {
    /// The first is the current one.
    pub fn open(paths: &[PathBuf]) -> Result<Self> {
        let open = |path: &PathBuf| {
            let names = [path.canonicalize()?, normalised(&std::path::absolute(path)?)];
            Ok((names, Dir::open_ambient_dir(path, cap_std::ambient_authority())?))
        };
        let roots: Vec<_> =
            paths.iter().map(|path| open(path).map_err(|cause| Error::reading(path, cause))).collect::<Result<_>>()?;
        Ok(Self {
            current: roots.first().map_or("/".into(), |(names, _)| names[0].clone()),
            roots,
            first_refused: None,
        })
    }

    /// The folder that holds the absolute `path`, and the way from there.
    pub fn find(&mut self, path: &Path) -> Reply<(Dir, PathBuf)> {
        let ways = self
            .roots
            .iter()
            .flat_map(|(names, root)| names.iter().filter_map(move |name| Some((root, path.strip_prefix(name).ok()?))));
        // The nearest root serves a folder that was added through a link in another.
        match ways.min_by_key(|(_, way)| way.components().count()) {
            Some((root, way)) => Ok((root.try_clone()?, Path::new(".").join(way))),
            None if SYSTEM_FOLDERS.iter().any(|folder| path.starts_with(folder)) => Err(Errno::NO_SUCH_FILE.into()),
            None => {
                self.first_refused.get_or_insert_with(|| path.into());
                Err(Errno::NO_ACCESS.into())
            }
        }
    }
}

/// Without `.` and `..`, by the names alone.
pub fn normalised(path: &Path) -> PathBuf {
    let mut result = PathBuf::new();
    for component in path.components() {
        match component {
            Component::ParentDir => drop(result.pop()),
            Component::CurDir => {}
            other => result.push(other),
        }
    }
    result
}
