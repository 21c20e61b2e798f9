//! Point clouds: reading, generating, ordering, and judging how well picks cover them.

mod axis;
mod coverage;
mod formats;
mod inspection;
mod order;
mod request;
pub mod room;
mod source;
mod tree;

pub use axis::Axis;
pub use coverage::coverage_radius;
pub use formats::Writer;
pub use inspection::{Inspection, Locality};
pub use order::{Order, shuffled_positions};
pub use request::{Extra, Request};
pub use source::Source;
pub use tree::KeyTree;

use crate::Result;
use crate::error::require;

/// x, y and z.
pub type Point = [f32; 3];

/// The most points that a cloud may store.
pub const MOST_POINTS: usize = 100_000_000;

/// The label of a point that has no class. Files mark one with a negative number.
pub const UNLABELLED: u32 = u32::MAX;

/// Finite points in a given order, each of which remembers its place in the file.
#[derive(Clone, Debug, PartialEq)]
pub struct Cloud {
    points: Vec<Point>,
    indices: Vec<u32>,
    labels: Option<Vec<u32>>,
    extras: Option<Vec<[f32; 3]>>,
    origin: [f64; 3],
    dropped: usize,
    format: String,
}

impl Cloud {
    /// Keeps the finite ones of `rows`, and shifts them near the origin if they lie too far from it for an `f32`.
    pub fn new<T: Copy + Into<f64>>(rows: &[[T; 3]]) -> Result<Self> {
        require!(rows.len() <= MOST_POINTS, "{} points are past the limit of {MOST_POINTS}", rows.len());
        require!(!rows.is_empty(), "there are no points");
        let finite = |row: &[T; 3]| row.iter().all(|&value| value.into().is_finite());
        let indices: Vec<u32> = (0..).zip(rows).filter(|(_, row)| finite(row)).map(|(index, _)| index).collect();
        require!(!indices.is_empty(), "none of the {} points has three finite coordinates", rows.len());

        let row = |&index: &u32| rows[index as usize].map(Into::into);
        let origin = choose_origin(indices.iter().step_by(indices.len().div_ceil(1024)).map(row).collect());
        let narrow = |row: [f64; 3]| std::array::from_fn(|axis| (row[axis] - origin[axis]) as f32);
        let points = indices.iter().map(row).map(narrow).collect();
        let dropped = rows.len() - indices.len();
        let cloud = Self { points, indices, labels: None, extras: None, origin, dropped, format: "in memory".into() };

        let [low, high] = cloud.bounds();
        require!(
            squared_distance(low, high).is_finite(),
            "the cloud reaches from {low:?} to {high:?}, so wide that its squared distances overflow an f32"
        );
        Ok(cloud)
    }

    /// Attaches `labels`, one for each row that the cloud was made from.
    pub fn with_labels(self, labels: &[u32]) -> Self {
        Self { labels: Some(gather(labels, &self.indices)), ..self }
    }

    /// Attaches colours or normals, one for each row that the cloud was made from.
    pub fn with_extras(self, extras: &[[f32; 3]]) -> Self {
        Self { extras: Some(gather(extras, &self.indices)), ..self }
    }

    /// Replaces each label in turn by what `change` makes of it.
    pub fn relabelled(mut self, mut change: impl FnMut(u32) -> u32) -> Self {
        self.labels.iter_mut().flatten().for_each(|label| *label = change(*label));
        self
    }

    fn with_format(self, format: impl Into<String>) -> Self {
        Self { format: format.into(), ..self }
    }

    /// How it was stored, such as `raw, 4 floats a point`.
    pub fn format(&self) -> &str {
        &self.format
    }

    /// The points, less [`origin`](Self::origin).
    pub fn points(&self) -> &[Point] {
        &self.points
    }

    /// Each point's position in its file, from 0, whatever was dropped, thinned or reordered.
    pub fn indices(&self) -> &[u32] {
        &self.indices
    }

    /// Each point's class, where the source has labels.
    pub fn labels(&self) -> Option<&[u32]> {
        self.labels.as_deref()
    }

    /// Each point's colour or normal, where a [`Request`] asked for it.
    pub fn extras(&self) -> Option<&[[f32; 3]]> {
        self.extras.as_deref()
    }

