//! The papers' claims on accuracy.

use super::{Claim, Ours, TOLERANCE, Verdict, given};
use crate::paper::Finding;
use crate::report::numbers::rounded;
use crate::report::paper::timing::{NPDU, NPDU_AFPS};
use crate::report::scores::task;
use crate::study::Difference;

/// A loss that counts as none.
const NEGLIGIBLE: f64 = 0.005;

const EVEN_SHARES: &str = "Every sector gets as many picks as any other, however much of the scene it spans, and no pick \
    knows of those in other sectors.";
const BEST_WINDOW: &str =
    "The figure is against the best other window. As the paper says, the best one depends on the data.";
const BLIND_WALK: &str = "NPDU first walks the array in fixed steps, whatever the geometry. Its later picks go by their \
    distance to neighbours in the array alone, so they may land beside earlier picks.";

pub fn claims(findings: &[Finding], usual_order: &str) -> Vec<Claim> {
    let in_order = |sampler: &str, order: &str| {
        scored_by(findings, 0).find(|finding| finding.run.sampler == sampler && finding.run.input.order == order)
    };
    let score = |sampler| in_order(sampler, usual_order);
    let (fps, both) = (score("fps"), score(NPDU_AFPS));
    let is_best = |m: usize, k: usize| {
        let with = |k: usize| in_order(&format!("npdu-afps:m={m},k={k}"), usual_order);
        let rivals = [4, 8, 16].into_iter().filter(|&other| other != k).filter_map(with);
        loses_at_most(NEGLIGIBLE, with(k), rivals.max_by(by_score))
    };
    let grouped_by = |name| {
        let is_wanted = |group: &String| group.starts_with(name);
        scored_by(findings, last_task(findings))
            .find(|Finding { run, .. }| run.sampler == "fps" && run.group.iter().any(is_wanted))
    };
    let worst_other = ["fpc", "ball", "knn"].into_iter().filter_map(grouped_by).min_by(by_score);

    let (shuffled, along_z) = (in_order("afps:m=32", "shuffled"), in_order("afps:m=32", "sorted:axis=z"));
    let binned = in_order("afps:m=8", "binned:axis=x,bin=128");
    let (narrow, wide) = (score("npdu-afps:m=8,k=4"), score("npdu-afps:m=8,k=16"));
    let (random, voxel, kmeans) = (score("random"), score("voxel:grid=40"), grouped_by("kmeans"));
    let with_model = |(figure, verdict)| Some((format!("{figure}, for {}", kmeans?.task.as_ref()?.1), verdict));

    let claim = |place, subject, paper, ours, why| Claim { place, subject, paper, ours, why };
    vec![
        claim(
            "Table II",
            "AFPS with M = 32 scores lower on unsorted points than on sorted ones",
            "−0.8",
            is_below(shuffled, along_z),
            given(covers_worse(shuffled, along_z).map(|is_worse| !is_worse), "On this page's cloud too, sectors along z cover it little better than shuffled ones, if at all."),
        ),
        claim(
            "Table II",
            "Even on unsorted points it loses under a point against FPS",
            "−0.75",
            loses_at_most(0.01, shuffled, fps),
            by_coverage(shuffled, fps, "Each shuffled sector spans the whole scene, so all of them pick the same extremes."),
        ),
        claim(
            "Table II",
            "On approximately sorted points, AFPS with M = 8 loses nothing",
            "about 0",
            loses_at_most(NEGLIGIBLE, binned, fps),
            by_coverage(binned, fps, EVEN_SHARES),
        ),
        claim(
            "Table II",
            "Sorted along z, AFPS with M = 32 loses nothing",
            "+0.05",
            loses_at_most(NEGLIGIBLE, along_z, fps),
            by_coverage(along_z, fps, EVEN_SHARES),
        ),
        claim(
            "Figure 6",
            "NPDU with k = 8 loses nothing",
            "about 0",
            loses_at_most(NEGLIGIBLE, score(NPDU), fps),
            by_coverage(score(NPDU), fps, BLIND_WALK),
        ),
        claim(
            "Figure 6",
            "NPDU with k = 4 scores below FPS",
            "yes",
            is_below(score("npdu:k=4"), fps),
            given(covers_worse(score("npdu:k=4"), fps).map(|is_worse| !is_worse), "In this order, its walk through the array covers this page's cloud about as well as FPS."),
        ),
        claim(
            "Figure 7",
            "With M = 8, a window of 4 scores below one of 16",
            "yes",
            is_below(narrow, wide),
            by_coverage(wide, narrow, "The wider window spreads its picks less evenly."),
        ),
        claim("Figure 7", "With M = 8, the best window is 8", "yes", is_best(8, 8), Some(BEST_WINDOW.into())),
        claim("Figure 7", "With M = 16, the best window is 16", "yes", is_best(16, 16), Some(BEST_WINDOW.into())),
        claim(
            "Figure 8b",
            "NPDU with AFPS is only slightly below AFPS, taken as a point at most",
            "yes",
            loses_at_most(0.01, both, score("afps:m=32")),
            by_coverage(both, score("afps:m=32"), BLIND_WALK),
        ),
        claim(
            "Figure 8b",
            "Random sampling scores below NPDU with AFPS",
            "yes",
            is_below(random, both),
            by_coverage(both, random, BLIND_WALK),
        ),
        claim(
            "Figure 8b",
            "Voxel sampling scores below NPDU with AFPS",
            "yes",
            is_below(voxel, both),
            by_coverage(both, voxel, "NPDU with AFPS follows the density of a scan, which voxels even out."),
        ),
        claim(
            "Transformer paper, table 3",
            "k-means scores below every other patchifier",
            "−0.3 to −2.6 AP25",
            is_below(kmeans, worst_other).and_then(with_model),
            Some("The figure is against the worst other patchifier. That paper trains a detector for each, and here one frozen model sees all four.".into()),
        ),
    ]
}

