//! Energy and area.

use tilesim::machine::{Counts, Estimate};

use super::{load, store};
use crate::support::{Scratch, config, play};

fn amount(estimate: &Estimate, component: &str) -> f64 {
    estimate.items.iter().find(|item| item.component.starts_with(component)).unwrap().amount
}

fn assert_close(found: f64, expected: f64) {
    assert!((found / expected - 1.0).abs() < 1e-9, "{found} is not {expected}");
}

#[test]
fn a_short_run_costs_what_the_tables_say() {
    let machine = config("gem5-simple", "");
    let energy = machine.energy_estimate(&play(&machine, &[vec![load(0), store(0), load(0)]]).counts).unwrap();
    assert_close(amount(&energy, "L1 reads"), 2.0 * 2.042e-12);
    assert_close(amount(&energy, "L1 writes"), (1.0 + 16.0) * 1.883e-12);
    assert_close(amount(&energy, "L2 reads"), 4.0 * 4.552e-12);
    assert_close(amount(&energy, "memory"), 512.0 * 3.97e-12);
    assert_close(amount(&energy, "L1 leakage"), 16.0 * 0.3728e-3 * 119e-9);
    assert_close(energy.items.iter().map(|item| item.amount).sum(), energy.total);
    let assumed =
        ["instructions", "L1 crossbars", "L2 crossbar", "other leakage"].map(|component| amount(&energy, component));
    assert_close(energy.assumed_share, assumed.iter().sum::<f64>() / energy.total);
    assert_close(energy.low, energy.total - assumed.iter().sum::<f64>() / 2.0);
    assert_close(energy.high, energy.total + assumed.iter().sum::<f64>());

    let area = machine.area_estimate().unwrap();
    assert_close(amount(&area, "L1 banks"), 16.0 * 0.01282);
    assert_close(amount(&area, "float multipliers"), 16.0 * 8970e-6);
}

#[test]
fn size_is_never_free() {
    let area = |keys: &str| config("transmuter", keys).area_mm2().unwrap();
    for more in [
        "tiles=5",
        "l1.bank_size=5KiB",
        "l1.ports=2",
        "l1.mshrs=9",
        "l1.prefetcher=stride",
        "l1.prefetcher=next-line",
        "l2.bank_size=8MiB",
        "queue.depth=5",
        "memory.channels=17",
        "memory.channel_gb_s=9",
        "l1.fill_cycles=4",
        "l1.read_cycles=0",
        "l2.write_cycles=4",
        "line_size=16",
    ] {
        assert!(area(more) > area(""), "{more}");
    }
    // Each of 68 cores gets two addresses more, or one with its data.
    assert_close(area("core.outstanding=4") - area(""), 68.0 * 128.0 * 3e-6);
    assert_close(area("core.store_buffer=6") - area(""), 68.0 * 128.0 * 3e-6);
    assert!(area("l1.banks=32 l1.bank_size=4KiB l1.area_mm2=0") > area("l1.area_mm2=0"));
    assert!(area("l1.ways=64") >= area("l1.ways=8") && area("l1.bank_size=256") < area(""));
}

#[test]
fn a_banks_latency_follows_its_access_time_and_the_clock_unless_it_is_set() {
    let latency = |preset, keys| config(preset, keys).l1.latency;
    assert_eq!([latency("transmuter", ""), latency("transmuter", "l1.bank_size=1MiB")], [1, 4]);
    assert_eq!(latency("transmuter", "clock_mhz=5000"), 3);
    assert_eq!(latency("gem5-minor", "l1.bank_size=1MiB clock_mhz=5000"), 1);
}

#[test]
fn a_shape_outside_the_table_lies_between_its_neighbours_and_says_so() {
    let machine = config("transmuter", "l1.bank_size=6KiB");
    assert_close(machine.l1.area_mm2, 0.01282 * 1.5_f64.powf((0.02574_f64 / 0.01282).log2()));
    assert_eq!(machine.interpolated_levels(), ["l1"]);
    assert!(
        machine.area_estimate().unwrap().items.iter().any(|item| item.source.text == "CACTI 7 at 40 nm, interpolated")
    );
    assert!(config("transmuter", "").interpolated_levels().is_empty());
}

