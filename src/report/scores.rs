//! Task scores, side by side.

use super::numbers::count;
use super::table::Table;
use crate::study::Score;

/// What the scores of one comparison have in common.
pub fn task(score: &Score, model: &str) -> String {
    let Score { data, points, order, samples, group, seeds, .. } = score;
    format!(
        "{model} on {data}.\n{} samples of {} points in {order} order, grouped by {group}. Sampler seeds: {seeds}.",
        count(*samples),
        count(*points)
    )
}

pub fn scores(scores: &[Score]) -> Table {
    let mut table = Table::default();
    table.column("sampler", scores, |score| score.sampler.clone());
    table.column("mIoU", scores, |score| format!("{:.3}", score.mean));
    table.column("std", scores, |score| if score.seeds > 1 { format!("{:.3}", score.std) } else { "-".into() });
    if let Some(fps) = scores.iter().find(|score| score.sampler == "fps").filter(|_| scores.len() > 1) {
        table.column("against fps", scores, |score| match score.mean - fps.mean {
            _ if std::ptr::eq(score, fps) => String::new(),
            gap if score.is_within_noise_of(fps) => format!("({gap:+.3})"),
            gap => format!("{gap:+.3}"),
        });
        table.notes.push("A difference in brackets is within the noise: three standard errors over the seeds.".into());
    }
    table
}
