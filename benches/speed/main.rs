//! Every speed figure of `docs/speed.md`, as Markdown tables. It needs Linux with GNU time, a RISC-V compiler, and for
//! `peers` Valgrind and QEMU.
//!
//!     cargo bench                      the parts peers, wide and commands
//!     cargo bench -- wide              one part
//!     cargo bench -- native SCAN       beside fpsample, which `python3` must be able to import

mod commands;
mod native;
mod peers;
mod wide;

use std::path::Path;
use std::process::Command;
use std::time::Instant;

const TILESIM: &str = env!("CARGO_BIN_EXE_tilesim");

/// One process, from its start to its end.
struct Timed {
    seconds: f64,
    peak_mb: f64,
    output: String,
}

/// Runs commands in a folder of its own.
struct Bench(tempfile::TempDir);

impl Bench {
    fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::write(self.0.path().join(name), contents).unwrap();
    }

    fn once(&self, program: &str, arguments: &str) -> Timed {
        let mut command = Command::new("time");
        command.args(["-f", "%M", program]).args(arguments.split_whitespace()).current_dir(&self.0);
        let start = Instant::now();
        let output = command.output().expect("the benchmark needs GNU time");
        let (seconds, errors) = (start.elapsed().as_secs_f64(), String::from_utf8_lossy(&output.stderr));
        assert!(output.status.success(), "{program} {arguments}: {errors}");
        let peak_kib: f64 = errors.lines().last().unwrap().parse().unwrap();
        Timed { seconds, peak_mb: peak_kib * 1024.0 / 1e6, output: String::from_utf8(output.stdout).unwrap() }
    }

    /// The fastest of several runs, since all that other work on the host can do is to slow one down.
    fn best(&self, runs: usize, program: &str, arguments: &str) -> Timed {
        (0..runs).map(|_| self.once(program, arguments)).min_by(|a, b| a.seconds.total_cmp(&b.seconds)).unwrap()
    }

    /// The cloud of the gem5 runs, as a raw file named `{points}.bin`.
    fn write_cloud(&self, points: usize) {
        let cloud = tilesim::study::validation::cloud(points);
        let floats = cloud.iter().flat_map(|&[x, y, z]| [x, y, z, 0.0]);
        self.write(&format!("{points}.bin"), floats.flat_map(f32::to_le_bytes).collect::<Vec<_>>());
    }
}

fn heading(columns: &[&str]) {
    println!("\n| {} |\n|---|{}", columns.join(" | "), "--:|".repeat(columns.len() - 1));
}

fn main() {
    let words: Vec<String> = std::env::args().skip(1).filter(|word| word != "--bench").collect();
    let bench = Bench(tempfile::tempdir().unwrap());
    match words.iter().map(String::as_str).collect::<Vec<_>>()[..] {
        [] => [peers::run, wide::run, commands::run].iter().for_each(|part| part(&bench)),
        ["peers"] => peers::run(&bench),
        ["wide"] => wide::run(&bench),
        ["commands"] => commands::run(&bench),
        ["native", scan] => native::run(Path::new(scan)),
        _ => panic!("the parts are peers, wide, commands and `native SCAN`"),
    }
}
