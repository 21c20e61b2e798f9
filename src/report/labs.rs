//! The answers to the labs' questions, read from the rows of a student's sweeps.

use super::numbers::{count, percent, rounded, times};
use crate::lab::Student;
use crate::sweep::{Measured, Objective, Status, SweepResults, SweepRow};

/// A question's number, what it asks for, and the answer.
pub type LabAnswer = (&'static str, &'static str, String);

/// The rows of one sweep, by the values of its axes.
struct LabRows<'a>(&'a [SweepRow<'a>]);

/// Those that the sweep named `sweep` answers.
pub fn answers(sweep: &str, student: &Student, results: &SweepResults) -> Vec<LabAnswer> {
    let rows = LabRows(&results.rows);
    match sweep {
        "1-sizes" => rows.sizes(student),
        "1-ways" => rows.ways(),
        "2-scaling" => rows.scaling(),
        "2-queues" => vec![("2.5", "best number of GPEs with slow queues", rows.fastest(&["100"]).cells[1].into())],
        "2-tiles" => vec![("2.6", "best number of GPEs in a tile", rows.fastest(&[]).cells[0].into())],
        "3-samplers" => rows.samplers(),
        "3-orders" => vec![
            ("3.5", "accuracy of afps:m=8, shuffled", rows.accuracy(&["afps:m=8", "shuffled"])),
            ("3.5", "accuracy of npdu:k=4, shuffled", rows.accuracy(&["npdu:k=4", "shuffled"])),
        ],
        "4-fps" => rows.chips(),
        _ => vec![("4.5", "fastest chip for pruned-fps within the budget", chip(rows.fastest(&[])))],
    }
}

impl LabRows<'_> {
    fn sizes(&self, student: &Student) -> Vec<LabAnswer> {
        let compulsory = self.misses(&["128KiB"]);
        let knee = self.0.iter().find(|row| self.misses(&row.cells) == compulsory).unwrap_or(&self.0[0]);
        vec![
            ("1.1", "working set in bytes", count(16 * student.points)),
            ("1.2", "compulsory misses", count(compulsory)),
            ("1.3", "smallest L1 with no other misses", knee.cells[0].into()),
            ("1.4", "misses with 16KiB", count(self.misses(&["16KiB"]))),
            (
                "1.4",
                "cycles with 16KiB over those with 128KiB",
                times(self.cycles(&["16KiB"]) / self.cycles(&["128KiB"])),
            ),
        ]
    }

    fn ways(&self) -> Vec<LabAnswer> {
        let conflicts = |points| (self.misses(&[points, "4"]) - self.misses(&[points, "64"])).to_string();
        vec![
            ("1.5", "misses with 2,048 points and 64 ways", count(self.misses(&["2048", "64"]))),
            ("1.6", "conflict misses with 2,048 points and 4 ways", conflicts("2048")),
            ("1.7", "conflict misses with 2,000 points and 4 ways", conflicts("2000")),
        ]
    }

    fn scaling(&self) -> Vec<LabAnswer> {
        let speedup = |sampler, gpes| times(self.cycles(&[sampler, "1"]) / self.cycles(&[sampler, gpes]));
        vec![
            ("2.1", "speedup of fps on 16 GPEs over 1", speedup("fps", "16")),
            ("2.1", "speedup of fps on 64 GPEs over 1", speedup("fps", "64")),
            ("2.2", "share of waiting for fps on 64 GPEs", percent(self.at(&["fps", "64"]).cost.waiting)),
            ("2.3", "speedup of npdu:k=64 on 64 GPEs over 1", speedup("npdu:k=64", "64")),
            ("2.4", "speedup of afps:m=64 on 64 GPEs over 1", speedup("afps:m=64", "64")),
        ]
    }

    fn samplers(&self) -> Vec<LabAnswer> {
        let sampling = |sampler| self.at(&[sampler]).cost.sampling_cycles;
        let blind = &self.at(&["npdu:k=4"]).cost;
        vec![
            ("3.1", "speedup of afps:m=8 over fps, sampling alone", times(sampling("fps") / sampling("afps:m=8"))),
            ("3.1", "the same with grouping", times(self.cycles(&["fps"]) / self.cycles(&["afps:m=8"]))),
            ("3.2", "points that npdu:k=4 leaves untouched", count(blind.untouched)),
            ("3.2", "its remedy", blind.remedy.clone().unwrap_or_default()),
            ("3.3", "accuracy of fps", self.accuracy(&["fps"])),
            ("3.3", "accuracy of afps:m=8", self.accuracy(&["afps:m=8"])),
            ("3.3", "accuracy of npdu:k=4", self.accuracy(&["npdu:k=4"])),
            ("3.4", "accuracy of npdu-afps", self.accuracy(&["npdu-afps:m=32,k=16"])),
            ("3.4", "accuracy of stride", self.accuracy(&["stride"])),
            (
                "3.6",
                "speedup of pruned-fps over fps, with grouping",
                times(self.cycles(&["fps"]) / self.cycles(&["pruned-fps"])),
            ),
        ]
    }

    fn chips(&self) -> Vec<LabAnswer> {
        let fastest_of_all = least(self.0.iter(), Objective::Latency);
        vec![
            ("4.1", "chips within the budget", count(self.allowed(&[]).count())),
            ("4.2", "fastest chip within the budget", chip(self.fastest(&[]))),
            ("4.3", "fastest chip of any size", chip(fastest_of_all)),
            ("4.4", "chip with the least energy within the budget", chip(least(self.allowed(&[]), Objective::Energy))),
        ]
    }

    fn at(&self, cells: &[&str]) -> &Measured<'_> {
        let row = self.0.iter().find(|row| row.cells == cells);
        row.and_then(|row| row.measured.as_ref()).expect("every point of a lab can exist")
    }

    fn cycles(&self, cells: &[&str]) -> f64 {
        self.at(cells).cost.cycles
    }

    fn misses(&self, cells: &[&str]) -> i64 {
        self.at(cells).cost.l1_misses as i64
    }

    fn accuracy(&self, cells: &[&str]) -> String {
        self.at(cells).accuracy.as_ref().map_or("-".into(), |(accuracy, _)| format!("{:.3}", accuracy.mean))
    }

    /// The rows that start with `cells` and meet the constraints.
    fn allowed(&self, cells: &[&str]) -> impl Iterator<Item = &SweepRow<'_>> {
        self.0.iter().filter(move |row| row.cells.starts_with(cells) && row.status == Status::Ok)
    }

    fn fastest(&self, cells: &[&str]) -> &SweepRow<'_> {
        least(self.allowed(cells), Objective::Latency)
    }
}

fn least<'a>(rows: impl Iterator<Item = &'a SweepRow<'a>>, objective: Objective) -> &'a SweepRow<'a> {
    rows.min_by(|a, b| a.penalty(objective).total_cmp(&b.penalty(objective))).expect("a lab's budget leaves some chips")
}

fn chip(row: &SweepRow) -> String {
    let cycles = row.measured.as_ref().map_or(0, |measured| measured.cost.worst_cycles);
    let ([tiles, gpes, bank], area) = ([0, 1, 2].map(|axis| row.cells[axis]), rounded(row.penalty(Objective::Area)));
    format!("{tiles} x {gpes} GPEs with {bank} banks: {} cycles, {area} mm2", count(cycles))
}
