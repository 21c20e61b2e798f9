//! One channel of DRAM against closed forms.

mod checker;
mod chip;

use std::sync::Arc;

use rand::RngExt;
use rand::seq::IndexedRandom;
use tilesim::machine::MemoryCounts;
use tilesim::machine::memory::dram::{CommandKind, Dram, Standard};
use tilesim::machine::memory::{MemoryModel, MemoryRequest, Replies};
use tilesim::program::{Cycle, NEVER};

use crate::support::{Random, Scratch, cases};

/// Lines of 64 bytes from one bank of `ddr4-2400` to the next, to the other rank, and to a bank's next row.
const BANK: u64 = 128;
const RANK: u64 = 16 * BANK;
const ROW: u64 = 2 * RANK;

/// A request's cycle, its line, and whether it writes.
type Arrival = (Cycle, u64, bool);

fn standard(name: &str) -> Arc<Standard> {
    Arc::new(Standard::load(name).unwrap())
}

fn ddr4() -> Dram {
    Dram::new(&standard("ddr4-2400"), 1000, 64).with_log()
}

fn reads(lines: impl IntoIterator<Item = u64>) -> Vec<Arrival> {
    lines.into_iter().map(|line| (0, line, false)).collect()
}

/// Returns the cycle of each answer. The model is advanced only when it asks, or else every `tick` cycles too.
fn drive_ticking(dram: &mut Dram, arrivals: &[Arrival], tick: Cycle) -> (Vec<Cycle>, MemoryCounts) {
    let (mut replies, mut answers, mut now) = (Replies::default(), vec![NEVER; arrivals.len()], 0);
    let mut arrivals = arrivals.iter().enumerate().peekable();
    loop {
        let due = dram.next_due().min(arrivals.peek().map_or(NEVER, |(_, arrival)| arrival.0));
        if due == NEVER {
            assert!(!answers.contains(&NEVER), "a request has no answer");
            return (answers, replies.counts);
        }
        now = due.min(tick.saturating_add(now));
        match arrivals.next_if(|(_, arrival)| arrival.0 == now) {
            Some((id, &(_, line, writes))) => dram.access(MemoryRequest { id, line, writes }, now, &mut replies),
            None => dram.advance(now, &mut replies),
        }
        for (id, cycle) in replies.answers.drain(..) {
            assert!(cycle >= now && answers[id] == NEVER, "an answer is late, or the second");
            answers[id] = cycle;
        }
    }
}

fn drive(dram: &mut Dram, arrivals: &[Arrival]) -> (Vec<Cycle>, MemoryCounts) {
    drive_ticking(dram, arrivals, NEVER)
}

#[test]
fn a_row_miss_hit_and_conflict_take_their_sums_at_any_clock() {
    // The controller's 20 ns, tCL and a burst; then tRCD more; then tRP more.
    for (name, row, hit, t_rcd, t_rp) in [("ddr4-2400", ROW, 37.492, 14.16, 14.16), ("hbm", 256, 43.0, 15.0, 15.0)] {
        for mhz in [1000, 333, 2500, 100_000] {
            let arrivals = [(0, 0, false), (mhz, 1, false), (2 * mhz, row, false)];
            let (answers, counts) = drive(&mut Dram::new(&standard(name), mhz as usize, 64), &arrivals);
            let expected = [hit + t_rcd, 1000.0 + hit, 2000.0 + hit + t_rp + t_rcd];
            assert_eq!(answers, expected.map(|ns: f64| (ns * mhz as f64 / 1000.0).ceil() as Cycle), "{name} at {mhz}");
            assert_eq!((counts.row_misses, counts.row_conflicts, counts.row_hits), (1, 1, counts.bursts - 2));
            assert_eq!(counts.queue_cycles, 0);
        }
    }
}

