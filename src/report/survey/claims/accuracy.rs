//! The papers' claims on accuracy.

use super::{Claim, Verdict};
use crate::report::survey::timing::{NPDU, NPDU_AFPS};
use crate::study::survey::Finding;
use crate::study::{Difference, Score};

const EVEN_SHARES: &str = "Every sector gets as many picks as any other, however much of the scene it spans, and no pick \
    knows of those in other sectors. That costs more where density is uneven or samples are few.";
const BLIND_WALK: &str =
    "Until every point is touched, NPDU walks the array and ignores the geometry, much as stride does.";

type Ours = Option<(String, Verdict)>;

pub fn claims(findings: &[Finding], usual_order: &str) -> Vec<Claim> {
    let in_order = |sampler: &str, order: &str| {
        let mut scores =
            findings.iter().filter(|finding| matches!(finding.task, Some((0, _)))).flat_map(|finding| &finding.score);
        scores.find(|score| score.sampler == sampler && score.order == order)
    };
    let score = |sampler| in_order(sampler, usual_order);
    let (fps, both) = (score("fps"), score(NPDU_AFPS));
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
            "On unsorted points, AFPS with M = 32 scores below FPS",
            "−0.75",
            is_below(in_order("afps:m=32", "shuffled"), fps),
            "Shuffled sectors pick at random, and this model does not suffer from that.",
        ),
        claim(
            "Table II",
            "On approximately sorted points, AFPS with M = 8 loses nothing",
            "about 0",
            keeps_up(in_order("afps:m=8", "binned:axis=x,bin=128"), fps),
            EVEN_SHARES,
        ),
        claim(
            "Table II",
            "Sorted along z, AFPS with M = 32 loses nothing",
            "+0.05",
            keeps_up(in_order("afps:m=32", "sorted:axis=z"), fps),
            EVEN_SHARES,
        ),
        claim("Figure 6", "NPDU with k = 8 loses nothing", "about 0", keeps_up(score(NPDU), fps), BLIND_WALK),
        claim(
            "Figure 6",
            "NPDU with k = 4 scores below FPS",
            "yes",
            is_below(score("npdu:k=4"), fps),
            "In this order a walk through the array covers the scene well.",
        ),
        claim(
            "Figure 8b",
            "NPDU with AFPS scores below AFPS",
            "slightly",
            is_below(both, score("afps:m=32")),
            "FPS within a sector favours its edges, which an even walk does not.",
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

/// A loss that the noise may hide is neither shown nor ruled out, unless it is too small to matter.
fn keeps_up(score: Option<&Score>, other: Option<&Score>) -> Ours {
    const NEGLIGIBLE: f64 = 0.005;
    let gap = score?.minus(other?);
    let holds = gap.difference > -NEGLIGIBLE;
    Some((points(gap), if !holds && gap.within_noise { Verdict::Unclear } else { Verdict::of(holds) }))
}

fn points(gap: Difference) -> String {
    format!("{:+.1} ± {:.1}", 100.0 * gap.difference, 100.0 * gap.standard_error).replace('-', "−")
}
