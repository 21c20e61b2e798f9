//! Point-cloud files, and the clouds that tilesim makes itself.

mod faults;
mod generated;
mod inspect;
mod reading;
mod samples;

use std::path::{Path, PathBuf};
use std::process::Command;

use tilesim::cloud::{Cloud, Request};

/// A folder that goes when it is dropped.
pub struct Scratch(tempfile::TempDir);

impl Scratch {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, contents).unwrap();
        path
    }

    /// Runs tilesim in this folder, and returns its exit code, output and errors.
    pub fn run(&self, arguments: &str) -> (i32, String, String) {
        let mut command = Command::new(env!("CARGO_BIN_EXE_tilesim"));
        let output = command.args(arguments.split_whitespace()).current_dir(&self.0).output().unwrap();
        let [out, errors] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        (output.status.code().unwrap(), out, errors)
    }

    /// The output of a command that must succeed.
    pub fn output(&self, arguments: &str) -> String {
        let (code, out, errors) = self.run(arguments);
        assert_eq!(code, 0, "{arguments}: {errors}");
        out
    }

    /// Checks that a command exits with 2, prints no result, and says all of `expected`.
    pub fn assert_refused(&self, arguments: &str, expected: &[&str]) {
        let (code, out, errors) = self.run(arguments);
        assert_eq!((code, out.as_str()), (2, ""), "{arguments}: {errors}");
        assert!(expected.iter().all(|words| errors.contains(words)), "{arguments}: {errors} lacks one of {expected:?}");
    }
}

fn read(path: &Path) -> Cloud {
    Request::default().read(path).unwrap()
}
