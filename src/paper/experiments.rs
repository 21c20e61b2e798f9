//! Which trials each experiment needs.

use super::trials::Trial;
use super::{ExperimentSettings, ScoringTask};

/// The sizes of the AFPS paper's experiments, and its largest cloud.
pub const POINTS: usize = 2048;
pub const SAMPLES: usize = 512;
pub const GPES: usize = 16;
pub const LARGE: usize = 32_768;
/// The sizes of the transformer paper's segmentation.
const STAGE_POINTS: usize = 24_000;
const STAGE_GROUP: &str = "fpc:k=64";

const TREE: &str = "npdu-afps:argmax=tree";
const PRIMED_TREE: &str = "npdu-afps:argmax=tree,prime=true";

/// A part of the report.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Experiment {
    Claims,
    Samplers,
    Accuracy,
    Sectors,
    Orders,
    Sizes,
    Windows,
    Combined,
    Scaling,
    Stalls,
    Stage,
    Patchifiers,
    Beyond,
    Picks,
    Gem5,
}

impl Experiment {
    /// In the order of the page.
    pub const NAMES: [(&str, Self); 15] = [
        ("claims", Self::Claims),
        ("samplers", Self::Samplers),
        ("accuracy", Self::Accuracy),
        ("sectors", Self::Sectors),
        ("orders", Self::Orders),
        ("sizes", Self::Sizes),
        ("windows", Self::Windows),
        ("combined", Self::Combined),
        ("scaling", Self::Scaling),
        ("stalls", Self::Stalls),
        ("stage", Self::Stage),
        ("patchifiers", Self::Patchifiers),
        ("beyond", Self::Beyond),
        ("picks", Self::Picks),
        ("gem5", Self::Gem5),
    ];

    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize].0
    }

    pub(super) fn has_scores(self) -> bool {
        matches!(
            self,
            Self::Claims | Self::Accuracy | Self::Orders | Self::Windows | Self::Combined | Self::Patchifiers
        )
    }
}

pub struct TrialLister<'a> {
    settings: &'a ExperimentSettings<'a>,
    /// Points in the cloud.
    size: usize,
    tasks: &'a [ScoringTask],
    /// FPS at the AFPS paper's sizes, as far as the cloud and the chip allow.
    usual: Trial,
}

impl<'a> TrialLister<'a> {
    pub(super) fn new(settings: &'a ExperimentSettings, size: usize, tasks: &'a [ScoringTask]) -> Self {
        let usual = Trial {
            sampler: "fps".into(),
            group: None,
            points: POINTS.min(size),
            samples: SAMPLES.min(size),
            gpes: GPES.min(settings.config.gpes()),
            order: settings.order.to_string(),
            task: None,
        };
        Self { settings, size, tasks, usual }
    }

    pub(super) fn trials(&self, experiment: Experiment) -> Vec<Trial> {
        use Experiment::*;
        let (usual, all) = (&self.usual, || self.settings.all_samplers());
        let stage = Trial { points: STAGE_POINTS.min(self.size), group: Some(STAGE_GROUP.into()), ..usual.clone() };
        match experiment {
            Claims => {
                let mut trials =
                    [Accuracy, Sectors, Orders, Windows, Combined, Patchifiers].map(|part| self.trials(part)).concat();
                trials.extend(usual.with(all().chain(["npdu-afps:m=8,k=8"])));
                trials.extend(self.by_points(["fps", "npdu", "npdu-afps"]));
                trials.extend(self.by_gpes(["npdu", "npdu-afps"]));
                trials
            }
            Samplers | Stalls => usual.with(all()),
            Accuracy => {
                (0..self.tasks.len()).flat_map(|task| self.scored(task).with(all().chain([PRIMED_TREE]))).collect()
            }
            Sectors => {
                let sectors = doublings(1, usual.samples.min(128));
                let specs = |name| sectors.iter().map(move |m| format!("{name}:m={m}"));
                [usual.with(["fps", "stride"]), usual.with(specs("afps").chain(specs("npdu-afps")))].concat()
            }
            Orders => {
                let mut orders = vec!["shuffled", "binned:axis=x,bin=128", "sorted:axis=z"];
                orders.extend((!orders.contains(&usual.order.as_str())).then_some(usual.order.as_str()));
                let specs = ["afps:m=2", "afps:m=8", "afps:m=32", "stride"];
                let in_order = |order: &str| Trial { order: order.into(), ..self.scored(0) }.with(specs);
                [self.scored(0)].into_iter().chain(orders.into_iter().flat_map(in_order)).collect()
            }
            Sizes => self.by_points(all()),
            Windows => self.beside_baselines([4, 8, 16, 32, 64].map(|k| format!("npdu:k={k}"))),
            Combined => self.beside_baselines([8, 16, 32].into_iter().flat_map(|m| {
                [format!("afps:m={m}")].into_iter().chain([4, 8, 16].map(|k| format!("npdu-afps:m={m},k={k}")))
            })),
            Scaling => self.by_gpes(all()),
            Stage | Picks => stage.with(all()),
            Patchifiers => self.patchifiers(),
            Beyond => Trial { points: LARGE.min(self.size), ..usual.clone() }.with([
                "fps",
                "pruned-fps",
                "pruned-fps:sort=true",
                "npdu-afps",
                TREE,
                PRIMED_TREE,
                "stride",
            ]),
            Gem5 => Vec::new(),
        }
    }

    /// FPS at the sizes of a task or, where there is none, at the usual ones with no score.
    fn scored(&self, number: usize) -> Trial {
        let Some(ScoringTask { sizes, .. }) = self.tasks.get(number) else { return self.usual.clone() };
        let (points, samples, group) = (sizes.points, sizes.samples, Some(sizes.group.clone()));
        Trial { points, samples, group, task: Some(number), ..self.usual.clone() }
    }

    fn beside_baselines(&self, specs: impl IntoIterator<Item = String>) -> Vec<Trial> {
        self.scored(0).with(["fps".into()].into_iter().chain(specs).chain(["stride".into()]))
    }

    fn by_points<'s>(&self, specs: impl IntoIterator<Item = &'s str>) -> Vec<Trial> {
        let sizes = doublings(1024, self.size.min(LARGE));
        let vary = |trial: Trial| sizes.iter().map(move |&points| Trial { points, ..trial.clone() });
        self.usual.with(specs).into_iter().flat_map(vary).collect()
    }

    fn by_gpes<'s>(&self, specs: impl IntoIterator<Item = &'s str>) -> Vec<Trial> {
        let counts = doublings(1, self.settings.config.gpes().min(64));
        let vary = |trial: Trial| counts.iter().map(move |&gpes| Trial { gpes, ..trial.clone() });
        self.usual.with(specs).into_iter().flat_map(vary).collect()
    }

    /// The model's own grouper, and the other three with patches of the same size.
    fn patchifiers(&self) -> Vec<Trial> {
        let trial = self.scored(self.tasks.len().saturating_sub(1));
        let own = trial.group.as_deref().unwrap_or(STAGE_GROUP);
        let k = self.settings.registry.grouper(own).map_or(1, |grouper| grouper.patch_size());
        let spec = |name| if own.starts_with(name) { own.into() } else { format!("{name}:k={k}") };
        ["fpc", "ball", "knn", "kmeans"].map(|name| Trial { group: Some(spec(name)), ..trial.clone() }).into()
    }
}

/// `first`, twice that and so on, and then `last`.
fn doublings(first: usize, last: usize) -> Vec<usize> {
    std::iter::successors(Some(first), |value| Some(2 * value))
        .take_while(|&value| value < last)
        .chain([last])
        .collect()
}
