//! Why a latency differs from the AFPS paper's. Each reason is given only if the runs' own counters support it.

use super::speed::{Runs, WITH_AND_WITHOUT_NPDU};
use super::{TOLERANCE, Verdict, given};
use crate::paper::{GPES, LARGE, POINTS, SAMPLES};
use crate::report::numbers::{bytes, count, percent, rounded, times};
use crate::report::paper::timing::{NPDU, NPDU_AFPS};
use crate::study::parts::Cause;

const WAITING: [Cause; 3] = [Cause::Queue, Cause::Barrier, Cause::Idle];
const MISSING: [Cause; 2] = [Cause::L2, Cause::Memory];

impl Runs<'_> {
    pub fn shorter_loop(&self, paper: f64) -> Option<String> {
        let (fps, distances) = (self.on(GPES, "fps", POINTS)?, (POINTS * SAMPLES) as f64);
        let cycles_each = |seconds: f64| rounded(seconds / fps.machine.seconds(1) * GPES as f64 / distances);
        let reason = format!(
            "At {} MHz the paper's FPS would spend {} cycles of a core on each distance. Ours spends {}, on {} instructions. \
             The paper's kernel, core and clock are not public.",
            count(fps.machine.clock_mhz),
            cycles_each(paper),
            cycles_each(fps.total.seconds),
            rounded(self.instructions("fps")? / distances)
        );
        (fps.total.seconds < paper).then_some(reason)
    }

    pub fn faster_throughout(&self, paper: f64, paper_fps: f64) -> Option<String> {
        let (lead, fps_lead) = (paper / self.seconds(NPDU_AFPS, LARGE)?, paper_fps / self.seconds("fps", POINTS)?);
        let reason = format!("Our FPS is already {} as fast as the paper's; see the first row.", times(fps_lead));
        (lead > 1.0 && fps_lead > TOLERANCE).then_some(reason)
    }

    pub fn gain_beyond_the_work(&self) -> Option<String> {
        let lost = |sampler| self.share(sampler, POINTS, &[&WAITING[..], &MISSING].concat());
        given(
            Some(self.over_fps("afps:m=32", POINTS)? > 32.0 && lost("fps")? > lost("afps:m=32")?),
            "The work falls by M, and FPS also loses more of its time to messages and misses than AFPS does.",
        )
    }

    pub fn no_messages(&self) -> Option<String> {
        given(
            Some(self.share("afps:m=64", POINTS, &[Cause::Queue])? < 0.1),
            "The paper blames messages to the control core. Here a GPE that has whole sectors sends none, so time keeps \
             falling with the work.",
        )
    }

    pub fn scan_remains(&self, sampler: &str, points: usize, paper: f64) -> Option<String> {
        given(
            Some(self.over_fps(sampler, points)? < paper && self.share(sampler, points, &WAITING)? < 0.5),
            "NPDU still scans every distance for the farthest, which bounds its gain. The rest depends on what a miss costs \
             FPS, and the paper does not give its memory's latency.",
        )
    }

    pub fn l1_outside_the_range(&self) -> Option<String> {
        let size = self.l1_size()?;
        let reason = format!(
            "FPS keeps 16 bytes for each point and NPDU scans 4 of them, so it takes an L1 between 32 and 128 KiB. This one has {}.",
            bytes(size)
        );
        (size <= 32 << 10 || size >= 128 << 10).then_some(reason)
    }

    pub fn distances_still_fit(&self) -> Option<String> {
        let hit_rate = |points| self.on(GPES, NPDU, points)?.total.counts.l1.hit_rate();
        given(
            Some(self.l1_size()? >= 64 << 10 && hit_rate(8192)? - hit_rate(16_384)? < 0.01),
            "The gain falls only once the distances that NPDU scans overflow L1 too. At 16K points they take 64 KiB, and still hit.",
        )
    }

    pub fn saving_follows_instructions(&self) -> Option<String> {
        let follows = |(both, alone)| {
            let time = self.seconds(both, POINTS)? / self.seconds(alone, POINTS)?;
            Some((time - self.instructions(both)? / self.instructions(alone)?).abs() < 0.05)
        };
        given(
            Some(WITH_AND_WITHOUT_NPDU.map(follows) == [Some(true); 2]),
            "NPDU saves about the same share of our instructions. The paper does not give those of its loops.",
        )
    }

    pub fn messages_limit_scaling(&self, paper: f64) -> Option<String> {
        let (gain, waiting) = (self.scaling(NPDU)?, self.share(NPDU, POINTS, &WAITING)?);
        let reason =
            format!("With a round of messages for each pick, 16 GPEs wait for {} of their time.", percent(waiting));
        (gain < paper && TOLERANCE * gain / (1.0 - waiting) >= paper).then_some(reason)
    }

    pub fn misses_limit_scaling(&self) -> Option<String> {
        let (gain, missing) = (self.scaling(NPDU_AFPS)?, self.share(NPDU_AFPS, POINTS, &MISSING)?);
        let reason = format!("Misses take {} of the time of 16 GPEs.", percent(missing));
        (gain < GPES as f64 && missing > 0.5).then_some(reason)
    }

    pub fn product_of_gains(&self) -> Option<String> {
        let gain = self.over_fps(NPDU_AFPS, POINTS)?;
        given(
            Some(Verdict::near(gain, gain.clamp(43.0, 60.0)) == Verdict::Agrees),
            "It is AFPS's gain times NPDU's saving. The paper's own figures for those two give 43 to 60×.",
        )
    }

    pub fn fewer_passes(&self) -> Option<String> {
        given(
            Some(self.instructions("fps")? > TOLERANCE * self.instructions("voxel:grid=40")?),
            "Our voxelisation makes a few passes, where FPS makes 512 over the points. The paper's is not public.",
        )
    }

    /// Of the GPEs' cycles.
    fn share(&self, sampler: &str, points: usize, causes: &[Cause]) -> Option<f64> {
        let stalls = self.on(GPES, sampler, points)?.total.gpe_stalls;
        Some(causes.iter().map(|&cause| stalls[cause]).sum::<u64>() as f64 / stalls.total() as f64)
    }

    fn instructions(&self, sampler: &str) -> Option<f64> {
        Some(self.on(GPES, sampler, POINTS)?.total.counts.instructions as f64)
    }

    /// The bytes that the GPEs in use have between them, if L1 is a cache.
    fn l1_size(&self) -> Option<usize> {
        let machine = &self.on(GPES, "fps", POINTS)?.machine;
        let caches = if machine.l1.mode.is_divided() { GPES } else { GPES.div_ceil(machine.gpes_per_tile) };
        machine.l1.mode.is_cache().then(|| caches * machine.l1.capacity())
    }
}
