//! Each claim of the papers beside our figure. A verdict is computed from the runs, never written down.

mod accuracy;
mod speed;
mod speed_reasons;

use super::text;
use crate::paper::{Experiment, Finding, PaperResults};
use crate::report::page::Section;
use crate::report::table::Table;

/// Two figures agree if neither is more than this many times the other.
const TOLERANCE: f64 = 1.25;

/// Our figure, or nothing where this cloud, machine or build cannot test a claim.
type Ours = Option<(String, Verdict)>;

struct Claim {
    /// Where the paper makes it.
    place: &'static str,
    subject: &'static str,
    paper: &'static str,
    ours: Ours,
    /// What accounts for a difference, where the runs support it.
    why: Option<String>,
}

/// `reason`, if the runs that could support it exist and do.
fn given(is_supported: Option<bool>, reason: &str) -> Option<String> {
    is_supported?.then(|| reason.into())
}

#[derive(Clone, Copy, PartialEq)]
enum Verdict {
    Agrees,
    Differs,
    /// The difference that would decide it is within the noise.
    Unclear,
}

impl Verdict {
    fn of(holds: bool) -> Self {
        if holds { Self::Agrees } else { Self::Differs }
    }

    fn near(ours: f64, paper: f64) -> Self {
        Self::of((ours / paper).max(paper / ours) <= TOLERANCE)
    }
}

fn all(results: &PaperResults, findings: &[Finding]) -> Vec<Claim> {
    speed::claims(findings).into_iter().chain(accuracy::claims(findings, &results.order)).collect()
}

pub fn section(results: &PaperResults, findings: &[Finding]) -> Section {
    let (claims, mut table) = (all(results, findings), Table { is_prose: true, ..Table::default() });
    table.column("where", &claims, |claim| claim.place.into());
    table.column("claim", &claims, |claim| claim.subject.into());
    table.column("paper", &claims, |claim| claim.paper.into());
    table.column("here", &claims, |claim| claim.ours.as_ref().map_or("-".into(), |(figure, _)| figure.clone()));
    table.column("verdict", &claims, |claim| match claim.ours {
        Some((_, Verdict::Agrees)) => "Agrees.".into(),
        Some((_, Verdict::Differs)) => {
            format!("Differs. {}", claim.why.as_deref().unwrap_or("These runs do not show why."))
        }
        Some((_, Verdict::Unclear)) => "Within the noise.".into(),
        None => "Not tested with this cloud, machine or build.".into(),
    });
    table.notes.extend(accuracy::notes(findings));
    table
        .notes
        .push("The paper's share of FPS in inference time was measured on a GPU, which tilesim does not model.".into());
    let lead = format!(
        "Times are for 512 samples of 2,048 points on 16 GPEs unless the claim says otherwise. The paper gives neither its \
         kernels nor all of its sizes, so expect its trends rather than its digits. Two figures agree if neither is more \
         than {TOLERANCE} times the other. The sections below give the quality behind each speedup."
    );
    Section { tables: vec![table], ..text(lead) }
}

/// How many claims have each verdict.
pub fn tally(results: &PaperResults) -> Option<String> {
    let claims = all(results, results.findings(Experiment::Claims));
    let verdicts: Vec<Verdict> = claims.iter().filter_map(|claim| Some(claim.ours.as_ref()?.1)).collect();
    let [agree, differ, unclear] = [Verdict::Agrees, Verdict::Differs, Verdict::Unclear]
        .map(|wanted| verdicts.iter().filter(|&&verdict| verdict == wanted).count());
    (!verdicts.is_empty()).then(|| {
        format!(
            "The papers' claims: {} tested, {agree} in agreement, {differ} different, {unclear} within the noise.",
            verdicts.len()
        )
    })
}
