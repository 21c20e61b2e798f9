//! Why a run came out as it did, for the terminal and as a page.

mod chrome;
mod figures;
mod findings;
mod sharing;
mod tables;

use super::numbers::count;
use super::page::{Attachment, Page, Section};
use super::plot::Caption;
use super::table::Table;
use crate::study::Measurement;
use crate::study::parts::{ArrayCounts, ArrayRecord, Cause, Observations};

const MOST_CORES_LISTED: usize = 24;

/// A job that was timed with the observers on.
pub struct Subject<'a> {
    name: &'a str,
    cost: &'a Measurement,
    seen: &'a Observations,
}

/// What the subjects of a page have in common.
pub struct Setting {
    /// The cloud or the traces, and their order.
    pub input: String,
    pub order: String,
    pub machine: String,
    pub sentence: String,
    pub summary: Table,
}

fn cause_name(cause: Cause) -> String {
    Cause::ALL[cause as usize].1.replace('_', " ").replace("l1", "L1").replace("l2", "L2").replace("mshr", "MSHR")
}

impl<'a> Subject<'a> {
    /// There is none where the observers were off.
    pub fn new(name: &'a str, cost: &'a Measurement) -> Option<Self> {
        Some(Self { name, cost, seen: cost.explanation.as_ref()? })
    }

    /// For the terminal.
    pub fn text(&self) -> String {
        let stalls = [
            tables::stalls("cycles by phase", &self.stalls_by_phase()),
            tables::stalls("cycles by core", &self.stalls_by_core(MOST_CORES_LISTED)),
        ];
        let tables = stalls.into_iter().chain(self.array_tables()).chain([self.bank_loads(), self.miss_ratio_table()]);
        let tables: Vec<_> = tables.chain(self.estimates()).map(|table| table.to_string()).collect();
        format!("\n== {} ==\n\n- {}\n{}", self.name, self.findings().join("\n- "), tables.join("\n"))
    }

    fn section(&self, number: usize, setting: &Setting) -> Section {
        let caption = |name: &str, title: &str| Caption {
            name: format!("{number}-{name}"),
            title: title.into(),
            cloud: setting.input.clone(),
            order: setting.order.clone(),
            setting: format!("{} on {} GPEs of {}", self.name, count(self.cost.gpes), setting.machine),
        };
        Section {
            heading: self.name.into(),
            points: self.findings(),
            figures: self.figures(caption),
            tables: self.array_tables().into_iter().chain([self.miss_ratio_table()]).chain(self.estimates()).collect(),
            ..Section::default()
        }
    }

    fn array_tables(&self) -> Vec<Table> {
        [self.arrays("L1", |array| array.l1), self.arrays("L2", |array| array.l2)]
            .into_iter()
            .chain(self.sharing_tables())
            .collect()
    }

    /// Over all arrays.
    fn totals(&self, counts: fn(&ArrayRecord) -> ArrayCounts) -> ArrayCounts {
        self.seen.arrays.iter().map(counts).fold(ArrayCounts::default(), |mut sum, counts| {
            sum += counts;
            sum
        })
    }

    fn is_curve_exact(&self) -> bool {
        self.cost.gpes == 1 && self.cost.machine.l1.banks_per_cache() == 1 && !self.seen.l1.was_emptied
    }
}

/// There is at least one subject.
pub fn explanation_page(subjects: &[Subject], setting: &Setting) -> Page {
    let mut summary = Section::new("Summary", setting.sentence.clone());
    summary.tables.push(setting.summary.clone());
    summary.paragraphs.push(
        "timeline.json holds every core's timeline in the Chrome trace format, and opens in Perfetto. A slice there is named \
         after its main cause, and its details give the cycles of each. The plots show an even choice of the cores where there are many."
            .into(),
    );
    summary.attachments.push(Attachment { name: "timeline.json", bytes: chrome::trace(subjects) });
    let sections = (1..).zip(subjects).map(|(number, subject)| subject.section(number, setting));
    Page {
        title: format!("{} on {}, explained", setting.input, setting.machine),
        sections: [summary].into_iter().chain(sections).collect(),
        machine: toml::to_string(&subjects[0].cost.machine).expect("a machine is a table"),
    }
}
