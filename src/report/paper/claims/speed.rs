//! The AFPS paper's claims on latency.

use super::{Claim, Ours, TOLERANCE, Verdict};
use crate::paper::{Finding, GPES, LARGE, POINTS, SAMPLES};
use crate::report::numbers::{duration, percent, times};
use crate::report::paper::timing::{NPDU, NPDU_AFPS};
use crate::study::SamplingRun;

pub(super) const WITH_AND_WITHOUT_NPDU: [(&str, &str); 2] =
    [("npdu-afps:m=8,k=8", "afps:m=8"), (NPDU_AFPS, "afps:m=32")];

/// The runs at the paper's sizes.
pub(super) struct Runs<'a>(&'a [Finding]);

pub fn claims(findings: &[Finding]) -> Vec<Claim> {
    let runs = Runs(findings);
    let claim = |place, subject, paper, ours, why| Claim { place, subject, paper, ours, why };
    vec![
        claim("Figure 4", "Latency of FPS", "17 ms", runs.latency("fps", POINTS, 17e-3), runs.shorter_loop(17e-3)),
        claim(
            "Figure 4",
            "AFPS with M = 32 over FPS",
            "29.8×",
            runs.gain("afps:m=32", POINTS, 29.8),
            runs.gain_beyond_the_work(),
        ),
        claim("Figure 4", "AFPS gains little beyond M = 16", "it saturates", runs.saturation(), runs.no_messages()),
        claim(
            "Figure 5",
            "NPDU with k = 8 over FPS, 2K points",
            "2×",
            runs.gain(NPDU, POINTS, 2.0),
            runs.scan_remains(NPDU, POINTS, 2.0),
        ),
        claim(
            "Figure 5",
            "The same, 8K points",
            "about 11×",
            runs.gain(NPDU, 8192, 11.0),
            runs.scan_remains(NPDU, 8192, 11.0),
        ),
        claim(
            "Figure 5",
            "At 8K points the L1 hit rate falls for FPS, and holds for NPDU",
            "yes",
            runs.hit_rates(),
            runs.l1_outside_the_range(),
        ),
        claim(
            "Figure 5",
            "NPDU's gain shrinks from 8K to 16K points",
            "yes",
            runs.shrinking(),
            runs.distances_still_fit(),
        ),
        claim(
            "Figure 7",
            "What NPDU saves of AFPS's time (M = 8, k = 8; M = 32, k = 16)",
            "30 to 50%",
            runs.savings(),
            runs.saving_follows_instructions(),
        ),
        claim(
            "Table III",
            "NPDU on 16 GPEs over 1",
            "13.72×",
            runs.scaling(NPDU).map(|gain| (times(gain), Verdict::near(gain, 13.72))),
            runs.messages_limit_scaling(13.72),
        ),
        claim(
            "Table III",
            "NPDU with AFPS, for each doubling of GPEs up to 16",
            "about 2×",
            runs.scaling(NPDU_AFPS).map(|gain| gain.powf(0.25)).map(|gain| (times(gain), Verdict::near(gain, 2.0))),
            runs.misses_limit_scaling(),
        ),
        claim(
            "Table IV",
            "NPDU with AFPS (M = 32) over FPS, 2K points",
            "34×",
            runs.gain(NPDU_AFPS, POINTS, 34.0),
            runs.product_of_gains(),
        ),
        claim(
            "Table IV",
            "The same, 32K points",
            "280×",
            runs.gain(NPDU_AFPS, LARGE, 280.0),
            runs.scan_remains(NPDU_AFPS, LARGE, 280.0),
        ),
        claim(
            "Table IV",
            "Its latency, 32K points",
            "2.2 ms",
            runs.latency(NPDU_AFPS, LARGE, 2.2e-3),
            runs.faster_throughout(2.2e-3, 17e-3),
        ),
        claim(
            "Figure 8a",
            "Of the paper's samplers, random is the fastest and NPDU with AFPS the next",
            "yes",
            runs.ranking(),
            None,
        ),
        claim(
            "Figure 8a",
            "Voxel sampling costs as much as FPS, or more",
            "yes",
            runs.over_fps("voxel:grid=40", POINTS)
                .map(|gain| (format!("{} as fast", times(gain)), Verdict::of(gain <= TOLERANCE))),
            runs.fewer_passes(),
        ),
    ]
}

impl Runs<'_> {
    pub(super) fn on(&self, gpes: usize, sampler: &str, points: usize) -> Option<&SamplingRun> {
        self.0.iter().map(|finding| &finding.run).find(|run| {
            (run.gpes, &*run.sampler, run.input.points, run.samples, &run.group)
                == (gpes, sampler, points, SAMPLES, &None)
        })
    }

    pub(super) fn seconds(&self, sampler: &str, points: usize) -> Option<f64> {
        Some(self.on(GPES, sampler, points)?.total.seconds)
    }

    pub(super) fn over_fps(&self, sampler: &str, points: usize) -> Option<f64> {
        Some(self.seconds("fps", points)? / self.seconds(sampler, points)?)
    }

    pub(super) fn scaling(&self, sampler: &str) -> Option<f64> {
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
        // The work falls by a factor of 4, so a speedup under 2 counts as no change.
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
        let [first, second] = WITH_AND_WITHOUT_NPDU.map(|(both, alone)| saving(both, alone));
        let savings = [first?, second?];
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
