//! `tilesim cc`

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use clap::Args;

use crate::error::{mistake, require};
use crate::{Error, Result};

const HEADERS: [(&str, &str); 2] = [
    ("tilesim.h", include_str!("../../kernels/tilesim.h")),
    ("tilesim_sampler.h", include_str!("../../kernels/tilesim_sampler.h")),
];
/// A sampler starts at the function that tilesim calls. Its floats round as the built-in samplers' do, with no fused
/// multiply-add, and it sets up no thread's storage for `errno` or a stack guard.
const KERNEL_FLAGS: [&str; 8] = [
    "-DTILESIM_KERNEL",
    "-nostartfiles",
    "-Wl,-e,tilesim_sampler",
    "-fno-pie",
    "-no-pie",
    "-ffp-contract=off",
    "-fno-math-errno",
    "-fno-stack-protector",
];
/// The prefixes under which systems install GCC for RISC-V Linux.
const GCC_PREFIXES: [&str; 4] =
    ["riscv64-linux-gnu", "riscv64-unknown-linux-gnu", "riscv64-linux-musl", "riscv64-unknown-linux-musl"];

/// Compiles C or C++ for `tilesim exec` or as a sampler, with a RISC-V compiler that it finds
#[derive(Args)]
#[command(
    after_help = "It adds tilesim.h, -O2 -g -static -pthread, and the maths library; later flags take precedence.
Set TILESIM_CC to use a compiler of your own choice.

Examples:
  tilesim cc gemm.c -o gemm
  tilesim cc stencil.c -o stencil -fopenmp -O3
  tilesim cc --kernel mine.c -o mine.elf"
)]
pub struct CcCommand {
    /// Builds a sampler for --sampler, from a file that defines tilesim_gpe
    #[arg(long)]
    kernel: bool,
    /// Source files, -o OUT, and any flags for the compiler
    #[arg(value_name = "FILE|FLAG", required = true, trailing_var_arg = true, allow_hyphen_values = true)]
    arguments: Vec<String>,
}

/// A command that compiles for RISC-V Linux.
struct Compiler {
    command: Vec<String>,
    is_zig: bool,
}

impl CcCommand {
    /// Returns the compiler's exit code.
    pub fn execute(mut self) -> Result<u8> {
        // After the first file, the parser takes every word for the compiler's.
        self.kernel |= self.arguments.extract_if(.., |word| word == "--kernel").count() > 0;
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
        if self.kernel {
            // As in the built-in kernels, no instruction is compressed, so none straddles a 4-byte boundary.
            command.args(KERNEL_FLAGS).arg(if compiler.is_zig { "-mcpu=baseline_rv64-c" } else { "-march=rv64imafd" });
        }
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
        // Unlike GCC, zig turns `assert` off whenever it optimises.
        let rest =
            [if is_cpp { "c++" } else { "cc" }, "-target", "riscv64-linux-musl", "-mcpu=baseline_rv64", "-UNDEBUG"];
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
