//! Hashes the crate's source, so that a test can tell whether `kernels.elf` was built from it.

use std::{fs, io, path::Path};

fn main() -> io::Result<()> {
    let mut source = Vec::new();
    for path in ["src", "build", "Cargo.toml"] {
        println!("cargo::rerun-if-changed={path}");
        append(Path::new(path), &mut source)?;
    }
    // FNV-1a.
    let hash = source
        .iter()
        .fold(0xcbf2_9ce4_8422_2325_u64, |hash, &byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3));
    println!("cargo::rustc-env=SOURCE_HASH={hash:016x}");
    Ok(())
}

/// Appends a file, or all the Rust files under a folder.
fn append(path: &Path, source: &mut Vec<u8>) -> io::Result<()> {
    if path.is_file() {
        source.extend(fs::read(path)?);
        return Ok(());
    }
    let mut paths = fs::read_dir(path)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    paths.retain(|path| path.is_dir() || path.extension().is_some_and(|extension| extension == "rs"));
    paths.sort();
    paths.iter().try_for_each(|path| append(path, source))
}
