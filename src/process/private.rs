//! A folder that takes all that one run of a program writes, so that runs cannot disturb each other or the user.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::FileRead;
use crate::{Error, Result};

const STREAMS: [&str; 2] = ["stdout.txt", "stderr.txt"];
const READS: &str = "reads.json";

/// The program still finds its files where it wrote them. After its run, even one that faults, the folder holds:
///
/// | Name | Contents |
/// |---|---|
/// | `files/` | What it wrote in its current folder |
/// | `files-1/`, `files-2/`, … | The same for each further folder |
/// | `stdout.txt`, `stderr.txt` | Its output, where that was captured |
/// | `reads.json` | What it read of the read-only folders, with hashes |
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct PrivateFolder {
    /// A new or empty folder.
    pub path: PathBuf,
    /// What the program does not see of the read-only folders, such as other runs' private ones.
    #[serde(default)]
    pub hidden: Vec<PathBuf>,
}

impl PrivateFolder {
    /// What the run depended on. Nothing if the program never started, or its record could not be saved.
    pub fn reads(&self) -> Option<Vec<FileRead>> {
        serde_json::from_slice(&std::fs::read(self.path.join(READS)).ok()?).ok()
    }

    /// Whether the run read, wrote or removed anything in any of that many `folders`.
    pub fn has_used_files(&self, folders: usize) -> bool {
        let has_written = |folder| self.files_of(folder).read_dir().is_ok_and(|mut files| files.next().is_some());
        self.reads().is_none_or(|reads| !reads.is_empty()) || (0..folders).any(has_written)
    }

    /// The files that hold its standard output and its standard error.
    pub fn streams(&self) -> [PathBuf; 2] {
        STREAMS.map(|name| self.path.join(name))
    }

    pub(super) fn files_of(&self, folder: usize) -> PathBuf {
        self.path.join(if folder == 0 { "files".into() } else { format!("files-{folder}") })
    }

    pub(super) fn save(&self, [stdout, stderr]: [&[u8]; 2], reads: &[FileRead]) -> Result<()> {
        let reads = serde_json::to_vec_pretty(reads).expect("a program's paths are text");
        let contents = [(STREAMS[0], stdout), (STREAMS[1], stderr), (READS, &reads)];
        let write = |(name, bytes)| std::fs::write(self.path.join(name), bytes);
        let saved = std::fs::create_dir_all(&self.path).and_then(|()| contents.into_iter().try_for_each(write));
        saved.map_err(|cause| Error::writing(&self.path, cause))
    }
}
