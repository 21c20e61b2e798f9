//! Picks and patches are part of the interface: these hashes are those of version 0.1.0, on seeded jobs.

use rayon::prelude::*;
use tilesim::cloud::Point;
use tilesim::kernels::Stage;
use tilesim::study::validation::generator;
use twox_hash::XxHash64;

use crate::support::{grouped, native};

const JOBS: u32 = 150;

/// In a spec, `M`, `K`, `G` and `R` stand for numbers that each job draws.
const RECORDED: [(&str, &str, u64); 14] = [
    ("fps", "fpc:k=K", 0x912f_52bc_e5e0_1bef),
    ("fps", "ball:r=R,k=K", 0x68b3_5f78_8ef7_10e9),
    ("afps:m=M", "fpc:k=K", 0x6244_6428_c0be_d206),
    ("npdu:k=K", "knn:k=K", 0x5152_9176_bb10_3f11),
    ("npdu:k=K,argmax=tree,prime=true", "kmeans:k=K,iterations=2", 0x5797_35d6_10bd_4630),
    ("npdu-afps:m=M,k=K", "ball:r=R,k=K", 0xcba6_252b_2a23_12a4),
    ("npdu-afps:m=M,k=K,prime=true", "fpc:k=K", 0x849b_8482_3617_66a1),
    ("npdu-afps:m=M,k=K,argmax=tree", "fpc:k=K", 0xf42b_87d1_da36_f0ee),
    ("pruned-fps", "fpc:k=K", 0xaa9d_636e_2100_33e6),
    ("pruned-fps:sort=true", "fpc:k=K", 0xaa9d_636e_2100_33e6),
    ("voxel:grid=G", "kmeans:k=K", 0x9aed_1435_2151_2445),
    ("voxel", "knn:k=K", 0xcb8a_e08f_0f88_e31b),
    ("random", "knn:k=K", 0xf932_7789_d00f_6029),
    ("stride", "ball:r=R,k=K", 0x0920_62b7_d65f_073a),
];

/// All that job `number` gives, as text. Most clouds lie on a lattice, so that they have ties and duplicates.
fn result(sampler: &str, group: &str, number: u32) -> String {
    let mut draw = generator(number);
    let mut below = |limit: usize| (draw() as usize * limit) >> 24;
    let size = 1 + below([5, 100, 3000][number as usize % 3]);
    let steps = [1, 3, 10, 1 << 20, 1 << 20][below(5)];
    let points: Vec<Point> = (0..size).map(|_| [(); 3].map(|()| 5.0 * below(steps) as f32 / steps as f32)).collect();
    let samples = 1 + below(size.min(200));
    let numbers = [("M", 1 + below(samples)), ("K", 1 + below(40)), ("G", 1 + below(100)), ("R", below(4))];
    let [sampler, group] = [sampler, group].map(|spec| {
        numbers.iter().fold(spec.to_string(), |spec, (name, value)| spec.replace(name, &value.to_string()))
    });
    let seed = (below(2) == 1).then(|| below(1 << 20) as u64);
    let picked = native(&Stage { seed, ..grouped(&sampler, samples, &group) }, &points);
    format!("{:?}", (picked.picks, picked.patches, picked.untouched, picked.remedy))
}

#[test]
fn picks_patches_and_remedies_are_those_of_the_first_release() {
    let found = RECORDED.map(|(sampler, group, _)| {
        let results: String = (0..JOBS).into_par_iter().map(|number| result(sampler, group, number)).collect();
        (sampler, group, XxHash64::oneshot(0, results.as_bytes()))
    });
    assert_eq!(found, RECORDED);
}
