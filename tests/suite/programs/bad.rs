//! What users are told about the programs in `tests/programs/bad.c`.

use std::sync::LazyLock;

use super::assembly::{Code, DATA};
use super::{compiled, record};
use crate::support::Scratch;

const SOURCE: &str = include_str!("../../programs/bad.c");

/// A folder with the program in it.
fn folder() -> Scratch {
    static PROGRAM: LazyLock<Vec<u8>> =
        LazyLock::new(|| std::fs::read(compiled("tests/programs/bad.c", "").path("program")).unwrap());
    let scratch = Scratch::new();
    scratch.write("program", &*PROGRAM);
    scratch
}

/// Checks that each case is stopped with all of its words, and with the line of the source that holds the last.
fn assert_stopped(options: &str, cases: &[(&str, &[&str], &str)]) {
    let scratch = folder();
    for (case, expected, code) in cases {
        let (exit_code, _, errors) = scratch.run(&format!("exec --gpes 2 {options} program {case}"));
        let line = format!("(bad.c:{})", SOURCE.lines().position(|line| line.contains(code)).unwrap() + 1);
        assert_eq!(exit_code, 1, "{case}: {errors}");
        assert!(expected.iter().chain([&line.as_str()]).all(|words| errors.contains(words)), "{case}: {errors}");
    }
}

#[test]
#[ignore = "needs GCC for RISC-V"]
fn a_fault_is_told_with_its_core_address_function_and_line() {
    assert_stopped(
        "",
        &[
            ("null_store", &["GPE 0 writes 0x0, through a null pointer", "in null_store", "pc = 0x"], "(null_store)"),
            ("null_in_library", &["reads 0x0", "in strlen, from a call in null_in_library"], "(null_in_library)"),
            ("constant_store", &["read-only"], "(constant_store)"),
            ("wild_load", &["reads 0x10000000000000, which is not mapped"], "(wild_load)"),
            ("wild_jump", &["where there is no code"], "(wild_jump)"),
            ("illegal", &["0xffffffff, which is no instruction"], "(illegal)"),
            ("vector", &["vector instruction", "-march=rv64gc"], "(vector)"),
            ("misaligned_atomic", &["misaligned"], "(misaligned_atomic)"),
            ("failed_assertion", &["Assertion", "aborts"], "(failed_assertion)"),
            ("deep_recursion", &["GPE 0 overflows its stack"], "int recurse("),
            ("deep_recursion_in_thread", &["GPE 1 overflows its stack"], "int recurse("),
            ("unknown_call", &["system call 999"], "(unknown_call)"),
            ("missing_call", &["`setitimer`"], "(missing_call)"),
            ("network", &["`socket`", "no network"], "(network)"),
            ("other_process", &["another process"], "(other_process)"),
            ("shell", &["another process"], "(shell)"),
            ("too_many_threads", &["thread number 3", "only 2", "--gpes", "tilesim_launch"], "pthread_create("),
            ("foreign_queue", &["a queue of GPE 1"], "(foreign_queue)"),
            ("far_sync_word", &["word 65536"], "(far_sync_word)"),
            ("full_scratchpad", &["4096 bytes", "tilesim_discard"], "(full_scratchpad)"),
            ("no_such_mode", &["only L1"], "(no_such_mode)"),
        ],
    );
}

