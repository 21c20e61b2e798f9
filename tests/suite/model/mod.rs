//! Networks, data sets, scoring and training.

mod datasets;
mod files;
mod metrics;
mod releases;
mod scores;
#[cfg(feature = "train")]
mod training;

use std::path::Path;

use serde_json::Value;
use tilesim::model::{Backend, Classes, Model, Recipe};

use crate::support::Scratch;

fn recipe(name: &str, changes: &[&str]) -> Recipe {
    let changes: Vec<String> = changes.iter().map(|&change| change.into()).collect();
    Recipe::read(&Path::new("weights").join(name).with_extension("toml"), &changes).unwrap()
}

fn untrained(name: &str, changes: &[&str], classes: Classes) -> Model {
    Model::untrained(recipe(name, changes), classes, Backend::default())
}

fn eval(scratch: &Scratch, arguments: &str) -> Vec<Value> {
    scratch
        .output(&format!("eval --json {arguments}"))
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}

/// 64 points on a flat ring or on a helix, as rows of text that `rest` completes. Each `number` has its own size.
fn shape(is_flat: bool, number: u8, rest: impl Fn([f32; 3]) -> String) -> String {
    let point = |t: f32| [(1.0 + f32::from(number) / 9.0) * t.cos(), t.sin(), if is_flat { 0.0 } else { t / 16.0 }];
    (0..64u8)
        .map(|i| point(i.into()))
        .map(|point| format!("{} {} {}{}\n", point[0], point[1], point[2], rest(point)))
        .collect()
}

/// `shapes/`, laid out as ModelNet is.
fn write_shapes(scratch: &Scratch) {
    for (number, split) in (0..).zip(["train", "train", "train", "train", "train", "test"]) {
        for (class, is_flat) in [("ring", true), ("helix", false)] {
            scratch.write(&format!("shapes/{class}/{split}/{number}.xyz"), shape(is_flat, number, |_| String::new()));
        }
    }
}

/// `scenes/`, whose points are labelled 3 or 7 by their side.
fn write_scenes(scratch: &Scratch) {
    for (number, split) in (0..).zip(["train", "train", "train", "train", "train", "test"]) {
        let rows = shape(false, number, |[x, ..]| if x > 0.0 { " 7" } else { " 3" }.into());
        scratch.write(&format!("scenes/{split}/{number}.txt"), format!("x y z label\n{rows}"));
    }
}

/// `parts/`, laid out as ShapeNet Part is. A ring has two parts, and a helix three.
fn write_parts(scratch: &Scratch) {
    scratch.write("parts/synsetoffset2category.txt", "Ring\t01\r\nHelix\t02\r\n");
    for (split, numbers) in [("train", 0..4), ("val", 4..5), ("test", 5..6)] {
        let mut list = Vec::new();
        for (number, (id, parts)) in numbers.flat_map(|number| [(number, ("01", 2)), (number, ("02", 3))]) {
            let part = |i: u8| if parts == 2 { u8::from(f32::from(i).cos().abs() > 0.7) } else { i / 22 };
            scratch.write(&format!("parts/{id}/points/{number}.pts"), shape(parts == 2, number, |_| String::new()));
            let labels: String = (0..64).map(|i| format!("{}\n", 1 + part(i))).collect();
            scratch.write(&format!("parts/{id}/points_label/{number}.seg"), labels);
            list.push(format!("shape_data/{id}/{number}"));
        }
        scratch
            .write(&format!("parts/train_test_split/shuffled_{split}_file_list.json"), Value::from(list).to_string());
    }
}
