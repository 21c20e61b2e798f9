//! No command loses a file: not another command's, not an edited one, and not its own input.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use crate::support::Scratch;

const RUN: &str = "run --points 64 --samples 4 --gpes 2 --sampler fps";
const SAMPLE: &str = "sample --points 64 --samples 4 --sampler fps";
const SWEEP: &str = "sweep sweep.toml";
const REPLAY: &str = "replay a.din";
const REPORT: &str = "report --cloud room:rows=16,columns=64 --only picks";
/// Written by the sweep file beside it, with tilesim 0.1.0.
const RELEASED: &str = "tests/reference/sweep-0.1.0";

fn workplace() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("sweep.toml", fs::read(Path::new(RELEASED).join("sweep.toml")).unwrap());
    scratch.write("a.din", "0 1000\n1 2000\n");
    scratch
}

/// Every file below `folder`, by its path from there.
fn contents(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let mut all = BTreeMap::new();
    for entry in folder.read_dir().unwrap().map(Result::unwrap) {
        let (path, name) = (entry.path(), PathBuf::from(entry.file_name()));
        match path.is_dir() {
            true => all.extend(contents(&path).into_iter().map(|(below, bytes)| (name.join(below), bytes))),
            false => all.extend([(name, fs::read(path).unwrap())]),
        }
    }
    all
}

fn assert_refused_with_nothing_changed(scratch: &Scratch, command: &str, expected: &[&str]) {
    let before = contents(&scratch.path(""));
    scratch.assert_refused(command, expected);
    assert!(contents(&scratch.path("")) == before, "{command} changed a file");
}

#[test]
fn a_folder_belongs_to_the_command_that_wrote_it() {
    let commands = [RUN, SWEEP, REPLAY, REPORT];
    for first in commands {
        let scratch = workplace();
        for _ in 0..2 {
            scratch.output(&format!("{first} --out out"));
        }
        let owner = format!("is from `tilesim {}`", first.split(' ').next().unwrap());
        for other in commands.into_iter().filter(|&other| other != first) {
            assert_refused_with_nothing_changed(&scratch, &format!("{other} --out out"), &[&owner]);
        }
    }
}

#[test]
fn any_file_that_was_edited_or_is_the_users_own_stops_a_command_before_its_work() {
    for command in [RUN, SWEEP, REPLAY, REPORT] {
        let scratch = workplace();
        scratch.output(&format!("{command} --out out"));
        let files = contents(&scratch.path("out"));
        for (name, bytes) in files.iter().filter(|(name, _)| name.extension().is_some_and(|ending| ending != "toml")) {
            let name = name.to_str().unwrap();
            // One byte differs, and the size does not.
            scratch.write(&format!("out/{name}"), [b"#", &bytes[1..]].concat());
            assert_refused_with_nothing_changed(&scratch, &format!("{command} --out out"), &[name, "has been changed"]);
            scratch.write(&format!("out/{name}"), bytes);

            let mine = scratch.write(&format!("mine/{name}"), "mine");
            assert_refused_with_nothing_changed(&scratch, &format!("{command} --out mine"), &[name, "did not write"]);
            fs::remove_file(mine).unwrap();
        }
    }
}

#[test]
fn the_report_knows_the_names_of_all_its_figures_beforehand() {
    for path in contents(Path::new("reports")).keys().filter(|path| path.extension().is_some_and(|end| end == "svg")) {
        let (scratch, name) = (Scratch::new(), path.to_str().unwrap());
        scratch.write(&format!("out/{name}"), "mine");
        assert_refused_with_nothing_changed(&scratch, &format!("{REPORT} --out out"), &[name]);
    }
}

#[test]
fn a_figure_that_the_new_page_lacks_goes_unless_it_was_edited() {
    let scratch = workplace();
    scratch.output(&format!("{SWEEP} --out out"));
    let edited = scratch.write("out/area-by-tiles.csv", "mine");
    scratch.write("sweep.toml", "sampler = \"stride\"\npoints = 600");
    scratch.output(&format!("{SWEEP} --out out"));
    assert!(!scratch.path("out/area-by-tiles.svg").exists());
    assert_eq!(fs::read(edited).unwrap(), b"mine");
}

