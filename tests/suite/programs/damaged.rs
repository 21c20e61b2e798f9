//! Damaged executables and senseless code. A run may fail, but not panic, hang or reach what it was not given.

use rand::RngExt;
use tilesim::process::{Limits, Options, Translation};

use super::assembly::{A0, Code, DATA, TEXT, run};
use super::generator::Generator;
use crate::support::{Random, Scratch, cases, config, random_machine};

fn limited(random: &mut Random) -> Options {
    Options {
        limits: Limits { memory: 1 << 22, output: 1 << 20, instructions: 20_000 },
        translation: if random.random_bool(0.1) { Translation::Always } else { Translation::Never },
        is_lockstep: random.random_bool(0.1),
        ..Options::default()
    }
}

/// Holds an error to the form that users are promised.
fn assert_ends(file: &[u8], config: &tilesim::machine::Config, options: Options) {
    if let Err(error) = run(file, config, options) {
        assert!(error.to_string().starts_with("test: "), "{error}");
    }
}

#[test]
fn mutated_executables_are_refused_or_run() {
    let config = config("transmuter", "tiles=1 gpes_per_tile=2");
    cases(1500, |random| {
        let mut generator = Generator { random, reads_flags: true };
        let mut file = generator.program(10, 2);
        for _ in 0..generator.one_of(&[1, 1, 2, 8]) {
            // Most of what matters is in the headers.
            let reach = generator.one_of(&[176, 176, file.len() - 8]);
            let (width, value) = (generator.one_of(&[1, 2, 4, 8]), generator.value());
            let place = generator.random.random_range(0..reach) / width * width;
            file[place..place + width].copy_from_slice(&value.to_le_bytes()[..width]);
        }
        if random.random_bool(0.1) {
            file.truncate(random.random_range(0..file.len()));
        }
        assert_ends(&file, &config, limited(random));
    });
}

#[test]
fn random_words_are_stopped_or_run() {
    let config = config("transmuter", "tiles=1 gpes_per_tile=2");
    cases(3000, |random| {
        let (mut generator, mut code) = (Generator { random, reads_flags: true }, Code::default());
        for register in 1..32 {
            let special = generator.value();
            code.set(register, generator.one_of(&[special, DATA + 0xffc, DATA + 0x800, TEXT + 0x400, (1 << 39) - 4]));
        }
        for _ in 0..20 {
            // A word that is one bit off an instruction is far more often another than a random one is.
            let mut near = generator.instruction();
            let last = near.0.len() - 1;
            near.0[last.saturating_sub(generator.one_of(&[0, 1, 2, 3]))] ^= 1 << generator.random.random_range(0..8);
            _ = if generator.random.random_bool(0.2) {
                code.word(generator.random.random())
            } else {
                code.append(&near)
            };
        }
        assert_ends(&code.link(&[0; 0x2000]), &config, limited(random));
    });
}

#[test]
fn random_operations_of_the_header_are_stopped_or_run() {
    const LAUNCH: u32 = 16;
    cases(600, |random| {
        let (config, mut code) = (random_machine(random).0, Code::default());
        let mut generator = Generator { random, reads_flags: false };
        let launches = generator.random.random_bool(0.7);
        code.set(A0, DATA).r_type([0x0b, 0, if launches { LAUNCH } else { 21 }], 0, A0, 0);
        let function = TEXT + code.size() as u64;
        for _ in 0..generator.one_of(&[2, 5, 20]) {
            for register in [A0, A0 + 1] {
                let special = generator.value();
                code.set(register, generator.one_of(&[0, 0, 0, 1, 2, 100, DATA, DATA + 64, special]));
            }
            let operation = generator.one_of(&[1, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, LAUNCH, 17, 18, 19, 20, 21]);
            if operation <= 2 {
                // A GPE's own queue, or an LCP's first.
                code.i_type([0x0b, 1], A0, 0, generator.one_of(&[0, 0, 4]));
            }
            code.r_type([0x0b, 0, operation], A0, A0, A0 + 1);
            code.set(A0, DATA + 64).store([0x23, 3], 0, A0, generator.one_of(&[0, 60, 500]));
        }
        let mut data = [function, generator.one_of(&[0, 0, function])].map(u64::to_le_bytes).concat();
        data.resize(0x1000, 0);
        assert_ends(&code.half(0x8082).link(&data), &config, limited(random));
    });
}