    /// What was taken off the file's coordinates: zero, unless the cloud lies far away.
    pub fn origin(&self) -> [f64; 3] {
        self.origin
    }

    /// How many stored points had a coordinate that is not finite.
    pub fn dropped(&self) -> usize {
        self.dropped
    }

    /// The lowest and the highest corner of the bounding box.
    pub fn bounds(&self) -> [Point; 2] {
        bounds(self.points.iter().copied())
    }

    /// `count` evenly spaced points, in the same order.
    pub fn thinned(&self, count: usize) -> Result<Self> {
        let len = self.points.len();
        require!(
            (1..=len).contains(&count),
            "cannot thin to {count} points: the cloud has {len}, so ask for 1 to {len}"
        );
        Ok(self.select(&(0..count as u64).map(|i| (i * len as u64 / count as u64) as u32).collect::<Vec<_>>()))
    }

    /// The first `count` points, or all if there are fewer. It keeps at least one.
    pub fn prefix(&self, count: usize) -> Self {
        self.select(&(0..count.clamp(1, self.points.len()) as u32).collect::<Vec<_>>())
    }

    /// The cloud after a quarter turn that takes the axis `from` to `to`. `extra` says what its extras are.
    pub fn turned(mut self, from: Axis, to: Axis, extra: Option<Extra>) -> Self {
        let normals = self.extras.iter_mut().flatten().filter(|_| extra == Some(Extra::Normals));
        self.points.iter_mut().chain(normals).for_each(|vector| *vector = from.turn_to(to, *vector));
        Self { origin: from.turn_to(to, self.origin), ..self }
    }

    /// The same points in `order`.
    pub fn ordered(self, order: &Order) -> Self {
        if order.is_stored() { self } else { self.select(&order.positions(&self)) }
    }

    /// The points at `positions`, in that order.
    pub(crate) fn select(&self, positions: &[u32]) -> Self {
        Self {
            points: gather(&self.points, positions),
            indices: gather(&self.indices, positions),
            labels: self.labels().map(|labels| gather(labels, positions)),
            extras: self.extras().map(|extras| gather(extras, positions)),
            format: self.format.clone(),
            ..*self
        }
    }
}

/// The lowest and the highest corner of the box around `points`.
fn bounds(points: impl Iterator<Item = Point>) -> [Point; 2] {
    points.fold([[f32::INFINITY; 3], [f32::NEG_INFINITY; 3]], |[low, high], point| {
        [[0, 1, 2].map(|axis| low[axis].min(point[axis])), [0, 1, 2].map(|axis| high[axis].max(point[axis]))]
    })
}

/// The values at `positions`, in that order.
pub(crate) fn gather<T: Copy>(values: &[T], positions: &[u32]) -> Vec<T> {
    positions.iter().map(|&position| values[position as usize]).collect()
}

/// The distance that samplers compare: in `f32`, unfused, and in this order.
pub fn squared_distance(a: Point, b: Point) -> f32 {
    let [dx, dy, dz] = [a[0] - b[0], a[1] - b[1], a[2] - b[2]];
    dx * dx + dy * dy + dz * dz
}

/// The median of `sample` if it lies far away, else zero. A median, because scanners store their misses as (0, 0, 0).
fn choose_origin(sample: Vec<[f64; 3]>) -> [f64; 3] {
    /// From here on an f32 steps by more than 0.1 mm, if the unit is the metre.
    const FAR: f64 = 1024.0;
    /// A cloud that lies this many times its own size away is far in any unit.
    const SIZES_AWAY: f64 = 256.0;
    let sorted = [0, 1, 2].map(|axis| {
        let mut values: Vec<f64> = sample.iter().map(|row| row[axis]).collect();
        values.sort_by(f64::total_cmp);
        values
    });
    let median = sorted.each_ref().map(|values| values[values.len() / 2].round());
    let size = sorted.iter().map(|values| values[values.len() - 1] - values[0]).fold(0.0, f64::max);
    let is_far = |median: &f64| median.abs() >= FAR || size > 0.0 && median.abs() > SIZES_AWAY * size;
    // Values that are f32 already lose nothing as they are, and would be rounded again by a shift.
    let fits = sample.as_flattened().iter().all(|&value| f64::from(value as f32) == value);
    if !fits && median.iter().any(is_far) { median } else { [0.0; 3] }
}
