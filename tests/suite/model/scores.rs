//! What the embedded models score, and what a score depends on.

use std::path::Path;

use tilesim::cloud::Order;
use tilesim::cloud::room::Scanner;
use tilesim::model::{Backend, Dataset, Example, LabelCounts, Model, Split};
use tilesim::study::Judge;

use super::eval;
use crate::support::{Scratch, native, stage};

fn rooms(model: &Model, count: usize) -> Vec<Example> {
    Dataset::rooms(Split::Test, count, Scanner::Spinning).load(Split::Test, model.input(), count, &()).unwrap()
}

fn with_fps(model: &str, dataset: Option<&Path>, seeds: usize) -> f64 {
    let judge = Judge::new(Some(model), dataset, None).unwrap();
    let sizes = judge.sizes();
    judge.score(&stage("fps", sizes.samples), sizes.points, &Order::default(), seeds, &()).unwrap().mean
}

#[test]
fn both_networks_segment_unseen_rooms() {
    for model in ["transformer-rooms", "pointnet2-rooms"] {
        assert!(with_fps(model, None, 1) >= 0.70, "{model}");
    }
}

#[test]
#[ignore = "needs the data sets"]
fn the_embedded_models_reach_their_scores_on_real_data() {
    for (model, dataset, least) in [
        ("transformer-modelnet40", "modelnet40", 0.89),
        ("pointnet2-modelnet40", "modelnet40", 0.90),
        ("pointnet2-parts", "psb_parts", 0.75),
    ] {
        let score = with_fps(model, Some(&Path::new("../shared/data").join(dataset)), 3);
        assert!(score >= least, "{model} scores {score}");
    }
}

#[test]
fn keys_from_the_first_quarter_of_a_scan_cost_a_tenth() {
    let model = Model::load(Model::DEFAULT, Backend::default()).unwrap();
    let (points, fps) = (model.input().points, stage("fps", model.input().samples));
    let (rooms, grouper) = (rooms(&model, 8), model.grouper(&fps).unwrap());
    let [whole, quarter] = [points, points / 4].map(|reach| {
        let counts = |room: &Example| {
            let picks = native(&fps, &room.cloud.thinned(points).unwrap().points()[..reach]).picks;
            model.counts(&model.scenes(room, points, &Order::default()).unwrap()[0], &picks, &*grouper).unwrap()
        };
        rooms.iter().map(counts).collect::<Vec<_>>().iter().sum::<LabelCounts>().mean_iou()
    });
    println!("mIoU {whole:.3} from the whole scan, {quarter:.3} from its first quarter");
    assert!(whole - quarter >= 0.10);
}

#[test]
fn a_score_depends_on_the_set_of_picks_alone() {
    for name in ["transformer-rooms", "pointnet2-rooms"] {
        let model = Model::load(name, Backend::default()).unwrap();
        let (room, grouper) = (&rooms(&model, 1)[0], model.grouper(&stage("fps", 1)).unwrap());
        let [stored, sorted] = ["stored", "sorted"].map(|order| {
            let order: Order = order.parse().unwrap();
            let cloud = room.cloud.thinned(2048).unwrap().ordered(&order);
            let picks: Vec<u32> =
                (0..).zip(cloud.indices()).filter(|(_, index)| *index % 9 == 0).map(|(i, _)| i).collect();
            model.logits(&model.scenes(room, 2048, &order).unwrap()[0], &picks, &*grouper).unwrap()
        });
        assert!(stored == sorted, "{name}");
    }
}

#[test]
#[cfg(feature = "flex")]
fn ndarray_and_flex_agree() {
    for name in Model::embedded() {
        let [ndarray, flex] = [Backend::Ndarray, Backend::Flex].map(|backend| {
            let (model, fps) = (Model::load(name, backend).unwrap(), stage("fps", 128));
            let scene = &model.scenes(&rooms(&model, 1)[0], 1024, &Order::default()).unwrap()[0];
            model.logits(scene, &scene.sample(&fps).unwrap(), &*model.grouper(&fps).unwrap()).unwrap()
        });
        assert!(!flex.is_empty() && flex.len() == ndarray.len());
        assert!(ndarray.iter().zip(&flex).all(|(a, b)| (a - b).abs() < 1e-3), "{name}");
    }
}

#[test]
fn eval_marks_what_is_within_the_noise_on_any_number_of_threads() {
    let (scratch, arguments) = (Scratch::new(), "--limit 6 --points 4096 --seeds 2 --sampler fps pruned-fps npdu:k=4");
    let scores = eval(&scratch, &format!("{arguments} --threads 1"));
    assert_eq!(scores, eval(&scratch, &format!("{arguments} --threads 2")));
    assert!(scores[0]["metric"] == "miou" && scores[0]["std"].as_f64().unwrap() > 0.0);
    assert_eq!([1, 2].map(|i| scores[i]["against_fps"]["within_noise"].as_bool().unwrap()), [true, false]);
}

#[test]
fn eval_refuses_sizes_that_cannot_be_scored() {
    for (arguments, cause) in [
        ("--points 250001", "not 250001"),
        ("--points 100", "cannot pick"),
        ("--seeds 0", "seeds"),
        ("--points 40000 --samples 20000", "patches"),
        ("--group knn:k=0", "knn"),
    ] {
        Scratch::new().assert_refused(&format!("eval --limit 1 --sampler fps {arguments}"), &[cause]);
    }
}
