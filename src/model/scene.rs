//! A cloud made ready for scoring.

use super::data::{Example, crops};
use super::pose::View;
use super::{InputShape, Model};
use crate::Result;
use crate::cloud::{Cloud, Order, Point, gather, shuffled_positions};
use crate::kernels::Stage;

/// A cloud held in two orders, so that a score reflects the sampler alone.
///
/// Only the sampler sees the order under test. The grouper and the network see one fixed shuffle: a patch keeps its
/// first K points, which in a sorted cloud would all lie on one side.
pub struct Scene {
    for_sampler: Vec<Point>,
    /// Where each of the sampler's points is in the shuffle.
    places: Vec<u32>,
    pub(super) view: View,
    pub(super) category: usize,
}

impl Scene {
    fn new(cloud: &Cloud, category: usize, input: &InputShape, order: &Order) -> Self {
        let shuffle = shuffled_positions(cloud.points().len(), 1);
        let mut place_of = vec![0; shuffle.len()];
        (0..).zip(&shuffle).for_each(|(place, &position)| place_of[position as usize] = place);
        let ordered = order.positions(cloud);
        Self {
            for_sampler: gather(cloud.points(), &ordered),
            places: gather(&place_of, &ordered),
            view: View::new(&cloud.select(&shuffle), input),
            category,
        }
    }

    /// Runs the stage's sampler natively. Its grouper is left to the model.
    pub fn sample(&self, stage: &Stage) -> Result<Vec<u32>> {
        Ok(Stage { grouper: None, ..stage.clone() }.run_native(&self.for_sampler)?.picks)
    }

    /// The picks as a set, in the shuffle: later stages must not see the order in which they were made.
    pub(super) fn places_of(&self, picks: &[u32]) -> Vec<u32> {
        let mut places = gather(&self.places, picks);
        places.sort_unstable();
        places
    }
}

impl Model {
    /// `example` thinned to `points` or, for a model that crops, cut into pieces of that size. A smaller one stays whole.
    pub fn scenes(
        &self,
        Example { cloud, category, is_in_fps_order, .. }: &Example,
        points: usize,
        order: &Order,
    ) -> Result<Vec<Scene>> {
        let points = points.min(cloud.points().len());
        let pieces = match (self.input().crop, is_in_fps_order) {
            (true, _) => crops::cover(cloud, points)?,
            (_, true) => vec![cloud.prefix(points)],
            _ => vec![cloud.thinned(points)?],
        };
        Ok(pieces.iter().map(|piece| Scene::new(piece, *category, self.input(), order)).collect())
    }
}
