//! Training, on data sets of a few tiny clouds.
//!
//! burn has one source of random numbers for a process, so each run has a process of its own.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use super::{eval, write_parts, write_scenes, write_shapes};
use crate::support::Scratch;

const COMMON: &str = r#"
version = 1
task = "scenes"
input = { points = 64, samples = 16, group = "knn:k=4", offset_scale = 2 }
head = { width = 16 }
training = { steps = 150, batch = 8, learning_rate = 0.02, loss_points = 64 }
"#;
const TRANSFORMER: &str = r#"
[transformer]
width = 16
layers = 1
heads = 2
feed_forward = 16
patch_widths = [8]
position = "global"
position_width = 8
"#;
const POINTNET: &str = r#"
[pointnet2]
widths = [16]
sees_positions = true
deeper = [{ samples = 4, group = "ball:r=1,k=4", offset_scale = 1, widths = [16] }]
global_widths = [16]
"#;

fn workshop() -> Scratch {
    let scratch = Scratch::new();
    [write_shapes, write_scenes, write_parts].iter().for_each(|write| write(&scratch));
    scratch.write("transformer.toml", [COMMON, TRANSFORMER].concat());
    scratch.write("classifier.toml", [&COMMON.replace("scenes", "classification"), POINTNET].concat());
    scratch.write("segmenter.toml", [COMMON, POINTNET, "up_widths = [[16], [16]]"].concat());
    scratch
}

fn contents(scratch: &Scratch, name: &str) -> Vec<u8> {
    std::fs::read(scratch.path(name)).unwrap()
}

/// The loss of each report.
fn losses(log: &str) -> Vec<f64> {
    let loss = |line: &str| line.split_once("loss ")?.1.split(',').next()?.parse().ok();
    log.lines().filter_map(loss).collect()
}

#[test]
fn each_network_overfits_a_tiny_batch_of_each_task() {
    let scratch = workshop();
    for (recipe, task, dataset) in [
        ("transformer", "classification", "shapes"),
        ("transformer", "parts", "parts"),
        ("transformer", "scenes", "scenes"),
        ("classifier", "classification", "shapes"),
        ("segmenter", "parts", "parts"),
        ("segmenter", "scenes", "scenes"),
    ] {
        let changes = format!("--set task={task} --set training.steps=400 --set training.validate_every=50");
        let losses =
            losses(&scratch.output(&format!("train {recipe}.toml --dataset {dataset} {changes} --out my.safetensors")));
        let scores = eval(&scratch, &format!("--model my.safetensors --dataset {dataset} --sampler fps"));
        let accuracy = scores[0]["accuracy"]["mean"].as_f64().unwrap();
        assert!(losses[7] < 0.15 && accuracy > 0.85, "{recipe} for {task}: {losses:?}, {accuracy}");
    }
}

#[test]
fn every_patchifier_and_position_embedding_pretrains_and_then_learns() {
    let scratch = workshop();
    for (group, position, everywhere) in [
        ("fpc:k=4", "global", false),
        ("knn:k=4", "none", false),
        ("ball:r=0.8,k=4", "fourier", true),
        ("kmeans:k=4", "mlp", true),
    ] {
        let losses = losses(&scratch.output(&format!(
            "train transformer.toml --dataset scenes --pretrain-on shapes/helix/train --out my.safetensors \
             --set input.group={group} --set transformer.position={position} \
             --set transformer.position_in_every_layer={everywhere} --set training.validate_every=50 \
             --set pretraining.steps=100 --set pretraining.learning_rate=0.01 --set training.steps=100"
        )));
        assert!(losses[1] < losses[0] && losses[3] < losses[2], "{group}, {position}: {losses:?}");
    }
}

#[test]
fn a_killed_run_resumes_to_the_same_weights() {
    let scratch = workshop();
    let train = "train transformer.toml --dataset scenes --set head.dropout=0.2 --set pretraining.steps=30 \
                 --set training.optimiser=muon --set training.steps=600 --set training.validate_every=20 --out";
    scratch.output(&format!("{train} whole"));

    let mut command = Command::new(env!("CARGO_BIN_EXE_tilesim"));
    command.args(train.split_whitespace()).arg("killed").current_dir(scratch.path("")).stdout(Stdio::piped());
    let mut child = command.spawn().unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
    lines.find(|line| line.as_ref().unwrap().contains("validation mIoU")).unwrap().unwrap();
    child.kill().and_then(|()| child.wait()).unwrap();

    scratch.assert_refused(&format!("{train} killed --set training.seed=2"), &["killed.checkpoint", "another recipe"]);
    scratch.write("cut.checkpoint", &contents(&scratch, "killed.checkpoint")[..5000]);
    scratch.assert_refused(&format!("{train} cut"), &["cut.checkpoint", "damaged"]);
    assert!(scratch.output(&format!("{train} killed")).contains("Resuming"));
    assert!(contents(&scratch, "killed") == contents(&scratch, "whole"));
    assert!(!scratch.path("killed.checkpoint").exists());
}

#[test]
fn neither_the_test_split_nor_the_threads_change_the_weights() {
    let (scratch, train) = (workshop(), "train classifier.toml --dataset shapes --set training.steps=20 --out");
    scratch.output(&format!("{train} first --threads 1"));
    scratch.write("shapes/ring/test/5.xyz", "not a cloud");
    scratch.output(&format!("{train} second --threads 2"));
    assert!(contents(&scratch, "first") == contents(&scratch, "second"));
}

#[test]
fn data_that_does_not_fit_the_recipe_is_refused() {
    for (arguments, cause) in [
        ("", "needs --dataset"),
        ("--dataset shapes", "the recipe is for scene segmentation"),
        ("--dataset scenes --set input.extra=colour", "red, green and blue"),
        ("--dataset scenes --set input.points=99 --set input.samples=65", "too few"),
    ] {
        workshop().assert_refused(&format!("train transformer.toml --out my.safetensors {arguments}"), &[cause]);
    }
}

#[test]
fn a_recipe_for_rooms_trains_on_s3dis_with_colour_and_crops() {
    let scratch = Scratch::new();
    scratch.write("my.toml", std::fs::read("weights/pointnet2-rooms.toml").unwrap());
    for room in ["Area_1/hall", "Area_2/hall", "Area_5/hall"] {
        for number in 0..12 {
            let rows = super::shape(false, 4 * number, |_| format!(" {} 0 0", 255 * (number % 2)));
            let class = ["wall", "door"][usize::from(number % 2)];
            scratch.write(&format!("s3dis/{room}/Annotations/{class}_{number}.txt"), rows);
        }
    }
    let train = "train my.toml --out my.safetensors --set input.voxel=0.04 --set input.crop=true \
                 --set input.pose=grounded --set input.extra=colour --set training.steps=120 --set input.points=600";
    scratch.assert_refused(train, &["generated rooms have no colours"]);
    scratch.output(&format!("{train} --dataset s3dis"));
    // The classes differ by their colour alone.
    let scores = eval(&scratch, "--model my.safetensors --dataset s3dis --sampler fps --seeds 1");
    assert!(scores[0]["mean"].as_f64().unwrap() > 0.9, "{scores:?}");
}
