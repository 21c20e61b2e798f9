//! `DIR/.tilesim`: the files that tilesim wrote in a folder, each with its command and a hash of its contents.

use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};

use twox_hash::XxHash64;

use crate::error::mistake;
use crate::{Error, Result};

const NAME: &str = ".tilesim";
const HEADING: &str = "Files that tilesim wrote here and may replace, version ";

/// While it exists, no other tilesim changes the folder's list.
pub(crate) struct Manifest {
    folder: PathBuf,
    /// Holds the lock.
    file: Option<File>,
    entries: Vec<ManifestEntry>,
}

struct ManifestEntry {
    /// Version 1 kept none.
    hash: Option<u64>,
    command: String,
    name: String,
}

/// What a command may do with a file that exists.
#[derive(PartialEq)]
pub(crate) enum Ownership {
    /// The command wrote it, and it is as it was.
    Unchanged,
    /// The command wrote it under version 1, so it may or may not have been edited.
    Unverified,
    Edited,
    /// This other command wrote it.
    Of(String),
    Foreign,
}

impl Manifest {
    /// Empty for a folder without one.
    pub fn read(folder: &Path) -> Result<Self> {
        let path = folder.join(NAME);
        if !path.exists() {
            return Ok(Self { folder: folder.into(), file: None, entries: Vec::new() });
        }
        Self::load(folder, File::open(&path).map_err(|cause| Error::reading(&path, cause))?, File::lock_shared)
    }

    /// For a process that is about to write in `folder`.
    pub fn edit(folder: &Path) -> Result<Self> {
        let path = folder.join(NAME);
        let file = File::options().read(true).write(true).create(true).truncate(false).open(&path);
        Self::load(folder, file.map_err(|cause| Error::writing(&path, cause))?, File::lock)
    }

    fn load(folder: &Path, mut file: File, lock: fn(&File) -> io::Result<()>) -> Result<Self> {
        // Some cluster file systems have no locks. A race there can cause a needless refusal, but loses nothing.
        lock(&file).ok();
        let (path, mut text) = (folder.join(NAME), String::new());
        file.read_to_string(&mut text).map_err(|cause| Error::reading(&path, cause))?;
        let mut lines = text.lines();
        let mut entries = match lines.next().map(|heading| heading.strip_prefix(HEADING)) {
            None => Vec::new(),
            Some(Some("1")) => ManifestEntry::of_version_1(&lines.collect::<Vec<_>>()),
            Some(Some("2")) => lines.filter_map(ManifestEntry::parse).collect(),
            _ => return Err(mistake!("{} is no list that this tilesim can read; move it away", path.display())),
        };
        entries
            .retain(|ManifestEntry { name, .. }| Path::new(name).file_name().is_some_and(|last| last == name.as_str()));
        Ok(Self { folder: folder.into(), file: Some(file), entries })
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.entries.iter().map(|entry| entry.name.as_str())
    }

    pub fn ownership(&self, name: &str, command: &str) -> Ownership {
        let path = self.folder.join(name);
        let listed = self.entries.iter().filter(|entry| entry.name == name && path.is_file());
        let (own, others): (Vec<_>, Vec<_>) =
            listed.partition(|entry| entry.command.split('|').any(|writer| writer == command));
        if own.is_empty() {
            return others.first().map_or(Ownership::Foreign, |entry| Ownership::Of(entry.command.clone()));
        }
        let now = std::fs::read(path).ok().map(|bytes| hash(&bytes));
        if now.is_some() && own.iter().any(|entry| entry.hash == now) {
            Ownership::Unchanged
        } else if own.iter().any(|entry| entry.hash.is_none()) {
            Ownership::Unverified
        } else {
            Ownership::Edited
        }
    }

    /// Lists `files` while `write` puts them in place. Until it is done both the old and the new contents are listed,
    /// so that a run which is cut short leaves no file that looks edited.
    pub fn record(
        mut self,
        command: &str,
        files: &[(String, impl AsRef<[u8]>)],
        write: impl FnOnce() -> io::Result<()>,
    ) -> io::Result<()> {
        self.entries.retain(|entry| self.folder.join(&entry.name).exists());
        let old = self.entries.len();
        self.entries.extend(files.iter().map(|(name, bytes)| ManifestEntry {
            hash: Some(hash(bytes.as_ref())),
            command: command.into(),
            name: name.clone(),
        }));
        self.save()?;
        write()?;
        let new = self.entries.split_off(old);
        self.entries.retain(|old| new.iter().all(|new| new.name != old.name));
        self.entries.extend(new);
        self.save()
    }

    /// In place, since the lock belongs to this very file.
    fn save(&self) -> io::Result<()> {
        let text = format!("{HEADING}2\n{}", self.entries.iter().map(ManifestEntry::line).collect::<String>());
        let mut file = self.file.as_ref().expect("a manifest that is edited has a file");
        file.rewind()?;
        file.write_all(text.as_bytes())?;
        file.set_len(text.len() as u64)?;
        file.sync_all()
    }
}

impl ManifestEntry {
    fn line(&self) -> String {
        let hash = self.hash.map_or("-".into(), |hash| format!("{hash:016x}"));
        format!("{hash} {} {}\n", self.command, self.name)
    }

    fn parse(line: &str) -> Option<Self> {
        let (hash, rest) = line.split_once(' ')?;
        let (command, name) = rest.split_once(' ')?;
        Some(Self { hash: u64::from_str_radix(hash, 16).ok(), command: command.into(), name: name.into() })
    }

    /// Version 1 lists only names, but they tell the command.
    fn of_version_1(names: &[&str]) -> Vec<Self> {
        let signs = [("results.jsonl", "sweep"), ("timeline.json", "run|replay")];
        let command = signs.into_iter().find(|(name, _)| names.contains(name)).map_or("report", |(_, command)| command);
        names.iter().map(|&name| Self { hash: None, command: command.into(), name: name.into() }).collect()
    }
}

fn hash(bytes: &[u8]) -> u64 {
    XxHash64::oneshot(0, bytes)
}
