//! A self-contained HTML page of sentences, tables and figures.

use std::borrow::Cow;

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
    pub sources: Vec<SourceListing>,
    pub figures: Vec<Figure>,
    pub tables: Vec<Table>,
    /// What draws its figures and tables again.
    pub command: Option<String>,
    /// A file's text.
    pub listing: Option<String>,
    /// The data of a table that sorts and filters, as `browser.js` reads it.
    pub browser: Option<String>,
    /// Files to write beside the page and to link to.
    pub attachments: Vec<Attachment>,
}

/// A source file, with figures beside its lines.
#[derive(Serialize)]
pub struct SourceListing {
    pub file: String,
    /// The names of the figures.
    pub header: Vec<String>,
    pub rows: Vec<SourceRow>,
}

#[derive(Serialize)]
pub struct SourceRow {
    pub number: usize,
    pub text: String,
    pub cells: Vec<String>,
    /// How strongly it is marked, from 0 to 100.
    pub heat: u8,
    /// Lines before it are left out.
    pub follows_gap: bool,
}

#[derive(Serialize)]
pub struct Attachment {
    pub name: &'static str,
    #[serde(skip)]
    pub bytes: Vec<u8>,
}

impl Section {
    pub fn new(heading: &str, text: impl Into<String>) -> Self {
        Self { heading: heading.into(), paragraphs: vec![text.into()], ..Self::default() }
    }
}

impl Page {
    pub fn html(&self) -> String {
        // The name's ending turns escaping on.
        let mut templates = Environment::new();
        templates.add_global("browser_script", concat!(include_str!("filters.js"), include_str!("browser.js")));
        templates
            .render_named_str("page.html", include_str!("page.html"), Serde(self))
            .expect("the template fits a page")
    }

    /// The names and contents of the files that it links to.
    pub fn files(&self) -> Vec<(String, Cow<'_, [u8]>)> {
        let mut files = Vec::new();
        for Section { figures, attachments, .. } in &self.sections {
            for figure in figures {
                files.push((format!("{}.svg", figure.name), figure.svg.as_bytes().into()));
                files.push((format!("{}.csv", figure.name), figure.data.csv().into()));
            }
            files.extend(attachments.iter().map(|file| (file.name.into(), file.bytes.as_slice().into())));
        }
        files
    }
}
