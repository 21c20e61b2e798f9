//! Cuts the cloud into a run for each sample. Of a run's first `look` points, it picks the one nearest to their mean.
#![no_std]
#![no_main]

use tilesim_kernels::{Core, FAR, Job, Point, parameter, sampler, squared_distance};

parameter!(LOOK: usize = 16, 1, 1 << 20);
sampler!(sample);

fn medoid(points: &[Point]) -> usize {
    let sum = points.iter().fold([0.0; 3], |sum, point| [0, 1, 2].map(|axis| sum[axis] + point[axis]));
    let mean = sum.map(|sum| sum / points.len() as f32);
    let distances = points.iter().map(|&point| squared_distance(point, mean)).enumerate();
    distances.fold((0, FAR), |best, next| if next.1 < best.1 { next } else { best }).0
}

fn sample(core: &Core, job: &Job) {
    let (points, picks, look) = (job.points(), job.picks(), LOOK.get());
    let mine = core.share_of_lines(picks.len());
    for n in mine.clone() {
        let (first, end) = (n * points.len() / picks.len(), (n + 1) * points.len() / picks.len());
        picks[n].set((first + medoid(&points[first..end.min(first + look)])) as u32);
    }
    core.flush(&picks[mine]);
    if core.gpe() == 0 {
        job.set_untouched(points.len().saturating_sub(picks.len() * look));
    }
}
