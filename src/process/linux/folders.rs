//! The part of the host's file system that a program can reach.
//!
//! `cap-std` keeps every operation inside the folder that it starts from, whatever `..` and symbolic links would do.

use std::path::{Component, Path, PathBuf};

use cap_std::fs::Dir;

use super::errno::{Errno, Reply};
use super::originals::{Aspect, FileRead, FolderEntries, Originals, list};
use super::overlay::Overlay;
use crate::process::PrivateFolder;
use crate::{Error, Result};

/// C libraries look for things here, and do without.
const SYSTEM_FOLDERS: [&str; 4] = ["/etc", "/usr/lib", "/usr/share/locale", "/usr/share/zoneinfo"];
/// These lead to the host's processes and hardware, so they are no part of the folder `/`.
const KERNEL_FOLDERS: [&str; 3] = ["/proc", "/sys", "/dev"];

/// Its methods take absolute paths.
pub struct Folders {
    /// Each under the names that it goes by.
    roots: Vec<([PathBuf; 2], Root)>,
    pub current: PathBuf,
    /// For a note to the user.
    pub first_refused: Option<PathBuf>,
}

enum Root {
    Writable(Dir),
    ReadOnly(Overlay),
}

impl Folders {
    /// The first is the current one.
    pub fn open(paths: &[PathBuf], private: Option<&PrivateFolder>) -> Result<Self> {
        let open_folder = |path: &Path| Dir::open_ambient_dir(path, cap_std::ambient_authority());
        let mut roots = Vec::new();
        for (number, path) in paths.iter().enumerate() {
            let unreadable = |cause| Error::reading(path, cause);
            let names = [path.canonicalize(), std::path::absolute(path).map(|path| normalised(&path))];
            let [real, given] = names.map(|name| name.map_err(unreadable));
            let root = match private {
                None => Root::Writable(open_folder(path).map_err(unreadable)?),
                Some(private) => {
                    let place = private.files_of(number);
                    let upper = std::fs::create_dir_all(&place).and_then(|()| open_folder(&place));
                    let hidden = [&private.hidden[..], std::slice::from_ref(&private.path)].concat();
                    let lower = Originals::open(path, &hidden).map_err(unreadable)?;
                    Root::ReadOnly(Overlay::new(lower, upper.map_err(|cause| Error::writing(&place, cause))?))
                }
            };
            roots.push(([real?, given?], root));
        }
        let current = roots.first().map_or("/".into(), |(names, _)| names[0].clone());
        Ok(Self { current, roots, first_refused: None })
    }

    /// Whether `path` is one of the folders that it can reach, or holds one.
    pub fn leads_to_root(&self, path: &Path) -> bool {
        self.roots.iter().flat_map(|(names, _)| names).any(|name| name.starts_with(path))
    }

    /// A file's number, which does not depend on where the first folder lies.
    pub fn number_of(&self, path: &Path) -> u64 {
        let way = self.roots.first().and_then(|(names, _)| path.strip_prefix(&names[0]).ok()).unwrap_or(path);
        twox_hash::XxHash64::oneshot(0, way.as_os_str().as_encoded_bytes())
    }

