//! The AFPS paper's claims on latency.

use super::{Claim, Ours, TOLERANCE, Verdict};
use crate::report::numbers::{duration, percent, times};
use crate::report::survey::timing::{NPDU, NPDU_AFPS};
use crate::study::Run;
use crate::study::survey::{Finding, GPES, LARGE, POINTS, SAMPLES};

const SLOWER_KERNEL: &str = "At 1 GHz the paper's FPS would spend 260 cycles of a core on each distance. Ours is a compiled \
    loop of about 20 instructions, and gem5 times that loop as we do. The paper's kernel, core and clock are not public.";
const SCAN_REMAINS: &str = "NPDU still scans every distance for the farthest, which bounds its gain. The rest depends on what \
    a miss costs FPS, and the paper does not give its memory's latency.";

/// The runs at the paper's sizes.
struct Runs<'a>(&'a [Finding]);

pub fn claims(findings: &[Finding]) -> Vec<Claim> {
    let runs = Runs(findings);
    let claim = |place, subject, paper, ours, why| Claim { place, subject, paper, ours, why };
    vec![
        claim("Figure 4", "Latency of FPS", "17 ms", runs.latency("fps", POINTS, 17e-3), SLOWER_KERNEL),
        claim(
            "Figure 4",
            "AFPS with M = 32 over FPS",
            "29.8×",
            runs.gain("afps:m=32", POINTS, 29.8),
            "The work falls by M. The rest is what FPS spends on messages and misses, which depends on the machine.",
        ),
        claim(
            "Figure 4",
            "AFPS gains little beyond M = 16",
            "it saturates",
            runs.saturation(),
            "The paper blames messages to the control core. Here a GPE that has whole sectors sends none, so time keeps \
             falling with the work.",
        ),
        claim("Figure 5", "NPDU with k = 8 over FPS, 2K points", "2×", runs.gain(NPDU, POINTS, 2.0), SCAN_REMAINS),
        claim("Figure 5", "The same, 8K points", "about 11×", runs.gain(NPDU, 8192, 11.0), SCAN_REMAINS),
        claim(
            "Figure 5",
            "At 8K points the L1 hit rate falls for FPS, and holds for NPDU",
            "yes",
            runs.hit_rates(),
            "FPS keeps 16 bytes for each point and NPDU scans 4 of them, so it takes an L1 between 32 and 128 KiB.",
        ),
        claim(
            "Figure 5",
            "NPDU's gain shrinks from 8K to 16K points",
            "yes",
            runs.shrinking(),
            "The gain falls only once the distances that NPDU scans overflow L1 too. At 16K points they take 64 KiB.",
        ),
        claim(
            "Figure 7",
            "What NPDU saves of AFPS's time (M = 8, k = 8; M = 32, k = 16)",
            "30 to 50%",
            runs.savings(),
            "The saving is the share of distance updates in an iteration, less what the window and the scan cost. It turns on \
             the instructions of each loop, which the paper does not give.",
        ),
        claim(
            "Table III",
            "NPDU on 16 GPEs over 1",
            "13.72×",
            runs.scaling(NPDU).map(|gain| (times(gain), Verdict::near(gain, 13.72))),
            "Our scan is short, so the round of messages for each pick is a larger share of the time.",
        ),
        claim(
            "Table III",
            "NPDU with AFPS, for each doubling of GPEs up to 16",
            "about 2×",
            runs.scaling(NPDU_AFPS).map(|gain| gain.powf(0.25)).map(|gain| (times(gain), Verdict::near(gain, 2.0))),
            "The job is so short that cold misses, which more cores do not remove, take much of it.",
        ),
        claim(
            "Table IV",
            "NPDU with AFPS (M = 32) over FPS, 2K points",
            "34×",
            runs.gain(NPDU_AFPS, POINTS, 34.0),
            "It is AFPS's gain times NPDU's saving. The paper's own figures for those two give 43 to 60×.",
        ),
        claim("Table IV", "The same, 32K points", "280×", runs.gain(NPDU_AFPS, LARGE, 280.0), SCAN_REMAINS),
        claim("Table IV", "Its latency, 32K points", "2.2 ms", runs.latency(NPDU_AFPS, LARGE, 2.2e-3), SLOWER_KERNEL),
        claim(
            "Figure 8a",
            "Of the paper's samplers, random is the fastest and NPDU with AFPS the next",
            "yes",
            runs.ranking(),
            "The order turns on set-up costs at this size; see the samplers below.",
        ),
        claim(
            "Figure 8a",
            "Voxel sampling costs as much as FPS, or more",
            "yes",
            runs.over_fps("voxel:grid=40", POINTS)
                .map(|gain| (format!("{} as fast", times(gain)), Verdict::of(gain <= TOLERANCE))),
            "Our voxelisation makes a few passes over the points and the grid, where FPS makes 512 over the points. The \
             paper's is not public.",
        ),
    ]
}