#[test]
fn a_line_takes_as_many_bursts_as_it_fills() {
    for (line_size, bursts) in [(2, 1), (32, 1), (64, 2), (512, 16)] {
        let (answers, counts) = drive(&mut Dram::new(&standard("hbm"), 1000, line_size), &reads([0]));
        assert_eq!((answers[0], counts.bursts), (50 + 4 * bursts, bursts));
    }
}

#[test]
fn bandwidth_peaks_at_a_burst_per_t_burst_between_refreshes() {
    let gb_s = |name, lines: Vec<u64>| {
        let (answers, _) = drive(&mut Dram::new(&standard(name), 1000, 64), &reads(lines));
        64.0 * answers.len() as f64 / *answers.iter().max().unwrap() as f64
    };
    let stream = |lines| (0..lines).collect::<Vec<u64>>();
    let over_groups = |lines| (0..lines).map(|n| n % 4 * BANK + n / 4 % BANK + n / (4 * BANK) * ROW).collect();
    for (ours, expected) in [
        // These end before the first refresh, and start with a row miss.
        (gb_s("hbm", stream(400)), 25_600.0 / (50.0 + 400.0 * 8.0)),
        (gb_s("ddr4-2400", over_groups(2000)), 128_000.0 / (48.32 + 2000.0 * 3.332)),
        // A refresh costs tRTP + tRP + tRFC + tRCD less a burst, every tREFI - tRP.
        (gb_s("hbm", stream(100_000)), 8.0 * (1.0 - 293.5 / 3885.0)),
        // A new row of one bank every tRAS + tRP, and of a rank's banks four every tFAW.
        (gb_s("ddr4-2400", (0..150).map(|n| n * ROW).collect()), 9600.0 / (51.652 + 149.0 * 46.16)),
        (gb_s("ddr4-2400", (0..1200).map(|n| n % 16 * BANK + n / 16 * ROW).collect()), 4.0 * 64.0 / 21.0),
    ] {
        assert!((ours / expected - 1.0).abs() < 0.015, "{ours} GB/s, not {expected}");
    }
}

#[test]
fn a_row_hit_overtakes_an_older_conflict() {
    // The first five keep the bus busy while the last two arrive.
    let (answers, counts) = drive(&mut ddr4(), &reads([0, 1, 2, 3, 4, ROW, 5]));
    assert_eq!(answers[..5], [52, 57, 62, 67, 72]);
    assert_eq!((answers[6], counts.row_hits), (77, 5));
    assert_eq!(answers[5], (14.16 + 25.0 + 7.5 + 14.16 + 51.652_f64).ceil() as Cycle);
    assert_eq!(counts.queue_cycles, 5 + 10 + 15 + 20 + 25 + 5 * 14 + 5 + 61);
}

#[test]
fn a_read_waits_out_a_refresh_even_after_days_of_idling() {
    for periods in [1, 25_000_000_000] {
        // The refresh is due at a multiple of 3,885 ns, and takes 260.
        let due = 3885 * periods;
        let (answers, counts) = drive(&mut Dram::new(&standard("hbm"), 1000, 32), &[(due + 100, 0, false)]);
        assert_eq!((answers[0], counts.queue_cycles), (due + 260 + 54, 160));
    }
}

#[test]
fn writes_are_answered_at_once_and_go_in_batches() {
    let writes = |count| (0..count).map(|n| (10 * n, n, true)).chain([(5000, 64, false)]).collect::<Vec<_>>();
    let written = |dram: &Dram| dram.log().iter().filter(|command| command.kind == CommandKind::Write).count();
    // Half of the queue's 128 places fill first, and it then falls to 16 below that.
    for (count, expected) in [(64, 0), (65, 18)] {
        let mut dram = ddr4();
        let (answers, _) = drive(&mut dram, &writes(count));
        assert_eq!((answers[63], written(&dram)), (640, expected));
        // The read finds line 64 only in the longer queue.
        assert_eq!(answers[count as usize], if count > 64 { 5010 } else { 5052 });
        assert!(dram.drain(6000, &mut Replies::default()) >= 6000 + 3 * 47);
        assert_eq!(written(&dram), count as usize);
    }
}

