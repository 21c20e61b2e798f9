//! Data sets, as their publishers lay them out.

use tilesim::cloud::{Order, UNLABELLED};
use tilesim::model::{Classes, Dataset, Example, Split, Task};

use super::{eval, recipe, shape, untrained, write_parts, write_scenes, write_shapes};
use crate::support::{Scratch, stage};

fn open(scratch: &Scratch, folder: &str, model: &str) -> (Dataset, Vec<Example>) {
    let dataset = Dataset::open(&scratch.path(folder)).unwrap();
    let examples = dataset.load(Split::Test, recipe(model, &[]).input(), usize::MAX, &()).unwrap();
    (dataset, examples)
}

fn labels(example: &Example) -> &[u32] {
    example.cloud.labels().unwrap()
}

#[test]
fn class_folders_hold_clouds_or_meshes_and_litter_is_passed_over() {
    let scratch = Scratch::new();
    write_shapes(&scratch);
    scratch.write("shapes/Sheet/test/a.off", "OFF3 1 0\n0 0 0\n1 0 0\n0 1 0\n3 0 1 2\n");
    for litter in ["shapes/README.txt", "shapes/ring/test/._5.xyz", "shapes/__MACOSX/test/5.xyz"] {
        scratch.write(litter, "not a cloud");
    }
    let (dataset, examples) = open(&scratch, "shapes", "pointnet2-modelnet40");
    assert_eq!(dataset.classes, Classes::new(Task::Classification, ["helix", "ring", "sheet"]));
    let found: Vec<_> = examples.iter().map(|shape| (shape.category, shape.cloud.points().len())).collect();
    assert_eq!((dataset.count(Split::Training), found), (10, vec![(0, 64), (1, 64), (2, 2048)]));
}

#[test]
fn both_releases_of_shapenet_part_give_the_same_parts() {
    let scratch = Scratch::new();
    write_parts(&scratch);
    let (first, shapes) = open(&scratch, "parts", "pointnet2-parts");
    assert_eq!(first.classes.output_names(), ["Helix 1", "Helix 2", "Helix 3", "Ring 1", "Ring 2"]);

    for (id, first_part) in [("01", 3), ("02", 0)] {
        for number in 0..6 {
            let read = |file: String| std::fs::read_to_string(scratch.path(&format!("parts/{id}/{file}"))).unwrap();
            let (points, parts) = (read(format!("points/{number}.pts")), read(format!("points_label/{number}.seg")));
            let row = |(point, part): (&str, &str)| {
                format!("{point} 0 0 1 {}.000000\n", first_part + part.parse::<u8>().unwrap() - 1)
            };
            scratch.write(
                &format!("parts/{id}/{number}.txt"),
                points.lines().zip(parts.lines()).map(row).collect::<String>(),
            );
        }
        std::fs::remove_dir_all(scratch.path(&format!("parts/{id}/points"))).unwrap();
    }
    let (second, same) = open(&scratch, "parts", "pointnet2-parts");
    assert_eq!(first.classes, second.classes);
    assert!(shapes.iter().map(labels).eq(same.iter().map(labels)));
}

#[test]
fn a_list_of_categories_may_end_its_lines_in_any_way_but_has_no_title() {
    let scratch = Scratch::new();
    write_parts(&scratch);
    scratch.write("parts/synsetoffset2category.txt", "Ring 01\rHelix 02\r");
    assert_eq!(Dataset::open(&scratch.path("parts")).unwrap().classes.names, ["Helix", "Ring"]);
    scratch.write("parts/synsetoffset2category.txt", "My shapes\nRing 01\n");
    scratch.assert_refused("eval --dataset parts --sampler fps", &["synsetoffset2category.txt: line 1"]);
}

#[test]
fn s3dis_tests_on_area_5_with_one_point_to_a_voxel_and_crops_that_score_each_once() {
    let scratch = Scratch::new();
    for area in ["Area_1", "Area_5"] {
        let write = |name, rows: &str| scratch.write(&format!("s3dis/{area}/office_1/Annotations/{name}.txt"), rows);
        write("chair_1", &shape(false, 0, |_| " 255 0 0".into()));
        write("floor_1", "5.01 5 0 0 0 0\n5.02 5 0 0 0 0\n5.5 5 0 0 1\u{10}0 0\n5.05 5 0 0 0 0\n");
        write("stairs_1", "6 6 0 0 0 0\n");
    }
    let (dataset, rooms) = open(&scratch, "s3dis", "transformer-s3dis");
    assert_eq!((dataset.count(Split::Training), rooms.len()), (1, 1));
    assert_eq!(labels(&rooms[0]), [&[8; 64][..], &[1, 1, 12]].concat());
    assert_eq!(rooms[0].cloud.extras().unwrap()[0], [1.0, 0.0, 0.0]);

    let (model, stage) = (untrained("transformer-s3dis", &[], dataset.classes), stage("fps", 4));
    let (scenes, grouper) = (model.scenes(&rooms[0], 30, &Order::default()).unwrap(), model.grouper(&stage).unwrap());
    let scores =
        scenes.iter().map(|scene| model.logits(scene, &scene.sample(&stage).unwrap(), &*grouper).unwrap().len());
    assert!(scenes.len() >= 3);
    assert_eq!(scores.sum::<usize>(), 67 * 13);
}

#[test]
fn labels_become_classes_by_number_or_by_a_list_of_names() {
    let scratch = Scratch::new();
    write_scenes(&scratch);
    scratch.write("scenes/test/5.txt", "x,y,z,Label\n0,0,0,7\n1,0,0,-1\n2,0,0,3\n");
    let (dataset, scenes) = open(&scratch, "scenes", "transformer-tabletop");
    assert_eq!((&dataset.classes.names, labels(&scenes[0])), (&vec!["3".into(), "7".into()], &[1, UNLABELLED, 0][..]));
    scratch.write("scenes/classes.txt", "\u{feff}a\r\nb\r\nc\r\nd\r\ne\r\nf\r\ng\r\nh\r\n\r\n");
    let (dataset, scenes) = open(&scratch, "scenes", "transformer-tabletop");
    assert_eq!((dataset.classes.names.concat(), labels(&scenes[0])), ("abcdefgh".into(), &[7, UNLABELLED, 3][..]));
}

#[test]
fn a_set_whose_classes_are_not_the_models_is_refused() {
    let scratch = Scratch::new();
    write_shapes(&scratch);
    write_scenes(&scratch);
    for (file, classes) in [("ours.safetensors", ["helix", "ring"]), ("other.safetensors", ["helix", "torus"])] {
        let model = untrained("pointnet2-modelnet40", &[], Classes::new(Task::Classification, classes));
        scratch.write(file, model.to_bytes().unwrap());
    }
    assert_eq!(
        eval(&scratch, "--model ours.safetensors --dataset shapes --samples 8 --sampler fps")[0]["metric"],
        "accuracy"
    );
    for (arguments, cause) in [
        ("--model other.safetensors --dataset shapes", "only the data set has `ring`"),
        ("--model ours.safetensors --dataset scenes", "the model is for classification"),
        ("--model ours.safetensors", "needs --dataset"),
        ("--model transformer-rooms --dataset scenes", "2 classes are not the model's 9"),
        ("--dataset shapes", "no embedded model"),
        ("--dataset shapes/ring/train", "no labels"),
    ] {
        scratch.assert_refused(&format!("eval --sampler fps {arguments}"), &[cause]);
    }
}
