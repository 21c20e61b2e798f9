//! The programs in `tests/programs`, built and run as a user would.

use std::io::Write;
use std::process::{Command, Stdio};

use super::assembly::{A0, Code, DATA};
use super::{assert_cases_pass, cases_of, compiled, record, tilesim};
use crate::support::Scratch;

/// QEMU passing them too shows that the cases ask for nothing but what Linux does.
fn assert_like_linux(source: &str, flags: &str, options: &[&str]) -> Scratch {
    let scratch = compiled(&format!("tests/programs/{source}"), flags);
    options.iter().for_each(|options| assert_cases_pass(&scratch, options));
    // The waits by turns would take it long on a host with few cores.
    for case in cases_of(&scratch).iter().filter(|case| !case.starts_with("turns")) {
        let qemu = Command::new("qemu-riscv64").args(["program", case]).current_dir(scratch.path("")).output().unwrap();
        assert!(qemu.status.success(), "{case}: {}", String::from_utf8_lossy(&qemu.stderr));
    }
    scratch
}

#[test]
fn input_output_and_the_exit_code_pass_through() {
    let (scratch, mut code) = (Scratch::new(), Code::default());
    code.system_call(63, &[0, DATA, 100]).addi(A0 + 2, A0, 0).system_call(64, &[1, DATA]).system_call(94, &[]);
    let mut echo = tilesim();
    echo.arg("exec").arg(scratch.write("echo", code.link(&[0; 100])));
    let mut child = echo.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(b"a\xff\r\nb").unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), &output.stdout[..]), (Some(5), &b"a\xff\r\nb"[..]));
    assert!(String::from_utf8_lossy(&output.stderr).contains("exited with 5"));
}

#[test]
#[ignore = "needs GCC for RISC-V, and QEMU"]
fn the_c_library_works() {
    assert_like_linux("library.c", "", &[""]);
}

#[test]
#[ignore = "needs GCC for RISC-V, and QEMU"]
fn the_cpp_library_works() {
    assert_like_linux("library.cpp", "", &[""]);
}

#[test]
#[ignore = "needs GCC for RISC-V, and QEMU"]
fn threads_work_and_none_is_called_deadlocked() {
    assert_like_linux("threads.c", "", &["", "--untimed"]);
}

#[test]
#[ignore = "needs GCC for RISC-V, and QEMU"]
fn openmp_has_a_thread_for_each_gpe_that_shares_a_cache() {
    let scratch = assert_like_linux("openmp.c", "-fopenmp", &[""]);
    for (options, threads) in [("", 16), ("--gpes 5", 5), ("--set l1.mode=private", 1), ("--set l1.mode=perfect", 64)] {
        assert_eq!(record(&scratch, &format!("{options} program team_size"))["stdout"], format!("{threads}\n"));
    }
}

#[test]
#[ignore = "needs GCC for RISC-V"]
fn every_way_of_spinning_takes_as_long_as_in_lockstep() {
    for optimisation in ["-O0", "-O2"] {
        let scratch = compiled("tests/programs/threads.c", optimisation);
        for case in cases_of(&scratch).iter().filter(|case| case.starts_with("turns")) {
            let cycles = |options| {
                record(&scratch, &format!("--hw gem5-simple {options} program {case}"))["cycles"].as_f64().unwrap()
            };
            let ratio = cycles("") / cycles("--lockstep");
            println!("{optimisation} {case}: {ratio:.3}");
            assert!((0.9..1.1).contains(&ratio), "{optimisation} {case}: {ratio}");
        }
    }
}

#[test]
#[ignore = "needs GCC for RISC-V"]
fn the_header_works_on_any_machine() {
    let scratch = compiled("tests/programs/header.c", "");
    for options in ["", "--untimed", "--gpes 1", "--gpes 19 --hw private", "--hw scratchpad --set queue.depth=1"] {
        assert_cases_pass(&scratch, options);
    }
    assert_eq!(record(&scratch, "--gpes 16 program places")["stdout"], "16 1 64 0 1\n");
    assert_eq!(record(&scratch, "--gpes 33 --hw scratchpad program places")["stdout"], "33 3 64 4096 0\n");
}

#[test]
#[ignore = "needs GCC for RISC-V"]
fn only_regions_of_interest_are_timed() {
    let record = record(&compiled("tests/programs/regions.c", ""), "--gpes 4 program");
    let phases = record["phases"].as_array().unwrap();
    assert_eq!(phases.len(), 2);
    for (phase, (name, in_loops)) in phases.iter().zip([("alone", 2 * 2 * 5000), ("together", 2 * 4 * 2 * 1000)]) {
        assert_eq!(phase["name"], name);
        assert!((in_loops..in_loops + 60).contains(&phase["instructions"].as_u64().unwrap()), "{phase}");
    }
    assert!(record["all_instructions"].as_u64().unwrap() > 3 * 2 * 50_000);
}
