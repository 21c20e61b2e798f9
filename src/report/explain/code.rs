//! The costs of functions and source lines, and the annotated source.

use std::cmp::Reverse;

use super::{MOST_ROWS_LISTED, Subject, cause_name, shortened};
use crate::report::numbers::{count, counted, percent};
use crate::report::page::{SourceListing, SourceRow};
use crate::report::table::Table;
use crate::study::parts::Cause;
use crate::study::{CodeCost, CodeCosts, LineCost, SourceFile};

/// Lines that are shown on either side of one that has run.
const CONTEXT: usize = 6;

/// Where the built-in kernels' source is in tilesim's. Users do not have it at hand.
const BUILT_IN_SOURCE: &str = "./kernels/src/";

/// `gemm.c:12`
pub fn place_of(line: &LineCost) -> String {
    format!("{}:{}", file_name(&line.file), line.line)
}

fn file_name(path: &str) -> &str {
    path.strip_prefix(BUILT_IN_SOURCE).or(path.rsplit(['/', '\\']).next()).unwrap_or(path)
}

/// The columns that every table of code has. Causes that never come up are left out.
fn add_costs<R>(table: &mut Table, rows: &[R], total: &CodeCost, cost: impl Fn(&R) -> Option<CodeCost>) {
    let mut column = |name: &str, cell: &dyn Fn(CodeCost) -> String| {
        table.column(name, rows, |row| cost(row).map(cell).unwrap_or_default());
    };
    column("cycles", &|cost| count(cost.cycles));
    column("share", &|cost| percent(cost.cycles as f64 / total.cycles.max(1) as f64));
    column("instructions", &|cost| count(cost.instructions));
    for (cause, _) in Cause::ALL.into_iter().filter(|&(cause, _)| 1000 * total.stalls[cause] > total.cycles) {
        column(&cause_name(cause), &|cost| percent(cost.stalls[cause] as f64 / cost.cycles.max(1) as f64));
    }
    column("L1 misses", &|cost| count(cost.l1.misses()));
    if total.l1.coherence() > 0 {
        column("true sharing", &|cost| count(cost.l1.true_sharing));
        column("false sharing", &|cost| count(cost.l1.false_sharing));
    }
    column("L2 misses", &|cost| count(cost.l2.misses()));
}

impl Subject<'_> {
    /// The costliest functions and lines.
    pub fn code_tables(&self) -> Vec<Table> {
        let Some(code) = self.cost.code.as_ref().filter(|code| !code.functions.is_empty()) else { return Vec::new() };
        let mut functions = function_table(code);
        if code.lines.is_empty() {
            functions.notes.push(
                "The program has no debug information for the code that ran, so no source lines are known. \
                 Compile it with -g, as `tilesim cc` does, and do not strip it."
                    .into(),
            );
            return vec![functions];
        }
        vec![functions, line_table(code)]
    }

    /// Each source file that could be read, the costliest first.
    pub fn listings(&self) -> Vec<SourceListing> {
        let Some(code) = &self.cost.code else { return Vec::new() };
        let mut files: Vec<_> = code.lines.chunk_by(|a, b| a.file == b.file).collect();
        files.retain(|lines| lines[0].text.is_some());
        files.sort_by_key(|lines| Reverse(lines.iter().map(|line| line.cost.cycles).sum::<u64>()));
        files.into_iter().map(|lines| listing(code, lines)).collect()
    }
}

fn function_table(code: &CodeCosts) -> Table {
    let (shown, others) = code.functions.split_at(MOST_ROWS_LISTED.min(code.functions.len()));
    let mut rows: Vec<_> = shown.iter().map(|function| (shortened(&function.name), function.cost)).collect();
    if !others.is_empty() {
        rows.push((counted(others.len(), "other"), others.iter().map(|function| function.cost).sum()));
    }
    rows.push(("all".into(), code.total()));
    let mut table = Table::default();
    table.column("function", &rows, |row| row.0.clone());
    add_costs(&mut table, &rows, &code.total(), |row| Some(row.1));
    table.notes.push(
        "Cycles are summed over all cores, without idle ones, and a cause is a share of its row's cycles. \
         What a function calls has rows of its own."
            .into(),
    );
    table
}

fn line_table(code: &CodeCosts) -> Table {
    let (mut rows, mut table, total) = (code.lines.iter().collect::<Vec<_>>(), Table::default(), code.total());
    rows.sort_by_key(|line| Reverse(line.cost.cycles));
    rows.truncate(MOST_ROWS_LISTED);
    table.column("line", &rows, |line| place_of(line));
    add_costs(&mut table, &rows, &total, |line| Some(line.cost));
    if rows.iter().any(|line| line.text.is_some()) {
        table.column("source", &rows, |line| shortened(line.text.as_deref().unwrap_or_default().trim()));
        table.ends_in_code = true;
    }

    let elsewhere = total.cycles - code.lines.iter().map(|line| line.cost.cycles).sum::<u64>();
    if 100 * elsewhere > total.cycles {
        let share = percent(elsewhere as f64 / total.cycles as f64);
        table.notes.push(format!("{share} of the cycles are in libraries, or in other code that has no line."));
    }
    let files = |test: fn(&SourceFile) -> bool| {
        let is_listed = |file: &&String| rows.iter().any(|line| line.file == **file) && test(&code.sources[*file]);
        code.sources.keys().filter(is_listed).cloned().collect::<Vec<_>>().join(", ")
    };
    let (unread, newer) = (files(|source| source.lines.is_empty()), files(|source| source.is_newer));
    if !unread.is_empty() && !unread.starts_with(BUILT_IN_SOURCE) {
        table.notes.push(format!(
            "No source is shown for {unread}. It is read only from beside a program, and from the folders that it can reach."
        ));
    }
    if !newer.is_empty() {
        table.notes.push(format!("The program is older than {newer}, so the text may not be that of its lines."));
    }
    table
}

/// `lines` are those of one file that have run.
fn listing(code: &CodeCosts, lines: &[LineCost]) -> SourceListing {
    let (text, mut table) = (&code.sources[&lines[0].file].lines, Table::default());
    let mut numbers: Vec<usize> = Vec::new();
    for line in lines.iter().map(|line| line.line as usize) {
        let first = line.saturating_sub(CONTEXT).max(numbers.last().unwrap_or(&0) + 1);
        numbers.extend(first..=(line + CONTEXT).min(text.len()));
    }
    let cost_of =
        |&number: &usize| Some(lines[lines.binary_search_by_key(&number, |line| line.line as usize).ok()?].cost);
    add_costs(&mut table, &numbers, &code.total(), cost_of);

    let most = code.lines.iter().map(|line| line.cost.cycles).fold(1, u64::max);
    let rows = numbers.iter().zip(table.rows).enumerate().map(|(row, (&number, cells))| SourceRow {
        number,
        text: text[number - 1].clone(),
        cells,
        heat: cost_of(&number).map_or(0, |cost| (100.0 * cost.cycles as f64 / most as f64).round() as u8),
        follows_gap: row > 0 && numbers[row - 1] + 1 < number,
    });
    SourceListing { file: file_name(&lines[0].file).into(), header: table.header, rows: rows.collect() }
}
