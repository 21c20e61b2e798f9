//! Valid files give the right points.

use std::{io::Write, path::Path};

use tilesim::cloud::{Cloud, Extra, Inspection, Request, Source, UNLABELLED};

use super::fault;
use super::samples::{self, Row, Sample};
use crate::support::{Scratch, native, stage};

const UTM: Row = [512_345.0, 5_800_000.0, 130.0];

fn read(path: &Path) -> Cloud {
    Request::default().read(path).unwrap()
}

fn in_utm(rows: &[Row]) -> Vec<Row> {
    rows.iter().map(|row| [0, 1, 2].map(|axis| row[axis] + UTM[axis])).collect()
}

fn fps(cloud: &Cloud, samples: usize) -> Vec<u32> {
    native(&stage("fps", samples), cloud.points()).picks.iter().map(|&pick| cloud.indices()[pick as usize]).collect()
}

fn rows_of(cloud: &Cloud) -> Vec<Row> {
    cloud.points().iter().map(|point| [0, 1, 2].map(|axis| cloud.origin()[axis] + f64::from(point[axis]))).collect()
}

fn assert_all_hold(samples: Vec<Sample>, rows: &[Row], picks: &[u32]) {
    let scratch = Scratch::new();
    for (name, contents) in samples {
        let cloud = read(&scratch.write(name, contents));
        assert!(rows_of(&cloud) == rows, "{name} has other points");
        assert_eq!(fps(&cloud, picks.len()), picks, "{name}");
    }
}

#[test]
fn every_format_gives_the_same_points_and_picks_at_the_origin_and_in_utm() {
    let rows = samples::cloud(500);
    let cloud = Cloud::new(&rows).unwrap();
    assert_eq!(cloud.origin(), [0.0; 3]);
    assert_all_hold(samples::all(&rows), &rows, &fps(&cloud, 200));
    assert_all_hold(samples::precise(&in_utm(&rows)), &in_utm(&rows), &fps(&cloud, 200));
}

#[test]
fn every_format_may_be_gzipped_and_its_checksum_is_checked() {
    let (scratch, rows) = (Scratch::new(), samples::cloud(50));
    for (name, contents) in samples::all(&rows) {
        let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
        encoder.write_all(&contents).unwrap();
        let (name, mut packed) = (format!("{name}.gz"), encoder.finish().unwrap());
        assert!(rows_of(&read(&scratch.write(&name, &packed))) == rows, "{name}");
        *packed.iter_mut().nth_back(6).unwrap() ^= 1;
        assert!(Request::default().read(&scratch.write(&name, packed)).is_err(), "{name}");
    }
}

#[test]
fn fields_that_are_not_coordinates_may_be_of_any_kind() {
    for (name, points) in [("named-fields.npy", 5), ("pcd-bool-field.pcd", 2), ("pcd-count-zero.pcd", 2)] {
        let cloud = read(&fault(name));
        assert_eq!((cloud.points().len(), cloud.bounds()), (points, [[0.0; 3], [1.0, 2.0, 3.0]]), "{name}");
    }
    let pcd =
        samples::pcd("spare valid x y z", "4 1 1 1 1", "F B U U U", "0 1 1 1 1", 1, "binary") + "\x01\x04\x05\x06";
    let fields = "[('name', '|S2'), ('Z', '>i2'), ('uv', '|u1', (2,)), ('', '|V1'), ('x', '|u1'), ('y', '|u1')]";
    let header = format!("{{'descr': {fields}, 'fortran_order': False, 'shape': (1, 1), }}");
    let npy = [b"\x93NUMPY\x01\x00\xb6\x00", format!("{header:181}\n").as_bytes(), b"ab\x00\x06uv \x04\x05"].concat();
    for (name, contents) in [("a.pcd", pcd.into()), ("a.npy", npy)] {
        assert_eq!(rows_of(&read(&Scratch::new().write(name, contents))), [[4.0, 5.0, 6.0]], "{name}");
    }
}

