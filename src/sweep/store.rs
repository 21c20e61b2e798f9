//! Finished tasks, a file each, under a hash of everything that their results depend on.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize, de::DeserializeOwned};
use twox_hash::XxHash64;

use crate::{Error, Result, files};

const VERSION: u32 = 1;

/// Names a task.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Key(u64);

impl Key {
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

/// A task's result, or the reason that it can have none.
pub type Outcome<T> = Result<T, String>;

/// TOML rather than JSON, because its reader gives back every bit of a float.
#[derive(Serialize, Deserialize)]
struct Stored<T> {
    version: u32,
    outcome: Outcome<T>,
}

/// Any number of processes may share one: each file appears in one step, and is the same whoever writes it.
pub struct Store(PathBuf);

impl Store {
    /// That of the sweeps whose output goes to `folder`.
    pub fn of(folder: &Path) -> Self {
        Self(folder.join("finished"))
    }

    /// A file that a power cut left unreadable counts as missing.
    pub(super) fn get<T: DeserializeOwned>(&self, key: Key) -> Option<Outcome<T>> {
        let stored: Stored<T> = toml::from_str(&std::fs::read_to_string(self.path(key)).ok()?).ok()?;
        (stored.version == VERSION).then_some(stored.outcome)
    }

    pub(super) fn put<T: Serialize>(&self, key: Key, outcome: Result<T>) -> Result<()> {
        let stored = Stored { version: VERSION, outcome: outcome.map_err(|error| error.to_string()) };
        files::write_atomically(&self.path(key), toml::to_string(&stored).expect("a result is a table").as_bytes())
    }

    /// Spread over 256 folders, since cluster file systems slow down in large ones.
    fn path(&self, Key(key): Key) -> PathBuf {
        self.0.join(format!("{:02x}", key >> 56)).join(format!("{key:016x}.toml"))
    }
}
