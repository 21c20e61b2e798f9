//! Native and simulated kernels against plain references, on random jobs and machines.

use std::collections::HashSet;

use rand::RngExt;
use tilesim::cloud::{Point, Source};
use tilesim::kernels::{Device, Picked, Registry, Stage, StageLevel};
use tilesim::machine::Machine;
use tilesim::program::{Checker, Strictness};

use crate::plain::{self, Search};
use crate::support::{Random, cases, config, grouped, native, random_cloud, random_machine, scans, simulate, stage};

/// Runs natively and on a random machine, which must agree, and where no read may be stale.
fn both_ways(random: &mut Random, stage: &Stage, points: &[Point]) -> Picked {
    let (config, gpes) = random_machine(random);
    let mut machine = Machine::new(&config, gpes).unwrap();
    let simulated =
        stage.run(&mut Device::simulated(&mut Checker::new(&mut machine, Strictness::Strict)), points).unwrap();
    assert_eq!(
        simulated,
        native(stage, points),
        "{} of {} points on {gpes} GPEs of {config:?}",
        stage.sampler,
        points.len()
    );
    simulated
}

fn random_job(random: &mut Random, most_points: usize) -> (Vec<Point>, usize, Option<u64>) {
    let points = random_cloud(random, most_points);
    let samples = if points.len() < 100 && random.random_bool(0.3) {
        points.len()
    } else {
        random.random_range(1..=points.len().min(90))
    };
    (points, samples, random.random_bool(0.5).then(|| random.random()))
}

#[test]
fn sectored_searches_match_the_plain_one() {
    cases(300, |random| {
        let (points, samples, seed) = random_job(random, 1500);
        let sectors = if random.random_bool(0.3) { 1 } else { random.random_range(1..=samples) };
        let (window, primes) = (random.random_range(1..40), random.random());
        let (spec, search) = match random.random_range(0..3) {
            0 => (format!("afps:m={sectors}"), Search { sectors, ..Search::FPS }),
            argmax => (
                format!("npdu-afps:m={sectors},k={window},prime={primes},argmax={}", ["", "scan", "tree"][argmax]),
                Search { sectors, window: Some(window), primes },
            ),
        };
        let picked = both_ways(random, &Stage { seed, ..stage(&spec, samples) }, &points);
        assert_eq!((picked.picks, picked.untouched), search.run(&points, samples, seed), "{spec}");
    });
}

#[test]
fn pruned_fps_gives_the_picks_and_clusters_of_plain_fps() {
    cases(200, |random| {
        let (points, samples, seed) = random_job(random, 5000);
        let spec = format!("pruned-fps:sort={}", random.random::<bool>());
        let stage = if random.random() { stage(&spec, samples) } else { grouped(&spec, samples, "fpc:k=9") };
        let picked = both_ways(random, &Stage { seed, ..stage.clone() }, &points);
        assert_eq!(picked.picks, Search::FPS.run(&points, samples, seed).0, "{spec}");
        if stage.grouper.is_some() {
            assert_eq!(picked.patches, plain::kmeans(&points, &picked.picks, 0, 9), "{spec}");
        }
    });
}

#[test]
#[ignore = "needs ../shared/data"]
fn pruned_fps_is_exact_on_every_real_scan() {
    for scan in scans() {
        let cloud = Source::new(scan.to_str().unwrap(), None).unwrap().load().unwrap();
        let exact = native(&stage("fps", 1024), cloud.points()).picks;
        for spec in ["pruned-fps", "pruned-fps:sort=true"] {
            assert_eq!(native(&stage(spec, 1024), cloud.points()).picks, exact, "{spec} on {scan:?}");
            assert_eq!(simulate(&config("gem5-simple", ""), 16, &stage(spec, 1024), cloud.points()).0.picks, exact);
        }
    }
}

