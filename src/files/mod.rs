//! Reading and writing whole files, with errors that name them.

mod manifest;
mod output;

use std::hash::Hasher;
use std::io::{self, BufRead, BufReader, Read};
use std::{fs::File, path::Path};

pub(crate) use manifest::{Manifest, Ownership};
pub(crate) use output::{Staged, check_apart, check_writable, copy_atomically, scratch_for, write_atomically};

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

/// A folder that is removed when it is dropped.
pub(crate) fn scratch_folder() -> Result<tempfile::TempDir> {
    tempfile::tempdir().map_err(|cause| Error::writing(&std::env::temp_dir(), cause))
}

/// A hash of all that `contents` gives, which need not fit in memory.
pub(crate) fn hash_of(contents: impl Read) -> io::Result<u64> {
    let (mut reader, mut hasher) = (BufReader::with_capacity(1 << 16, contents), twox_hash::XxHash64::default());
    while !reader.fill_buf()?.is_empty() {
        hasher.write(reader.buffer());
        reader.consume(reader.buffer().len());
    }
    Ok(hasher.finish())
}

/// Turns a text file's bytes into UTF-8, as its byte-order mark directs.
pub(crate) fn decoded(bytes: impl Read) -> impl Read {
    encoding_rs_io::DecodeReaderBytes::new(bytes)
}