#[test]
fn random_system_calls_change_nothing_outside_the_folder() {
    const CURRENT_FOLDER: u64 = -100_i64 as u64;
    const NEW_THREAD: u64 = 0x3d_0f00;
    #[rustfmt::skip]
    const CALLS: [u64; 56] = [
        17, 23, 24, 25, 29, 34, 35, 45, 46, 47, 48, 49, 50, 53, 56, 56, 56, 56, 57, 61, 62, 63, 64, 65, 66, 67, 68, 72, 73, 78, 79, 80,
        88, 96, 98, 98, 101, 113, 115, 123, 134, 153, 160, 165, 179, 214, 215, 216, 220, 222, 222, 226, 233, 261, 276, 278,
    ];
    let config = config("transmuter", "tiles=1 gpes_per_tile=4");
    cases(600, |random| {
        let scratch = Scratch::new();
        let (kept, inside) = (scratch.write("outside/kept", "secret"), scratch.path("inside"));
        scratch.write("inside/folder/file", "open");
        #[cfg(unix)]
        std::os::unix::fs::symlink("../outside", inside.join("link")).unwrap();

        let paths =
            ["new", "folder", "folder/file", ".", "..", "../outside/kept", "../new", "link", "link/kept", "link/new"];
        let paths = paths.into_iter().chain(kept.to_str());
        let mut data: Vec<u8> = paths.flat_map(|path| format!("{path:\0<256}").into_bytes()).collect();
        data.resize(0x3000, 0);
        let (mut generator, mut code) = (Generator { random, reads_flags: false }, Code::default());
        for _ in 0..60 {
            let mut argument = |place: u32| {
                let (path, special) = (DATA + 256 * generator.random.random_range(0..11), generator.value());
                let small = generator.one_of(&[0, 0, 1, 2, 3, 4, 9, 0x22, 0x32, 0x200, 0x241, 0x442, 0x1000, 1 << 30]);
                let usual = [CURRENT_FOLDER, path, small][place as usize % 3];
                generator.one_of(&[usual, usual, usual, path, small, small, special, DATA + 0x2000, NEW_THREAD])
            };
            let arguments = [0, 1, 2, 4, 2, 2].map(&mut argument);
            let call = generator.one_of(&CALLS);
            code.system_call(
                call,
                &if call == 220 { [NEW_THREAD, DATA, DATA + 0x2000, 0, DATA + 0x2008, 0] } else { arguments },
            );
        }
        // Whatever it has read shows in its memory.
        code.system_call(64, &[1, DATA, 0x3000]).exit(0);
        let options = Options { folders: vec![inside], ..limited(random) };
        if let Ok((outcome, _)) = run(&code.link(&data), &config, options) {
            assert!(!String::from_utf8_lossy(&outcome.stdout).contains("secret"));
        }
        let entries = |folder| std::fs::read_dir(scratch.path(folder)).unwrap().count();
        assert_eq!(
            (std::fs::read_to_string(kept).unwrap().as_str(), entries("outside"), entries("")),
            ("secret", 1, 2)
        );
    });
}

#[test]
fn binaries_for_other_machines_are_refused_with_the_flags_that_work() {
    let (scratch, file) = (Scratch::new(), Code::default().exit(7).link(&[0]));
    scratch.write("program", &file);
    assert_eq!(scratch.run("exec program").0, 7);
    let (machine, kind, second_segment) = (18, 16, 120);
    for (place, byte, cause) in [
        (machine, 62, "an x86 binary"),
        (machine, 183, "an Arm binary"),
        (kind, 1, "an object file"),
        (second_segment, 3, "dynamically linked"),
        (0, b'#', "no ELF executable"),
    ] {
        let mut file = file.clone();
        file[place] = byte;
        scratch.write("program", file);
        scratch.assert_refused("exec program", &[cause, "tilesim cc", "-static -march=rv64gc"]);
    }
}
