//! Generated rooms, orderings and the coverage radius.

use std::collections::BTreeSet;

use rand::RngExt;
use tilesim::cloud::room::{Class, Room, Scan, Scanner};
use tilesim::cloud::{Cloud, KeyTree, Point, coverage_radius, squared_distance};

use super::samples;
use crate::support::{cases, native, random_cloud, stage};

fn scan(seed: u64, scanner: Scanner) -> Cloud {
    Room::generate(seed).scan(Scan::new(scanner))
}

fn ordered(rows: &[[f64; 3]], order: &str) -> Cloud {
    Cloud::new(rows).unwrap().ordered(&order.parse().unwrap())
}

#[test]
fn a_seed_decides_its_room_and_rooms_hold_every_class() {
    assert_eq!(scan(3, Scanner::Spinning), scan(3, Scanner::Spinning));
    assert_ne!(scan(3, Scanner::Spinning).bounds(), scan(4, Scanner::Spinning).bounds());
    let labels: BTreeSet<u32> =
        (0..6).flat_map(|seed| scan(seed, Scanner::Spinning).labels().unwrap().to_vec()).collect();
    assert_eq!(labels.len(), Class::NAMES.len());
}

#[test]
fn every_labelled_point_lies_on_its_class() {
    /// The range noise ends at three standard deviations.
    const NOISE: f32 = 0.031;
    cases(8, |random| {
        let room = Room::generate(random.random());
        for cloud in [Scanner::Spinning, Scanner::Stepping].map(|scanner| room.scan(Scan::new(scanner))) {
            for (&point, &label) in cloud.points().iter().zip(cloud.labels().unwrap()) {
                let mut boxes = room.objects().iter().filter(|object| object.class as u32 == label);
                assert!(match Class::NAMES[label as usize] {
                    "floor" => point[2].abs() < NOISE,
                    "ceiling" => point[2] > 2.4 - NOISE,
                    "wall" => true,
                    _ => boxes.any(|object| object.contains(point, NOISE)),
                });
            }
        }
    });
}

#[test]
fn scanners_store_points_by_azimuth_or_by_height() {
    let azimuth = |&[x, y, _]: &Point| y.atan2(x).rem_euclid(std::f32::consts::TAU);
    assert!(scan(1, Scanner::Spinning).points().windows(2).all(|pair| azimuth(&pair[0]) <= azimuth(&pair[1]) + 1e-4));
    assert!(scan(1, Scanner::Stepping).points().is_sorted_by_key(|point| point[2]));
}

#[test]
fn every_order_is_a_permutation_that_keeps_the_indices() {
    let rows = samples::cloud(1000);
    for order in ["stored", "shuffled", "sorted:axis=y", "binned", "morton"] {
        let cloud = ordered(&rows, order);
        assert_eq!(cloud.indices().iter().collect::<BTreeSet<_>>().len(), rows.len());
        assert!(cloud.points().iter().zip(cloud.indices()).all(|(point, &i)| point.map(f64::from) == rows[i as usize]));
        assert_eq!(cloud.indices().is_sorted(), order == "stored");
    }
}

#[test]
fn bins_are_in_order_and_their_points_are_not() {
    let rows = samples::cloud(1000);
    let along_x = |order| ordered(&rows, order).points().iter().map(|point| point[0]).collect::<Vec<_>>();
    let (sorted, mut binned) = (along_x("sorted:axis=x"), along_x("binned:axis=x,bin=128"));
    assert!(sorted.is_sorted() && binned.chunks(128).all(|bin| !bin.is_sorted()));
    binned.chunks_mut(128).for_each(|bin| bin.sort_by(f32::total_cmp));
    assert_eq!(binned, sorted);
}

#[test]
fn morton_order_finishes_each_octant_before_the_next() {
    let lattice: Vec<_> = (0..64).map(|i| [i / 16, i / 4 % 4, i % 4].map(f64::from)).collect();
    let octants =
        ordered(&lattice, "morton").points().iter().map(|point| point.map(|value| value as u8 / 2)).collect::<Vec<_>>();
    assert_eq!(octants, (0..64u8).map(|i| [i >> 3 & 1, i >> 4 & 1, i >> 5]).collect::<Vec<_>>());
}

#[test]
fn thinning_keeps_the_order_and_refuses_more_than_there_is() {
    let cloud = Cloud::new(&samples::cloud(10)).unwrap();
    assert_eq!(cloud.thinned(4).unwrap().indices(), [0, 2, 5, 7]);
    assert!(cloud.thinned(11).is_err() && cloud.thinned(0).is_err());
}

#[test]
fn the_coverage_radius_is_that_of_a_plain_search() {
    assert_eq!(coverage_radius(&[[0.0; 3], [3.0, 4.0, 0.0], [9.0, 9.0, 9.0], [9.0, 9.0, 8.0]], &[0, 2]), 5.0);
    cases(60, |random| {
        let points = random_cloud(random, 600);
        let picks = native(&stage("random", random.random_range(1..=points.len())), &points).picks;
        let nearest =
            |&point| picks.iter().map(|&pick| squared_distance(point, points[pick as usize])).fold(f32::MAX, f32::min);
        let expected = points.iter().map(nearest).fold(0.0, f32::max).sqrt();
        assert!((coverage_radius(&points, &picks) - expected).abs() <= 1e-5);
    });
}

#[test]
fn a_tree_finds_the_nearest_keys_that_a_plain_search_does() {
    cases(60, |random| {
        let (keys, points) = (random_cloud(random, 600), random_cloud(random, 20));
        let tree = KeyTree::new(&keys);
        for point in points {
            let distance = |key: usize| squared_distance(point, keys[key]).sqrt();
            let mut expected: Vec<f32> = (0..keys.len()).map(distance).collect();
            expected.sort_by(f32::total_cmp);
            let found: Vec<_> = tree.nearest(&point, 5.try_into().unwrap()).collect();
            assert!(found.iter().map(|&(key, _)| distance(key)).eq(expected.into_iter().take(5)));
            assert!(found.iter().all(|&(key, its)| its == distance(key)));
        }
    });
}

#[test]
fn the_coverage_radius_of_a_line_is_half_the_gap_between_its_picks() {
    let line: Vec<Point> = (0..=800_000).map(|i| [0.0, i as f32, 0.0]).collect();
    assert_eq!(coverage_radius(&line, &(0..=800_000).step_by(8).collect::<Vec<_>>()), 4.0);
}
