//! What a cloud's stored order is good for.

use std::num::NonZero;

use rayon::prelude::*;
use serde::Serialize;

use super::{Cloud, KeyTree, Point, shuffled_positions, squared_distance};

/// Points whose nearest neighbour is looked up.
const PROBES: usize = 4096;

/// Counts, and how near in storage each point's nearest neighbour in space is.
#[derive(Clone, Debug, Serialize)]
pub struct Inspection {
    /// Points at places that no earlier point has.
    pub distinct: usize,
    /// Points at exactly (0, 0, 0) in the file, which is how many scanners store a miss.
    pub at_origin: usize,
    /// For AFPS: the share of points whose nearest neighbour is in their own sector.
    pub in_sector: Locality,
    /// For NPDU: the share whose nearest neighbour is within their window.
    pub in_window: Locality,
    /// Whether the first points are those that FPS would pick, in its order.
    pub in_fps_order: bool,
}

/// A share of the points, beside what a shuffle would give.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Locality {
    /// In the stored order.
    pub share: f64,
    /// In a random order.
    pub by_chance: f64,
}

impl Locality {
    /// 0 for a shuffle, and 1 if every neighbour is near.
    pub fn above_chance(&self) -> f64 {
        if self.by_chance < 1.0 { (self.share - self.by_chance) / (1.0 - self.by_chance) } else { 0.0 }
    }
}

impl Inspection {
    /// The M that [`in_sector`](Self::in_sector) is for.
    pub const SECTORS: usize = 32;
    /// The k that [`in_window`](Self::in_window) is for.
    pub const WINDOW: usize = 16;

    /// Looks at `cloud`. Duplicates do not count as neighbours, or the misses that a scanner stores at the origin would look like locality.
    pub fn of(cloud: &Cloud) -> Self {
        let points = cloud.points();
        let place = |position: &u32| points[*position as usize].map(|value| (value + 0.0).to_bits());
        let mut firsts: Vec<u32> = (0..points.len() as u32).collect();
        firsts.par_sort_unstable_by_key(|position| (place(position), *position));
        firsts.dedup_by_key(|position| place(position));

        let tree = KeyTree::new(&firsts.iter().map(|&position| points[position as usize]).collect::<Vec<_>>());
        let neighbour = |probe: u32| {
            let own = firsts[probe as usize] as usize;
            let (other, _) = tree.nearest(&points[own], NonZero::new(2)?).find(|&(key, _)| key != probe as usize)?;
            Some((own, firsts[other] as usize))
        };
        let pairs: Vec<_> =
            shuffled_positions(firsts.len(), 0).into_iter().take(PROBES).filter_map(neighbour).collect();
        let locality = |is_near: &dyn Fn(usize, usize) -> bool, by_chance: f64| Locality {
            share: pairs.iter().filter(|&&(own, other)| is_near(own, other)).count() as f64 / pairs.len().max(1) as f64,
            by_chance: by_chance.min(1.0),
        };
        let sector = |position: usize| position as u64 * Self::SECTORS as u64 / points.len() as u64;
        let zero = cloud.origin().map(|shift| -shift as f32);
        Self {
            distinct: firsts.len(),
            at_origin: points.iter().filter(|&&point| point == zero).count(),
            in_sector: locality(&|own, other| sector(own) == sector(other), 1.0 / Self::SECTORS as f64),
            in_window: locality(
                &|own, other| own.abs_diff(other) <= Self::WINDOW / 2,
                Self::WINDOW as f64 / points.len() as f64,
            ),
            in_fps_order: starts_in_fps_order(points),
        }
    }
}

/// Whether each of the first points is the farthest from those before it, give or take the rounding of a saved file.
fn starts_in_fps_order(points: &[Point]) -> bool {
    const CHECKED: usize = 16;
    const NEARLY: f32 = 0.97;
    let mut nearest = vec![f32::INFINITY; points.len()];
    let is_farthest = |next: usize| {
        let update = |(nearest, &point): (&mut f32, &Point)| {
            *nearest = nearest.min(squared_distance(point, points[next - 1]));
            *nearest
        };
        let farthest = nearest.iter_mut().zip(points).map(update).fold(0.0, f32::max);
        farthest > 0.0 && nearest[next] >= NEARLY * farthest
    };
    points.len() >= CHECKED && (1..CHECKED).all(is_farthest)
}
