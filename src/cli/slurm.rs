//! Runs a sweep's shards as a Slurm job array.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use super::terminal::note;
use crate::error::mistake;
use crate::report::{CommandLine, counted};
use crate::{Error, Result, files};

pub struct JobArray<'a> {
    pub file: &'a Path,
    pub out: &'a Path,
    pub jobs: usize,
    /// The user's own, for sbatch.
    pub options: &'a [OsString],
}

impl JobArray<'_> {
    /// Returns when every job has ended. Each submission keeps its script and logs in a folder of its own.
    pub fn run(&self) -> Result<()> {
        let made = tempfile::Builder::new().prefix("slurm-").tempdir_in(self.out);
        let folder = made.map_err(|cause| Error::writing(self.out, cause))?.keep();
        let script = folder.join("job.sh");
        files::write_atomically(&script, self.script()?.as_bytes())?;
        note(format_args!(
            "Submitting {}, with the script and logs in {}.\nIf you stop waiting they go on, and the last writes the report.",
            counted(self.jobs, "job"),
            folder.display()
        ));

        // Of two like options sbatch takes the later, so the user's come after ours.
        let logs = format!("--output={}/%a.log", absolute(&folder)?.replace('%', "%%"));
        let status = Command::new("sbatch")
            .args(["--wait", "--job-name=tilesim", &format!("--array=1-{}", self.jobs), &logs])
            .args(self.options)
            .arg(absolute(&script)?)
            .stdin(Stdio::null())
            .stdout(std::io::stderr())
            .status()
            .map_err(|cause| Error::Failure(format!("cannot run sbatch: {cause}; --slurm needs a Slurm cluster")))?;
        if !status.success() {
            return Err(Error::Failure(format!(
                "sbatch refused the array, or a job failed ({status}); see above, and the logs in {}. \
                 Finished points are kept, so run again to do what is missing",
                folder.display()
            )));
        }
        Ok(())
    }

    fn script(&self) -> Result<String> {
        let program =
            std::env::current_exe().map_err(|cause| Error::reading(Path::new("the running program"), cause))?;
        let command = CommandLine::new(&absolute(&program)?).word("sweep").word(&absolute(self.file)?);
        Ok(format!(
            "#!/bin/sh\n\
             # Keep to the cores that Slurm granted, also where it does not confine a job to them.\n\
             export RAYON_NUM_THREADS=\"$SLURM_CPUS_ON_NODE\"\n\
             exec {} --shard \"$SLURM_ARRAY_TASK_ID/{}\"\n",
            command.option("out", &absolute(self.out)?),
            self.jobs
        ))
    }
}

/// A job may start in any folder.
fn absolute(path: &Path) -> Result<String> {
    let full: PathBuf = std::path::absolute(path).map_err(|cause| Error::reading(path, cause))?;
    full.into_os_string().into_string().map_err(|_| mistake!("{}: --slurm needs paths in UTF-8", path.display()))
}
