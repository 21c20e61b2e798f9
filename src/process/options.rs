//! What a program is given, and what it may use.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::PrivateFolder;
use crate::riscv::Translation;

/// How to run a program. By default it has no arguments, no input and no files.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Options {
    /// Those after its name.
    pub arguments: Vec<String>,
    /// Each as `NAME=VALUE`. It sees none of the host's.
    pub environment: Vec<String>,
    /// The folders that it can reach, with all that is in them. The first is its current one.
    pub folders: Vec<PathBuf>,
    /// Takes all that it writes, which makes `folders` read-only.
    pub private_folder: Option<PrivateFolder>,
    /// Its standard input, output and error.
    pub streams: Streams,
    /// Past any of these it is stopped.
    pub limits: Limits,
    /// Which of its code is translated. That changes no result.
    #[serde(skip)]
    pub translation: Translation,
    /// No core runs ahead of its timing, not even by one access. This is slow, and for checking the usual way.
    pub is_lockstep: bool,
}

/// Where a program's standard streams lead.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Streams {
    /// It reads the host's standard input, and not `input`.
    pub inherits_input: bool,
    /// What it reads there is kept, for another run.
    #[serde(skip)]
    pub records_input: bool,
    /// What it reads otherwise.
    pub input: Vec<u8>,
    /// It writes to the host's standard output. Otherwise that is captured.
    pub inherits_output: bool,
    /// The same for standard error.
    pub inherits_errors: bool,
}

/// What a program may use.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Limits {
    /// The bytes of the pages that it touches.
    pub memory: u64,
    /// The bytes that it writes, to its streams and to files together.
    pub output: u64,
    /// On all cores.
    pub instructions: u64,
}

impl Limits {
    /// The default limits, but for those that are given.
    pub fn with(memory: Option<u64>, output: Option<u64>, instructions: Option<u64>) -> Self {
        let usual = Self::default();
        Self {
            memory: memory.unwrap_or(usual.memory),
            output: output.unwrap_or(usual.output),
            instructions: instructions.unwrap_or(usual.instructions),
        }
    }
}

impl Default for Limits {
    fn default() -> Self {
        Self { memory: 4 << 30, output: 1 << 30, instructions: 100_000_000_000 }
    }
}
