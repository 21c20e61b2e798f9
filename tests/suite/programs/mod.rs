//! RISC-V programs: the instruction set, Linux processes, and their timing beside gem5's.

mod assembly;
mod bad;
mod compilers;
mod damaged;
mod examples;
mod explain;
mod extensions;
mod generator;
mod instructions;
mod processes;
pub mod reference;

use std::path::Path;
use std::process::Command;

use serde_json::Value;

use crate::support::Scratch;

/// A folder with `source`, a file of the repository, compiled to `program`.
fn compiled(source: &str, flags: &str) -> Scratch {
    compiled_by(tilesim(), source, flags)
}

fn compiled_by(mut tilesim: Command, source: &str, flags: &str) -> Scratch {
    let (scratch, source) = (Scratch::new(), Path::new(env!("CARGO_MANIFEST_DIR")).join(source));
    tilesim.arg("cc").arg(source).args(["-Wall", "-Werror", "-o"]).arg(scratch.path("program"));
    let output = tilesim.args(flags.split_whitespace()).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    scratch
}

fn tilesim() -> Command {
    Command::new(env!("CARGO_BIN_EXE_tilesim"))
}

/// The record of `tilesim exec --json` for a program that must exit with 0.
fn record(scratch: &Scratch, arguments: &str) -> Value {
    let record: Value = serde_json::from_str(&scratch.output(&format!("exec --json {arguments}"))).unwrap();
    assert_eq!(record["exit_code"], 0, "{arguments}");
    record
}

/// The names of the cases in a program that uses `cases.h`.
fn cases_of(scratch: &Scratch) -> Vec<String> {
    let names: Vec<_> = scratch.output("exec --untimed program").lines().map(String::from).collect();
    assert!(!names.is_empty());
    names
}

/// Runs each of those with the `options` of `tilesim exec`.
fn assert_cases_pass(scratch: &Scratch, options: &str) {
    for case in cases_of(scratch) {
        assert_eq!(record(scratch, &format!("{options} program {case}"))["notes"], serde_json::json!([]), "{case}");
    }
}
