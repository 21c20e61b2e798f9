//! The names that each page's files can have, so that a clash is found before the work starts.

use crate::sweep::{Objective, Sweep};

/// The files that hold every row of a sweep.
pub(super) const RESULT_FILES: [&str; 2] = ["results.csv", "results.jsonl"];

/// Each follows the number of its run.
const EXPLANATION_FIGURES: &str = "stalls-by-phase miss-ratio l1-banks l2-banks stalls-by-core timeline what-if";

const PAPER_FIGURES: &str = "\
    accuracy-by-patchifier accuracy-vs-latency accuracy-vs-sectors-in-each-order accuracy-vs-the-window \
    accuracy-vs-the-window-with-sectors coverage-by-faster-kernel coverage-by-sampler coverage-vs-points \
    coverage-vs-sectors gem5-error l1-hit-rate-vs-points l2-hit-rate-vs-points latency-by-faster-kernel \
    latency-by-patchifier latency-by-sampler latency-vs-gpes latency-vs-points latency-vs-sectors \
    latency-vs-the-window latency-vs-the-window-with-sectors picks speedup-vs-gpes speedup-vs-sectors stalls \
    transformer-stage";

/// For `run` and `replay`.
pub fn is_explanation_file(name: &str) -> bool {
    let numbered = figure_of(name).and_then(|figure| figure.split_once('-'));
    name == "timeline.json"
        || numbered.is_some_and(|(number, figure)| is_number(number) && is_among(EXPLANATION_FIGURES, figure))
}

/// For `report`.
pub fn is_paper_file(name: &str) -> bool {
    figure_of(name).is_some_and(|figure| is_among(PAPER_FIGURES, figure))
}

pub fn is_sweep_file(sweep: &Sweep, name: &str) -> bool {
    let is_figure = |figure: &str| {
        let is_effect = |objective| sweep.axes().any(|axis| figure == effect_figure(objective, &axis.key));
        Objective::NAMES.iter().any(|&(_, up)| figure == front_figure(sweep.settings.objectives[0], up))
            || sweep.settings.objectives.iter().copied().any(is_effect)
    };
    RESULT_FILES.contains(&name) || figure_of(name).is_some_and(is_figure)
}

pub(super) fn front_figure(across: Objective, up: Objective) -> String {
    format!("pareto-{}-vs-{}", up.name(), across.name())
}

pub(super) fn effect_figure(objective: Objective, axis: &str) -> String {
    format!("{}-by-{}", objective.name(), axis.replace(|letter: char| !letter.is_ascii_alphanumeric(), "-"))
}

/// The figure that a file belongs to, without the number that a second of its kind ends in.
fn figure_of(name: &str) -> Option<&str> {
    let stem = name.strip_suffix(".svg").or(name.strip_suffix(".csv"))?;
    Some(stem.rsplit_once('-').filter(|(_, last)| is_number(last)).map_or(stem, |(figure, _)| figure))
}

fn is_number(text: &str) -> bool {
    text.parse::<u8>().is_ok()
}

fn is_among(words: &str, word: &str) -> bool {
    words.split(' ').any(|other| other == word)
}
