//! Any format, compressed by gzip.

use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::{Path, PathBuf};

use flate2::read::MultiGzDecoder;

use super::unreadable;
use crate::Result;
use crate::error::require;

/// Enough for the largest cloud, at 160 bytes a point. A small file could otherwise fill the disk.
const MOST_BYTES: u64 = 16_000_000_000;

/// The name less any `.gz`.
pub fn plain_name(path: &Path) -> PathBuf {
    let is_gzipped = path.extension().is_some_and(|ending| ending.eq_ignore_ascii_case("gz"));
    if is_gzipped { path.with_extension("") } else { path.into() }
}

/// Gives `read` the plain bytes, and then goes on to the checksum, which may lie beyond where it stopped.
pub fn stream<T>(file: File, read: impl FnOnce(&mut dyn Read) -> Result<T>) -> Result<T> {
    let mut bytes = MultiGzDecoder::new(file).take(MOST_BYTES);
    let result = read(&mut bytes)?;
    io::copy(&mut bytes, &mut io::sink()).map_err(unreadable)?;
    require!(bytes.limit() > 0, "it unpacks to more than the limit of {MOST_BYTES} bytes; unpack it first");
    Ok(result)
}

/// The plain bytes, in a file that goes when it is closed.
pub fn unpack(file: File) -> Result<File> {
    let mut plain = tempfile::tempfile().map_err(unreadable)?;
    stream(file, |bytes| io::copy(bytes, &mut plain).and_then(|_| plain.rewind()).map_err(unreadable))?;
    Ok(plain)
}