#[test]
fn no_output_replaces_an_input() {
    let scratch = workplace();
    scratch.write("cloud.csv", "0,0,0\n1,0,0\n0,2,0\n0,0,3\n");
    scratch.write("chips/base.toml", "tiles = 1");
    scratch.write("chips/middle.toml", "extends = \"base.toml\"");
    scratch.write("chip.toml", "extends = \"chips/middle.toml\"");
    fs::hard_link(scratch.path("cloud.csv"), scratch.path("same.csv")).unwrap();
    let job = "--cloud cloud.csv --samples 2 --sampler fps";
    for input in ["cloud.csv", "same.csv", "chip.toml", "chips/middle.toml", "chips/../chips/base.toml"] {
        let command = format!("run {job} --hw chip.toml --trace {input}");
        assert_refused_with_nothing_changed(&scratch, &command, &["would replace the input"]);
    }
    assert_refused_with_nothing_changed(&scratch, &format!("sample {job} --out ./same.csv"), &["cloud.csv"]);

    // A command's own tables are numbers in columns, and so can be given back to it as clouds.
    scratch.output(&format!("{REPORT} --out report"));
    let command = "report --cloud report/picks.csv --only stalls --out report";
    assert_refused_with_nothing_changed(&scratch, command, &["would replace the input"]);
    scratch.output(&format!("{REPLAY} --out replay"));
    let command = "replay replay/timeline.json --out replay";
    assert_refused_with_nothing_changed(&scratch, command, &["would replace the input"]);
}

#[test]
fn a_sweep_does_not_take_its_results_for_frames() {
    let scratch = workplace();
    scratch.write("frames/a.csv", "0,0,0\n1,0,0\n0,2,0\n0,0,3\n");
    scratch.write("frames/b.csv", "0,0,0\n4,0,0\n0,2,0\n");
    scratch.write("sweep.toml", "cloud = \"frames\"\nsampler = \"fps\"\nsamples = 2\n[axes]\ntiles = [1, 2]");
    let results = ["frames", "frames", "elsewhere"].map(|out| {
        scratch.output(&format!("{SWEEP} --out {out}"));
        fs::read_to_string(scratch.path(out).join("results.csv")).unwrap()
    });
    assert_eq!([&results[1], &results[2]], [&results[0]; 2]);
}

#[test]
fn a_sweep_folder_from_the_release_resumes_with_nothing_lost() {
    let scratch = workplace();
    for (name, bytes) in contents(Path::new(RELEASED)) {
        scratch.write(name.to_str().unwrap(), bytes);
    }
    scratch.write("out/area-by-tiles.csv", "edited under the release");
    let before = contents(&scratch.path("out"));
    assert_refused_with_nothing_changed(&scratch, &format!("{RUN} --out out"), &["`tilesim sweep`"]);

    let said = scratch.output(&format!("{SWEEP} --out out"));
    let backup = scratch.path(said.split_once("are kept in ").unwrap().1.split_once(',').unwrap().0);
    for (name, bytes) in before.iter().filter(|(name, _)| !name.ends_with(".tilesim")) {
        let folder = if name.starts_with("finished") { &scratch.path("out") } else { &backup };
        assert_eq!(&fs::read(folder.join(name)).unwrap(), bytes, "{name:?}");
    }
    assert!(!scratch.output(&format!("{SWEEP} --out out")).contains("are kept in"));
    scratch.output(&format!("{SWEEP} --out fresh"));
    let [resumed, fresh] = ["out", "fresh"].map(|out| fs::read(scratch.path(out).join("results.csv")).unwrap());
    assert_eq!(resumed, fresh);
}

#[cfg(unix)]
mod special_files {
    use std::os::unix::fs::{FileTypeExt, PermissionsExt, symlink};
    use std::process::{Command, Output};

    use super::*;

    /// Each command that writes one file, up to the file's name, and what it writes.
    fn writers() -> [(String, Vec<u8>); 2] {
        [format!("{RUN} --trace"), format!("{SAMPLE} --out")].map(|command| {
            let scratch = Scratch::new();
            scratch.output(&format!("{command} plain.csv"));
            (command, fs::read(scratch.path("plain.csv")).unwrap())
        })
    }

    /// `script` calls tilesim as `$0`.
    fn shell(scratch: &Scratch, script: &str) -> Output {
        let mut shell = Command::new("sh");
        shell.args(["-c", script, env!("CARGO_BIN_EXE_tilesim")]).current_dir(scratch.path("")).output().unwrap()
    }

