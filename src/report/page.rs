//! A self-contained HTML page of sentences, tables and figures.

use minijinja::{Environment, value::Serde};
use serde::Serialize;

use super::plot::Figure;
use super::table::Table;

#[derive(Default, Serialize)]
pub struct Page {
    pub title: String,
    pub sections: Vec<Section>,
    /// The machine's keys, as TOML.
    pub machine: String,
}

/// Its parts appear in the order of its fields.
#[derive(Default, Serialize)]
pub struct Section {
    pub heading: String,
    pub paragraphs: Vec<String>,
    pub points: Vec<String>,
    pub figures: Vec<Figure>,
    pub tables: Vec<Table>,
}

impl Section {
    pub fn new(heading: &str, text: impl Into<String>) -> Self {
        Self { heading: heading.into(), paragraphs: vec![text.into()], ..Self::default() }
    }
}

impl Page {
    pub fn html(&self) -> String {
        // The name's ending turns escaping on.
        Environment::new()
            .render_named_str("page.html", include_str!("page.html"), Serde(self))
            .expect("the template fits a page")
    }

    pub fn figures(&self) -> impl Iterator<Item = &Figure> {
        self.sections.iter().flat_map(|section| &section.figures)
    }
}
