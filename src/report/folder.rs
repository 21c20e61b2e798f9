//! The folder that a page and its files go to.

use std::path::{Path, PathBuf};
use std::{fmt, fs, io};

use super::page::Page;
use crate::error::{mistake, require};
use crate::files::{self, Manifest, Ownership, Staged};
use crate::{Error, Result};

const INDEX: &str = "index.html";

/// It replaces only the files that the same command wrote, and that nobody has changed since.
pub struct Folder {
    path: PathBuf,
    command: &'static str,
}

/// Where a page was written. It prints as the page's path, and that of any backup.
pub struct Published {
    index: PathBuf,
    backup: Option<PathBuf>,
}

impl Folder {
    /// Fails now if the page could not be written, before long work is spent on it.
    ///
    /// `may_write` tells the names that the page's files can have, and `inputs` are the files that `command` reads.
    pub fn claim(
        path: &Path,
        command: &'static str,
        may_write: impl Fn(&str) -> bool,
        inputs: &[&PathBuf],
    ) -> Result<Self> {
        require!(path.is_dir() || !path.exists(), "{} is a file; name a folder", path.display());
        let folder = Self { path: path.into(), command };
        // The manifest is read last: another tilesim may be publishing here, and it lists a file before it writes it.
        let present = path.read_dir().into_iter().flatten().flatten();
        let mut present: Vec<String> = present.filter_map(|entry| entry.file_name().into_string().ok()).collect();
        present.sort();
        let manifest = Manifest::read(path)?;
        for name in &present {
            let is_wanted = name == INDEX || may_write(name);
            if is_wanted || folder.is_own(&manifest, name) {
                files::check_apart(inputs, &path.join(name))?;
                folder.check_replaceable(&manifest, name)?;
                files::check_writable(&path.join(name))?;
            }
        }
        files::check_writable(&path.join(INDEX))?;
        Ok(folder)
    }

    pub fn publish(&self, page: &Page) -> Result<Published> {
        let mut contents = page.files();
        contents.push((INDEX.into(), page.html().into_bytes().into()));
        let manifest = Manifest::edit(&self.path)?;
        contents.iter().try_for_each(|(name, _)| self.check_replaceable(&manifest, name))?;
        let write = || {
            // Everything is written aside first, so that a full disk leaves the earlier page and all its files.
            let staged = contents.iter().map(|(name, bytes)| Staged::new(&self.path.join(name), &**bytes));
            let staged: Vec<Staged> = staged.collect::<io::Result<_>>()?;
            let backup = self.back_up_unverified(&manifest)?;
            // A figure that the new page lacks would pass for a current one.
            for name in manifest.names().filter(|&name| contents.iter().all(|(new, _)| new != name)) {
                if self.is_own(&manifest, name) {
                    fs::remove_file(self.path.join(name))?;
                }
            }
            manifest.record(self.command, &contents, || staged.into_iter().try_for_each(Staged::commit))?;
            Ok(Published { index: self.path.join(INDEX), backup })
        };
        write().map_err(|cause| Error::writing(&self.path, cause))
    }

    fn is_own(&self, manifest: &Manifest, name: &str) -> bool {
        matches!(manifest.ownership(name, self.command), Ownership::Unchanged | Ownership::Unverified)
    }

    fn check_replaceable(&self, manifest: &Manifest, name: &str) -> Result<()> {
        let path = self.path.join(name);
        let objection = match manifest.ownership(name, self.command) {
            Ownership::Edited => "has been changed since tilesim wrote it".into(),
            Ownership::Of(other) => format!("is from `tilesim {other}`, and `{}` does not replace it", self.command),
            Ownership::Foreign if path.exists() => "exists and tilesim did not write it".into(),
            _ => return Ok(()),
        };
        Err(mistake!("{} {objection}; move it, or name another --out", path.display()))
    }

    /// Copies the files that may hold a user's edits to a new folder, and returns that.
    fn back_up_unverified(&self, manifest: &Manifest) -> io::Result<Option<PathBuf>> {
        let is_unverified = |name: &&str| manifest.ownership(name, self.command) == Ownership::Unverified;
        let names: Vec<&str> = manifest.names().filter(is_unverified).collect();
        if names.is_empty() {
            return Ok(None);
        }
        let backup = tempfile::Builder::new().prefix("before-upgrade-").tempdir_in(&self.path)?;
        for name in names {
            let (old, copy) = (fs::File::open(self.path.join(name))?, backup.path().join(name));
            Staged::new(&copy, &old)?.commit()?;
            fs::set_permissions(copy, old.metadata()?.permissions())?;
        }
        Ok(Some(self.path.join(backup.keep().file_name().unwrap_or_default())))
    }
}

impl fmt::Display for Published {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}", self.index.display())?;
        let Some(backup) = &self.backup else { return Ok(()) };
        write!(f, "\nThe files from tilesim 0.1.0 are kept in {}, in case you had edited them.", backup.display())
    }
}