/// Which model and data each claim was scored with.
pub fn notes(findings: &[Finding]) -> Option<String> {
    let describe = |number| {
        let finding = scored_by(findings, number).next()?;
        let (score, (_, model)) = finding.score.as_ref().zip(finding.task.as_ref())?;
        Some(format!("points of {}, ± one standard error, for {}", score.metric_name(), task(score, model)))
    };
    Some(format!(
        "The AFPS paper's claims on accuracy are in {} That paper scores a full-size PointNet++ on ShapeNet parts, ModelNet40 \
         and S3DIS, so a claim that fails here is not thereby refuted there. The claim on k-means is in {} Its paper scores \
         a transformer that detects objects in ScanNet.",
        describe(0)?,
        describe(last_task(findings))?
    ))
}

fn scored_by(findings: &[Finding], task: usize) -> impl Iterator<Item = &Finding> {
    findings.iter().filter(move |finding| finding.task.as_ref().is_some_and(|&(number, _)| number == task))
}

/// The task that the patchifiers are scored on.
fn last_task(findings: &[Finding]) -> usize {
    findings.iter().filter_map(|finding| Some(finding.task.as_ref()?.0)).max().unwrap_or(0)
}

fn by_score(a: &&Finding, b: &&Finding) -> std::cmp::Ordering {
    let mean = |finding: &Finding| finding.score.as_ref().map_or(0.0, |score| score.mean);
    mean(a).total_cmp(&mean(b))
}

fn covers_worse(one: Option<&Finding>, other: Option<&Finding>) -> Option<bool> {
    Some(f64::from(one?.run.coverage_radius) > TOLERANCE * f64::from(other?.run.coverage_radius))
}

/// A `reason` for badly spread picks, if those of `loser` are.
fn by_coverage(loser: Option<&Finding>, winner: Option<&Finding>, reason: &str) -> Option<String> {
    let [worse, better] = [loser?, winner?].map(|finding| rounded(finding.run.coverage_radius.into()));
    given(
        covers_worse(loser, winner),
        &format!("{reason} On this page's cloud, that gives a coverage radius of {worse} against {better}."),
    )
}

fn gap(one: Option<&Finding>, other: Option<&Finding>) -> Option<Difference> {
    Some(one?.score.as_ref()?.minus(other?.score.as_ref()?))
}

fn is_below(one: Option<&Finding>, other: Option<&Finding>) -> Ours {
    let gap = gap(one, other)?;
    Some((points(gap), if gap.within_noise { Verdict::Unclear } else { Verdict::of(gap.difference < 0.0) }))
}

/// A larger loss that lies within the noise settles nothing.
fn loses_at_most(loss: f64, one: Option<&Finding>, other: Option<&Finding>) -> Ours {
    let gap = gap(one, other)?;
    let holds = gap.difference > -loss;
    Some((points(gap), if !holds && gap.within_noise { Verdict::Unclear } else { Verdict::of(holds) }))
}

fn points(gap: Difference) -> String {
    format!("{:+.1} ± {:.1}", 100.0 * gap.difference, 100.0 * gap.standard_error).replace('-', "−")
}
