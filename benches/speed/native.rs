//! The native samplers beside the `fpsample` package, on one thread and with the cloud already in memory.

use std::{path::Path, process::Command, time::Instant};

use tilesim::cloud::Source;
use tilesim::kernels::{Registry, Stage};

use crate::heading;

const RUNS: usize = 7;

/// `scan` is a raw file of four floats a point.
pub fn run(scan: &Path) {
    let cloud = Source::new(scan.to_str().unwrap(), None).unwrap().load().unwrap();
    heading(&["4,096 samples", "Seconds", "fpsample's", "Seconds", "Speedup"]);
    for (spec, peer) in [("fps", "fps_sampling(p, 4096, 0)"), ("fps", "bucket_fps_kdline_sampling(p, 4096, 7, 0)")] {
        let stage = Stage::new(Registry::default().sampler(spec).unwrap(), 4096);
        let time = |_| {
            let start = Instant::now();
            stage.run_native(cloud.points()).unwrap();
            start.elapsed().as_secs_f64()
        };
        let ours = (0..RUNS).map(time).fold(f64::INFINITY, f64::min);

        let script = format!(
            "import sys, timeit, fpsample, numpy\n\
             p = numpy.fromfile(sys.argv[1], 'f4').reshape(-1, 4)[:, :3].copy()\n\
             print(min(timeit.repeat(lambda: fpsample.{peer}, number=1, repeat={RUNS})))"
        );
        let output = Command::new("python3").args(["-c", &script]).arg(scan).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        let theirs: f64 = String::from_utf8(output.stdout).unwrap().trim().parse().unwrap();
        println!("| `{spec}` | {ours:.3} | `{peer}` | {theirs:.3} | {:.1}× |", theirs / ours);
    }
}
