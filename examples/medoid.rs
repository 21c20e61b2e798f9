//! A sampler of your own, with the whole command line around it. `docs/own-kernel.md` walks through it.
//!
//!     cargo run --release --example medoid -- run --sampler medoid:look=8 --sampler fps

use tilesim::kernels::{Job, Registry, Sample, Sampler, squared_distance};
use tilesim::program::legacy::{Core, Device, Kernel, Parts, Probe, Real, blocks, share};

/// Cuts the cloud into a run for each sample. Of a run's first `look` points, it picks the one nearest to their mean.
struct Medoid {
    look: usize,
}

impl Sampler for Medoid {
    fn sample(&self, device: &mut Device, job: Job) -> tilesim::Result<Sample> {
        let picks = device.parts("picks", device.target().shares(job.samples));
        device.launch(&Search { job, look: self.look, picks: &picks })?;
        Ok(Sample::new(picks, job.size().saturating_sub(job.samples * self.look)))
    }
}

struct Search<'a> {
    job: Job<'a>,
    look: usize,
    picks: &'a Parts<u32>,
}

blocks! {
    FIND_RUN { IntMul -> at; Int(at) * 6; Branch; FloatMove * 3 }
    ADD_POINT { Load -> x; Load -> y; Load -> z; FloatAdd(x); FloatAdd(y); FloatAdd(z) -> sum }
    FIND_MEAN { FloatMove -> n; FloatDiv(sum, n) -> mean * 3; FloatMove; Int * 2 }
    MEASURE {
        Load -> x; Load -> y; Load -> z;
        FloatAdd(x, mean) -> x; FloatAdd(y) -> y; FloatAdd(z) -> z;
        FloatMul(x) -> x; FloatMul(y) -> y; FloatMul(z) -> z;
        FloatAdd(x, y) -> d; FloatAdd(d, z) -> d;
    }
    IS_NEARER { FloatCompare(d) -> nearer; Branch(nearer) }
    KEEP { FloatMove(d); Int }
    STORE_PICK { Store }
    NEXT { Int -> i; Int; Branch(i) }
}

impl Kernel for Search<'_> {
    async fn gpe<P: Probe>(&self, core: &mut Core<'_, P>) {
        let (points, picks) = (self.job.points, self.picks.part(core.id()));
        for n in picks.range() {
            core.run(&FIND_RUN);
            let run = share(points.range(), self.job.samples, n);
            let run = run.start..run.end.min(run.start + self.look);

            let sum = core.fold(run.clone(), &NEXT, [Real::new(0.0); 3], |core, sum, i| {
                let point = core.load(&ADD_POINT, points, i);
                [0, 1, 2].map(|axis| sum[axis] + point[axis])
            });
            let mean = sum.await.map(|sum| sum / Real::new(run.len() as f32));
            core.run(&FIND_MEAN);

            let nearest = core.fold(run.clone(), &NEXT, (Real::new(f32::INFINITY), run.start), |core, best, i| {
                let distance = squared_distance(core.load(&MEASURE, points, i), mean);
                if core.branch(&IS_NEARER, distance < best.0) {
                    core.run(&KEEP);
                    return (distance, i);
                }
                best
            });
            let (_, pick) = nearest.await;
            core.store(&STORE_PICK, picks, n, pick as u32);
            core.repeat(&NEXT, n + 1 < picks.range().end);
        }
        core.publish(picks, picks.range()).await;
    }
}

fn main() -> std::process::ExitCode {
    let medoid = |spec: &mut tilesim::Spec| Ok(Medoid { look: spec.number("look", 16, 1..=1 << 20)? });
    tilesim::cli::main(Registry::default().with_sampler("medoid", medoid))
}
