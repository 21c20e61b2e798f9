//! A table of text, for the terminal, a page or a CSV file.

use std::fmt;

use comfy_table::{CellAlignment, presets};
use serde::Serialize;

/// The first column names the row, and the others hold figures.
#[derive(Clone, Default, Serialize)]
pub struct Table {
    pub header: Vec<String>,
    pub rows: Vec<Vec<String>>,
    /// Sentences that go below it.
    pub notes: Vec<String>,
    /// Whether its cells are sentences, which a page wraps.
    pub is_prose: bool,
    /// Whether its last column holds code, which is aligned to the left.
    pub ends_in_code: bool,
}

impl Table {
    /// Adds a column with a cell for each of `records`.
    pub fn column<R>(&mut self, name: impl Into<String>, records: &[R], cell: impl Fn(&R) -> String) -> &mut Self {
        self.header.push(name.into());
        self.rows.resize(records.len(), Vec::new());
        self.rows.iter_mut().zip(records).for_each(|(row, record)| row.push(cell(record)));
        self
    }

    pub fn csv(&self) -> Vec<u8> {
        let mut writer = csv::Writer::from_writer(Vec::new());
        for row in std::iter::once(&self.header).chain(&self.rows) {
            writer.write_record(row.iter().map(|cell| inert(cell))).expect("rows are as long as the header");
        }
        writer.into_inner().expect("memory takes any write")
    }
}

/// A spreadsheet would run a cell that starts like a formula. An apostrophe makes it text.
fn inert(cell: &str) -> String {
    let is_formula = cell.trim_start().starts_with(['=', '+', '-', '@']) && cell.parse::<f64>().is_err();
    format!("{}{cell}", if is_formula { "'" } else { "" })
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut table = comfy_table::Table::new();
        table.load_style(presets::NOTHING).set_header(&self.header).add_rows(&self.rows);
        let figures = table.column_iter_mut().take(self.header.len() - usize::from(self.ends_in_code)).skip(1);
        figures.for_each(|column| column.set_cell_alignment(CellAlignment::Right));
        write!(f, "\n{}", table.trim_fmt())?;
        if !self.notes.is_empty() {
            write!(f, "\n\n{}", self.notes.join("\n"))?;
        }
        Ok(())
    }
}
