//! `tilesim cc`

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use clap::Args;

use crate::error::{mistake, require};
use crate::{Error, Result};

const HEADERS: [(&str, &str); 1] = [("tilesim.h", include_str!("../../kernels/tilesim.h"))];
/// The prefixes under which systems install GCC for RISC-V Linux.
const GCC_PREFIXES: [&str; 4] =
    ["riscv64-linux-gnu", "riscv64-unknown-linux-gnu", "riscv64-linux-musl", "riscv64-unknown-linux-musl"];

/// Compiles C or C++ for `tilesim exec`, with a RISC-V compiler that it finds
#[derive(Args)]
#[command(
    after_help = "It adds tilesim.h, -O2 -g -static -pthread, and the maths library; later flags take precedence.
Set TILESIM_CC to use a compiler of your own choice.

Examples:
  tilesim cc gemm.c -o gemm
  tilesim cc stencil.c -o stencil -fopenmp -O3"
)]
pub struct Cc {
    /// Source files, -o OUT, and any flags for the compiler
    #[arg(value_name = "FILE|FLAG", required = true, trailing_var_arg = true, allow_hyphen_values = true)]
    arguments: Vec<String>,
}

/// A command that compiles for RISC-V Linux.
struct Compiler {
    command: Vec<String>,
    is_zig: bool,
}

impl Cc {
    /// Returns the compiler's exit code.
    pub fn execute(self) -> Result<u8> {
        let has_ending = |file: &String| {
            Path::new(file)
                .extension()
                .is_some_and(|ending| ["cc", "cpp", "cxx", "c++", "C"].iter().any(|known| ending == *known))
        };
        let compiler = Compiler::find(self.arguments.iter().any(has_ending))?;
        let needs_openmp = self.arguments.iter().any(|flag| flag == "-fopenmp");
        require!(
            !(compiler.is_zig && needs_openmp),
            "zig has no OpenMP library; install GCC for RISC-V, or use pthreads"
        );

        let headers = tempfile::tempdir().map_err(|cause| Error::writing(&std::env::temp_dir(), cause))?;
        for (name, text) in HEADERS {
            let path: PathBuf = headers.path().join(name);
            std::fs::write(&path, text).map_err(|cause| Error::writing(&path, cause))?;
        }
        let mut command = Command::new(&compiler.command[0]);
        command.args(&compiler.command[1..]).args(["-O2", "-g", "-static", "-pthread", "-isystem"]).arg(headers.path());
        // The same source then gives the same bytes, by which sweeps know a program.
        command.arg(format!("-ffile-prefix-map={}=tilesim", headers.path().display()));
        let status = command.args(&self.arguments).arg("-lm").status();
        let status = status.map_err(|cause| Error::Failure(format!("cannot run {}: {cause}", compiler.command[0])))?;
        Ok(status.code().map_or(1, |code| code as u8))
    }
}

impl Compiler {
    fn find(is_cpp: bool) -> Result<Self> {
        if let Ok(chosen) = std::env::var("TILESIM_CC") {
            let command = shlex::split(&chosen)
                .filter(|words| !words.is_empty())
                .ok_or_else(|| mistake!("TILESIM_CC is no command: `{chosen}`"))?;
            return Ok(Self { command, is_zig: false });
        }
        let gcc = GCC_PREFIXES
            .iter()
            .map(|prefix| format!("{prefix}-{}", if is_cpp { "g++" } else { "gcc" }))
            .find(|gcc| runs(&[gcc, "--version"]));
        if let Some(gcc) = gcc {
            return Ok(Self { command: vec![gcc, "-march=rv64gc".into(), "-mabi=lp64d".into()], is_zig: false });
        }
        let zigs: [&[&str]; 4] =
            [&["zig"], &["python3", "-m", "ziglang"], &["python", "-m", "ziglang"], &["py", "-m", "ziglang"]];
        let zig = zigs.into_iter().find(|zig| runs(&[zig, &["version"][..]].concat())).ok_or_else(|| {
            Error::Failure(
                "no RISC-V compiler was found. `pip install ziglang` gives one on any system. For OpenMP take GCC: on Debian or Ubuntu, \
                 `apt install gcc-riscv64-linux-gnu g++-riscv64-linux-gnu`"
                    .into(),
            )
        })?;
        let rest = [if is_cpp { "c++" } else { "cc" }, "-target", "riscv64-linux-musl", "-mcpu=baseline_rv64"];
        Ok(Self { command: zig.iter().chain(&rest).map(ToString::to_string).collect(), is_zig: true })
    }
}

fn runs(command: &[&str]) -> bool {
    Command::new(command[0])
        .args(&command[1..])
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .status()
        .is_ok_and(|status| status.success())
}
