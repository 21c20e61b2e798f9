//! One cloud, written in every format and variant. None of this uses tilesim's own writers.

use las::{Builder, Transform, Vector};
use rand::{RngExt, SeedableRng};

use crate::support::Random;

pub type Row = [f64; 3];

/// A file's name and contents.
pub type Sample = (&'static str, Vec<u8>);

/// In sixteenths, which even an f16 holds exactly.
pub fn cloud(size: usize) -> Vec<Row> {
    let mut random = Random::seed_from_u64(7);
    (0..size).map(|_| [(); 3].map(|()| f64::from(random.random_range(-999..999)) / 16.0)).collect()
}

/// The formats that hold doubles, scaled integers or text.
pub fn precise(rows: &[Row]) -> Vec<Sample> {
    [tables(rows), meshes(rows), pcd_doubles(rows), surveys(rows), arrays_of_doubles(rows)].concat()
}

/// The formats that hold singles or less.
pub fn narrow(rows: &[Row]) -> Vec<Sample> {
    let count = rows.len();
    let singles = |pad: usize| records(rows, |row| [f32s(row), vec![0; 4 * pad]].concat());
    let halves = records(rows, |row| row.map(|value| half::f16::from_f64(value).to_le_bytes()).concat());
    let padded = pcd("x y z _ intensity _", "4 4 4 1 4 1", "F F F U F U", "1 1 1 4 1 12", count, "binary");
    let vertex = format!("element vertex {count}\nproperty float x\nproperty float y\nproperty float z\n");
    vec![
        ("kitti.bin", singles(1)),
        ("nuscenes.pcd.bin", singles(2)),
        ("half.npy", npy("<f2", false, [count, 3], halves)),
        ("single.npy", npy("<f4", false, [count, 6], singles(3))),
        ("padded.pcd", [padded.into(), singles(5)].concat()),
        (
            "single.ply",
            [format!("ply\nformat binary_little_endian 1.0\n{vertex}end_header\n").into(), singles(0)].concat(),
        ),
    ]
}

pub fn all(rows: &[Row]) -> Vec<Sample> {
    [precise(rows), narrow(rows)].concat()
}

fn tables(rows: &[Row]) -> Vec<Sample> {
    let table = |above: &str, line: fn(Row) -> String| [above.into(), lines(rows, line)].concat();
    let spaced = |[x, y, z]: Row| format!("{x} {y} {z}\n");
    let wide = String::from_utf8(table("\u{feff}X\tY\tZ\r\n", |[x, y, z]| format!("{x}\t{y}\t{z}\r\n"))).unwrap();
    vec![
        ("spaces.xyz", table("", spaced)),
        ("aligned.txt", table("", |[x, y, z]| format!("  {x:24.15e}  {y:24.15E}  {z:+} \n"))),
        ("tabs.txt", table("", |[x, y, z]| format!("{x}\t{y}\t{z}\t255\t0\t0\r\n"))),
        ("commas.csv", table("", |[x, y, z]| format!("{x}, {y}, {z}\n"))),
        ("german.csv", table("X;Y;Z\r\n", |[x, y, z]| format!("{x};{y};{z}\r\n").replace('.', ","))),
        ("by-name.CSV", table("id,Z,note,y,X (m)\n", |[x, y, z]| format!("7,{z},\"a, \"\"b\"\"\",{y},{x}\n"))),
        ("cloudcompare.txt", table("//X,Y,Z,R,G,B\n", |[x, y, z]| format!("{x},{y},{z},1,2,3\n"))),
        ("titled.csv", table("Scan of hall 2,,\n,,\nx,y,z\n", |[x, y, z]| format!("{x},{y},{z}\n\n"))),
        ("comments.xyz", table("# 3 2 1 metres\n\n", |[x, y, z]| format!("{x} {y} {z}\n# ring 1\n\n"))),
        ("counted.pts", table(&format!("{}\n", rows.len()), |[x, y, z]| format!("{x} {y} {z} -1200 9 9 9\n"))),
        ("quoted.csv", table("\u{feff}\"x\",\"y\",\"z\"\n", |[x, y, z]| format!("\"{x}\",\"{y}\",\"{z}\"\n"))),
        ("normals.xyzn", table("", |[x, y, z]| format!("{x} {y} {z} 0 0 1\n"))),
        ("colours.xyzrgb", table("", |[x, y, z]| format!("{x} {y} {z} 1 0.2 0\n"))),
        ("utf16.txt", wide.encode_utf16().flat_map(u16::to_le_bytes).collect()),
    ]
}

fn meshes(rows: &[Row]) -> Vec<Sample> {
    let (count, vertices) = (rows.len(), lines(rows, |[x, y, z]| format!("{x} {y} {z}\n")));
    let off = |above: String, below: &str| [above.as_bytes(), &vertices, below.as_bytes()].concat();
    let header = |encoding: &str| {
        format!(
            "ply\nformat {encoding} 1.0\ncomment end_header comes later\nobj_info by hand\n\
             element camera 1\nproperty uchar lens\n\
             element vertex {count}\nproperty uchar red\nproperty double z\nproperty double x\nproperty float64 y\n\
             element face 1\nproperty list uchar uchar vertex_indices\nend_header\n"
        )
    };
    let binary = |header: String, bytes: fn(f64) -> [u8; 8]| {
        let vertices = records(rows, |[x, y, z]| [&[9][..], &[z, x, y].map(bytes).concat()].concat());
        [header.as_bytes(), &[35], &vertices, &[3, 0, 1, 2]].concat()
    };
    let text = lines(rows, |[x, y, z]| format!("9 {z} {x} {y}\n"));
    vec![
        ("plain.off", off(format!("OFF\n# a comment\n{count} 1 0\n"), "3 0 1 2\n")),
        ("fused.off", off(format!("OFF{count} 1 0\n"), "4 0 1 2 3 255 0 0\n\n\n")),
        ("ascii.ply", [header("ascii").as_bytes(), b"35\n", &text, b"3 0 1 2\n"].concat()),
        ("little.ply", binary(header("binary_little_endian"), f64::to_le_bytes)),
        ("big.ply", binary(header("binary_big_endian"), f64::to_be_bytes)),
        ("crlf.ply", binary(header("binary_little_endian").replace('\n', "\r\n"), f64::to_le_bytes)),
    ]
}

fn pcd_doubles(rows: &[Row]) -> Vec<Sample> {
    let header =
        |data| pcd("histogram z label y x", "2 8 4 8 8", "i f u f f", "3 1 1 1 1", rows.len(), data).into_bytes();
    let axis = |axis: usize| records(rows, |row| row[axis].to_le_bytes().into());
    let by_field = [vec![0; 6 * rows.len()], axis(2), vec![0; 4 * rows.len()], axis(1), axis(0)].concat();
    let mut packed = vec![0; 2 * by_field.len() + 64];
    let length = lzf_rust::compress(&by_field, &mut packed).unwrap();
    let sizes = [length, by_field.len()].map(|size| (size as u32).to_le_bytes()).concat();
    let binary = records(rows, |[x, y, z]| {
        [&[0; 6][..], &z.to_le_bytes(), &[0; 4], &y.to_le_bytes(), &x.to_le_bytes()].concat()
    });
    vec![
        ("ascii.pcd", [header("ascii"), lines(rows, |[x, y, z]| format!("1 2 3 {z} 5 {y} {x}\n"))].concat()),
        ("binary.pcd", [header("binary"), binary].concat()),
        ("compressed.pcd", [header("binary_compressed"), sizes, packed[..length].into()].concat()),
    ]
}

fn surveys(rows: &[Row]) -> Vec<Sample> {
    let write = |version, format, is_compressed| {
        let mut header = Builder::from(version);
        header.point_format = las::point::Format { is_compressed, ..las::point::Format::new(format).unwrap() };
        let [x, y, z] = rows[0].map(|first| Transform { scale: 1.0 / 16.0, offset: first.round() });
        header.transforms = Vector { x, y, z };
        let mut writer = las::Writer::new(std::io::Cursor::new(Vec::new()), header.into_header().unwrap()).unwrap();
        for &[x, y, z] in rows {
            writer.write_point(las::Point { x, y, z, gps_time: Some(0.0), ..Default::default() }).unwrap();
        }
        writer.into_inner().unwrap().into_inner()
    };
    vec![
        ("old.las", write((1, 2), 1, false)),
        ("new.las", write((1, 4), 6, false)),
        ("old.laz", write((1, 2), 1, true)),
        ("new.laz", write((1, 4), 6, true)),
    ]
}

fn arrays_of_doubles(rows: &[Row]) -> Vec<Sample> {
    let by_column = [0, 1, 2, 0].map(|axis| records(rows, |row| row[axis].to_le_bytes().into())).concat();
    vec![
        ("double.npy", npy("<f8", false, [rows.len(), 3], records(rows, |row| row.map(f64::to_le_bytes).concat()))),
        ("big.npy", npy(">f8", false, [rows.len(), 3], records(rows, |row| row.map(f64::to_be_bytes).concat()))),
        ("fortran.npy", npy("<f8", true, [rows.len(), 4], by_column)),
    ]
}

pub fn pcd(fields: &str, sizes: &str, types: &str, counts: &str, points: usize, data: &str) -> String {
    format!(
        "# .PCD v0.7\nVERSION 0.7\nFIELDS {fields}\nSIZE {sizes}\nTYPE {types}\nCOUNT {counts}\n\
         WIDTH {points}\nHEIGHT 1\nVIEWPOINT 0 0 0 1 0 0 0\nPOINTS {points}\nDATA {data}\n"
    )
}

pub fn npy(dtype: &str, fortran: bool, [rows, columns]: [usize; 2], data: Vec<u8>) -> Vec<u8> {
    let fortran = if fortran { "True" } else { "False" };
    let header = format!("{{'descr': '{dtype}', 'fortran_order': {fortran}, 'shape': ({rows}, {columns}), }}");
    [&b"\x93NUMPY\x01\x00\x76\x00"[..], format!("{header:117}\n").as_bytes(), &data].concat()
}

fn f32s(row: Row) -> Vec<u8> {
    row.map(|value| (value as f32).to_le_bytes()).concat()
}

fn records(rows: &[Row], record: impl Fn(Row) -> Vec<u8>) -> Vec<u8> {
    rows.iter().copied().flat_map(record).collect()
}

fn lines(rows: &[Row], line: fn(Row) -> String) -> Vec<u8> {
    records(rows, |row| line(row).into())
}
