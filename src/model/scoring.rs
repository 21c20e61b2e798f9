//! Labels every point of a scene with a frozen network.

use super::example::{Example, Scene, patches, queries};
use super::{Confusion, Model, rooms};
use crate::Result;
use crate::kernels::Grouper;

/// Points labelled at once; few enough that their activations stay in the host's caches.
const POINTS_AT_ONCE: usize = 512;

impl Model {
    /// The network's class scores for each point of `scene`, row by row, when its patches lie around `picks`.
    pub fn logits(&self, scene: &Scene, picks: &[u32], grouper: &dyn Grouper) -> Result<Vec<f32>> {
        let example = Example::new(scene, picks, grouper)?;
        let features = self.network.encode(patches(&[&example], &self.device));
        let mut logits = Vec::new();
        for points in scene.points().chunks(POINTS_AT_ONCE) {
            let queries = queries(&[(&example, points)], self.recipe.network.head_neighbours, &self.device);
            logits.extend(self.network.classify(features.clone(), queries).into_data().iter::<f32>());
        }
        Ok(logits)
    }

    /// How the network labels `scene` when its patches lie around `picks`.
    pub fn score(&self, scene: &Scene, picks: &[u32], grouper: &dyn Grouper) -> Result<Confusion> {
        let likeliest = |row: &[f32]| (0..).zip(row).max_by(|a, b| a.1.total_cmp(b.1)).map_or(0, |(class, _)| class);
        let logits = self.logits(scene, picks, grouper)?;
        let predictions = logits.chunks(rooms::CLASSES).map(likeliest);
        Ok(Confusion::new(rooms::CLASSES, scene.labels().iter().copied().zip(predictions)))
    }
}
