//! Labels clouds with a frozen network.

use super::example::{Example, KERNELS, Queries};
use super::recipe::check_patches;
use super::{Counts, Model, Scene, Specimen, Task};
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

    /// How it labels `specimen` behind `stage`, once for each of `seeds`.
    pub fn counts_by_seed(
        &self,
        specimen: &Specimen,
        stage: &Stage,
        points: usize,
        order: &Order,
        seeds: &[u64],
    ) -> Result<Vec<Counts>> {
        let (grouper, mut totals) = (self.grouper(stage)?, vec![Counts::default(); seeds.len()]);
        for scene in self.scenes(specimen, points, order)? {
            let (mut last_picks, mut counts) = (Vec::new(), Counts::default());
            for (&seed, total) in seeds.iter().zip(&mut totals) {
                let picks = scene.sample(&Stage { seed: Some(seed), ..stage.clone() });
                let picks = picks.map_err(|error| error.at(&specimen.name))?;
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
    pub fn counts(&self, scene: &Scene, picks: &[u32], grouper: &dyn Grouper) -> Result<Counts> {
        let choices = self.classes.choices(scene.category);
        let likeliest = |row: &[f32]| choices.clone().max_by(|&a, &b| row[a].total_cmp(&row[b])).unwrap_or(0);
        let logits = self.logits(scene, picks, grouper)?;
        let predictions = logits.chunks(self.classes.outputs()).map(likeliest);
        if self.classes.task == Task::Classification {
            return Ok(Counts::of_cloud(choices.clone(), [scene.category].into_iter().zip(predictions)));
        }
        let labels = scene.view.labels.iter().filter(|&&label| label != UNLABELLED);
        Ok(Counts::of_cloud(choices.clone(), labels.map(|&label| choices.start + label as usize).zip(predictions)))
    }

    /// Its class scores, row by row: one row for a shape, or one for each labelled point.
    pub fn logits(&self, scene: &Scene, picks: &[u32], grouper: &dyn Grouper) -> Result<Vec<f32>> {
        check_patches(picks.len(), grouper.patch_size())?;
        let (view, picks) = (&scene.view, scene.places_of(picks));
        let example = Example::new(&self.recipe, view, scene.category, &picks, group(grouper, &view.points, &picks)?)?;
        let features = self.network.encode(&[&example], &self.device);
        if self.classes.task == Task::Classification {
            return Ok(self.network.classify(features).into_data().iter().collect());
        }
        let labelled: Vec<u32> =
            (0..).zip(&view.labels).filter(|&(_, &label)| label != UNLABELLED).map(|(i, _)| i).collect();
        let mut logits = Vec::new();
        for positions in labelled.chunks(POINTS_AT_ONCE) {
            let queries = [Queries { example: &example, view, positions }];
            logits.extend(self.network.segment(features.clone(), &queries, &self.recipe).into_data().iter::<f32>());
        }
        Ok(logits)
    }
}
