//! Sweeps of programs and of traces.

use std::sync::LazyLock;

use serde_json::Value;

use super::{Row, column, number, read, rows_in, sweep, to_do};
use crate::support::Scratch;

/// A folder that holds the program `worker`.
pub fn with_worker() -> Scratch {
    static PROGRAM: LazyLock<Vec<u8>> = LazyLock::new(|| {
        let scratch = Scratch::new();
        scratch.write("worker.c", include_str!("worker.c"));
        scratch.output("cc worker.c -o worker -Wall -Werror");
        std::fs::read(scratch.path("worker")).unwrap()
    });
    let scratch = Scratch::new();
    scratch.write("worker", &*PROGRAM);
    scratch
}

/// Holds each row to what its command gives, when a shell runs that.
#[cfg(unix)]
fn assert_commands_reproduce(scratch: &Scratch) {
    for line in read(scratch, "out/results.jsonl").lines() {
        let row: Value = serde_json::from_str(line).unwrap();
        let (verb, rest) = row["command"].as_str().unwrap().strip_prefix("tilesim ").unwrap().split_once(' ').unwrap();
        let mut shell = std::process::Command::new("sh");
        shell.args(["-c", &format!("\"$0\" {verb} --json {rest}"), env!("CARGO_BIN_EXE_tilesim")]);
        let run: Value = serde_json::from_slice(&shell.current_dir(scratch.path("")).output().unwrap().stdout).unwrap();
        for field in ["cycles", "instructions", "energy_joules", "gpes"] {
            assert_eq!(row[field], run[field], "{field} of {rest}");
        }
        assert_eq!(row["last_line"].as_str(), run["stdout"].as_str().map(str::trim_end), "{rest}");
    }
}

fn output_of(scratch: &Scratch, row: &Row, name: &str) -> String {
    read(scratch, &format!("out/{}/{name}", row["output"]))
}

#[test]
fn traces_are_swept_and_run_again_when_their_bytes_change() {
    let scratch = Scratch::new();
    let passes = |lines: usize| (0..4 * lines).map(|n| format!("r {:#x}\n", n % lines * 64)).collect::<String>();
    scratch.write("small.txt", passes(8));
    scratch.write("a large.txt", passes(64));
    let text = r#"hw = "gem5-simple"
        set = ["tiles=1", "gpes_per_tile=1", "l1.banks=1", "l1.prefetcher=none"]
        [axes]
        traces = ["small.txt", "a large.txt"]
        "l1.bank_size" = ["1KiB", "8KiB"]"#;
    let rows = sweep(&scratch, text);
    // A loop that is larger than an LRU cache misses every time, and any other only on its first pass.
    assert_eq!(column(&rows, "l1_misses"), ["8", "8", "256", "64"]);
    assert_eq!(column(&rows, "pareto")[2..], ["true", "true"], "each trace has a front of its own");
    #[cfg(unix)]
    assert_commands_reproduce(&scratch);

    scratch.write("small.txt", passes(8));
    assert_eq!(to_do(&scratch), "0 simulations");
    scratch.write("small.txt", passes(8).repeat(1000) + "nonsense\n");
    assert_eq!(to_do(&scratch), "2 simulations");
    let rows = sweep(&scratch, text);
    assert_eq!(column(&rows, "status"), ["failed", "failed", "ok", "ok"]);
    assert!(rows[0]["note"].contains("small.txt, line 32001"), "{}", rows[0]["note"]);

    let rows =
        sweep(&scratch, "traces = [\"a large.txt\", \"a large.txt\"]\ntiles = 1\n[axes]\ngpes_per_tile = [1, 4]");
    assert_eq!([column(&rows, "status"), column(&rows, "gpes")], [["impossible", "ok"], ["", "2"]]);
}

