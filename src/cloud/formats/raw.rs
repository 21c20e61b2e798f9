//! Raw little-endian floats with no header: 4 a point in KITTI, and 5 in nuScenes.

use std::io::{BufRead, Seek};
use std::path::Path;

use super::binary::{Scalar, read_records};
use super::{Contents, Fields, Seekable, check_count, unreadable};
use crate::Result;
use crate::cloud::squared_distance;
use crate::error::{mistake, require};

pub fn read(mut input: Seekable, path: &Path, floats_per_point: Option<usize>) -> Result<Contents> {
    let is_nuscenes = path.to_string_lossy().to_lowercase().ends_with(".pcd.bin");
    let floats = floats_per_point.unwrap_or(if is_nuscenes { 5 } else { 4 });
    require!((3..=1024).contains(&floats), "--floats-per-point must be from 3 to 1024, not {floats}");
    let (bytes, size) = (input.get_ref().metadata().map_err(unreadable)?.len(), 4 * floats);
    let count = check_count(bytes / size as u64)?;
    require!(
        bytes.is_multiple_of(size as u64),
        "the file ends in record {}: {bytes} bytes are not a whole number of points of {floats} floats. \
         It was cut short, or needs another --floats-per-point",
        count + 1
    );
    if floats_per_point.is_none() {
        check_width(input.fill_buf().map_err(unreadable)?, floats)?;
        input.rewind().map_err(unreadable)?;
    }
    let mut contents = Contents::new(format!("raw, {floats} floats a point"));
    read_records(input, count, size, Fields::FIRST_THREE.map(|axis| (Scalar::F32, 4 * axis)), &mut contents)?;
    Ok(contents)
}

/// The wrong width reads without an error but mixes up the axes. It shows as jumps between points that a scanner took
/// side by side, which the right width does not have.
fn check_width(start: &[u8], assumed: usize) -> Result<()> {
    const FEWEST_FLOATS: usize = 256;
    const WIDEST: usize = 16;
    /// Between squared steps, so ten times in distance.
    const CLEARLY: f32 = 100.0;
    let values: Vec<f32> = start.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)).collect();
    let median_step = |floats: usize| {
        let points: Vec<_> = values.chunks_exact(floats).map(|point| [point[0], point[1], point[2]]).collect();
        let mut steps: Vec<f32> = points.windows(2).map(|pair| squared_distance(pair[0], pair[1])).collect();
        steps.sort_by(f32::total_cmp);
        steps[steps.len() / 2]
    };
    let is_likelier =
        |&floats: &usize| median_step(floats) > 0.0 && median_step(floats) * CLEARLY < median_step(assumed);
    match (3..=WIDEST).filter(|_| values.len() >= FEWEST_FLOATS).find(is_likelier) {
        Some(floats) => Err(mistake!(
            "its name implies {assumed} floats a point, but its first records look like {floats}; say which with --floats-per-point"
        )),
        None => Ok(()),
    }
}
