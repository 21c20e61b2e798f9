//! From the patches of a batch of clouds to tensors, with a row for each key or member.

use burn::tensor::{Device, Int, Tensor, TensorData};

use crate::cloud::Point;
use crate::model::patching::{PatchLevel, PatchedCloud};

/// One level of each cloud. They all have the same number of patches.
pub struct PatchBatch<'a> {
    pub levels: Vec<&'a PatchLevel>,
    pub device: &'a Device,
}

impl<'a> PatchBatch<'a> {
    pub fn at(depth: usize, batch: &[&'a PatchedCloud], device: &'a Device) -> Self {
        Self { levels: batch.iter().map(|patched| &patched.levels[depth]).collect(), device }
    }

    pub fn per_cloud(&self) -> usize {
        self.levels[0].keys.len()
    }

    pub fn size(&self) -> usize {
        self.levels[0].patch_size()
    }

    pub fn keys(&self) -> Tensor<2> {
        matrix(self.levels.iter().map(|level| level.keys.as_flattened()).collect::<Vec<_>>().concat(), 3, self.device)
    }

    pub fn rows(&self) -> Tensor<2> {
        let width = self.levels[0].rows.len() / self.levels[0].members.len();
        matrix(self.levels.iter().map(|level| &level.rows[..]).collect::<Vec<_>>().concat(), width, self.device)
    }

    /// Which row each member is in the level before, where each cloud has `rows`.
    pub fn members(&self, rows: usize) -> Tensor<1, Int> {
        let members = self.levels.iter().enumerate();
        indices(
            members.flat_map(|(cloud, level)| level.members.iter().map(move |&i| cloud * rows + i as usize)),
            self.device,
        )
    }
}

/// The nearest keys of some points, with a row for each pair of a point and a key.
pub struct Neighbours {
    /// Counted through the whole batch.
    pub keys: Tensor<1, Int>,
    distances: Vec<f32>,
    per_point: usize,
}

impl Neighbours {
    /// `points` has those of each cloud in turn.
    pub fn find<'a>(
        patches: &PatchBatch,
        points: impl Iterator<Item = impl Iterator<Item = &'a Point>>,
        per_point: usize,
    ) -> Self {
        let (per_point, mut keys, mut distances) = (per_point.min(patches.per_cloud()), Vec::new(), Vec::new());
        for (cloud, (level, points)) in patches.levels.iter().zip(points).enumerate() {
            for (key, distance) in points.flat_map(|point| level.nearest(point, per_point)) {
                keys.push(cloud * patches.per_cloud() + key);
                distances.push(distance);
            }
        }
        Self { keys: indices(keys, patches.device), distances, per_point }
    }

    pub fn distances(&self) -> Tensor<2> {
        matrix(self.distances.clone(), 1, &self.keys.device())
    }

    /// Each point's mean of its pairs' rows, weighted by the inverse of the distance to the given `power`.
    pub fn blend(&self, pairs: Tensor<2>, power: i32) -> Tensor<2> {
        /// Keeps the weight of a point that is itself a key finite.
        const NEAREST: f32 = 1e-4;
        let mut weights: Vec<f32> = self.distances.iter().map(|distance| (distance + NEAREST).powi(-power)).collect();
        for weights in weights.chunks_mut(self.per_point) {
            let total: f32 = weights.iter().sum();
            weights.iter_mut().for_each(|weight| *weight /= total);
        }
        let [count, width] = pairs.dims();
        let weighted = pairs * matrix(weights, 1, &self.keys.device());
        weighted.reshape([count / self.per_point, self.per_point, width]).sum_dim(1).flatten(0, 1)
    }
}

pub fn matrix(values: Vec<f32>, width: usize, device: &Device) -> Tensor<2> {
    let rows = values.len() / width;
    Tensor::from_data(TensorData::new(values, [rows, width]), device)
}

pub fn indices(values: impl IntoIterator<Item = usize>, device: &Device) -> Tensor<1, Int> {
    let values: Vec<i32> = values.into_iter().map(|value| value as i32).collect();
    let count = values.len();
    Tensor::from_data(TensorData::new(values, [count]), device)
}