/// Of a few instructions of several kinds, and a line from memory, in a microsecond.
fn energy(keys: &str) -> Option<Estimate> {
    let (machine, mut counts) = (config("transmuter", keys), Counts::default());
    (counts.cycles, counts.instructions, counts.memory.reads) = (machine.clock_mhz as u64, 10, 1);
    (counts.activity.int_div, counts.activity.float_div, counts.activity.float_sqrt) = (1, 2, 3);
    machine.energy_estimate(&counts)
}

fn ratio(keys: &str, base: &str, component: &str) -> f64 {
    amount(&energy(keys).unwrap(), component) / amount(&energy(base).unwrap(), component)
}

#[test]
fn energy_follows_the_voltage_that_the_clock_needs() {
    let (fast, slow) = ("clock_mhz=1400", "clock_mhz=550");
    assert_close(ratio(fast, slow, "instructions"), (1.1_f64 / 0.8).powi(2));
    assert_close(ratio(fast, slow, "L1 leakage"), 1.1 / 0.8);
    assert_close(ratio(fast, slow, "memory"), 1.0);
    assert_close(ratio("clock_mhz=1", slow, "instructions"), 1.0);
    assert_close(ratio("clock_mhz=660", slow, "L1 leakage"), 0.825 / 0.8);
    assert!(energy("clock_mhz=1700").is_some() && energy("clock_mhz=1701").is_none());
}

#[test]
fn a_process_scales_what_is_on_the_chip() {
    let area = |nm: usize| config("transmuter", &format!("process_nm={nm}")).area_mm2().unwrap();
    assert_close(area(7) / area(45), 0.059);
    assert_close(ratio("process_nm=32", "process_nm=45", "instructions"), 0.6446 / 1.21313);
    assert_close(ratio("process_nm=7", "", "memory"), 1.0);
    assert!((7..130).all(|nm| area(nm) < area(nm + 1)));
}

#[test]
fn divisions_and_roots_have_their_own_energy() {
    let energy = energy("energy.int_div_pj=7 energy.float_div_pj=11 energy.float_sqrt_pj=13").unwrap();
    for (component, pj) in [("integer divisions", 7.0), ("float divisions", 22.0), ("square roots", 39.0)] {
        assert_close(amount(&energy, component), pj * 1e-12);
    }
}

#[test]
fn a_lines_size_changes_the_time_and_energy_of_a_miss() {
    let miss =
        |keys: &str| play(&config("transmuter", &format!("core.model=simple {keys}")), &[vec![load(0)]]).counts.cycles;
    assert_eq!([miss("line_size=16"), miss("line_size=64")], [111 - 3, 111]);
    assert_eq!(miss("line_size=1024"), 111 + 960 / 16 + 960 / 8);
    assert_eq!(miss("line_size=1024 memory.channel_gb_s=2"), 111 + 960 / 16 + 960 / 2);
    assert_close(ratio("line_size=1024", "", "memory"), 16.0);
}

#[test]
fn a_clock_past_the_voltage_curve_has_cycles_alone_and_wins_no_front_of_energy() {
    let (scratch, run) = (Scratch::new(), "run --sampler stride --points 600 --explain --set clock_mhz=10000");
    let record: serde_json::Value = serde_json::from_str(&scratch.output(&format!("{run} --json"))).unwrap();
    assert!(record["cycles"].is_u64() && record["energy_joules"].is_null() && record["area_mm2"].is_null());
    assert!(scratch.output(run).contains("past 1700 MHz"));

    for (objectives, expected) in
        [("'latency', 'energy'", "true ok, false unestimated"), ("'latency'", "false ok, true ok")]
    {
        let grid = "sampler = 'stride'\npoints = 600\n[axes]\nclock_mhz = [1000, 10000]";
        scratch.write("sweep.toml", format!("objectives = [{objectives}]\n{grid}"));
        scratch.output("sweep sweep.toml --out out");
        let lines = std::fs::read_to_string(scratch.path("out/results.jsonl")).unwrap();
        let rows: Vec<serde_json::Value> = lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
        let standings = rows.iter().map(|row| format!("{} {}", row["pareto"], row["status"].as_str().unwrap()));
        assert_eq!(standings.collect::<Vec<_>>().join(", "), expected);
        let areas = ["area_low_mm2", "area_mm2", "area_high_mm2"].map(|column| rows[0][column].as_f64().unwrap());
        assert!(areas[0] < areas[1] && areas[1] < areas[2] && rows[1]["energy_high_joules"].is_null());
    }
}