#[test]
fn written_picks_read_back_as_the_input_under_the_type_that_the_file_declares() {
    let scratch = Scratch::new();
    let rows = |path: &Path| Source::new(path.to_str().unwrap(), None).unwrap().original_points(&[0, 1, 2]).unwrap();
    for (input, ply, pcd) in [("quarter-metres.csv", "float x", "SIZE 4"), ("decimetres.csv", "double x", "SIZE 8")] {
        std::fs::copy(fault(input), scratch.path("in.csv")).unwrap();
        for (out, declared) in [("out.csv", "x,y,z"), ("out.ply", ply), ("out.pcd", pcd), ("out.npy", "NUMPY")] {
            let out = format!("{input}.{out}");
            scratch.output(&format!("sample --cloud in.csv --sampler stride --samples 3 --out {out}"));
            assert_eq!(rows(&scratch.path(&out)), rows(&fault(input)), "{out}");
            assert!(String::from_utf8_lossy(&std::fs::read(scratch.path(&out)).unwrap()).contains(declared), "{out}");
        }
    }
}

#[test]
fn holes_are_dropped_and_counted_while_duplicates_stay_and_indices_refer_to_the_file() {
    let header = samples::pcd("x y z label", "4 4 4 4", "F F F I", "1 1 1 1", 6, "ascii");
    let organised = header.replace("WIDTH 6\nHEIGHT 1", "WIDTH 3\nHEIGHT 2");
    let scratch = Scratch::new();
    let cloud =
        read(&scratch.write("a.pcd", organised + "nan nan nan 0\n1 0 0 4\n1 0 0 5\n0 inf 0 0\n9 0 0 -1\n4 0 0 6\n"));
    assert_eq!((cloud.indices(), cloud.dropped()), (&[1, 2, 4, 5][..], 2));
    assert_eq!(cloud.labels().unwrap(), [4, 5, UNLABELLED, 6]);
    assert_eq!(scratch.output("sample --cloud a.pcd --sampler fps --samples 4"), "1\n4\n5\n2\n");
}

#[test]
fn pcd_coordinates_may_be_of_any_numeric_type() {
    let header = samples::pcd("x y z", "1 2 8", "I U I", "1 1 1", 1, "binary");
    let record = [&(-3i8).to_le_bytes()[..], &40_000u16.to_le_bytes(), &(-5i64).to_le_bytes()].concat();
    let cloud = read(&Scratch::new().write("a.pcd", [header.into(), record].concat()));
    assert_eq!(rows_of(&cloud), [[-3.0, 40_000.0, -5.0]]);
}

#[test]
fn an_option_sets_the_width_of_a_raw_file_and_the_output_names_it() {
    let scratch = Scratch::new();
    let helix = (0..1000u16).map(|i| f32::from(i) / 100.0).flat_map(|t| [9.0 * t.cos(), 9.0 * t.sin(), t, 0.5, 31.0]);
    scratch.write("a.bin", helix.flat_map(f32::to_le_bytes).collect::<Vec<_>>());
    scratch.assert_refused("inspect a.bin", &["a.bin", "look like 5", "--floats-per-point"]);
    let profile = scratch.output("inspect a.bin --floats-per-point 5");
    assert!(profile.contains("raw, 5 floats a point") && profile.contains("1,000"), "{profile}");
}

#[test]
fn beams_that_are_fired_in_turn_do_not_pass_for_wider_records() {
    let record = |i: u16| {
        let ((range, z), azimuth) = ([(3.0, -1.5), (20.0, 2.0)][usize::from(i % 2)], f32::from(i / 2) / 500.0);
        [range * azimuth.cos(), range * azimuth.sin(), z, 0.5]
    };
    let bytes: Vec<u8> = (0..1000).flat_map(record).flat_map(f32::to_le_bytes).collect();
    assert_eq!(read(&Scratch::new().write("a.bin", bytes)).points().len(), 1000);
}

#[test]
fn picks_are_written_with_their_original_coordinates() {
    let scratch = Scratch::new();
    let rows: Vec<Row> = in_utm(&samples::cloud(50)).iter().map(|row| row.map(|value| value + 0.001)).collect();
    scratch.write("in.xyz", rows.iter().map(|[x, y, z]| format!("{x} {y} {z}\n")).collect::<String>());
    for name in ["out.ply", "out.pcd", "out.npy", "out.csv"] {
        let picks =
            scratch.output(&format!("sample --cloud in.xyz --order morton --sampler fps --samples 9 --out {name}"));
        let expected: Vec<Row> = picks.lines().map(|index| rows[index.parse::<usize>().unwrap()]).collect();
        let written = Source::new(scratch.path(name).to_str().unwrap(), None).unwrap();
        assert_eq!(written.original_points(&(0..9).collect::<Vec<_>>()).unwrap(), expected, "{name}");
    }
    scratch.assert_refused("sample --cloud out.csv --sampler fps --samples 2 --out out.csv", &["replace the input"]);
}

