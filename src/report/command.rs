//! Command lines for a reader to copy.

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
}

impl std::fmt::Display for CommandLine {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str(&self.0)
    }
}

fn quoted(word: &str) -> String {
    shlex::Quoter::new().allow_nul(true).quote(word).expect("only a NUL can be refused").into()
}
