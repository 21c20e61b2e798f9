//! Raw little-endian floats with no header: 4 a point in KITTI, and 5 in nuScenes.

use std::io::{BufRead, Seek};
use std::path::Path;

use super::binary::{Scalar, read_records};
use super::{Contents, Fields, Seekable, check_count, unreadable};
use crate::Result;
use crate::cloud::{Point, squared_distance};
use crate::error::require;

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
    /// A ratio of squared distances, so a factor of ten in distance.
    const CLEARLY: f32 = 100.0;
    let values: Vec<f32> = start.as_chunks().0.iter().map(|&bytes| f32::from_le_bytes(bytes)).collect();
    let median_step = |floats| quantile(neighbours(&values, floats).map(|[a, b]| squared_distance(a, b)), 0.5);
    let is_likelier =
        |&floats: &usize| median_step(floats) > 0.0 && median_step(floats) * CLEARLY < median_step(assumed);
    let Some(period) = (3..=WIDEST).filter(|_| values.len() >= FEWEST_FLOATS).find(is_likelier) else { return Ok(()) };
    // A LiDAR that fires its upper and lower beams in turn comes back to one place only every few points.
    let floats = (3..period).find(|&floats| period % floats == 0 && share_azimuths(&values, floats)).unwrap_or(period);
    require!(
        floats == assumed,
        "its name implies {assumed} floats a point, but its first records look like {floats}; say which with --floats-per-point"
    );
    Ok(())
}

/// Whether most points lie within 8 degrees of the one before, seen from above the origin. Misses there do not count.
fn share_azimuths(values: &[f32], floats: usize) -> bool {
    let cosine = |[a, b]: [Point; 2]| (a[0] * b[0] + a[1] * b[1]) / (a[0].hypot(a[1]) * b[0].hypot(b[1]));
    quantile(neighbours(values, floats).map(cosine).filter(|cosine| cosine.is_finite()), 0.25) > 0.99
}

/// Each point with the next, if a record has that many `floats`.
fn neighbours(values: &[f32], floats: usize) -> impl Iterator<Item = [Point; 2]> {
    let points = values.chunks_exact(floats).map(|record| [record[0], record[1], record[2]]);
    points.clone().zip(points.skip(1)).map(Into::into)
}

/// Zero for no values.
fn quantile(values: impl Iterator<Item = f32>, share: f32) -> f32 {
    let mut values: Vec<f32> = values.collect();
    values.sort_by(f32::total_cmp);
    values.get((values.len() as f32 * share) as usize).copied().unwrap_or(0.0)
}
