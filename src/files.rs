//! Reading and writing whole files, with errors that name them.

use std::io::Read;
use std::{fs::File, path::Path};

use crate::error::require;
use crate::{Error, Result};

/// Reads a configuration file.
pub(crate) fn read_text(path: &Path) -> Result<String> {
    const MOST_BYTES: usize = 1 << 20;
    let mut text = String::new();
    File::open(path)
        .and_then(|file| decoded(file).take(MOST_BYTES as u64 + 1).read_to_string(&mut text))
        .map_err(|cause| Error::reading(path, cause))?;
    require!(text.len() <= MOST_BYTES, "{}: a configuration file may hold 1 MiB at most", path.display());
    Ok(text)
}

/// Turns a text file's bytes into UTF-8, as its byte-order mark directs.
pub(crate) fn decoded(bytes: impl Read) -> impl Read {
    encoding_rs_io::DecodeReaderBytes::new(bytes)
}

/// Replaces `path` in one step, so that a failure leaves the earlier file whole.
pub(crate) fn write_atomically(path: &Path, bytes: &[u8]) -> Result<()> {
    copy_atomically(path, bytes)
}

/// The same, with all that `contents` gives.
pub(crate) fn copy_atomically(path: &Path, mut contents: impl Read) -> Result<()> {
    let mut write = || {
        let mut file = temporary_beside(path)?;
        std::io::copy(&mut contents, file.as_file_mut())?;
        file.persist(path)?;
        Ok(())
    };
    write().map_err(|cause| Error::writing(path, cause))
}

/// Fails now if `path` could not be written later, before long work is spent on it.
pub(crate) fn check_writable(path: &Path) -> Result<()> {
    require!(!path.is_dir(), "{} is a folder; name a file", path.display());
    temporary_beside(path).map(drop).map_err(|cause| Error::writing(path, cause))
}

/// Refuses an output that is the job's own input.
pub(crate) fn check_apart(input: &Path, output: &Path) -> Result<()> {
    let is_same = output.canonicalize().is_ok_and(|output| input.canonicalize().is_ok_and(|input| input == output));
    require!(!is_same, "--out {} would replace the input; name another file", output.display());
    Ok(())
}

fn temporary_beside(path: &Path) -> std::io::Result<tempfile::NamedTempFile> {
    let folder = path.parent().unwrap_or(Path::new(""));
    std::fs::create_dir_all(folder)?;
    // `File::create_new` gives the usual permissions; a plain temporary file is private to its owner.
    tempfile::Builder::new().make_in(folder, |path| File::create_new(path))
}
