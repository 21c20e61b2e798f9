//! The folder that a page and its files go to.

use std::path::{Path, PathBuf};

use super::page::Page;
use crate::error::require;
use crate::{Error, Result, files};

const INDEX: &str = "index.html";
const SIGNATURE: &str = r#"<meta name="generator" content="tilesim">"#;

/// It replaces an earlier page of tilesim's and the files that the page links to, and nobody else's.
pub struct Folder(PathBuf);

impl Folder {
    /// Fails now if the page could not be written, before long work is spent on it.
    pub fn claim(path: &Path) -> Result<Self> {
        require!(!path.is_file(), "{} is a file; name a folder", path.display());
        let folder = Self(path.into());
        folder.check_free([INDEX])?;
        files::check_writable(&path.join(INDEX))?;
        Ok(folder)
    }

    /// Fails if someone else's file has one of `names`.
    pub fn check_free<'a>(&self, names: impl IntoIterator<Item = &'a str>) -> Result<()> {
        // The page is read last: another tilesim may be publishing here, and its page lands before its files.
        let taken: Vec<&str> = names.into_iter().filter(|name| self.0.join(name).exists()).collect();
        let ours = self.own_files();
        for name in taken {
            require!(
                ours.iter().any(|own| own == name),
                "{} exists and no page of tilesim's links to it; move it, or name another --out",
                self.0.join(name).display()
            );
        }
        Ok(())
    }

    /// Returns the path of the page.
    pub fn publish(&self, page: &Page) -> Result<PathBuf> {
        // The page goes first, so that it vouches for its files even if the rest is cut short.
        let mut contents = vec![(INDEX.to_string(), page.html().into_bytes().into())];
        contents.extend(page.files());
        self.check_free(contents.iter().map(|(name, _)| name.as_str()))?;
        let write = || {
            // Everything is written aside first, so that a full disk leaves the earlier page and all its files.
            let aside = tempfile::tempdir_in(&self.0)?;
            contents.iter().try_for_each(|(name, bytes)| std::fs::write(aside.path().join(name), bytes))?;
            // A figure that the new page lacks would pass for a current one.
            for stale in self.own_files().iter().filter(|&own| contents.iter().all(|(name, _)| name != own)) {
                std::fs::remove_file(self.0.join(stale)).ok();
            }
            contents.iter().try_for_each(|(name, _)| std::fs::rename(aside.path().join(name), self.0.join(name)))
        };
        write().map_err(|cause| Error::writing(&self.0, cause))?;
        Ok(self.0.join(INDEX))
    }

    fn own_files(&self) -> Vec<String> {
        let page = std::fs::read_to_string(self.0.join(INDEX)).ok().filter(|page| page.contains(SIGNATURE));
        let Some(page) = page else { return Vec::new() };
        let is_word = |part: &str| !part.is_empty() && part.chars().all(|c| c.is_ascii_alphanumeric() || c == '-');
        let links = page.split(r#"<a href=""#).filter_map(|rest| Some(rest.split_once('"')?.0));
        links.filter(|link| link.split('.').all(is_word)).chain([INDEX]).map(Into::into).collect()
    }
}