impl Runs<'_> {
    fn on(&self, gpes: usize, sampler: &str, points: usize) -> Option<&Run> {
        self.0.iter().map(|finding| &finding.run).find(|run| {
            (run.gpes, &*run.sampler, run.input.points, run.samples, &run.group)
                == (gpes, sampler, points, SAMPLES, &None)
        })
    }

    fn seconds(&self, sampler: &str, points: usize) -> Option<f64> {
        Some(self.on(GPES, sampler, points)?.total.seconds)
    }

    fn over_fps(&self, sampler: &str, points: usize) -> Option<f64> {
        Some(self.seconds("fps", points)? / self.seconds(sampler, points)?)
    }

    fn scaling(&self, sampler: &str) -> Option<f64> {
        Some(self.on(1, sampler, POINTS)?.total.seconds / self.seconds(sampler, POINTS)?)
    }

    fn latency(&self, sampler: &str, points: usize, paper: f64) -> Ours {
        self.seconds(sampler, points).map(|seconds| (duration(seconds), Verdict::near(seconds, paper)))
    }

    fn gain(&self, sampler: &str, points: usize, paper: f64) -> Ours {
        self.over_fps(sampler, points).map(|gain| (times(gain), Verdict::near(gain, paper)))
    }

    fn saturation(&self) -> Ours {
        let gain = self.seconds("afps:m=16", POINTS)? / self.seconds("afps:m=64", POINTS)?;
        // The work falls by 4, so anything under 2 is closer to level than to that.
        Some((format!("{} from M = 16 to 64", times(gain)), Verdict::of(gain < 2.0)))
    }

    fn hit_rates(&self) -> Ours {
        let rate = |sampler, points| self.on(GPES, sampler, points)?.total.counts.l1.hit_rate();
        let (fps, npdu) = (rate("fps", 8192)?, rate(NPDU, 8192)?);
        let holds = rate("fps", POINTS)? - fps > 0.01 && rate(NPDU, POINTS)? - npdu < 0.01;
        Some((format!("{} and {}", percent(fps), percent(npdu)), Verdict::of(holds)))
    }

    fn shrinking(&self) -> Ours {
        let (before, after) = (self.over_fps(NPDU, 8192)?, self.over_fps(NPDU, 16_384)?);
        Some((format!("{}, then {}", times(before), times(after)), Verdict::of(after * TOLERANCE < before)))
    }

    fn savings(&self) -> Ours {
        let saving = |both, alone| Some(1.0 - self.seconds(both, POINTS)? / self.seconds(alone, POINTS)?);
        let savings = [saving("npdu-afps:m=8,k=8", "afps:m=8")?, saving(NPDU_AFPS, "afps:m=32")?];
        let is_near = |saving: f64| Verdict::near(saving, saving.clamp(0.3, 0.5)) == Verdict::Agrees && saving > 0.0;
        Some((savings.map(percent).join("; "), Verdict::of(savings.into_iter().all(is_near))))
    }

    fn ranking(&self) -> Ours {
        let samplers = ["fps", "afps:m=32", NPDU_AFPS, "random", "voxel:grid=40"];
        let timed = samplers.map(|sampler| Some((self.seconds(sampler, POINTS)?, sampler)));
        let mut timed: Vec<(f64, &str)> = timed.into_iter().collect::<Option<_>>()?;
        timed.sort_by(|a, b| a.0.total_cmp(&b.0));
        let (first, second) = (timed[0].1, timed[1].1);
        Some((format!("{first}, then {second}"), Verdict::of((first, second) == ("random", NPDU_AFPS))))
    }
}