#[test]
fn groupers_match_brute_force() {
    cases(200, |random| {
        let (points, samples, _) = random_job(random, 400);
        let (size, radius, iterations) =
            (random.random_range(1..30), random.random_range(0..12) as f32 / 4.0, random.random_range(1..4));
        let picks = native(&stage("random", samples), &points).picks;
        let (group, expected) = match random.random_range(0..4) {
            0 => (format!("fpc:k={size}"), plain::kmeans(&points, &picks, 0, size)),
            1 => (format!("kmeans:k={size},iterations={iterations}"), plain::kmeans(&points, &picks, iterations, size)),
            2 => (format!("ball:r={radius},k={size}"), plain::ball(&points, &picks, radius, size)),
            _ => (format!("knn:k={size}"), plain::knn(&points, &picks, size)),
        };
        assert_eq!(both_ways(random, &grouped("random", samples, &group), &points).patches, expected, "{group}");
    });
}

#[test]
fn a_deeper_level_samples_and_groups_the_picks_above_it() {
    cases(40, |random| {
        let (points, samples, seed) = random_job(random, 400);
        let level =
            StageLevel { samples: samples.div_ceil(4), grouper: Registry::default().grouper("ball:r=2,k=4").ok() };
        let stage = Stage { seed, deeper: vec![level], ..grouped("npdu", samples, "ball:r=1,k=8") };
        let picked = both_ways(random, &stage, &points);
        let keys: Vec<Point> = picked.picks.iter().map(|&pick| points[pick as usize]).collect();
        let in_cloud = |positions: &[u32]| positions.iter().map(|&key| picked.picks[key as usize]).collect::<Vec<_>>();
        let (second, _) = Search::FPS.run(&keys, samples.div_ceil(4), None);
        assert_eq!(picked.deeper[0].picks, in_cloud(&second));
        assert_eq!(picked.deeper[0].patches, in_cloud(&plain::ball(&keys, &second, 2.0, 4)));
    });
}

#[test]
fn voxel_picks_lie_in_as_many_voxels_as_they_can() {
    cases(100, |random| {
        let (points, samples, seed) = random_job(random, 600);
        let grid = random.random_range(1..12);
        let picks = both_ways(random, &Stage { seed, ..stage(&format!("voxel:grid={grid}"), samples) }, &points).picks;
        let voxels = plain::voxels(&points, grid);
        let taken: HashSet<_> = picks.iter().map(|&pick| voxels[pick as usize]).collect();
        assert_eq!(taken.len(), samples.min(voxels.iter().collect::<HashSet<_>>().len()));
    });
}

#[test]
fn stride_is_even_and_random_is_the_same_everywhere() {
    cases(60, |random| {
        let (points, samples, seed) = random_job(random, 3000);
        let even: Vec<u32> = (0..samples).map(|i| (i * points.len() / samples) as u32).collect();
        assert_eq!(both_ways(random, &stage("stride", samples), &points).picks, even);
        both_ways(random, &Stage { seed, ..stage("random", samples) }, &points);
    });
}

#[test]
fn random_choices_are_uniform() {
    // Four voxels of 1, 2, 3 and 4 points.
    let points = [0, 1, 1, 2, 2, 2, 3, 3, 3, 3].map(|x| [x as f32, 0.0, 0.0]);
    let by_voxel = points.map(|[x, ..]| 0.5 / f64::from(x + 1.0));
    for (spec, chances) in [("random", [0.2; 10]), ("voxel:grid=4", by_voxel)] {
        let (mut counts, draws) = ([0.0; 10], 4000);
        for seed in 0..draws {
            native(&Stage { seed: Some(seed), ..stage(spec, 2) }, &points)
                .picks
                .iter()
                .for_each(|&pick| counts[pick as usize] += 1.0);
        }
        for (count, chance) in counts.into_iter().zip(chances) {
            let expected = draws as f64 * chance;
            assert!((count - expected).abs() < 4.0 * (expected * (1.0 - chance)).sqrt(), "{spec}: {counts:?}");
        }
    }
}