    #[test]
    fn a_link_stays_and_its_file_keeps_its_mode() {
        for (command, expected) in writers() {
            let scratch = Scratch::new();
            fs::set_permissions(scratch.write("far/old.csv", "old"), PermissionsExt::from_mode(0o640)).unwrap();
            for (link, target) in [("far/hop.csv", "old.csv"), ("a.csv", "far/hop.csv"), ("b.csv", "far/new.csv")] {
                symlink(target, scratch.path(link)).unwrap();
            }
            for (link, file) in [("a.csv", "far/old.csv"), ("b.csv", "far/new.csv")] {
                scratch.output(&format!("{command} {link}"));
                assert!(scratch.path(link).is_symlink());
                assert_eq!(fs::read(scratch.path(file)).unwrap(), expected);
            }
            assert_eq!(scratch.path("far/old.csv").metadata().unwrap().permissions().mode() & 0o777, 0o640);

            symlink("loop.csv", scratch.path("loop.csv")).unwrap();
            assert!(scratch.run(&format!("{command} loop.csv")).2.contains("form a loop"));
        }
    }

    #[test]
    fn a_page_keeps_the_links_and_modes_of_its_files() {
        let scratch = workplace();
        scratch.output(&format!("{SWEEP} --out out"));
        fs::rename(scratch.path("out/results.csv"), scratch.path("moved.csv")).unwrap();
        symlink("../moved.csv", scratch.path("out/results.csv")).unwrap();
        fs::set_permissions(scratch.path("out/index.html"), PermissionsExt::from_mode(0o600)).unwrap();
        scratch.write("sweep.toml", "sampler = \"voxel\"\npoints = 600\nsamples = 4");
        scratch.output(&format!("{SWEEP} --out out"));
        assert!(fs::read_to_string(scratch.path("moved.csv")).unwrap().contains("voxel"));
        assert_eq!(scratch.path("out/index.html").metadata().unwrap().permissions().mode() & 0o777, 0o600);
    }

    #[test]
    fn a_pipe_is_written_through() {
        for (command, expected) in writers() {
            let scratch = Scratch::new();
            assert!(shell(&scratch, "mkfifo pipe.csv").status.success());
            let pipe = scratch.path("pipe.csv");
            let reader = std::thread::spawn(move || fs::read(pipe).unwrap());
            scratch.output(&format!("{command} pipe.csv"));
            assert!(scratch.path("pipe.csv").metadata().unwrap().file_type().is_fifo());
            assert_eq!(reader.join().unwrap(), expected);
        }
    }

    #[test]
    fn standard_output_is_written_through_wherever_it_goes() {
        let (scratch, [(command, trace), _]) = (Scratch::new(), writers());
        assert!(shell(&scratch, &format!("\"$0\" {command} /dev/fd/1")).stdout.starts_with(&trace));
        scratch.write("log", "earlier\n");
        assert!(shell(&scratch, &format!("\"$0\" {command} /dev/fd/1 >> log")).status.success());
        let (log, start) = (fs::read(scratch.path("log")).unwrap(), [b"earlier\n", &trace[..]].concat());
        assert!(log.starts_with(&start) && log.len() > start.len());
    }

    #[test]
    #[ignore = "needs root, to make devices of its own"]
    #[cfg(target_os = "linux")]
    fn a_device_is_written_through() {
        for (command, _) in writers() {
            let scratch = Scratch::new();
            // The numbers are those of /dev/null and /dev/full.
            assert!(shell(&scratch, "mknod null.csv c 1 3 && mknod full.csv c 1 7").status.success());
            scratch.output(&format!("{command} null.csv"));
            assert!(scratch.path("null.csv").metadata().unwrap().file_type().is_char_device());
            assert!(scratch.run(&format!("{command} full.csv")).2.contains("No space left"));
        }
    }

    #[test]
    #[ignore = "needs a C compiler"]
    #[cfg(target_os = "linux")]
    fn a_disk_that_turns_out_full_at_the_sync_or_the_close_leaves_the_earlier_files() {
        let source = fs::canonicalize("tests/reference/full-disk.c").unwrap();
        for call in ["SYNC", "CLOSE"] {
            let scratch = workplace();
            let build = format!("cc -Wall -Werror -shared -fPIC -DAT_{call} '{}' -o full.so", source.display());
            assert!(shell(&scratch, &build).status.success());
            for command in [format!("{RUN} --trace a"), format!("{SAMPLE} --out a.csv"), format!("{RUN} --out out")] {
                scratch.output(&command);
                let before = contents(&scratch.path(""));
                let failed = shell(&scratch, &format!("LD_PRELOAD=./full.so \"$0\" {command} --order shuffled"));
                assert!(String::from_utf8_lossy(&failed.stderr).contains("No space left"), "{command}: {failed:?}");
                assert!(failed.status.code() == Some(1) && contents(&scratch.path("")) == before, "{command}");
            }
        }
    }
}
