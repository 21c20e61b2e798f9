//! A cloud's profile, in words.

use super::numbers::{count, percent};
use crate::study::Profile;
use crate::study::parts::{Inspection, Locality};

/// Locality, on a scale from a shuffle's 0 to 1, from which an approximation sees most neighbours.
const SUITS: f64 = 0.5;
const PARTLY_SUITS: f64 = 0.15;

pub fn profile(Profile { input, bounds, origin, labels, inspection }: &Profile) -> String {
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

    let mut lines: Vec<String> = rows.into_iter().map(|(name, value)| format!("{name:15}{value}")).collect();
    let advice =
        if in_sector.above_chance() < SUITS { " Try --order morton, if your sensor could deliver it." } else { "" };
    lines.push(format!("\nThis order {} AFPS, and {} NPDU.{advice}", verdict(in_sector), verdict(in_window)));
    if *in_fps_order {
        lines.push("The cloud is already in FPS order, which flatters any sampler that takes a prefix. Compare with --order shuffled.".into());
    }
    lines.join("\n")
}

fn verdict(locality: &Locality) -> &'static str {
    match locality.above_chance() {
        SUITS.. => "suits",
        PARTLY_SUITS.. => "partly suits",
        _ => "does not suit",
    }
}
