//! Reads the source files that a program's debug information names.
//!
//! A program's file can name any path. So a file is read only if it has a source file's ending, and lies beside the program
//! or in a folder that the program could read anyway.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

const ENDINGS: &str = "c h cc cp cpp cxx c++ hh hpp hxx h++ inc inl ipp tcc s rs zig f f90";
/// Of all files together.
const MOST_BYTES: u64 = 4 << 20;

/// A source file, as far as it can be shown.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct SourceFile {
    /// None if it was not read.
    pub lines: Vec<String>,
    /// It has been written to since the program was.
    pub is_newer: bool,
}

/// Knows where a program's source may lie. The default one reads nothing.
#[derive(Default)]
pub struct SourceFinder {
    /// Each with all that is in it.
    folders: Vec<PathBuf>,
    /// The program's own, without its subfolders.
    beside: Option<PathBuf>,
    built: Option<SystemTime>,
}

impl SourceFinder {
    /// For the program in the file `program`, which can reach `folders`.
    pub fn new(program: &Path, folders: &[PathBuf]) -> Self {
        Self {
            folders: folders.iter().filter_map(|folder| folder.canonicalize().ok()).collect(),
            beside: program.canonicalize().ok().and_then(|path| Some(path.parent()?.into())),
            built: program.metadata().and_then(|facts| facts.modified()).ok(),
        }
    }

    /// Takes each file's name, and the last line that it must have.
    pub fn read(&self, files: BTreeMap<&String, u32>) -> BTreeMap<String, SourceFile> {
        let mut room = MOST_BYTES;
        let mut read = |name: &str, last_line: u32| {
            let path = self.find(name)?;
            let facts = path.metadata().ok().filter(|facts| facts.is_file())?;
            room = room.checked_sub(facts.len())?;
            let text = crate::files::read_text(&path).ok()?;
            let lines: Vec<_> =
                text.lines().map(|line| line.replace('\t', "    ").replace(char::is_control, " ")).collect();
            let is_newer = facts.modified().ok().zip(self.built).is_some_and(|(written, built)| written > built);
            (lines.len() >= last_line as usize).then_some(SourceFile { lines, is_newer })
        };
        files.into_iter().map(|(name, last_line)| (name.clone(), read(name, last_line).unwrap_or_default())).collect()
    }

    /// A program that was built elsewhere may have come with its source beside it.
    fn find(&self, name: &str) -> Option<PathBuf> {
        let moved = self.beside.as_ref().zip(name.rsplit(['/', '\\']).next()).map(|(folder, file)| folder.join(file));
        // On Windows, even looking for a path such as `\\host\share` would reach out to that host.
        let named = Some(PathBuf::from(name)).filter(|_| !name.replace('\\', "/").starts_with("//"));
        named.into_iter().chain(moved).filter_map(|path| path.canonicalize().ok()).find(|path| self.allows(path))
    }

    fn allows(&self, path: &Path) -> bool {
        let is_source =
            path.extension().is_some_and(|own| ENDINGS.split(' ').any(|known| own.eq_ignore_ascii_case(known)));
        is_source
            && (self.folders.iter().any(|folder| path.starts_with(folder)) || path.parent() == self.beside.as_deref())
    }
}