    /// Where a path in a writable folder really leads, so that a link into another such folder can be followed.
    pub fn follow_links(&self, path: PathBuf) -> PathBuf {
        let holds = |(names, root): &([PathBuf; 2], Root)| {
            matches!(root, Root::Writable(_)) && names.iter().any(|name| path.starts_with(name))
        };
        if is_kernels(&path) || !self.roots.iter().any(holds) {
            return path;
        }
        let of_new_file = || Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?));
        path.canonicalize().ok().or_else(of_new_file).unwrap_or(path)
    }

    /// The folder that holds `path`, and the way from there.
    pub fn find_to_read(&mut self, path: &Path, aspect: Aspect) -> Reply<(Dir, PathBuf)> {
        match self.root_of(path)? {
            (Root::Writable(folder), way) => Ok((folder.try_clone()?, way)),
            (Root::ReadOnly(overlay), way) => Ok((overlay.layer_to_read(&way, aspect)?.try_clone()?, way)),
        }
    }

    /// The same for a change, and the bytes that had to be copied for it.
    pub fn find_to_write(&mut self, path: &Path, keeps_contents: bool) -> Reply<(Dir, PathBuf, u64)> {
        let (root, way) = self.root_of(path)?;
        let (folder, copied) = match root {
            Root::Writable(folder) => (&*folder, 0),
            Root::ReadOnly(overlay) => overlay.layer_to_write(&way, keeps_contents)?,
        };
        Ok((folder.try_clone()?, way, copied))
    }

    pub fn list(&mut self, path: &Path) -> Reply<FolderEntries> {
        match self.root_of(path)? {
            (Root::Writable(folder), way) => Ok(list(folder, &way)?),
            (Root::ReadOnly(overlay), way) => overlay.list(&way),
        }
    }

    pub fn remove(&mut self, path: &Path, is_folder: bool) -> Reply<()> {
        match self.root_of(path)? {
            (Root::Writable(folder), way) if is_folder => Ok(folder.remove_dir(way)?),
            (Root::Writable(folder), way) => Ok(folder.remove_file(way)?),
            (Root::ReadOnly(overlay), way) => overlay.remove(&way, is_folder),
        }
    }

    /// Returns the bytes that had to be copied.
    pub fn rename(&mut self, from: &Path, to: &Path) -> Reply {
        self.in_overlays([from, to], Overlay::check_movable)?;
        let ((folder, way, copied), (new_folder, new_way, _)) =
            (self.find_to_write(from, true)?, self.find_to_write(to, false)?);
        folder.rename(way, &new_folder, new_way)?;
        self.in_overlays([from, to], Overlay::hide)?;
        Ok(copied)
    }

    /// All that the program has learnt of read-only folders.
    pub fn reads(&self) -> Vec<FileRead> {
        let mut reads = Vec::new();
        for (folder, (_, root)) in self.roots.iter().enumerate() {
            let Root::ReadOnly(overlay) = root else { continue };
            reads.extend(overlay.reads.iter().map(|((path, aspect), hash)| FileRead {
                folder,
                path: path.clone(),
                aspect: *aspect,
                hash: format!("{hash:016x}"),
            }));
        }
        reads
    }

    fn in_overlays(&mut self, paths: [&Path; 2], act: fn(&mut Overlay, &Path) -> Reply<()>) -> Reply<()> {
        paths.into_iter().try_for_each(|path| match self.root_of(path)? {
            (Root::Writable(_), _) => Ok(()),
            (Root::ReadOnly(overlay), way) => act(overlay, &way),
        })
    }

    fn root_of(&mut self, path: &Path) -> Reply<(&mut Root, PathBuf)> {
        let length = |way: &&Path| way.components().count();
        let ways = self.roots.iter_mut().filter_map(|(names, root)| {
            let names = names.iter().filter(|name| is_kernels(name) || !is_kernels(path));
            Some((root, names.filter_map(|name| path.strip_prefix(name).ok()).min_by_key(length)?))
        });
        // The nearest root serves a folder that was added through a link in another.
        match ways.min_by_key(|(_, way)| length(way)) {
            Some((root, way)) => Ok((root, Path::new(".").join(way))),
            None if is_kernels(path) || SYSTEM_FOLDERS.iter().any(|folder| path.starts_with(folder)) => {
                Err(Errno::NO_SUCH_FILE.into())
            }
            None => {
                self.first_refused.get_or_insert_with(|| path.into());
                Err(Errno::NO_ACCESS.into())
            }
        }
    }
}

fn is_kernels(path: &Path) -> bool {
    KERNEL_FOLDERS.iter().any(|folder| path.starts_with(folder))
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
