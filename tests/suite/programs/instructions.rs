//! Random programs on the interpreter, the translator and QEMU.

use std::process::Command;

use rand::RngExt;
use tilesim::process::{Options, Translation};

use super::assembly::run;
use super::generator::Generator;
use crate::support::{Random, Scratch, cases, config};

/// Some are short and run for long enough to be translated as hot.
fn random_program(random: &mut Random) -> Vec<u8> {
    let (length, rounds) = if random.random_bool(0.2) { (12, 5000) } else { (150, 8) };
    Generator { reads_flags: random.random(), random }.program(length, rounds)
}

/// What a program prints, and what the machine counts.
fn results(file: &[u8], core: &str, translation: Translation) -> (Vec<u8>, String) {
    let config = config("transmuter", &format!("tiles=1 gpes_per_tile=1 core.model={core}"));
    let (outcome, counts) = run(file, &config, Options { translation, ..Options::default() }).unwrap();
    assert_eq!((outcome.exit_code, outcome.stdout.len()), (0, 0x1220));
    (outcome.stdout, counts)
}

#[track_caller]
fn assert_same_state(ours: &[u8], expected: &[u8]) {
    let difference = ours.chunks(8).zip(expected.chunks(8)).enumerate().find(|(_, (a, b))| a != b);
    assert!(ours == expected, "the first word that differs: {difference:02x?}");
}

#[test]
fn translated_code_gives_the_interpreters_results_and_counts() {
    cases(100, |random| {
        let (file, core) = (random_program(random), if random.random() { "simple" } else { "pipelined" });
        let (state, counts) = results(&file, core, Translation::Never);
        for translation in [Translation::Hot, Translation::Always] {
            let translated = results(&file, core, translation);
            assert_same_state(&translated.0, &state);
            assert_eq!(translated.1, counts);
        }
    });
}

#[test]
#[ignore = "needs QEMU"]
fn random_programs_give_qemus_registers_memory_and_flags() {
    cases(300, |random| {
        let (file, scratch) = (random_program(random), Scratch::new());
        let path = scratch.write("program", &file);
        assert!(Command::new("chmod").arg("+x").arg(&path).status().unwrap().success());
        let qemu = Command::new("qemu-riscv64").args(["-cpu", "rv64,zba=true,zbb=true"]).arg(path).output().unwrap();
        assert!(qemu.status.success(), "{}", qemu.status);
        for translation in [Translation::Never, Translation::Always] {
            assert_same_state(&results(&file, "simple", translation).0, &qemu.stdout);
        }
    });
}
