//! Faulty files are refused with their name and the place, and never give part of a cloud.

use rand::RngExt;
use rand::seq::IndexedRandom;
use tilesim::Error;
use tilesim::cloud::Request;

use super::{fault, samples};
use crate::support::{Random, Scratch, cases};

fn assert_refused(name: &str, contents: impl AsRef<[u8]>, expected: &str) {
    let scratch = Scratch::new();
    scratch.write(name, contents);
    scratch.assert_refused(&format!("sample --cloud {name} --sampler fps --samples 1"), &[name, expected]);
}

fn pcd(fields: &str, points: usize, data: &str) -> String {
    samples::pcd(fields, "4 4 4", "F F F", "1 1 1", points, data)
}

fn ply(encoding: &str, points: usize, last_axis: &str) -> String {
    format!(
        "ply\nformat {encoding} 1.0\nelement vertex {points}\n\
         property float x\nproperty float y\nproperty float {last_axis}\nend_header\n"
    )
}

#[test]
fn a_file_that_states_its_size_is_refused_wherever_it_is_cut() {
    let scratch = Scratch::new();
    let states_size = |name: &str| ["pcd", "ply", "off", "las", "laz", "npy"].contains(&&name[name.len() - 3..]);
    for (name, contents) in samples::all(&samples::cloud(12)).into_iter().filter(|(name, _)| states_size(name)) {
        let whole = Request::default().read(&scratch.write(name, &contents)).unwrap();
        for length in 0..contents.len() {
            // What follows the last coordinate may go. The end of a last number cannot be missed.
            let Ok(cloud) = Request::default().read(&scratch.write(name, &contents[..length])) else { continue };
            assert!(cloud.points().len() == 12 && cloud.points()[..11] == whole.points()[..11], "{name} at {length}");
        }
    }
}

#[test]
fn a_truncated_file_is_named_with_its_line_or_record() {
    assert_refused("a.xyz", "1 2 3\n4 5 6\n7 8", "line 3");
    assert_refused("a.csv", "x,y,z,i\n1,2,3,9\n4,5,6", "line 3");
    assert_refused("a.bin", [0; 40], "record 3");
    assert_refused("a.pcd", pcd("x y z", 3, "ascii") + "1 2 3\n", "before point 2 of 3");
    assert_refused("a.pcd", pcd("x y z", 3, "binary") + &"\0".repeat(30), "record 3 of 3");
    assert_refused("a.ply", ply("binary_big_endian", 3, "z") + &"\0".repeat(13), "record 2 of 3");
    assert_refused("a.off", "OFF\n3 1 0\n0 0 0\n1 0 0\n0 1 0\n", "after line 5, before face 1 of 1");
    assert_refused("a.npy", samples::npy("<f4", true, [20, 3], vec![0; 100]), "record 6 of 20, in column 2");
    for (name, contents) in samples::precise(&samples::cloud(900)).into_iter().filter(|(name, _)| name.contains(".la"))
    {
        assert_refused(name, &contents[..contents.len() / 2], "record");
    }
}

#[test]
fn a_missing_axis_is_named() {
    assert_refused("a.xyz", "1 2\n3 4\n", "line 1");
    assert_refused("a.csv", "x,y,intensity\n1,2,3\n", "line 1: the header `x,y,intensity` has no column z");
    assert_refused("a.csv", "x,y,z\n1,2,3\n4,,6\n", "line 3: column 2 is missing");
    assert_refused("a.pcd", pcd("x y intensity", 1, "ascii") + "1 2 3\n", "line 3: there is no z");
    assert_refused("a.ply", ply("ascii", 1, "red") + "1 2 3\n", "line 3: there is no z");
    assert_refused("a.npy", samples::npy("<f4", false, [4, 2], vec![0; 32]), "3 or more columns");
}

#[test]
fn a_count_that_the_file_cannot_hold_is_refused() {
    for (count, cause) in [(90_000_000, "90000000"), (100_000_001, "past the limit of 100000000")] {
        assert_refused("a.pts", format!("{count}\n1 2 3\n"), cause);
        assert_refused("a.off", format!("OFF{count} 0 0\n1 2 3\n"), cause);
        assert_refused("a.npy", samples::npy("<f4", false, [count, 3], vec![0; 12]), cause);
        for data in ["ascii", "binary", "binary_compressed"] {
            assert_refused("a.pcd", pcd("x y z", count, data) + "1.0 2.0 3.0\n", cause);
        }
        for encoding in ["ascii", "binary_little_endian"] {
            assert_refused("a.ply", ply(encoding, count, "z") + "1.0 2.0 3.0\n", cause);
        }
    }
}