#[test]
fn a_mistake_with_programs_or_traces_is_refused_with_its_line() {
    let scratch = Scratch::new();
    scratch.write("text", "no program");
    for (text, expected) in [
        ("program = \"missing\"", "there is no file missing"),
        ("program = \"text\"", "text: "),
        ("traces = \"text\"", "text"),
        ("program = \"p\"\npoints = 5", "points is for samplers, and this sweep times programs"),
        ("program = \"p\"\n\"sampler.m\" = 5", "is for samplers"),
        ("sampler = \"fps\"\nprogram = \"p\"", "program is for programs"),
        ("sampler = \"fps\"\nmax_output = 5", "max_output is for programs"),
        ("traces = \"t\"\ngpes = 5", "gpes is for samplers, programs"),
        ("program = \"p\"\nobjectives = [\"coverage\"]", "no accuracy or coverage"),
        ("program = \"p\"\nargs = \"{n}\"", "\"args.n\" = ["),
        ("program = \"p\"\n\"args.size\" = 1\nargs = \"{sise}\"", "did you mean `size`"),
        ("program = \"p\"\n[axes]\n\"args.n\" = [1]", "nothing uses args.n"),
        ("program = \"p\"\nargs = \"'a\"", "not closed"),
        ("program = \"p\"\nargs = \"1 < in.txt\"", "`stdin`"),
        ("program = \"p\"\nenv = \"A\"", "NAME=VALUE"),
        ("program = \"p\"\n\"env.A\" = 1", "env = "),
        ("program = \"p\"\nargs = \"1\"\ncompete = [\"progam\"]", "did you mean `program`"),
        ("program = \"p\"\nmax_memory = \"much\"", "not a size"),
    ] {
        scratch.write("bad.toml", text);
        let place = format!("bad.toml, line {}", text.lines().count());
        scratch.assert_refused("sweep bad.toml --out out", &[&place, expected]);
    }
    assert!(!scratch.path("out").exists());
}

#[test]
fn the_docs_list_the_keys_as_they_are_declared() {
    let keys = Scratch::new().output("sweep --keys");
    let docs = std::fs::read_to_string("docs/sweeps.md").unwrap().replace('\r', "");
    assert!(docs.contains(&keys), "put what `tilesim sweep --keys` prints into docs/sweeps.md");
}

#[test]
#[ignore = "needs a RISC-V compiler"]
fn arguments_are_axes_and_each_row_equals_its_command() {
    let scratch = with_worker();
    scratch.write("study/in-1.txt", "one");
    scratch.write("study/in-2.txt", "two");
    scratch.write("data/far.txt", "far");
    let text = r#"program = "../worker"
        env = ["NAME=it's {n}; $HOME"]
        stdin = "in-{n}.txt"
        dir = "../data"
        max_instructions = 1e7
        [axes]
        args = ["stdin", "env NAME", "read in-{n}.txt", "read ../data/far.txt"]
        "args.n" = [1, 2]"#;
    scratch.write("study/sweep.toml", text);
    scratch.output("sweep study/sweep.toml --out out");
    let expected = "read one|read two|it's 1; $HOME|it's 2; $HOME|read one|read two|read far|read far";
    assert_eq!(column(&rows_in(&scratch), "last_line").join("|"), expected);
    #[cfg(unix)]
    assert_commands_reproduce(&scratch);
}

#[test]
#[ignore = "needs a RISC-V compiler"]
fn a_point_runs_again_when_anything_that_it_read_changes() {
    let scratch = with_worker();
    for name in ["a.txt", "in.txt", "unread.txt", "folder/x"] {
        scratch.write(name, "old");
    }
    let text = "program = \"worker\"\nstdin = \"in.txt\"\nenv = \"A=1\"\n\
                [axes]\nargs = [\"read a.txt\", \"read b.txt\", \"list folder\", \"spin 5\"]";
    assert_eq!(column(&sweep(&scratch, text), "last_line"), ["read old", "read missing", ". .. x", ""]);
    let rebuilt = [std::fs::read(scratch.path("worker")).unwrap(), vec![0]].concat();
    for (name, contents, count) in [
        ("a.txt", &b"old"[..], 0),
        ("unread.txt", b"new", 0),
        ("folder/x", b"new", 0),
        ("a.txt", b"new", 1),
        ("b.txt", b"made", 1),
        ("folder/y", b"", 1),
        ("in.txt", b"new", 4),
        ("worker", &rebuilt, 4),
        ("sweep.toml", text.replace("A=1", "A=2").as_bytes(), 4),
        ("sweep.toml", text.replace("spin 5", "spin 6").as_bytes(), 1),
    ] {
        scratch.write(name, contents);
        let (code, _, errors) = scratch.run("sweep sweep.toml --out out");
        assert!(code == 0 && errors.contains(&format!("To do now: {count} simulation")), "{name}: {errors}");
    }
    assert_eq!(column(&rows_in(&scratch), "last_line"), ["read new", "read made", ". .. x y", ""]);
}