#[test]
fn a_surface_is_sampled_by_area() {
    // A unit square at z = 0, and a triangle of three times its area at z = 1.
    let mesh = "OFF\n7 2 0\n0 0 0\n1 0 0\n1 1 0\n0 1 0\n0 0 1\n3 0 1\n0 2 1\n4 0 1 2 3\n3 4 5 6\n";
    let request = Request { surface_points: Some(8000), extra: Some(Extra::Normals), ..Request::default() };
    let cloud = request.read(&Scratch::new().write("a.off", mesh)).unwrap();
    let triangle: Vec<_> = cloud.points().iter().filter(|point| point[2] > 0.5).collect();
    assert!((triangle.len() as f32 / 8000.0 - 0.75).abs() < 0.02);
    let centroid = [0, 1].map(|axis| triangle.iter().map(|point| point[axis]).sum::<f32>() / triangle.len() as f32);
    assert!((centroid[0] - 1.0).abs() < 0.03 && (centroid[1] - 2.0 / 3.0).abs() < 0.03, "{centroid:?}");
    assert!(cloud.extras().unwrap().iter().all(|&normal| normal == [0.0, 0.0, 1.0]));
}

#[test]
fn colours_come_from_named_columns_or_from_a_packed_field() {
    let (scratch, request) = (Scratch::new(), Request { extra: Some(Extra::Colour), ..Request::default() });
    let packed = samples::pcd("x y z rgb", "4 4 4 4", "F F F F", "1 1 1 1", 1, "ascii");
    for (name, contents) in [
        ("a.csv", "x,y,z,B,G,R\n1,2,3,0,51,255\n".into()),
        ("a.xyzrgb", "1 2 3 1 0.2 0\n".into()),
        ("a.txt", "1 2 3 255 51 0\n".into()),
        ("a.pcd", format!("{packed}1 2 3 {}\n", 0xff_33_00)),
        ("old.pcd", format!("{packed}1 2 3 {:e}\n", f32::from_bits(0xff_33_00))),
    ] {
        assert_eq!(
            request.read(&scratch.write(name, contents)).unwrap().extras().unwrap(),
            [[1.0, 0.2, 0.0]],
            "{name}"
        );
    }
    assert!(request.read(&scratch.write("a.xyzn", "1 2 3 0 0 1\n")).is_err());
}

/// The counts and picks were computed with NumPy, in f64.
#[test]
#[ignore = "needs the real scans"]
fn real_scans_have_their_known_counts_and_picks() {
    for (name, counts, picks) in [
        ("kitti_000000.bin", [115_384, 115_384, 115_384], [0, 16313, 6298, 16040, 11693, 1076]),
        ("nuscenes.pcd.bin", [34_688, 34_688, 31_219], [0, 18943, 9816, 24343, 14430, 31738]),
        ("velodyne32.pcd", [69_088, 69_088, 64_057], [0, 31771, 37945, 28349, 44031, 32507]),
        ("depth_camera.pcd", [307_200, 249_647, 249_647], [17975, 305_253, 270_753, 22158, 178_825, 83898]),
        ("room_2d_lidar.pcd", [112_586, 112_586, 56_159], [0, 101_779, 49468, 6341, 90956, 106_051]),
        ("autzen.las", [110_000, 110_000, 110_000], [0, 109_534, 56733, 40677, 10625, 109_850]),
    ] {
        let cloud = read(&Path::new("../shared/data/scans").join(name));
        let finite = cloud.points().len();
        assert_eq!([finite + cloud.dropped(), finite, Inspection::of(&cloud).distinct], counts, "{name}");
        assert_eq!(fps(&cloud, 6), picks, "{name}");
    }
}

#[test]
#[ignore = "needs the real scans"]
fn a_report_can_be_made_of_each_real_scan() {
    let scratch = Scratch::new();
    for scan in crate::support::scans() {
        let name = scan.file_name().unwrap().to_str().unwrap();
        std::fs::copy(&scan, scratch.path(name)).unwrap();
        scratch.output(&format!("report --cloud {name} --only samplers --only picks --out report"));
        assert!(std::fs::read_to_string(scratch.path("report/index.html")).unwrap().contains(name));
    }
}
