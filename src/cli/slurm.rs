//! Runs a sweep's shards as a Slurm job array.

use std::ffi::OsString;
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use super::terminal::note;
use crate::error::mistake;
use crate::report::{CommandLine, counted};
use crate::sweep::Backlog;
use crate::{Error, Result, files};

/// Slurm's default, for a cluster that does not say.
const USUAL_MAX_ARRAY_SIZE: usize = 1001;

pub struct JobArray<'a> {
    file: &'a Path,
    out: &'a Path,
    most_jobs: usize,
    /// How many may run at once, as `%4`, or empty.
    throttle: String,
    /// The user's own for sbatch, but for `--array`.
    options: Vec<&'a OsString>,
}

impl<'a> JobArray<'a> {
    /// An `--array` among `options` gives the number of jobs and the throttle. Its indices could not name shares of
    /// the work, since fewer jobs may be needed.
    pub fn new(file: &'a Path, out: &'a Path, shards: NonZero<usize>, options: &'a [OsString]) -> Result<Self> {
        let mut array = Self { file, out, most_jobs: shards.get(), throttle: String::new(), options: Vec::new() };
        let mut options = options.iter();
        while let Some(option) = options.next() {
            let word = option.to_string_lossy();
            let value = match word.strip_prefix("--array=").or(word.strip_prefix("-a")) {
                _ if word == "--array" || word == "-a" => {
                    options.next().map_or("".into(), |next| next.to_string_lossy())
                }
                Some(value) => value.into(),
                None => {
                    array.options.push(option);
                    continue;
                }
            };
            let (indices, throttle) = value.split_at(value.find('%').unwrap_or(value.len()));
            let count = if indices.is_empty() { Some(shards.get()) } else { count_indices(indices) };
            array.most_jobs = count.ok_or_else(|| mistake!("--array={value}: write it as in --array=1-50%10"))?;
            array.throttle = throttle.into();
        }
        Ok(array)
    }

    /// Shares out `backlog`, and returns when every job has ended. Each submission has a folder for its script and logs.
    pub fn run(&self, backlog: &Backlog) -> Result<()> {
        let largest = largest_array();
        let jobs = self.most_jobs.min(backlog.count()).min(largest).max(1);
        let made = tempfile::Builder::new().prefix("slurm-").tempdir_in(self.out);
        let folder = made.map_err(|cause| Error::writing(self.out, cause))?.keep();
        let (script, tasks) = (folder.join("job.sh"), folder.join("tasks.json"));
        backlog.save(&tasks)?;
        files::write_atomically(&script, self.script(jobs, &tasks)?.as_bytes())?;
        note(format_args!(
            "Submitting {}, with the script and logs in {}.\nIf you stop waiting they go on, and the last writes the report.",
            counted(jobs, "job"),
            folder.display()
        ));

        // Of two options with the same name, sbatch takes the later, so the user's come after ours.
        let array = (largest > 0).then(|| format!("--array=1-{jobs}{}", self.throttle));
        let log_name = if array.is_some() { "%a" } else { "1" };
        let logs = format!("--output={}/{log_name}.log", absolute(&folder)?.replace('%', "%%"));
        let status = Command::new("sbatch")
            .args(["--wait", "--job-name=tilesim", &logs])
            .args(array)
            .args(&self.options)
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

    fn script(&self, jobs: usize, tasks: &Path) -> Result<String> {
        let program =
            std::env::current_exe().map_err(|cause| Error::reading(Path::new("the running program"), cause))?;
        let command = CommandLine::new(&absolute(&program)?).word("sweep").word(&absolute(self.file)?);
        Ok(format!(
            "#!/bin/sh\n\
             # Keep to the cores that Slurm granted, also where it does not confine a job to them.\n\
             export RAYON_NUM_THREADS=\"$SLURM_CPUS_ON_NODE\"\n\
             exec {} --shard \"${{SLURM_ARRAY_TASK_ID:-1}}/{jobs}\"\n",
            command.option("out", &absolute(self.out)?).option("tasks", &absolute(tasks)?),
        ))
    }
}

/// Of a list such as `0,4-9,10-20:2`.
fn count_indices(list: &str) -> Option<usize> {
    let count = |part: &str| {
        let (range, step) = part.split_once(':').unwrap_or((part, "1"));
        let (first, last) = range.split_once('-').unwrap_or((range, range));
        let span = last.parse::<u32>().ok()?.checked_sub(first.parse().ok()?)?;
        Some(span.checked_div(step.parse().ok()?)? as usize + 1)
    };
    list.split(',').map(count).sum()
}

/// The most jobs of an array that counts from 1. Indices must stay below `MaxArraySize`, and `max_array_tasks` limits
/// their number (slurm.conf's manual).
fn largest_array() -> usize {
    let output = Command::new("scontrol").args(["show", "config"]).stdin(Stdio::null()).output();
    let config = String::from_utf8_lossy(&output.map(|output| output.stdout).unwrap_or_default()).into_owned();
    let value_of = |key: &str| {
        let mut words = config.split([' ', '=', ',', '\n']).filter(|word| !word.is_empty());
        words.find(|word| word.eq_ignore_ascii_case(key))?;
        words.next()?.parse::<usize>().ok()
    };
    let highest_index = value_of("MaxArraySize").unwrap_or(USUAL_MAX_ARRAY_SIZE).saturating_sub(1);
    highest_index.min(value_of("max_array_tasks").unwrap_or(usize::MAX))
}

/// A job may start in any folder.
fn absolute(path: &Path) -> Result<String> {
    let full: PathBuf = std::path::absolute(path).map_err(|cause| Error::reading(path, cause))?;
    full.into_os_string().into_string().map_err(|_| mistake!("{}: --slurm needs paths in UTF-8", path.display()))
}