#[test]
fn an_empty_cloud_is_refused() {
    assert_refused("a.csv", "x,y,z\n", "no points");
    assert_refused("a.xyz", "", "no points");
    assert_refused("a.xyz", "nan nan nan\n", "none of the 1 points");
    assert_refused("a.bin", "", "no points");
    assert_refused("a.off", "OFF\n0 0 0\n", "no points");
    assert_refused("a.pcd", pcd("x y z", 0, "binary"), "no points");
    assert_refused("a.ply", ply("ascii", 0, "z"), "no points");
    assert_refused("a.npy", samples::npy("<f4", true, [0, 3], Vec::new()), "no points");
}

#[test]
fn a_word_among_the_numbers_is_named_with_its_line() {
    assert_refused("a.xyz", "1 two 3\n4 5 6\n", "line 1: `two`");
    assert_refused("a.csv", "x,y,z\n1,2,3\n\n4,n/a,6\n", "line 4: `n/a`");
    assert_refused("a.csv", "x,y,z\n#DIV/0!,2,3\n4,5,6\n", "line 2: `#DIV/0!`");
    assert_refused("a.csv", "1;2;3\n#N/A;#N/A;#N/A\n4;5;6\n", "line 2: `#N/A`");
    assert_refused("a.off", "OFF\n1 0 0\n1 2 three\n", "line 3: `three`");
    assert_refused("a.pcd", pcd("x y z", 1, "ascii") + "one 2 3\n", "line 12: `one`");
    assert_refused("a.ply", ply("ascii", 1, "z") + "1 two 3\n", "line 8: `two`");
}

#[test]
fn ambiguous_numbers_and_unknown_formats_are_refused() {
    assert_refused("a.csv", "x;y;z\n1.5;2;3\n1,234;5;6\n", "line 3: `1,234` is ambiguous");
    assert_refused("a.csv", "x,y,z\n1,5,2,5,3,5\n", "decimal commas");
    assert_refused(
        "a.csv",
        "1,5;1.002,5;1.003,5\n4;5;6\n",
        "line 1: `1.002,5` in column 2 is not a number; save it without",
    );
    assert_refused("a.xyz", "0 0 0\n1e30 0 0\n", "overflow");
    assert_refused("a.e57", "1 2 3\n", "must end in one of");
}

#[test]
fn a_raw_file_of_another_width_and_an_old_laz_file_are_told_apart_from_damaged_ones() {
    let bytes = |name| std::fs::read(fault(name)).unwrap();
    assert_refused("a.bin", bytes("eight-floats.bin"), "look like 8; say which with --floats-per-point");
    for width in [9, 12, 16] {
        let record = |i: u16| [20.0, f32::from(i) / 50.0].into_iter().chain((2..width).map(|column| column as f32));
        let contents: Vec<u8> = (0..400).flat_map(record).flat_map(f32::to_le_bytes).collect();
        assert_refused("a.bin", contents, &format!("look like {width}"));
    }
    assert_refused("a.laz", bytes("unchunked.laz"), "old pointwise compressor");
}

/// Flips, cuts, repeats and inserts, mostly in the header, where the counts are.
fn mutate(bytes: &mut Vec<u8>, random: &mut Random) {
    const WORDS: [&str; 12] =
        ["0", "-1", "99999999", "4294967296", "18446744073709551615", "nan", "1e999", "\n", "\"", " ", ",", "list"];
    let reach = if random.random_bool(0.7) { bytes.len().min(400) } else { bytes.len() };
    let start = random.random_range(0..=reach);
    let span = start..bytes.len().min(start + random.random_range(0..6));
    let replacement = match random.random_range(0..5) {
        0 => span.clone().map(|_| random.random()).collect(),
        1 => vec![0xff; span.len()],
        2 => bytes[span.clone()].repeat(random.random_range(0..4)),
        _ => WORDS.choose(random).unwrap().as_bytes().into(),
    };
    bytes.splice(span, replacement);
}

#[test]
fn mutated_files_give_a_cloud_or_a_message_and_never_a_panic() {
    let samples = samples::all(&samples::cloud(12));
    cases(40, |random| {
        let scratch = Scratch::new();
        for (name, contents) in samples.iter().cycle().take(8 * samples.len()) {
            let mut contents = contents.clone();
            (0..random.random_range(1..4)).for_each(|_| mutate(&mut contents, random));
            let request = Request { surface_points: random.random_bool(0.3).then_some(8), ..Request::default() };
            match request.read(&scratch.write(name, contents)) {
                Ok(cloud) => assert!(cloud.points().as_flattened().iter().all(|value| value.is_finite())),
                Err(error) => assert!(matches!(&error, Error::Input(text) if text.contains(name)), "{error:?}"),
            }
        }
    });
}