#[test]
#[ignore = "needs GCC for RISC-V"]
fn a_deadlock_is_told_with_who_waits_for_whom() {
    let joins = "deadlocks: GPE 0 waits for GPE 1 to end";
    let cases: &[(&str, &[&str], &str)] = &[
        (
            "two_mutexes",
            &["GPE 0 waits for GPE 1 to unlock `second`", "GPE 1 waits for GPE 0 to unlock `first`"],
            "*lock_both(",
        ),
        ("join_with_mutex", &[joins, "GPE 1 waits for GPE 0 to unlock `first`"], "pthread_join("),
        ("endless_spin", &[joins, "GPE 1 spins on `flag`"], "*spin("),
        ("endless_spin_alone", &["deadlocks: GPE 0 spins"], "*spin("),
        ("endless_spin_on_plain", &[joins, "GPE 1 spins"], "*spin_on_plain("),
        ("endless_spin_asleep", &[joins, "GPE 1 spins"], "*spin_asleep("),
        ("endless_spin_on_atomic", &[joins, "GPE 1 spins"], "*spin_on_atomic("),
        ("endless_pause", &["GPE 0 sleeps for ever"], "(endless_pause)"),
        ("empty_queues", &["GPE 1 waits for LCP 0 to push", "LCP 0 waits for GPE 0 to push"], "void pop("),
        ("full_queue", &["GPE 0 waits for LCP 0 to pop"], "void push("),
        ("endless_spin_on_sync", &["GPE 0 waits for LCP 0 to push", "LCP 0 spins on word 3"], "void spin_on_sync("),
    ];
    ["--max-instructions 2e7", "--max-instructions 2e7 --untimed"]
        .iter()
        .for_each(|options| assert_stopped(options, cases));
}

#[test]
#[ignore = "needs GCC for RISC-V"]
fn a_limit_is_told_with_the_option_that_raises_it() {
    assert_stopped(
        "--max-memory 4MiB --max-output 20KiB --max-instructions 3e6",
        &[
            ("endless_memory", &["4 MiB", "--max-memory"], "(endless_memory)"),
            ("endless_output", &["20480 bytes", "--max-output"], "(endless_output)"),
            ("endless_file", &["20480 bytes", "--max-output"], "(endless_file)"),
            ("endless_count", &["3000000 instructions", "--max-instructions"], "(endless_count)"),
        ],
    );
}

#[test]
#[cfg(unix)]
#[ignore = "needs GCC for RISC-V"]
fn a_program_reaches_only_its_folders() {
    let (scratch, outside) = (folder(), Scratch::new());
    let (kept, own) = (outside.write("kept", "text"), scratch.write("folder/own", "text"));
    for (target, link) in [(outside.path(""), "folder-link"), (kept.clone(), "file-link"), (own.clone(), "own-link")] {
        std::os::unix::fs::symlink(target, scratch.path(link)).unwrap();
    }
    std::os::unix::fs::symlink(outside.path("new"), scratch.path("dangling")).unwrap();
    let reach = |options: &str, path: &str| record(&scratch, &format!("{options} program reach {path}"));

    for path in ["folder/own", "folder/../folder/own", "own-link", own.to_str().unwrap()] {
        assert_eq!(reach("", path)["stdout"], "read stat write ", "{path}");
    }
    let above = format!("../{}/kept", outside.path("").file_name().unwrap().display());
    for path in [&above, kept.to_str().unwrap(), "folder-link/kept", "file-link"] {
        let refused = reach("", path);
        assert_eq!(refused["stdout"], "", "{path}");
        assert!(refused["notes"][0].as_str().unwrap().contains("kept, which is outside"), "{path}");
        assert_eq!(
            reach(&format!("--dir {}", outside.path("").display()), path)["stdout"],
            "read stat write ",
            "{path}"
        );
        // A link is the program's to move, and what it leads to is not.
        let destroyed = record(&scratch, &format!("program destroy {path}"));
        assert!(destroyed["stdout"].as_str().unwrap().starts_with('0'), "{path}");
    }
    assert_eq!(reach("", "dangling")["stdout"], "");
    assert_eq!((std::fs::read(kept).unwrap(), outside.path("new").exists()), (b"text".into(), false));
}

#[test]
#[cfg(target_os = "linux")]
fn the_hosts_processes_are_out_of_reach_even_from_the_top_folder() {
    let (scratch, mut code) = (Scratch::new(), Code::default());
    code.system_call(48, &[0, DATA, 0]).system_call(94, &[]);
    for (path, result) in [(scratch.path("program"), 0), ("/proc/self/status".into(), -2_i8 as u8)] {
        scratch.write("program", code.link(format!("{}\0", path.display()).as_bytes()));
        assert_eq!(scratch.run("exec --dir / program").0, i32::from(result));
    }
}