/// A built-in standard, often with an odd shape and odd timings.
fn random_standard(random: &mut Random) -> Arc<Standard> {
    let name = Standard::BUILT_IN.choose(random).unwrap().0;
    let mut table = format!("extends = '{name}'\n");
    for (key, values) in [
        ("ranks", &[1, 3, 4][..]),
        ("banks", &[4, 12]),
        ("t_cl_ns", &[0, 40]),
        ("t_cwl_ns", &[0, 40]),
        ("t_rcd_wr_ns", &[1, 30]),
        ("t_faw_ns", &[0, 90]),
        ("t_rtw_ns", &[0]),
        ("frontend_ns", &[0]),
        ("read_queue", &[1, 5]),
        ("write_queue", &[1, 5]),
        ("write_low_percent", &[0, 85]),
        ("bursts_per_turn", &[1, 100]),
    ] {
        if random.random_bool(0.2) {
            table += &format!("{key} = {}\n", values.choose(random).unwrap());
        }
    }
    standard(Scratch::new().write("odd.toml", table).to_str().unwrap())
}

/// Floods, trickles and long pauses, with any share of writes and any locality.
fn random_arrivals(random: &mut Random) -> Vec<Arrival> {
    let (mut arrivals, mut now) = (Vec::new(), 0);
    for _ in 0..8 {
        let (span, pause) = (1 << random.random_range(3..20), *[0, 3, 30, 600].choose(random).unwrap());
        let write_share = *[0.0, 0.3, 0.9].choose(random).unwrap();
        for _ in 0..random.random_range(1..150) {
            now += random.random_range(0..=pause);
            arrivals.push((now, random.random_range(0..span), random.random_bool(write_share)));
        }
        now += random.random_range(0..30_000);
    }
    arrivals
}

#[test]
fn no_timing_is_violated_on_random_traffic_and_laziness_changes_nothing() {
    cases(150, |random| {
        let (standard, arrivals) = (random_standard(random), random_arrivals(random));
        let (mhz, line_size) = (*[77, 1000, 3100].choose(random).unwrap(), *[8, 64, 64, 256].choose(random).unwrap());
        let mut dram = Dram::new(&standard, mhz, line_size).with_log();
        let (answers, counts) = drive_ticking(&mut dram, &arrivals, 7);
        assert_eq!(counts.row_hits + counts.row_misses + counts.row_conflicts, counts.bursts);
        assert_eq!(answers, drive(&mut Dram::new(&standard, mhz, line_size), &arrivals).0);

        dram.drain(*answers.iter().max().unwrap(), &mut Replies::default());
        assert_eq!(checker::first_violation(&standard, dram.log()), None, "{standard:?}");
    });
}

#[test]
fn the_checker_notices_each_timing_that_is_too_short() {
    let (standard, mut dram) = (standard("ddr4-2400"), ddr4());
    let line = |n: u64| n * n * 37 / 5 % (3 * ROW);
    let mixed = (0..6000).map(|n| (n, line(n), n % 3 == 0));
    let in_one_rank = (0..6000).map(|n| (50_000, line(n) % RANK + n % 5 * ROW, n % 3 == 0));
    drive(&mut dram, &mixed.chain(in_one_rank).collect::<Vec<_>>());
    assert_eq!(checker::first_violation(&standard, dram.log()), None);

    macro_rules! lengthen {
        ($($timing:ident),*) => {$(
            let mut stricter = Standard::clone(&standard);
            stricter.$timing += 1;
            assert!(checker::first_violation(&stricter, dram.log()).is_some(), stringify!($timing));
        )*};
    }
    lengthen!(t_burst, t_ccd_l, t_rcd, t_rcd_wr, t_rp, t_ras, t_rrd, t_rrd_l, t_faw);
    lengthen!(t_wr, t_rtp, t_wtr, t_wtr_l, t_rtw, t_cs, t_rfc);
}
