//! Command lines for a reader to copy.

use std::path::Path;

use crate::process::Limits;
use crate::study::{Job, ProgramJob, SamplingJob, Work};

/// A command in which every value stays one word of plain text for a POSIX shell.
#[derive(Clone)]
pub struct CommandLine(String);

impl CommandLine {
    pub fn new(program: &str) -> Self {
        Self(quoted(program))
    }

    pub fn word(self, word: &str) -> Self {
        Self(format!("{} {}", self.0, quoted(word)))
    }

    pub fn option(self, name: &str, value: &str) -> Self {
        // A value that starts with a dash would pass for the next option.
        Self(format!("{} --{name}{}{}", self.0, if value.starts_with('-') { '=' } else { ' ' }, quoted(value)))
    }

    /// `words`, as a shell would take them.
    pub fn words(words: &[String]) -> String {
        words.iter().map(|word| quoted(word)).collect::<Vec<_>>().join(" ")
    }

    /// The `run`, `exec` or `replay` command of `program` that times `job`.
    pub fn for_job(program: &str, job: &Job) -> Self {
        let start = |command| {
            let machine = Self::new(program).word(command).option("hw", &job.hw).options("set", &job.set);
            job.no_check.then_some("--no-check").into_iter().fold(machine.options("gpes", job.gpes), Self::word)
        };
        match &job.work {
            Work::Sampling(sampling) => start("run").sampling(sampling),
            Work::Program(program) => start("exec").program(program),
            Work::Traces(traces) => {
                traces.paths.iter().fold(start("replay").options("radix", traces.radix), Self::path)
            }
        }
    }

    fn sampling(self, job: &SamplingJob) -> Self {
        self.options("cloud", [job.cloud.display()])
            .options("floats-per-point", job.floats_per_point)
            .options("points", job.points)
            .options("order", Some(&job.order).filter(|&order| *order != SamplingJob::default().order))
            .option("sampler", &job.sampler)
            .option("samples", &job.samples.iter().map(usize::to_string).collect::<Vec<_>>().join(","))
            .options("group", &job.group)
            .options("group-mode", &job.group_mode)
            .options("seed", job.seed)
    }

    fn program(self, ProgramJob { path, options, stdin, .. }: &ProgramJob) -> Self {
        let (limits, usual) = (options.limits, Limits::default());
        let mut folders = options.folders.iter().map(|folder| folder.display().to_string());
        let command = self
            .options("cwd", folders.next().filter(|folder| folder != "."))
            .options("dir", folders)
            .options("env", &options.environment)
            .options("max-memory", Some(limits.memory).filter(|&limit| limit != usual.memory))
            .options("max-output", Some(limits.output).filter(|&limit| limit != usual.output))
            .options("max-instructions", Some(limits.instructions).filter(|&limit| limit != usual.instructions))
            .path(path);
        let command = options.arguments.iter().fold(command, |command, argument| command.word(argument));
        stdin.iter().fold(command, |command, stdin| Self(command.0 + " <").path(stdin))
    }

    fn options(self, name: &str, values: impl IntoIterator<Item: ToString>) -> Self {
        values.into_iter().fold(self, |command, value| command.option(name, &value.to_string()))
    }

    fn path(self, path: impl AsRef<Path>) -> Self {
        let path = path.as_ref().display().to_string();
        self.word(&if path.starts_with('-') { format!("./{path}") } else { path })
    }
}

impl std::fmt::Display for CommandLine {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(&self.0)
    }
}

fn quoted(word: &str) -> String {
    shlex::Quoter::new().allow_nul(true).quote(word).expect("only a NUL can be refused").into()
}
