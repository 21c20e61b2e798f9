//! Writing a file so that a failure leaves the earlier one whole.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use same_file::Handle;
use tempfile::{NamedTempFile, TempPath};

use crate::error::require;
use crate::{Error, Result};

/// Replaces a regular file in one step, and keeps its mode. It writes through a symbolic link, a pipe or a device.
pub(crate) fn write_atomically(path: &Path, bytes: &[u8]) -> Result<()> {
    copy_atomically(path, bytes)
}

/// The same, with all that `contents` gives.
pub(crate) fn copy_atomically(path: &Path, mut contents: impl Read) -> Result<()> {
    let mut write = || {
        if !is_stream(path)? {
            return Staged::new(path, contents.by_ref())?.commit();
        }
        let mut stream = match standard_stream(path) {
            Some(open) => open.as_file().try_clone()?,
            None => File::create(path)?,
        };
        io::copy(&mut contents, &mut stream)?;
        close(stream)
    };
    write().map_err(|cause| Error::writing(path, cause))
}

/// Fails now if `path` could not be written later, before long work is spent on it.
pub(crate) fn check_writable(path: &Path) -> Result<()> {
    require!(!path.is_dir(), "{} is a folder; name a file", path.display());
    // A pipe is left alone: its reader would take a trial opening for the end of the data.
    let check = || if is_stream(path)? { Ok(()) } else { replacement_for(&follow_links(path)?).map(drop) };
    check().map_err(|cause| Error::writing(path, cause))
}

/// Refuses an output that is one of the job's inputs, under any name.
pub(crate) fn check_apart(inputs: impl IntoIterator<Item = impl AsRef<Path>>, output: &Path) -> Result<()> {
    let Some(written) = regular_file(output) else { return Ok(()) };
    for input in inputs {
        require!(
            regular_file(input.as_ref()).is_none_or(|read| read != written),
            "writing {} would replace the input {}; write somewhere else",
            output.display(),
            input.as_ref().display()
        );
    }
    Ok(())
}

/// A file without a name, for contents on their way to `path`. It is on the same disk, where `path` is on one.
pub(crate) fn scratch_for(path: &Path) -> io::Result<File> {
    if is_stream(path)? { tempfile::tempfile() } else { tempfile::tempfile_in(folder_of(&follow_links(path)?)) }
}

/// New contents that are safely on the disk, beside the file that they are to replace.
pub(crate) struct Staged {
    contents: TempPath,
    target: PathBuf,
}

impl Staged {
    pub fn new(path: &Path, mut contents: impl Read) -> io::Result<Self> {
        let target = follow_links(path)?;
        let (mut file, temporary) = replacement_for(&target)?.into_parts();
        io::copy(&mut contents, &mut file)?;
        // A network file system may report a full disk at either of these steps, and at none before.
        file.sync_all()?;
        close(file)?;
        Ok(Self { contents: temporary, target })
    }

    pub fn commit(self) -> io::Result<()> {
        Ok(self.contents.persist(self.target)?)
    }
}

/// Whether `path` leads to something that a rename must not replace, such as a pipe, a device or `/dev/stdout`.
fn is_stream(path: &Path) -> io::Result<bool> {
    Ok(path.exists() && (!follow_links(path)?.is_file() || standard_stream(path).is_some()))
}

/// Our own output or error stream, if the shell has sent it to the file at `path`.
fn standard_stream(path: &Path) -> Option<Handle> {
    let file = regular_file(path)?;
    [Handle::stdout(), Handle::stderr()].into_iter().flatten().find(|stream| *stream == file)
}

/// Opening anything else could block.
fn regular_file(path: &Path) -> Option<Handle> {
    path.is_file().then(|| Handle::from_path(path).ok())?
}

/// Unlike `canonicalize`, it also follows a link to a file that is yet to be made.
fn follow_links(path: &Path) -> io::Result<PathBuf> {
    const MOST_LINKS: usize = 40;
    let mut path = path.to_path_buf();
    for _ in 0..MOST_LINKS {
        let Ok(target) = path.read_link() else { return Ok(path) };
        path = folder_of(&path).join(target);
    }
    Err(io::Error::other("its symbolic links form a loop"))
}

fn folder_of(path: &Path) -> PathBuf {
    Path::new(".").join(path.parent().unwrap_or(path))
}

/// An empty file beside `target`, with its owner and mode.
fn replacement_for(target: &Path) -> io::Result<NamedTempFile> {
    let folder = folder_of(target);
    fs::create_dir_all(&folder)?;
    // `File::create_new` gives the usual permissions; a plain temporary file is private to its owner.
    let new = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
    if target.exists() {
        // A rename would get past write protection, which opening the file does not.
        let old = File::options().write(true).open(target)?.metadata()?;
        #[cfg(unix)]
        {
            use std::os::unix::fs::{MetadataExt, fchown};
            // Only root may keep another's ownership, and only a member the group.
            fchown(&new, Some(old.uid()), Some(old.gid())).or_else(|_| fchown(&new, None, Some(old.gid()))).ok();
        }
        new.as_file().set_permissions(old.permissions())?;
    }
    Ok(new)
}

/// Dropping a file would ignore the error.
#[cfg(unix)]
fn close(file: File) -> io::Result<()> {
    // SAFETY: the descriptor is open, and nothing else owns it.
    let status = unsafe { libc::close(std::os::fd::IntoRawFd::into_raw_fd(file)) };
    if status == 0 { Ok(()) } else { Err(io::Error::last_os_error()) }
}

#[cfg(not(unix))]
fn close(_: File) -> io::Result<()> {
    Ok(())
}
