//! `tilesim cc` with each compiler, and with none.

use super::{assert_cases_pass, compiled, compiled_by, tilesim};
use crate::support::Scratch;

#[test]
fn without_a_compiler_it_says_how_to_get_one() {
    let output =
        tilesim().args(["cc", "hello.c"]).env("PATH", Scratch::new().path("")).env_remove("TILESIM_CC").output();
    let (output, advice) = (output.unwrap(), ["pip install ziglang", "gcc-riscv64-linux-gnu"]);
    assert_eq!(output.status.code(), Some(1));
    assert!(advice.iter().all(|words| String::from_utf8_lossy(&output.stderr).contains(words)));
}

#[test]
#[ignore = "needs GCC for RISC-V"]
fn the_same_source_gives_the_same_bytes() {
    let [first, second] =
        [(); 2].map(|()| std::fs::read(compiled("tests/programs/regions.c", "").path("program")).unwrap());
    assert!(first == second);
}

#[test]
#[ignore = "needs zig, in a folder of the PATH that has no GCC for RISC-V"]
fn programs_that_zig_links_with_musl_run() {
    let paths: Vec<_> = std::env::split_paths(&std::env::var_os("PATH").unwrap()).collect();
    let without_gcc = paths.iter().filter(|folder| !folder.join("riscv64-linux-gnu-gcc").exists());
    let path = std::env::join_paths(without_gcc).unwrap();
    let compiled = |source: &str| {
        let mut tilesim = tilesim();
        tilesim.env("PATH", &path);
        compiled_by(tilesim, &format!("tests/programs/{source}"), "-Wno-atomic-alignment")
    };
    let bad = compiled("bad.c");
    for (case, words) in [
        ("failed_assertion", "aborts"),
        ("null_in_library", "from a call in null_in_library (bad.c:"),
        ("join_with_mutex", "GPE 0 waits for GPE 1 to end"),
    ] {
        let errors = bad.run(&format!("exec program {case}")).2;
        assert!(errors.contains(words), "{errors}");
    }
    for source in ["library.c", "threads.c", "header.c", "library.cpp"] {
        assert_cases_pass(&compiled(source), "--gpes 8");
    }
}

#[test]
#[ignore = "needs GCC for RISC-V"]
fn dynamic_narrow_and_vector_binaries_are_refused() {
    let scratch = Scratch::new();
    scratch.write("main.c", "int main(void) { return 0; }");
    for (flags, cause) in [
        ("", "dynamically linked"),
        ("-march=rv32gc -mabi=ilp32d -nostdlib -static -e main", "a 32-bit RISC-V binary"),
        ("-march=rv64gcv -static", "the vector extension"),
    ] {
        let mut gcc = std::process::Command::new("riscv64-linux-gnu-gcc");
        assert!(
            gcc.current_dir(scratch.path("")).arg("main.c").args(flags.split_whitespace()).status().unwrap().success()
        );
        scratch.assert_refused("exec a.out", &[cause, "-static -march=rv64gc"]);
    }
}
