//! The transformer paper's two steps for large scenes: one point to a voxel, then a neighbourhood at a time.

use std::collections::HashSet;

use crate::Result;
use crate::cloud::{Cloud, UNLABELLED, squared_distance};
use crate::error::require;

/// The first point in each occupied cube of `size`, in stored order.
pub fn one_per_voxel(cloud: &Cloud, size: f32) -> Cloud {
    let mut occupied = HashSet::new();
    let firsts = (0..)
        .zip(cloud.points())
        .filter(|(_, point)| occupied.insert(point.map(|value| (value / size).floor() as i64)));
    cloud.select(&firsts.map(|(position, _)| position).collect::<Vec<_>>())
}

/// The positions of the `count` points nearest to the one at `centre`, in stored order.
pub fn around(cloud: &Cloud, centre: usize, count: usize) -> Vec<u32> {
    let points = cloud.points();
    // Distances are not negative, so their bits sort as they do. The centre wins a tie.
    let rank = |position: usize| {
        (squared_distance(points[position], points[centre]).to_bits(), position != centre, position as u32)
    };
    let mut ranks: Vec<_> = (0..points.len()).map(rank).collect();
    ranks.select_nth_unstable(count - 1);
    let mut nearest: Vec<u32> = ranks[..count].iter().map(|&(.., position)| position).collect();
    nearest.sort_unstable();
    nearest
}

/// Crops of `count` points that cover a labelled cloud. They overlap, and a point keeps its label in the first alone.
pub fn cover(cloud: &Cloud, count: usize) -> Result<Vec<Cloud>> {
    const MOST_CROPS: usize = 1000;
    let size = cloud.points().len();
    require!(count * MOST_CROPS >= size, "crops of {count} points are too small for a cloud of {size}");
    let mut waiting = cloud.labels().unwrap_or_default().to_vec();
    let mut crops = Vec::new();
    while let Some(centre) = waiting.iter().position(|&label| label != UNLABELLED) {
        let positions = around(cloud, centre, count);
        let mut labels =
            positions.iter().map(|&position| std::mem::replace(&mut waiting[position as usize], UNLABELLED));
        crops.push(cloud.select(&positions).relabelled(|_| labels.next().unwrap_or(UNLABELLED)));
    }
    Ok(crops)
}
