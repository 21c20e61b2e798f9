//! Jobs as data, and a program's private folder.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use tilesim::process::{Options, PrivateFolder};
use tilesim::study::{Job, ProgramJob, Work};

use crate::support::Scratch;

#[test]
fn a_job_in_json_gives_what_its_command_prints() {
    let scratch = Scratch::new();
    let trace = scratch.write("t.din", "0 1000\n1 2000\n0 1004\n");
    let sampling = json!({"sampler": "afps:m=4", "points": 300, "samples": [32], "group": ["knn:k=4"]});
    for (job, command) in [
        (
            json!({"set": ["l1.ways=2"], "gpes": 4, "work": {"sampling": sampling}}),
            "run --set l1.ways=2 --gpes 4 --sampler afps:m=4 --points 300 --samples 32 --group knn:k=4".into(),
        ),
        (
            json!({"hw": "private", "work": {"traces": {"paths": [trace]}}}),
            format!("replay --hw private {}", trace.display()),
        ),
    ] {
        let job: Job = serde_json::from_value(job).unwrap();
        let job: Job = serde_json::from_str(&serde_json::to_string(&job).unwrap()).unwrap();
        let parse = |text: &str| serde_json::from_str::<Value>(text).unwrap();
        let record = serde_json::to_string(&job.run(&()).unwrap()).unwrap();
        assert_eq!(parse(&record), parse(&scratch.output(&format!("{command} --json"))));
    }
    let mistyped = serde_json::from_value::<Job>(json!({"work": {"sampling": {"sample": 3}}}));
    assert!(mistyped.unwrap_err().to_string().contains("unknown field `sample`"));
}

/// Every file and folder below `folder`, with its contents.
fn contents(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let mut all = BTreeMap::new();
    for path in folder.read_dir().into_iter().flatten().map(|entry| entry.unwrap().path()) {
        all.extend(contents(&path));
        all.insert(path.clone(), std::fs::read(path).unwrap_or_default());
    }
    all
}

#[test]
#[ignore = "needs a RISC-V compiler"]
fn a_private_folder_shows_a_program_what_real_folders_would_and_leaves_those_alone() {
    let build = Scratch::new();
    build.write("shuffle.c", include_str!("shuffle_files.c"));
    build.output("cc shuffle.c -o shuffle -Wall -Werror");
    for seed in 0..60 {
        let scratch = Scratch::new();
        for name in ["here/a", "here/b", "here/d/a", "more/a"] {
            scratch.write(name, name);
        }
        std::fs::create_dir(scratch.path("here/empty")).unwrap();
        let folders = vec![scratch.path("here"), scratch.path("more")];
        let run = |private_folder| {
            let options = Options {
                arguments: vec![seed.to_string()],
                folders: folders.clone(),
                private_folder,
                ..Options::default()
            };
            let job = Job::new(Work::Program(ProgramJob {
                path: build.path("shuffle"),
                options,
                stdin: None,
                untimed: true,
            }));
            job.run(&()).unwrap().into_program().unwrap().stdout
        };
        let originals = || folders.iter().map(|folder| contents(folder)).collect::<Vec<_>>();
        let (before, private) = (originals(), PrivateFolder { path: scratch.path("private"), hidden: Vec::new() });
        let is_current = || private.reads().unwrap().iter().all(|read| read.is_current(&folders, &[]));

        let seen = run(Some(private.clone()));
        assert_eq!(originals(), before, "seed {seed}");
        assert_eq!(std::fs::read_to_string(&private.streams()[0]).unwrap(), seen);
        assert!(is_current(), "seed {seed}");
        assert_eq!(run(None), seen, "seed {seed}");
        assert!(!is_current(), "seed {seed}: the second run changed the files that the first had read");
    }
}
