//! The papers' claims on accuracy.

use super::{Claim, Ours, Verdict};
use crate::report::survey::timing::{NPDU, NPDU_AFPS};
use crate::study::survey::Finding;
use crate::study::{Difference, Score};

/// A loss that counts as none.
const NEGLIGIBLE: f64 = 0.005;

const EVEN_SHARES: &str = "Every sector gets as many picks as any other, however much of the scene it spans, and no pick \
    knows of those in other sectors. That costs more where density is uneven or samples are few.";
const BEST_WINDOW: &str =
    "The figure is against the best other window. As the paper says, the best one depends on the data.";
const BLIND_WALK: &str = "NPDU first walks the array in fixed steps, whatever the geometry. Its later picks go by their \
    distance to neighbours in the array alone, so they may land beside earlier picks.";

pub fn claims(findings: &[Finding], usual_order: &str) -> Vec<Claim> {
    let in_order = |sampler: &str, order: &str| {
        let mut scores =
            findings.iter().filter(|finding| matches!(finding.task, Some((0, _)))).flat_map(|finding| &finding.score);
        scores.find(|score| score.sampler == sampler && score.order == order)
    };
    let score = |sampler| in_order(sampler, usual_order);
    let (fps, both) = (score("fps"), score(NPDU_AFPS));
    let is_best = |m: usize, k: usize| {
        let with = |k: usize| in_order(&format!("npdu-afps:m={m},k={k}"), usual_order);
        let rivals = [4, 8, 16].into_iter().filter(|&other| other != k).filter_map(with);
        loses_at_most(NEGLIGIBLE, with(k), rivals.max_by(|a, b| a.mean.total_cmp(&b.mean)))
    };
    let last_task = findings.iter().filter_map(|finding| finding.task.as_ref()).max();
    let grouped_by = |name| {
        let mut scores =
            findings.iter().filter(|finding| finding.task.as_ref() == last_task).flat_map(|finding| &finding.score);
        scores.find(|score| score.sampler == "fps" && score.group.starts_with(name))
    };
    let worst_other =
        ["fpc", "ball", "knn"].into_iter().filter_map(grouped_by).min_by(|a, b| a.mean.total_cmp(&b.mean));

    let claim = |place, subject, paper, ours, why| Claim { place, subject, paper, ours, why };
    vec![
        claim(
            "Table II",
            "AFPS with M = 32 scores lower on unsorted points than on sorted ones",
            "−0.8",
            is_below(in_order("afps:m=32", "shuffled"), in_order("afps:m=32", "sorted:axis=z")),
            "Slices along z are thin and wide here, so they have little more locality than a shuffle.",
        ),
        claim(
            "Table II",
            "Even on unsorted points it loses under a point against FPS",
            "−0.75",
            loses_at_most(0.01, in_order("afps:m=32", "shuffled"), fps),
            "Each shuffled sector spans the whole scene, so all of them pick the same extremes. Models differ widely in how \
             much that costs them.",
        ),
        claim(
            "Table II",
            "On approximately sorted points, AFPS with M = 8 loses nothing",
            "about 0",
            loses_at_most(NEGLIGIBLE, in_order("afps:m=8", "binned:axis=x,bin=128"), fps),
            EVEN_SHARES,
        ),
        claim(
            "Table II",
            "Sorted along z, AFPS with M = 32 loses nothing",
            "+0.05",
            loses_at_most(NEGLIGIBLE, in_order("afps:m=32", "sorted:axis=z"), fps),
            EVEN_SHARES,
        ),
        claim(
            "Figure 6",
            "NPDU with k = 8 loses nothing",
            "about 0",
            loses_at_most(NEGLIGIBLE, score(NPDU), fps),
            BLIND_WALK,
        ),
        claim(
            "Figure 6",
            "NPDU with k = 4 scores below FPS",
            "yes",
            is_below(score("npdu:k=4"), fps),
            "In this order a walk through the array covers the scene well.",
        ),
        claim(
            "Figure 7",
            "With M = 8, a window of 4 scores below one of 16",
            "yes",
            is_below(score("npdu-afps:m=8,k=4"), score("npdu-afps:m=8,k=16")),
            "A window of 4 only walks the array, which spreads picks well over a regular scan.",
        ),
        claim("Figure 7", "With M = 8, the best window is 8", "yes", is_best(8, 8), BEST_WINDOW),
        claim("Figure 7", "With M = 16, the best window is 16", "yes", is_best(16, 16), BEST_WINDOW),
        claim(
            "Figure 8b",
            "NPDU with AFPS is only slightly below AFPS, taken as a point at most",
            "yes",
            loses_at_most(0.01, both, score("afps:m=32")),
            BLIND_WALK,
        ),
        claim(
            "Figure 8b",
            "Random sampling scores below NPDU with AFPS",
            "yes",
            is_below(score("random"), both),
            BLIND_WALK,
        ),
        claim(
            "Figure 8b",
            "Voxel sampling scores below NPDU with AFPS",
            "yes",
            is_below(score("voxel:grid=40"), both),
            "Voxels even out the density of a scan. NPDU with AFPS follows it.",
        ),
        claim(
            "Transformer paper, table 3",
            "k-means scores below every other patchifier",
            "−0.3 to −2.6 AP25",
            is_below(grouped_by("kmeans"), worst_other),
            "That paper trains a detector for each patchifier. Our model is frozen, so it prefers patches like its own.",
        ),
    ]
}

fn is_below(score: Option<&Score>, other: Option<&Score>) -> Ours {
    let gap = score?.minus(other?);
    Some((points(gap), if gap.within_noise { Verdict::Unclear } else { Verdict::of(gap.difference < 0.0) }))
}

/// A larger loss that lies within the noise settles nothing.
fn loses_at_most(loss: f64, score: Option<&Score>, other: Option<&Score>) -> Ours {
    let gap = score?.minus(other?);
    let holds = gap.difference > -loss;
    Some((points(gap), if !holds && gap.within_noise { Verdict::Unclear } else { Verdict::of(holds) }))
}

fn points(gap: Difference) -> String {
    format!("{:+.1} ± {:.1}", 100.0 * gap.difference, 100.0 * gap.standard_error).replace('-', "−")
}
