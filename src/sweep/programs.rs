//! What a sweep keeps of a program's run beside its cost: the output, and the files that the result depends on.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use serde::{Deserialize, Serialize};
use tempfile::TempDir;

use super::store::{PROGRAM_OUTPUT, Stored, TaskKey};
use super::{Cost, ResultStore};
use crate::process::{FileRead, PrivateFolder};
use crate::study::Run;
use crate::{Error, Result};

/// The most of a line of output that goes into a row, in bytes.
const LONGEST_LINE: u64 = 200;

#[derive(Serialize, Deserialize)]
pub struct ProgramRecord {
    /// Nothing if it was stopped.
    pub exit_code: Option<u8>,
    /// Of its standard output.
    pub last_line: String,
    /// That of its output, from the sweep's own.
    pub folder: String,
    reads: Vec<FileRead>,
}

/// A private folder for one run. It gets its final name only when the run has ended.
pub struct Workspace {
    pub private: PrivateFolder,
    temporary: TempDir,
}

impl Workspace {
    pub fn new(store: &ResultStore) -> Result<Self> {
        let outputs = store.folder.join(PROGRAM_OUTPUT);
        let made = fs::create_dir_all(&outputs)
            .and_then(|()| tempfile::Builder::new().prefix("running-").tempdir_in(&outputs));
        let temporary = made.map_err(|cause| Error::writing(&outputs, cause))?;
        Ok(Self {
            private: PrivateFolder { path: temporary.path().join("run"), hidden: store.own_folders() },
            temporary,
        })
    }

    /// Keeps the output of the simulation `key`, and returns what to store for it.
    pub fn finish(self, key: TaskKey, result: Result<Run>) -> Result<Stored<Cost>> {
        let Some(reads) = self.private.reads() else {
            // The program never started, or the disk is full. Only the first is the point's own fault.
            return match result {
                Err(failure @ Error::Failure(_)) => Err(failure),
                result => Ok(result.map(Cost::from).into()),
            };
        };
        let [stdout, stderr] = self.private.streams().map(|path| last_line(&path).unwrap_or_default());
        let exit_code = if let Ok(Run::Program(run)) = &result { Some(run.exit_code) } else { None };
        let outcome = match (result, exit_code) {
            (Err(error), _) => Err(error.to_string()),
            (Ok(run), Some(code @ 1..)) => {
                let said = [&stderr, &stdout].into_iter().find(|line| !line.is_empty());
                let exit = format!("it exited with {code}{}", said.map_or(String::new(), |line| format!(": {line}")));
                Err([vec![exit], Cost::from(run).notes].concat().join("; "))
            }
            // No cycles would beat every design that did the work.
            (Ok(run), _) if run.phases.is_empty() => Err(Cost::from(run).notes.join("; ")),
            (Ok(run), _) => Ok(Cost::from(run)),
        };

        // Runs with the same name write the same, so a folder that exists stays, with any edits in it.
        let name = TaskKey::of(&(key, &reads)).to_string();
        let place = self.temporary.path().with_file_name(&name);
        match fs::rename(&self.private.path, &place) {
            Err(cause) if !place.is_dir() => return Err(Error::writing(&place, cause)),
            _ => {}
        }
        let record = ProgramRecord { exit_code, last_line: stdout, folder: format!("{PROGRAM_OUTPUT}/{name}"), reads };
        Ok(Stored::new(outcome, Some(record)))
    }
}

/// Whether each read would find the same again. Many points read the same files, so each is hashed once.
#[derive(Default)]
pub struct CheckedReads(Mutex<HashMap<FileRead, bool>>);

impl CheckedReads {
    pub fn are_current(&self, program: &ProgramRecord, folders: &[PathBuf], store: &ResultStore) -> bool {
        let mut checked = self.0.lock().expect("no check panics");
        let check = |read: &FileRead| read.is_current(folders, &store.own_folders());
        program.reads.iter().all(|read| *checked.entry(read.clone()).or_insert_with_key(check))
    }
}

/// Messages name the options of `exec` and `replay`, which are keys here.
pub fn in_sweep_terms(message: &str) -> String {
    let options = ["--max-memory", "--max-output", "--max-instructions", "--dir", "--gpes", "--radix", "--no-check"];
    let as_key = |message: String, option: &str| message.replace(option, &option[2..].replace('-', "_"));
    options.into_iter().fold(message.replace("--set ", ""), as_key)
}

/// The last that is not blank, without control characters.
fn last_line(path: &Path) -> io::Result<String> {
    let (mut file, mut end) = (File::open(path)?, Vec::new());
    file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(LONGEST_LINE)))?;
    file.read_to_end(&mut end)?;
    Ok(String::from_utf8_lossy(&end).trim_end().lines().last().unwrap_or_default().replace(char::is_control, " "))
}
