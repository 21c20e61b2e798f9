//! A sweep's objectives, and the Pareto front: the points that no other beats in all of them.

/// A quantity to trade against others.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Objective {
    Latency,
    Energy,
    Area,
    /// The only one where more is better.
    Accuracy,
    Coverage,
}

impl Objective {
    pub const NAMES: [(&str, Self); 5] = [
        ("latency", Self::Latency),
        ("energy", Self::Energy),
        ("area", Self::Area),
        ("accuracy", Self::Accuracy),
        ("coverage", Self::Coverage),
    ];

    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize].0
    }
}

/// The numbers of the points that no other equals or beats everywhere and beats somewhere. Less is better.
pub fn front(points: &[Vec<f64>]) -> Vec<usize> {
    let mut order: Vec<usize> = (0..points.len()).collect();
    order.sort_by(|&a, &b| points[a].partial_cmp(&points[b]).expect("objectives are numbers"));
    // In this order a point can only be beaten by an earlier one, and then by one on the front.
    let mut front: Vec<&[usize]> = Vec::new();
    for equals in order.chunk_by(|&a, &b| points[a] == points[b]) {
        let beats_them = |earlier: &&[usize]| points[earlier[0]].iter().zip(&points[equals[0]]).all(|(a, b)| a <= b);
        if !front.iter().rev().any(beats_them) {
            front.push(equals);
        }
    }
    front.concat()
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};

    use super::*;

    #[test]
    fn the_front_equals_a_brute_force_one() {
        for seed in 0..500 {
            let mut random = rand_pcg::Pcg64Mcg::seed_from_u64(seed);
            // Few distinct values give many ties.
            let (count, objectives, values) =
                (random.random_range(0..120), random.random_range(1..=5), [2, 5, 1000][seed as usize % 3]);
            let mut point = || (0..objectives).map(|_| f64::from(random.random_range(-values..values))).collect();
            let points: Vec<Vec<f64>> = (0..count).map(|_| point()).collect();

            let beats =
                |a: &[f64], b: &[f64]| (0..objectives).all(|i| a[i] <= b[i]) && (0..objectives).any(|i| a[i] < b[i]);
            let unbeaten: Vec<usize> =
                (0..count).filter(|&i| !points.iter().any(|other| beats(other, &points[i]))).collect();
            let mut found = front(&points);
            found.sort();
            assert_eq!(found, unbeaten, "seed {seed}");
        }
    }
}
