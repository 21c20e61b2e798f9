//! Why a run came out as it did, for the terminal and as a page.

mod chrome;
mod code;
mod figures;
mod findings;
mod sharing;
mod tables;
mod what_if;

use super::numbers::count;
use super::page::{Attachment, Page, Section};
use super::plot::Caption;
use super::table::Table;
use crate::study::Measurement;
use crate::study::parts::{ArrayCounts, ArrayRecord, Cause, Observations};

const MOST_CORES_LISTED: usize = 24;
/// Functions, lines or arrays in a table. The JSON has all.
const MOST_ROWS_LISTED: usize = 12;
/// In letters. Those of C++ can run to thousands.
const LONGEST_NAME: usize = 64;

/// A job that was timed with the observers on.
pub struct Subject<'a> {
    name: &'a str,
    cost: &'a Measurement,
    seen: &'a Observations,
    /// The GPEs and then the LCPs that ran anything, or the first GPE if none did.
    cores: Vec<usize>,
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

fn shortened(name: &str) -> String {
    name.char_indices().nth(LONGEST_NAME).map_or(name.into(), |(end, _)| format!("{}…", &name[..end]))
}

impl<'a> Subject<'a> {
    /// There is none where the observers were off.
    pub fn new(name: &'a str, cost: &'a Measurement) -> Option<Self> {
        let stalls = &cost.total.core_stalls;
        let has_run = |&core: &usize| stalls[core][Cause::Compute] + stalls[core][Cause::L1] > 0;
        let mut cores: Vec<_> = (0..stalls.len()).filter(has_run).collect();
        if cores.first().is_none_or(|&first| first >= cost.gpes) {
            cores.insert(0, 0);
        }
        Some(Self { name, cost, seen: cost.explanation.as_ref()?, cores })
    }

    /// The GPEs and the LCPs that ran anything.
    fn gpes_and_lcps(&self) -> (&[usize], &[usize]) {
        self.cores.split_at(self.cores.partition_point(|&core| core < self.cost.gpes))
    }

    fn gpes(&self) -> &[usize] {
        self.gpes_and_lcps().0
    }

    /// The loads of the banks of those L1s that were used.
    fn l1_bank_loads(&self) -> &[u64] {
        let (loads, banks) = (&self.seen.l1.bank_loads, self.cost.machine.l1.banks_per_cache());
        let last = loads.iter().rposition(|&load| load > 0).unwrap_or(0);
        &loads[..(last + 1).next_multiple_of(banks).min(loads.len())]
    }

    /// For the terminal: its reasons if they are wanted, and what its reruns have shown if it had any.
    pub fn text(&self, with_reasons: bool) -> Option<String> {
        with_reasons.then(|| self.reasons()).into_iter().chain(self.what_if_text()).reduce(|a, b| format!("{a}\n{b}"))
    }

    fn reasons(&self) -> String {
        let stalls = [
            tables::stalls("cycles by phase", &self.stalls_by_phase()),
            tables::stalls("cycles by core", &self.stalls_by_core(MOST_CORES_LISTED)),
        ];
        let tables = self.code_tables().into_iter().chain(self.array_tables());
        let tables = tables.chain(stalls).chain([self.bank_loads(), self.miss_ratio_table()]);
        let tables: Vec<_> = tables.chain(self.estimates()).map(|table| table.to_string()).collect();
        format!("\n== {} ==\n\n- {}\n{}", self.name, self.findings().join("\n- "), tables.join("\n"))
    }

    fn sections(&self, number: usize, setting: &Setting) -> Vec<Section> {
        let caption = |name: &str, title: &str| Caption {
            name: format!("{number}-{name}"),
            title: title.into(),
            cloud: setting.input.clone(),
            order: setting.order.clone(),
            setting: format!("{} on {} GPEs of {}", self.name, count(self.gpes().len()), setting.machine),
        };
        let code_and_data = Section {
            heading: format!("{}: code and data", self.name),
            points: self.findings(),
            tables: self.code_tables().into_iter().chain(self.array_tables()).collect(),
            sources: self.listings(),
            ..Section::default()
        };
        let machine = Section {
            heading: format!("{}: cores and caches", self.name),
            figures: self.figures(caption),
            tables: [self.miss_ratio_table()].into_iter().chain(self.estimates()).collect(),
            ..Section::default()
        };
        let what_if = self.what_if_section(caption("what-if", "Speedup after each change"));
        what_if.into_iter().chain([code_and_data, machine]).collect()
    }

    fn array_tables(&self) -> Vec<Table> {
        let levels = [self.arrays("L1", |array| array.l1), self.arrays("L2", |array| array.l2)];
        levels.into_iter().chain(self.sharing_tables()).collect()
    }

    /// Over all arrays.
    fn totals(&self, counts: fn(&ArrayRecord) -> ArrayCounts) -> ArrayCounts {
        self.seen.arrays.iter().map(counts).fold(ArrayCounts::default(), |mut sum, counts| {
            sum += counts;
            sum
        })
    }

    fn is_curve_exact(&self) -> bool {
        self.gpes().len() == 1 && self.cost.machine.l1.banks_per_cache() == 1 && !self.seen.l1.was_emptied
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
    let sections = (1..).zip(subjects).flat_map(|(number, subject)| subject.sections(number, setting));
    Page {
        title: format!("{} on {}, explained", setting.input, setting.machine),
        sections: [summary].into_iter().chain(sections).collect(),
        machine: toml::to_string(&subjects[0].cost.machine).expect("a machine is a table"),
    }
}
