//! A cloud's profile, in words.

use super::numbers::{count, percent, rounded};
use crate::study::parts::{Inspection, Locality};
use crate::study::{Coverage, Profile};

/// How much of FPS's gain in coverage over the better of `stride` and `random` a sampler keeps.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum CoverageVerdict {
    DoesNotSuit,
    PartlySuits,
    Suits,
}

pub fn profile(Profile { input, bounds, origin, labels, inspection, coverage, morton_coverage }: &Profile) -> String {
    let Inspection { distinct, at_origin, in_sector, in_window, in_fps_order } = inspection;
    let range = |axis: usize| format!("{:.3} to {:.3}", bounds[0][axis], bounds[1][axis]);
    let near = |locality: &Locality, place| {
        format!(
            "{} of nearest neighbours lie {place} ({} by chance)",
            percent(locality.share),
            percent(locality.by_chance)
        )
    };
    let mut rows = vec![
        ("cloud", input.cloud.clone()),
        ("format", input.format.clone()),
        ("stored points", count(input.points + input.dropped)),
        ("finite", format!("{} ({} dropped)", count(input.points), count(input.dropped))),
        ("distinct", format!("{} ({} duplicates)", count(*distinct), count(input.points - distinct))),
        ("at the origin", count(*at_origin)),
        ("x", range(0)),
        ("y", range(1)),
        ("z", range(2)),
    ];
    rows.extend((*origin != [0.0; 3]).then(|| ("shifted by", format!("{origin:?}, to keep its detail in f32"))));
    rows.extend((*labels > 0).then(|| ("labels", count(*labels))));
    rows.extend([
        ("order", input.order.clone()),
        ("locality", near(in_sector, format!("in the same one of {} sectors", Inspection::SECTORS))),
        ("", near(in_window, format!("within a window of {}", Inspection::WINDOW))),
    ]);
    rows.extend(coverage.map(|Coverage { samples, fps, afps, npdu, stride, random }| {
        let radii = [("fps", fps), ("afps", afps), ("npdu", npdu), ("stride", stride), ("random", random)];
        let radii = radii.map(|(sampler, radius)| format!("{sampler} {}", rounded(radius.into())));
        ("coverage", format!("radius of {samples} picks: {}", radii.join(", ")))
    }));

    let mut lines: Vec<String> = rows.into_iter().map(|(name, value)| format!("{name:15}{value}")).collect();
    lines.push(match coverage {
        Some(coverage) => format!("\n{}", advice(coverage, morton_coverage.as_ref())),
        None => "\nThere are too few points to say whether this order suits AFPS and NPDU.".into(),
    });
    if *in_fps_order {
        lines.push("The cloud is already in FPS order, which flatters any sampler that takes a prefix. Compare with --order shuffled.".into());
    }
    lines.join("\n")
}

fn advice(stored: &Coverage, morton: Option<&Coverage>) -> String {
    let radii = |coverage: &Coverage| [coverage.afps, coverage.npdu];
    let verdicts = |coverage: &Coverage| radii(coverage).map(|radius| CoverageVerdict::of(radius, coverage));
    let [afps, npdu] = verdicts(stored).map(CoverageVerdict::words);
    let mut advice = format!("This order {afps} AFPS, and {npdu} NPDU.");
    let gains = |&i: &usize| {
        morton.is_some_and(|morton| verdicts(morton)[i] > verdicts(stored)[i] && radii(morton)[i] < radii(stored)[i])
    };
    let gainers: Vec<&str> = (0..2).filter(gains).map(|i| ["AFPS", "NPDU"][i]).collect();
    if !gainers.is_empty() {
        advice += &format!(" --order morton suits {} better, if your sensor could deliver it.", gainers.join(" and "));
    }
    advice
}

impl CoverageVerdict {
    fn of(radius: f32, &Coverage { fps, stride, random, .. }: &Coverage) -> Self {
        let baseline = stride.min(random);
        let keeps = |share: f32| radius <= baseline - share * (baseline - fps).max(0.0);
        if keeps(0.5) {
            Self::Suits
        } else if keeps(0.15) {
            Self::PartlySuits
        } else {
            Self::DoesNotSuit
        }
    }

    fn words(self) -> &'static str {
        match self {
            Self::Suits => "suits",
            Self::PartlySuits => "partly suits",
            Self::DoesNotSuit => "does not suit",
        }
    }
}
