//! Finished tasks, a file each, under a hash of everything that their results depend on.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize, de::DeserializeOwned};
use twox_hash::XxHash64;

use super::ProgramRecord;
use crate::{Error, Result, files};

const VERSION: u32 = 1;
const FINISHED: &str = "finished";
pub const PROGRAM_OUTPUT: &str = "program-output";

/// A hash of all that a task's result depends on. A task is a simulation or a score.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct TaskKey(u64);

impl TaskKey {
    pub fn of(parts: &impl Serialize) -> Self {
        Self(XxHash64::oneshot(0, &serde_json::to_vec(parts).expect("a key's parts have text for keys")))
    }

    /// The running program itself, and so every built-in kernel.
    pub fn of_build() -> Result<Self> {
        let program = std::env::current_exe().and_then(std::fs::read);
        let program = program.map_err(|cause| Error::Failure(format!("cannot read the running program: {cause}")))?;
        Ok(Self(XxHash64::oneshot(0, &program)))
    }
}

impl std::fmt::Display for TaskKey {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{:016x}", self.0)
    }
}

/// A task's result, or the reason that it can have none.
pub type TaskResult<T> = Result<T, String>;

/// TOML rather than JSON, because its reader gives back every bit of a float.
#[derive(Serialize, Deserialize)]
pub struct Stored<T> {
    version: u32,
    pub outcome: TaskResult<T>,
    /// Of a program that started, whether it then failed or not.
    pub program: Option<ProgramRecord>,
}

impl<T> Stored<T> {
    pub fn new(outcome: TaskResult<T>, program: Option<ProgramRecord>) -> Self {
        Self { version: VERSION, outcome, program }
    }
}

impl<T> From<Result<T>> for Stored<T> {
    fn from(result: Result<T>) -> Self {
        Self::new(result.map_err(|error| error.to_string()), None)
    }
}

/// Any number of processes may share one: each file appears in one step, and is the same whoever writes it.
pub struct ResultStore {
    pub(super) folder: PathBuf,
}

impl ResultStore {
    /// That of the sweeps whose output goes to `folder`.
    pub fn of(folder: &Path) -> Self {
        Self { folder: folder.into() }
    }

    /// A file that a power cut left unreadable counts as missing.
    pub(super) fn get<T: DeserializeOwned>(&self, key: TaskKey) -> Option<Stored<T>> {
        let stored: Stored<T> = toml::from_str(&std::fs::read_to_string(self.path(key)).ok()?).ok()?;
        (stored.version == VERSION).then_some(stored)
    }

    pub(super) fn put<T: Serialize>(&self, key: TaskKey, stored: &Stored<T>) -> Result<()> {
        files::write_atomically(&self.path(key), toml::to_string(stored).expect("a result is a table").as_bytes())
    }

    /// The folders that grow while a sweep runs.
    pub(super) fn own_folders(&self) -> Vec<PathBuf> {
        [FINISHED, PROGRAM_OUTPUT].map(|name| self.folder.join(name)).into()
    }

    /// Spread over 256 folders, since cluster file systems slow down in large ones.
    fn path(&self, key: TaskKey) -> PathBuf {
        self.folder.join(FINISHED).join(format!("{:02x}", key.0 >> 56)).join(format!("{key}.toml"))
    }
}
