//! A scored sweep's latency and accuracy describe one job, and its verdicts stand clear of the noise.

use serde_json::Value;

use super::{column, number, sweep};
use crate::support::Scratch;

const SCORED: &str = "model = \"pointnet2-rooms\"\nlimit = 1\nseeds = 1\nsamples = 32\ngroup = \"ball:r=0.3,k=4\"\n\
                      sampler = \"fps\"\ntiles = 1\n";
const JOB: &str = "--samples 32 --group ball:r=0.3,k=4 --sampler fps --json";

fn field(scratch: &Scratch, command: &str, name: &str) -> f64 {
    serde_json::from_str::<Value>(&scratch.output(command)).unwrap()[name].as_f64().unwrap()
}

fn score_at(scratch: &Scratch, points: usize) -> f64 {
    field(scratch, &format!("eval --model pointnet2-rooms --limit 1 --seeds 1 --points {points} {JOB}"), "mean")
}

#[test]
fn a_named_cloud_is_timed_whole_and_scored_at_its_size() {
    let (scratch, cloud) = (Scratch::new(), "room:rows=64,columns=800");
    let row = &sweep(&scratch, &format!("{SCORED}cloud = \"{cloud}\""))[0];
    assert_eq!(row["points"], "51200");
    assert_eq!(number(row, "cycles"), field(&scratch, &format!("run --cloud {cloud} --set tiles=1 {JOB}"), "cycles"));
    assert!((number(row, "accuracy") - score_at(&scratch, 51_200)).abs() < 1e-12);
    // The usual rooms have 45,593 points, and were not just used whole.
    assert!((number(row, "accuracy") - score_at(&scratch, 45_593)).abs() > 1e-6);

    assert_eq!(sweep(&scratch, &format!("{SCORED}cloud = \"{cloud}\"\npoints = 999"))[0]["points"], "999");
    assert_eq!(sweep(&scratch, SCORED)[0]["points"], "8192");
}

#[test]
fn frames_of_several_sizes_are_scored_at_the_largest() {
    let scratch = Scratch::new();
    for size in [300, 9000] {
        scratch.write(&format!("frames/{size}.xyz"), super::spiral(size, 0.3));
    }
    let row = &sweep(&scratch, &format!("{SCORED}cloud = \"frames\""))[0];
    assert_eq!([&row["points"], &row["status"]], ["9000", "ok"]);
    assert!((number(row, "accuracy") - score_at(&scratch, 9000)).abs() < 1e-12);
}

#[test]
fn test_rooms_come_in_any_size_up_to_250_000_points() {
    use tilesim::cloud::room::{Scan, Scanner};
    for points in (45_594..250_000).step_by(997).chain([250_000]) {
        let Scan { rows, columns, .. } = Scan::with_at_least(Scanner::Spinning, points);
        assert!((points..points * 105 / 100).contains(&(rows * columns)), "{points}");
    }
    let scratch = Scratch::new();
    assert!(score_at(&scratch, 250_000) > 0.0);
    scratch.assert_refused("eval --limit 1 --points 250001 --sampler fps", &["1 to 250000"]);
}

#[test]
#[ignore = "needs ../shared"]
fn a_chip_that_is_too_slow_for_a_whole_kitti_frame_does_not_pass() {
    let frame = std::fs::canonicalize("../shared/data/scans/kitti_000000.bin").unwrap();
    let text = format!(
        "cloud = {frame:?}\nmodel = \"pointnet2-rooms\"\nlimit = 1\nseeds = 1\nmax_seconds = 0.1\n\
         sampler = \"pruned-fps\"\ntiles = 1\ngpes_per_tile = 2\nclock_mhz = 500"
    );
    let row = &sweep(&Scratch::new(), &text)[0];
    assert_eq!(number(row, "points"), (frame.metadata().unwrap().len() / 16) as f64);
    assert_eq!([&row["status"], &row["note"]], ["over", "past max_seconds"]);
    assert!(number(row, "accuracy") > 0.0);
}

#[test]
fn a_loss_within_the_noise_of_its_limit_is_unsettled() {
    let scratch = Scratch::new();
    let judged = |keys: &str| {
        let job = "model = \"transformer-rooms\"\npoints = 1024\nsamples = 64\ntiles = 1";
        sweep(&scratch, &format!("{job}\n{keys}\nsampler = [\"afps:m=8\", \"pruned-fps\"]"))
    };
    let first = &judged("limit = 4\nseeds = 1")[0];
    let (loss, noise) = (number(first, "accuracy_loss"), number(first, "accuracy_loss_noise"));
    let near = loss.max(0.0) + noise / 100.0;
    for seeds in 1..=3 {
        let rows = judged(&format!("limit = 4\nseeds = {seeds}\nmax_accuracy_loss = {near}"));
        // The picks of pruned-fps are those of fps, so its loss is none for certain.
        assert_eq!(column(&rows, "status"), ["unsettled", "ok"]);
        assert!(rows[0]["pareto"] == "false" && rows[0]["note"].contains("settle it"), "{rows:?}");
    }
    let said = scratch.output("sweep sweep.toml --out out");
    assert!(said.contains(" accuracy_loss ") && said.contains("1 point came too near max_accuracy_loss"), "{said}");
    let clear = format!("limit = 4\nseeds = 1\nmax_accuracy_loss = {}", loss + 1.01 * noise);
    assert_eq!(column(&judged(&clear), "status"), ["ok", "ok"]);
    assert_eq!(column(&judged("limit = 1\nseeds = 1\nmax_accuracy_loss = 0.5"), "status"), ["unsettled", "ok"]);
}
