//! The programs, standard inputs and traces that a sweep names.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use rayon::prelude::*;

use super::chip::Chip;
use super::options::PointOptions;
use super::store::TaskKey;
use super::{Sweep, WorkKind};
use crate::error::require;
use crate::process::Executable;
use crate::trace::Traces;
use crate::{Error, Result, files};

/// A file's size and date, which tell cheaply whether it is still the one that was hashed.
#[derive(PartialEq)]
pub struct FileStamp {
    path: PathBuf,
    state: Option<(u64, Option<SystemTime>)>,
}

impl FileStamp {
    pub fn of(path: &Path) -> Self {
        Self { path: path.into(), state: path.metadata().ok().map(|found| (found.len(), found.modified().ok())) }
    }

    pub fn check_unchanged(&self) -> Result<()> {
        require!(Self::of(&self.path) == *self, "{} changed during the sweep; run it again", self.path.display());
        Ok(())
    }
}

/// By its name in the sweep file, each with a hash of its bytes.
pub struct InputFiles(BTreeMap<String, (FileStamp, u64)>);

impl InputFiles {
    /// Refuses a file that is missing, or is not what its key says.
    pub fn read(sweep: &Sweep, points: &[PointOptions]) -> Result<Self> {
        let mut named = BTreeSet::new();
        for options in points {
            named.extend(options.traces.iter().map(|name| ("traces", name)));
            named.extend(options.stdin.iter().map(|name| ("stdin", name)));
            named.extend((sweep.kind == WorkKind::Program).then_some(("program", &options.program)));
        }
        let read = |(key, name): (&str, &String)| {
            let place = &sweep.knobs[sweep.knob(key).expect("only the file names files")].entry.place;
            Ok((name.clone(), read_file(sweep, key, &sweep.beside(name)).map_err(|error| error.at(place))?))
        };
        if let Some(missing) = sweep.folders().iter().find(|folder| !folder.is_dir()) {
            return Err(Error::Input(format!("there is no folder {}", missing.display()))
                .at("dir")
                .at(sweep.path.display()));
        }
        let files: Vec<Result<_>> = named.into_par_iter().map(read).collect();
        files.into_iter().collect::<Result<_>>().map(Self)
    }

    pub fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.0.values().map(|(stamp, _)| &stamp.path)
    }

    /// A key of all that a point's run depends on, but for its machine and the files that its program opens.
    pub fn work(&self, sweep: &Sweep, options: &PointOptions, chip: &Chip) -> Result<TaskKey> {
        let (traces, gpes) = (options.traces.len(), chip.gpes);
        require!(traces <= gpes, "{traces} traces need a GPE each, and the machine has {gpes}");
        // A program is told its file's name.
        let files: Vec<_> = options
            .files()
            .map(|name| (Path::new(name).file_name().map(|name| name.to_str()), self.0[name].1))
            .collect();
        let settings = &sweep.settings;
        Ok(TaskKey::of(&(files, &options.args, &options.env, &settings.dir, settings.limits(), settings.radix)))
    }

    pub fn check_unchanged(&self, options: &PointOptions) -> Result<()> {
        options.files().try_for_each(|name| self.0[name].0.check_unchanged())
    }
}

fn read_file(sweep: &Sweep, key: &str, path: &Path) -> Result<(FileStamp, u64)> {
    require!(path.is_file(), "there is no file {}; paths start from the sweep file's folder", path.display());
    let stamp = FileStamp::of(path);
    match key {
        "program" => drop(Executable::read(path)?),
        "traces" => drop(Traces::open_in_radix(&[path], sweep.settings.radix)?),
        _ => {}
    }
    Ok((stamp, File::open(path).and_then(files::hash_of).map_err(|cause| Error::reading(path, cause))?))
}
