//! Labels clouds with a frozen network.

use super::patching::{KERNELS, PatchedCloud, Queries};
use super::recipe::check_patches;
use super::{Example, LabelCounts, Model, Scene, Task};
use crate::Result;
use crate::cloud::{Order, UNLABELLED};
use crate::kernels::{Grouper, Named, Stage, group};

/// Points labelled at once; few enough that their activations stay in the host's caches.
const POINTS_AT_ONCE: usize = 512;

impl Model {
    /// The grouper of `stage`, or else the model's own.
    pub fn grouper(&self, stage: &Stage) -> Result<Named<dyn Grouper>> {
        stage.grouper.clone().map_or_else(|| KERNELS.grouper(&self.input().group), Ok)
    }

    /// How it labels `example` with the picks of `stage`, once for each of `seeds`.
    pub fn counts_by_seed(
        &self,
        example: &Example,
        stage: &Stage,
        points: usize,
        order: &Order,
        seeds: &[u64],
    ) -> Result<Vec<LabelCounts>> {
        let (grouper, mut totals) = (self.grouper(stage)?, vec![LabelCounts::default(); seeds.len()]);
        for scene in self.scenes(example, points, order)? {
            let (mut last_picks, mut counts) = (Vec::new(), LabelCounts::default());
            for (&seed, total) in seeds.iter().zip(&mut totals) {
                let picks = scene.sample(&Stage { seed: Some(seed), ..stage.clone() });
                let picks = picks.map_err(|error| error.at(&example.name))?;
                // Some samplers ignore the seed.
                if picks != last_picks {
                    counts = self.counts(&scene, &picks, &*grouper)?;
                    last_picks = picks;
                }
                *total = std::mem::take(total).merged(&counts);
            }
        }
        Ok(totals)
    }

    /// How it labels `scene` when the patches lie around `picks`.
    pub fn counts(&self, scene: &Scene, picks: &[u32], grouper: &dyn Grouper) -> Result<LabelCounts> {
        let choices = self.classes.choices(scene.category);
        let likeliest = |row: &[f32]| choices.clone().max_by(|&a, &b| row[a].total_cmp(&row[b])).unwrap_or(0);
        let logits = self.logits(scene, picks, grouper)?;
        let predictions = logits.chunks(self.classes.outputs()).map(likeliest);
        if self.classes.task == Task::Classification {
            return Ok(LabelCounts::of_cloud(choices.clone(), [scene.category].into_iter().zip(predictions)));
        }
        let labels = scene.view.labels.iter().filter(|&&label| label != UNLABELLED);
        Ok(LabelCounts::of_cloud(choices.clone(), labels.map(|&label| choices.start + label as usize).zip(predictions)))
    }

    /// Its class scores, row by row: one row for a shape, or one for each labelled point.
    pub fn logits(&self, scene: &Scene, picks: &[u32], grouper: &dyn Grouper) -> Result<Vec<f32>> {
        check_patches(picks.len(), grouper.patch_size())?;
        let (view, picks) = (&scene.view, scene.places_of(picks));
        let patched =
            PatchedCloud::new(&self.recipe, view, scene.category, &picks, group(grouper, &view.points, &picks)?)?;
        let features = self.network.encode(&[&patched], &self.device);
        if self.classes.task == Task::Classification {
            return Ok(self.network.classify(features).into_data().iter().collect());
        }
        let labelled: Vec<u32> =
            (0..).zip(&view.labels).filter(|&(_, &label)| label != UNLABELLED).map(|(i, _)| i).collect();
        let mut logits = Vec::new();
        for positions in labelled.chunks(POINTS_AT_ONCE) {
            let queries = [Queries { patched: &patched, view, positions }];
            logits.extend(self.network.segment(features.clone(), &queries, &self.recipe).into_data().iter::<f32>());
        }
        Ok(logits)
    }
}
