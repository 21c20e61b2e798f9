//! Cuts a cloud into the patches that a network takes, with the same kernels that the simulator times.

use std::{num::NonZero, sync::LazyLock, sync::OnceLock};

use super::Recipe;
use super::pose::View;
use crate::Result;
use crate::cloud::{KeyTree, Point, gather, squared_distance};
use crate::kernels::{Picked, Registry, Stage};

/// A recipe names tilesim's own samplers and groupers, so that its weights load in any program.
pub static KERNELS: LazyLock<Registry> = LazyLock::new(Registry::default);

/// One cloud's patches. The transformer has one level of them, and PointNet++ has more.
pub struct PatchedCloud {
    /// For part segmentation, which is told what kind of shape it sees.
    pub category: usize,
    pub levels: Vec<PatchLevel>,
}

/// Keys, and a patch around each.
pub struct PatchLevel {
    pub keys: Vec<Point>,
    /// Patch by patch: positions among the points of the level before.
    pub members: Vec<u32>,
    /// For each member, its offset from the key. In the first level its [`PointFeatures`] follow.
    pub rows: Vec<f32>,
    offset_scale: f32,
    tree: OnceLock<KeyTree>,
}

/// What a network is told of a point itself.
#[derive(Clone, Copy)]
pub struct PointFeatures {
    position: bool,
    extra: bool,
}

/// Points to label, in one cloud.
pub struct Queries<'a> {
    pub patched: &'a PatchedCloud,
    pub view: &'a View,
    pub positions: &'a [u32],
}

impl PatchedCloud {
    /// `picks` are the first level's keys and `members` their patches, as positions in `view`.
    pub fn new(recipe: &Recipe, view: &View, category: usize, picks: &[u32], members: Vec<u32>) -> Result<Self> {
        let traits = PointFeatures::of(recipe);
        let describe = |member, row: &mut Vec<f32>| traits.describe(view, member, row);
        let mut levels = vec![PatchLevel::new(&view.points, picks, members, recipe.input.offset_scale, describe)];
        for deeper in recipe.pointnet2.iter().flat_map(|shape| &shape.deeper) {
            let below = &levels[levels.len() - 1].keys;
            let stage = farthest_points(deeper.samples.min(below.len()), &deeper.group)?;
            let Picked { picks, patches, .. } = stage.run_native(below)?;
            levels.push(PatchLevel::new(below, &picks, patches, deeper.offset_scale, |_, _| ()));
        }
        Ok(Self { category, levels })
    }
}

/// FPS, followed by a grouper.
pub fn farthest_points(samples: usize, group: &str) -> Result<Stage> {
    let grouper = KERNELS.grouper(group)?;
    // The picks are the same, and the pruned search finds each point's nearest key on its way.
    let sampler = KERNELS.sampler(if grouper.wants_owners() { "pruned-fps:sort=true" } else { "fps" })?;
    Ok(Stage { grouper: Some(grouper), ..Stage::new(sampler, samples) })
}

impl PatchLevel {
    fn new(
        points: &[Point],
        picks: &[u32],
        members: Vec<u32>,
        offset_scale: f32,
        describe: impl Fn(u32, &mut Vec<f32>),
    ) -> Self {
        let (keys, mut rows) = (gather(points, picks), Vec::with_capacity(3 * members.len()));
        for (patch, key) in members.chunks(members.len() / keys.len()).zip(&keys) {
            for &member in patch {
                rows.extend([0, 1, 2].map(|axis| (points[member as usize][axis] - key[axis]) * offset_scale));
                describe(member, &mut rows);
            }
        }
        Self { keys, members, rows, offset_scale, tree: OnceLock::new() }
    }

    pub fn patch_size(&self) -> usize {
        self.members.len() / self.keys.len()
    }

    /// The `count` keys nearest to `point`, each with its distance on the scale of the offsets.
    pub fn nearest(&self, point: &Point, count: usize) -> impl Iterator<Item = (usize, f32)> {
        let count = NonZero::new(count).expect("recipes are checked");
        let found = self.tree.get_or_init(|| KeyTree::new(&self.keys)).nearest(point, count);
        found.map(|(key, distance)| (key, distance * self.offset_scale))
    }

    /// A copy that keeps only the given patches.
    #[cfg(feature = "train")]
    pub fn only(&self, patches: &[u32]) -> Self {
        fn runs<T: Copy>(values: &[T], run: usize, chosen: &[u32]) -> Vec<T> {
            chosen.iter().flat_map(|&number| &values[number as usize * run..][..run]).copied().collect()
        }
        Self {
            keys: gather(&self.keys, patches),
            members: runs(&self.members, self.patch_size(), patches),
            rows: runs(&self.rows, self.rows.len() / self.keys.len(), patches),
            offset_scale: self.offset_scale,
            tree: OnceLock::new(),
        }
    }
}

impl PointFeatures {
    pub fn of(recipe: &Recipe) -> Self {
        let position = recipe.pointnet2.as_ref().is_some_and(|shape| shape.sees_positions);
        Self { position, extra: recipe.input.extra.is_some() }
    }

    /// How many numbers [`describe`](Self::describe) adds.
    pub fn width(self) -> usize {
        4 * usize::from(self.position) + 3 * usize::from(self.extra)
    }

    /// A position comes with its distance from the origin, which no turn of the cloud changes.
    pub fn describe(self, view: &View, position: u32, row: &mut Vec<f32>) {
        if self.position {
            let point = view.points[position as usize];
            row.extend(point);
            row.push(squared_distance(point, [0.0; 3]).sqrt());
        }
        if self.extra {
            row.extend(view.extras[position as usize]);
        }
    }
}

impl Queries<'_> {
    pub fn points(&self) -> impl Iterator<Item = &Point> {
        self.positions.iter().map(|&position| &self.view.points[position as usize])
    }
}
