//! The clouds behind one value of `cloud`: a room, a file, or a folder of frames.

use std::{hash::Hasher, path::PathBuf};

use rayon::prelude::*;
use twox_hash::XxHash64;

use super::Sweep;
use super::inputs::FileStamp;
use crate::cloud::{Cloud, Request, Source};
use crate::error::require;
use crate::files::Manifest;
use crate::{Error, Result};

/// A cloud that has been read once and then dropped, since a folder of them need not fit in memory.
pub struct CloudFrame {
    pub source: Source,
    pub size: usize,
    /// Of its points, so that it follows the contents and not the name or the date.
    pub fingerprint: u64,
    stamp: Option<FileStamp>,
}

/// What `name` stands for, in the order of the file names.
pub fn sources(sweep: &Sweep, name: &str) -> Result<Vec<Source>> {
    let file = |path| Source::File { path, floats_per_point: sweep.settings.floats_per_point };
    let source = Source::new(name, None)?;
    let path = sweep.beside(name);
    if !matches!(source, Source::File { .. }) {
        return Ok(vec![source]);
    }
    require!(path.exists(), "there is no {}; paths start from the sweep file's folder", path.display());
    if !path.is_dir() {
        return Ok(vec![file(path)]);
    }
    let listed = path.read_dir().and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<PathBuf> = listed.map_err(|cause| Error::reading(&path, cause))?;
    let is_hidden = |path: &PathBuf| path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
    // The folder may be an --out too, and a table of results reads as a cloud.
    let outputs = Manifest::read(&path)?;
    let is_output = |path: &PathBuf| outputs.names().any(|name| path.ends_with(name));
    paths.retain(|path| Request::can_read(path) && !is_hidden(path) && !path.is_dir() && !is_output(path));
    require!(!paths.is_empty(), "the folder {} holds no point-cloud file", path.display());
    paths.sort();
    let count = paths.len().min(sweep.settings.frames.unwrap_or(usize::MAX));
    Ok((0..count).map(|number| file(paths[number * paths.len() / count].clone())).collect())
}

impl CloudFrame {
    /// Of several that cannot be read, the error names the first.
    pub fn read_all(sources: Vec<Source>, step: impl Fn() + Sync) -> Result<Vec<Self>> {
        let read = |source: Source| {
            let stamp = source.file().map(|path| FileStamp::of(path));
            let cloud = source.load().inspect(|_| step())?;
            Ok(Self { size: cloud.points().len(), fingerprint: fingerprint(&cloud), source, stamp })
        };
        sources.into_par_iter().map(read).collect::<Vec<_>>().into_iter().collect()
    }

    pub fn check_unchanged(&self) -> Result<()> {
        self.stamp.iter().try_for_each(FileStamp::check_unchanged)
    }
}

fn fingerprint(cloud: &Cloud) -> u64 {
    let mut hasher = XxHash64::default();
    cloud.points().iter().for_each(|point| hasher.write(point.map(f32::to_le_bytes).as_flattened()));
    hasher.finish()
}