#[test]
#[ignore = "needs a RISC-V compiler"]
fn points_see_neither_each_others_files_nor_change_the_users() {
    let scratch = with_worker();
    scratch.write("log.txt", "mine ");
    let text = "program = \"worker\"\n[axes]\nargs = [\"append 1\", \"append 2\", \"list out\"]";
    scratch.write("sweep.toml", text);
    assert_eq!(to_do(&scratch), "3 simulations");
    assert!(!scratch.path("out").exists());
    let rows = sweep(&scratch, text);
    assert_eq!(column(&rows, "last_line"), ["read mine 1", "read mine 2", ". .."]);
    assert_eq!(read(&scratch, "log.txt"), "mine ");
    assert_eq!(output_of(&scratch, &rows[1], "files/log.txt"), "mine 2");
    assert_eq!(output_of(&scratch, &rows[1], "stdout.txt"), "read mine 2\n");
    assert_eq!(scratch.path("out/program-output").read_dir().unwrap().count(), 3);
}

#[test]
#[ignore = "needs a RISC-V compiler"]
fn a_program_that_fails_is_a_row_with_its_message() {
    let scratch = with_worker();
    let text = "program = \"worker\"\nmax_instructions = 1e6\nmax_output = \"1KiB\"\ncompete = [\"args\"]\n[axes]\n\
                args = [\"spin 1000\", \"exit\", \"fault\", \"spin -1\", \"flood x\", \"read /home/x\"]";
    let rows = sweep(&scratch, text);
    assert_eq!(column(&rows, "status"), ["ok", "failed", "failed", "failed", "failed", "ok"]);
    assert_eq!(column(&rows, "exit_code"), ["0", "3", "", "", "", "0"]);
    let notes =
        ["", "exited with 3: no luck", "worker.c:", "; max_instructions raises", "; max_output raises", "; dir adds"];
    for (row, note) in rows.iter().zip(notes) {
        assert!(row["note"].contains(note), "{}", row["note"]);
        assert!(row["status"] == "ok" || row["pareto"] == "false" && row["cycles"].is_empty());
    }
    assert_eq!(output_of(&scratch, &rows[2], "stdout.txt"), "before\n");
    assert_eq!(to_do(&scratch), "0 simulations");
    assert_eq!(column(&sweep(&scratch, "program = \"worker\"\nargs = [\"exit\"]"), "status"), ["failed"]);
}

#[test]
#[ignore = "needs a RISC-V compiler"]
fn arguments_make_separate_jobs_unless_they_compete() {
    let scratch = with_worker();
    let text = "program = \"worker\"\nargs = \"spin {n}\"\nshow = [\"last_line\", \"cycles\"]\n[axes]\n\"args.n\" = [10, 9000]";
    let rows = sweep(&scratch, text);
    assert_eq!(column(&rows, "pareto"), ["true", "true"]);
    assert_eq!(column(&sweep(&scratch, &format!("compete = \"args.n\"\n{text}")), "pareto"), ["true", "false"]);
    let limit = number(&rows[0], "seconds").midpoint(number(&rows[1], "seconds"));
    assert_eq!(column(&sweep(&scratch, &format!("max_seconds = {limit:e}\n{text}")), "status"), ["ok", "over"]);
}

#[test]
#[ignore = "needs a RISC-V compiler"]
fn the_gemm_example_gives_one_checksum_for_each_size() {
    let scratch = Scratch::new();
    for name in ["programs/gemm.c", "programs/gemm-tiled.c", "programs/matrices.h", "sweeps/gemm.toml"] {
        scratch.write(name, std::fs::read(format!("examples/{name}")).unwrap());
    }
    for name in ["gemm", "gemm-tiled"] {
        scratch.output(&format!("cc programs/{name}.c -o programs/{name}"));
    }
    scratch.output("sweep sweeps/gemm.toml --out out");
    let rows = rows_in(&scratch);
    assert_eq!(column(&rows, "status"), ["ok"; 24]);
    for (n, rows) in [64, 128].into_iter().zip(rows.chunks(12)) {
        let element = |at: usize| (0..n).map(|k| (at / n * n + k) % 7 * ((k * n + at % n) % 5)).sum::<usize>();
        let checksum: usize = (0..n * n).map(|at| element(at) * (1 + at % 3)).sum();
        assert_eq!(column(rows, "last_line"), [format!("checksum {checksum}").as_str(); 12]);
    }
}
