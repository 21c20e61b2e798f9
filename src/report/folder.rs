//! The folder that a page and its figures go to.

use std::path::{Path, PathBuf};

use super::page::Page;
use crate::error::require;
use crate::{Result, files};

const INDEX: &str = "index.html";
const SIGNATURE: &str = r#"<meta name="generator" content="tilesim">"#;

/// It replaces an earlier page of tilesim's, and nobody else's files.
pub struct Folder {
    path: PathBuf,
    /// The page that tilesim wrote here before, which links to each of its figures.
    earlier_page: String,
}

impl Folder {
    /// Fails now if the page could not be written, before long work is spent on it.
    pub fn claim(path: &Path) -> Result<Self> {
        require!(!path.is_file(), "{} is a file; name a folder", path.display());
        let earlier_page = std::fs::read_to_string(path.join(INDEX)).ok().filter(|page| page.contains(SIGNATURE));
        let folder = Self { path: path.into(), earlier_page: earlier_page.unwrap_or_default() };
        folder.check_free(INDEX)?;
        files::check_writable(&path.join(INDEX))?;
        Ok(folder)
    }

    /// Returns the path of the page.
    pub fn publish(&self, page: &Page) -> Result<PathBuf> {
        // The page goes first, so that it vouches for the figures even if the rest is cut short.
        let mut contents = vec![(INDEX.to_string(), page.html().into_bytes())];
        for figure in page.figures() {
            contents.push((format!("{}.svg", figure.name), figure.svg.clone().into_bytes()));
            contents.push((format!("{}.csv", figure.name), figure.data.csv()));
        }
        contents.iter().try_for_each(|(name, _)| self.check_free(name))?;
        // A figure that the new page lacks would pass for a current one.
        for stale in self.earlier_figures().filter(|earlier| contents.iter().all(|(name, _)| name != earlier)) {
            std::fs::remove_file(self.path.join(stale)).ok();
        }
        contents.iter().try_for_each(|(name, bytes)| files::write_atomically(&self.path.join(name), bytes))?;
        Ok(self.path.join(INDEX))
    }

    fn earlier_figures(&self) -> impl Iterator<Item = &str> {
        let is_plain = |stem: &str| stem.chars().all(|c| c.is_ascii_alphanumeric() || c == '-');
        let links = self.earlier_page.split(r#"<a href=""#).filter_map(|rest| Some(rest.split_once('"')?.0));
        links.filter(move |link| link.strip_suffix(".svg").or(link.strip_suffix(".csv")).is_some_and(is_plain))
    }

    fn check_free(&self, name: &str) -> Result<()> {
        let is_ours = if name == INDEX {
            !self.earlier_page.is_empty()
        } else {
            self.earlier_figures().any(|figure| figure == name)
        };
        let path = self.path.join(name);
        require!(
            is_ours || !path.exists(),
            "{} exists and tilesim did not write it; move it, or name another --out",
            path.display()
        );
        Ok(())
    }
}
