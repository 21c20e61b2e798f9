//! From a labelled cloud and a sampler's picks to the tensors that the network takes.

use std::num::NonZero;

use burn::tensor::{Device, Tensor, TensorData};

use super::transformer::{Patches, Queries};
use crate::Result;
use crate::cloud::{Cloud, KeyTree, Order, Point, shuffled_positions};
use crate::error::require;
use crate::kernels::{self, Grouper, Stage};
use crate::program;

/// Attention needs memory in the square of this.
pub const MOST_PATCHES: usize = 8192;
/// Every point of every patch is a row of activations.
const MOST_PATCH_POINTS: usize = 1 << 21;

/// A labelled cloud, held in two orders so that a score reflects the sampler alone.
///
/// Only the sampler sees the order under test. The grouper and the network see one fixed shuffle: a patch keeps its
/// first K points, which in a sorted cloud would all lie on one side.
pub struct Scene {
    for_sampler: Vec<Point>,
    shuffled: Cloud,
    /// Where each of the sampler's points is in the shuffle.
    places: Vec<u32>,
}

impl Scene {
    /// `cloud` must have labels.
    pub fn new(cloud: &Cloud, order: &Order) -> Self {
        let shuffle = shuffled_positions(cloud.points().len(), 1);
        let mut place_of = vec![0; shuffle.len()];
        (0..).zip(&shuffle).for_each(|(place, &position)| place_of[position as usize] = place);
        let ordered = order.positions(cloud);
        Self {
            for_sampler: ordered.iter().map(|&position| cloud.points()[position as usize]).collect(),
            shuffled: cloud.select(&shuffle),
            places: ordered.iter().map(|&position| place_of[position as usize]).collect(),
        }
    }

    /// Runs the stage's sampler natively. Its grouper is left to [`Model::score`](super::Model::score).
    pub fn sample(&self, stage: &Stage) -> Result<Vec<u32>> {
        let sampling = Stage { grouper: None, ..stage.clone() };
        Ok(sampling.run(&mut program::Device::native(), &self.for_sampler)?.picks)
    }

    pub(super) fn points(&self) -> &[Point] {
        self.shuffled.points()
    }

    pub(super) fn labels(&self) -> &[u32] {
        self.shuffled.labels().expect("a scene is made from a labelled cloud")
    }
}

/// One cloud's patches.
pub struct Example {
    keys: Vec<Point>,
    offsets: Vec<Point>,
    tree: KeyTree,
}

impl Example {
    /// `picks` are positions in the order that the scene's sampler sees.
    pub fn new(scene: &Scene, picks: &[u32], grouper: &dyn Grouper) -> Result<Self> {
        let (patches, members) = (picks.len(), picks.len().saturating_mul(grouper.patch_size()));
        require!(
            patches <= MOST_PATCHES && members <= MOST_PATCH_POINTS,
            "the network takes up to {MOST_PATCHES} patches with {MOST_PATCH_POINTS} points in all, not {patches} with {members}"
        );
        let mut picks: Vec<u32> = picks.iter().map(|&pick| scene.places[pick as usize]).collect();
        picks.sort_unstable();
        let point = |&position: &u32| scene.points()[position as usize];
        let keys: Vec<Point> = picks.iter().map(point).collect();
        let members = kernels::group(grouper, scene.points(), &picks)?;
        let offset =
            |key: Point, member: Point| [0, 1, 2].map(|axis| (member[axis] - key[axis]) * patch_scale(patches));
        let patches = members.chunks(grouper.patch_size()).zip(&keys);
        let offsets =
            patches.flat_map(|(patch, &key)| patch.iter().map(move |member| offset(key, point(member)))).collect();
        Ok(Self { tree: KeyTree::new(&keys), keys, offsets })
    }
}

/// Brings a patch to about unit size, however many a room is cut into.
fn patch_scale(patches: usize) -> f32 {
    (patches as f32).sqrt() / 4.0
}

/// The patches of `examples`, which must all be of one size.
pub fn patches(examples: &[&Example], device: &Device) -> Patches {
    let (clouds, patches) = (examples.len(), examples[0].keys.len());
    let stack = |part: fn(&Example) -> &[Point], shape: [usize; 3]| {
        let values: Vec<f32> = examples.iter().flat_map(|example| part(example).as_flattened()).copied().collect();
        Tensor::from_data(TensorData::new(values, shape), device)
    };
    Patches {
        keys: stack(|example| &example.keys, [clouds, patches, 3]),
        offsets: stack(|example| &example.offsets, [clouds * patches, examples[0].offsets.len() / patches, 3]),
    }
}

/// Places each example's points among its `neighbours` nearest keys.
pub fn queries(batch: &[(&Example, &[Point])], neighbours: usize, device: &Device) -> Queries {
    /// Keeps the weight of a point that is itself a key finite.
    const NEAREST: f32 = 1e-3;
    let patches = batch[0].0.keys.len();
    let neighbours = NonZero::new(neighbours.min(patches)).expect("recipes and stages are checked");
    let (mut keys, mut distances) = (Vec::new(), Vec::new());
    for (cloud, (example, points)) in batch.iter().enumerate() {
        for (key, distance) in points.iter().flat_map(|point| example.tree.nearest(point, neighbours)) {
            keys.push((cloud * patches + key) as i32);
            distances.push(distance * patch_scale(patches));
        }
    }
    let shape = [keys.len() / neighbours, neighbours.get()];
    let distances = Tensor::from_data(TensorData::new(distances, shape), device);
    let closeness = distances.clone().add_scalar(NEAREST).recip();
    Queries {
        keys: Tensor::from_data(TensorData::new(keys, shape), device),
        weights: closeness.clone() / closeness.sum_dim(1),
        distances,
    }
}