#[test]
fn the_window_that_npdu_names_covers_the_cloud() {
    cases(100, |random| {
        let (points, samples, seed) = random_job(random, 1500);
        let sectors = random.random_range(1..=samples.div_ceil(2));
        let run = |window: &str| {
            native(&Stage { seed, ..stage(&format!("npdu-afps:m={sectors},{window}"), samples) }, &points)
        };
        let narrow = run("k=2");
        assert_eq!(narrow.remedy.is_some(), narrow.untouched > 0);
        if let Some(window) = narrow.remedy.as_ref().and_then(|remedy| remedy.strip_suffix(" would cover them")) {
            assert_eq!(run(window).untouched, 0);
        }
    });
}

#[test]
fn impossible_jobs_are_refused_with_their_cause() {
    let refusal = |stage: Stage| stage.run_native(&[[0.0; 3]; 10]).unwrap_err().to_string();
    assert!(refusal(stage("fps", 11)).contains("cannot pick 11 of 10 points"));
    assert!(refusal(stage("afps:m=6", 5)).contains("set m to 5 or less"));
    assert!(
        refusal(Stage { deeper: vec![StageLevel { samples: 6, grouper: None }], ..stage("fps", 5) })
            .contains("cannot pick 6 of 5")
    );
    let unknown = |spec| Registry::default().sampler(spec).err().unwrap().to_string();
    assert!(unknown("afsp").contains("did you mean `afps`?"));
    assert!(unknown("npdu:argmax=heap").contains("scan, tree"));
    assert!(unknown("fps:m=2").contains("unknown parameter `m`"));
}

#[test]
fn the_kernels_beyond_the_paper_keep_their_lead() {
    let (machine, room) = (config("gem5-simple", ""), Source::default().load().unwrap());
    let cycles = |stage: Stage, size| {
        let (_, phases) = simulate(&machine, 16, &stage, room.thinned(size).unwrap().points());
        phases.iter().map(|phase| phase.counts.cycles).sum::<u64>()
    };
    let fps = cycles(stage("fps", 512), 32_768);
    assert!(fps >= 560 * cycles(stage("npdu-afps:m=32,k=16,argmax=tree", 512), 32_768));
    assert!(fps >= 280 * cycles(stage("npdu-afps:m=32,k=16,argmax=tree,prime=true", 512), 32_768));
    assert!(cycles(grouped("fps", 512, "fpc"), 24_000) >= 8 * cycles(grouped("pruned-fps", 512, "fpc"), 24_000));
}

#[test]
fn a_larger_scratchpad_makes_every_kernel_faster() {
    let room = Source::default().load().unwrap().thinned(4096).unwrap();
    let samplers = ["fps", "afps:m=4", "npdu", "npdu:argmax=tree", "pruned-fps", "pruned-fps:sort=true", "voxel"];
    let groupers = ["ball", "knn:k=8", "fpc", "kmeans:iterations=1"].map(|group| grouped("stride", 256, group));
    for stage in samplers.map(|sampler| stage(sampler, 256)).into_iter().chain(groupers) {
        let [small, large] = ["1KiB", "256KiB"].map(|size| {
            let machine = config("scratchpad", &format!("core.model=simple l1.bank_size={size} l1.latency=1"));
            simulate(&machine, 4, &stage, room.points()).1.iter().map(|phase| phase.counts.cycles).sum::<u64>()
        });
        let grouper = stage.grouper.map(|grouper| grouper.to_string());
        assert!(100 * large < 95 * small, "{} and {grouper:?}: {small} and {large} cycles", stage.sampler);
    }
}

#[test]
fn a_fine_voxel_grid_takes_memory_for_the_points_alone() {
    let room = Source::default().load().unwrap().thinned(1024).unwrap();
    let (_, phases) = simulate(&config("gem5-simple", ""), 16, &stage("voxel:grid=512", 64), room.points());
    // Nothing is evicted, so each miss is a line that it uses.
    assert!(phases[0].counts.l1.misses < 2 * 1024, "{:?}", phases[0].counts);
}
