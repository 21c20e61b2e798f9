//! `tilesim inspect`

use serde_json::{Value, json};
use tilesim::cloud::{Cloud, Inspection};

use super::samples;
use crate::support::{Scratch, native, stage};

#[test]
fn it_counts_holes_duplicates_and_returns_at_the_origin() {
    let scratch = Scratch::new();
    scratch.write("a.csv", "x,y,z\n0,0,0\n1,2,3\nnan,0,0\n0,-0,0\n1,2,3\n-4,5,0.5\n");
    let profile: Value = serde_json::from_str(&scratch.output("inspect a.csv --json")).unwrap();
    let counts = ["points", "dropped", "distinct", "at_origin"].map(|key| profile[key].as_u64().unwrap());
    assert_eq!(counts, [5, 1, 3, 2]);
    assert_eq!(profile["bounds"], json!([[-4.0, 0.0, 0.0], [1.0, 5.0, 3.0]]));
}

#[test]
fn a_line_has_full_locality_and_its_shuffle_has_none() {
    let line = Cloud::new(&(0..4096).map(|i| [f64::from(i), 0.0, 0.0]).collect::<Vec<_>>()).unwrap();
    let stored = Inspection::of(&line);
    assert!(stored.in_window.share == 1.0 && stored.in_sector.share > 0.98);
    let shuffled = Inspection::of(&line.ordered(&"shuffled".parse().unwrap()));
    assert!(shuffled.in_sector.above_chance().abs() < 0.02 && shuffled.in_window.above_chance().abs() < 0.02);
}

#[test]
fn it_says_whether_the_order_suits_the_approximations() {
    let scratch = Scratch::new();
    assert!(scratch.output("inspect room").contains("suits AFPS, and does not suit NPDU"));
    // Samplers that look at the points beat `stride` where the density is uneven.
    scratch.write("line.xyz", (0..256).map(|i| format!("{} 0 0\n", i * i * i)).collect::<String>());
    assert!(scratch.output("inspect line.xyz").contains("and suits NPDU"));
    assert!(scratch.output("inspect room --order shuffled").contains("does not suit AFPS, and does not suit NPDU"));
}

#[test]
fn the_advice_follows_the_radii_that_run_gives_and_not_the_locality() {
    // As in a scan stored ring by ring, each point's neighbour is the next, but the next ring is far away in the file.
    let scratch = Scratch::new();
    let point = |i: u16| (f32::from(i / 1000 + 5), f32::from(i % 1000) * std::f32::consts::TAU / 1000.0);
    let rows =
        (0..16_000).map(point).map(|(range, angle)| format!("{} {} 0\n", range * angle.cos(), range * angle.sin()));
    scratch.write("rings.xyz", rows.collect::<String>());
    let json = |command: &str| serde_json::from_str::<Value>(&scratch.output(&format!("{command} --json"))).unwrap();
    let profile = json("inspect rings.xyz");
    for sampler in ["fps", "afps", "npdu", "stride"] {
        let run = json(&format!("run --cloud rings.xyz --sampler {sampler}"));
        assert_eq!(profile["coverage"][sampler], run["coverage_radius"], "{sampler}");
    }
    assert!(profile["in_window"]["share"].as_f64() > Some(0.9));
    assert!(profile["coverage"]["npdu"].as_f64() > profile["coverage"]["stride"].as_f64());
    assert!(scratch.output("inspect rings.xyz").contains("does not suit NPDU"));
}

#[test]
fn a_cloud_in_fps_order_is_found_out_even_when_rounded() {
    let (scratch, rows) = (Scratch::new(), samples::cloud(2000));
    let picks = native(&stage("fps", 500), Cloud::new(&rows).unwrap().points()).picks;
    let line = |index: u32| rows[index as usize].map(|value| format!("{value:.1} ")).concat() + "\n";
    scratch.write("fps.xyz", picks.into_iter().map(line).collect::<String>());
    scratch.write("other.xyz", (0..500).map(line).collect::<String>());
    assert!(scratch.output("inspect fps.xyz").contains("already in FPS order"));
    assert!(!scratch.output("inspect other.xyz").contains("already in FPS order"));
}
