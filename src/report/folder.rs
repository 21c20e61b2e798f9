//! The folder that a page and its files go to.

use std::path::{Path, PathBuf};

use super::page::Page;
use crate::error::require;
use crate::{Error, Result, files};

const INDEX: &str = "index.html";
/// Lists the files that tilesim wrote, a name on each line below the heading.
const LIST: &str = ".tilesim";
const LIST_HEADING: &str = "Files that tilesim wrote here and may replace, version 1";

/// It replaces the files of an earlier page of tilesim's, and nobody else's.
pub struct Folder(PathBuf);

impl Folder {
    /// Fails now if the page could not be written, before long work is spent on it.
    pub fn claim(path: &Path) -> Result<Self> {
        require!(!path.is_file(), "{} is a file; name a folder", path.display());
        let folder = Self(path.into());
        folder.check_free([LIST, INDEX])?;
        files::check_writable(&path.join(INDEX))?;
        Ok(folder)
    }

    /// Fails if someone else's file has one of `names`.
    pub fn check_free<'a>(&self, names: impl IntoIterator<Item = &'a str>) -> Result<()> {
        // The list is read last: another tilesim may be publishing here, and its list lands before its files.
        let taken: Vec<&str> = names.into_iter().filter(|name| self.0.join(name).exists()).collect();
        let ours = self.own_files();
        for name in taken {
            require!(
                ours.iter().any(|own| own == name),
                "{} exists and tilesim did not write it; move it, or name another --out",
                self.0.join(name).display()
            );
        }
        Ok(())
    }

    /// Returns the path of the page.
    pub fn publish(&self, page: &Page) -> Result<PathBuf> {
        let mut contents = page.files();
        contents.push((INDEX.into(), page.html().into_bytes().into()));
        // The list goes first, so that it vouches for the files even if the rest is cut short.
        let list: String = contents.iter().map(|(name, _)| format!("{name}\n")).collect();
        contents.insert(0, (LIST.into(), format!("{LIST_HEADING}\n{list}").into_bytes().into()));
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
        let list = std::fs::read_to_string(self.0.join(LIST)).unwrap_or_default();
        let Some(names) = list.strip_prefix(LIST_HEADING) else { return Vec::new() };
        let is_in_this_folder = |name: &&str| Path::new(name).file_name().is_some_and(|last| last == *name);
        names.lines().filter(is_in_this_folder).chain([LIST]).map(Into::into).collect()
    }
}
