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
    let Some(first) = scores.first() else { return table };
    table.column("sampler", scores, |score| score.sampler.clone());
    table.column(first.metric_name(), scores, |score| format!("{:.3}", score.mean));
    table.column("std", scores, |score| if score.seeds > 1 { format!("{:.3}", score.std) } else { "-".into() });
    if let Some(fps) = scores.iter().find(|score| score.sampler == "fps").filter(|_| scores.len() > 1) {
        table.column("against fps", scores, |score| match score.minus(fps) {
            _ if std::ptr::eq(score, fps) => String::new(),
            gap if gap.within_noise => format!("({:+.3})", gap.difference),
            gap => format!("{:+.3}", gap.difference),
        });
        let note = "A difference in brackets is within the noise: three standard errors, over test clouds or seeds.";
        table.notes.push(note.into());
    }
    if first.metric != "accuracy" {
        table.column("point accuracy", scores, |score| format!("{:.3}", score.accuracy.mean));
    }
    table.column("class accuracy", scores, |score| format!("{:.3}", score.class_accuracy.mean));
    table
}
