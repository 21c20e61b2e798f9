//! Worked cases.

use tilesim::model::LabelCounts;
use tilesim::study::Spread;

fn assert_near(found: f64, expected: f64) {
    assert!((found - expected).abs() < 1e-12, "{found} is not {expected}");
}

#[test]
fn accuracy_weighs_points_and_the_means_weigh_classes() {
    let counts = LabelCounts::of_cloud(0..3, [(0, 0), (0, 0), (0, 0), (0, 1), (1, 1), (1, 2)]);
    assert_near(counts.accuracy(), 4.0 / 6.0);
    assert_near(counts.class_accuracy(), (3.0 / 4.0 + 1.0 / 2.0) / 2.0);
    assert_near(counts.mean_iou(), (3.0 / 4.0 + 1.0 / 3.0) / 2.0);
    assert_eq!(counts.iou(2), None);
}

#[test]
fn scenes_pool_their_points_and_parts_average_their_shapes() {
    // Part 4 is neither there nor predicted, which is a full score.
    let first = LabelCounts::of_cloud(2..5, [(2, 2), (2, 3), (3, 3)]);
    let both = first.merged(&LabelCounts::of_cloud(2..5, [(2, 2), (2, 2), (2, 2)]));
    assert_near(both.instance_iou(), ((0.5 + 0.5 + 1.0) / 3.0 + 1.0) / 2.0);
    assert_near(both.mean_iou(), (4.0 / 5.0 + 0.5) / 2.0);
}

#[test]
fn a_spread_is_the_sample_standard_deviation() {
    assert_eq!(Spread::of(&[1.0, 3.0, 5.0]), Spread { mean: 3.0, std: 2.0 });
    assert_eq!(Spread::of(&[0.1; 3]), Spread { mean: 0.1, std: 0.0 });
}
