//! Energy and area.

use tilesim::machine::Estimate;

use super::{load, store};
use crate::support::{config, play};

fn amount(estimate: &Estimate, component: &str) -> f64 {
    estimate.items.iter().find(|item| item.component.starts_with(component)).unwrap().amount
}

fn assert_close(found: f64, expected: f64) {
    assert!((found / expected - 1.0).abs() < 1e-9, "{found} is not {expected}");
}

#[test]
fn a_short_run_costs_what_the_tables_say() {
    let machine = config("gem5-simple", "");
    let energy = machine.energy_estimate(&play(&machine, &[vec![load(0), store(0), load(0)]]).counts);
    assert_close(amount(&energy, "L1 reads"), 2.0 * 2.042e-12);
    assert_close(amount(&energy, "L1 writes"), (1.0 + 16.0) * 1.883e-12);
    assert_close(amount(&energy, "L2 reads"), 4.0 * 4.552e-12);
    assert_close(amount(&energy, "memory"), 512.0 * 3.97e-12);
    assert_close(amount(&energy, "L1 leakage"), 16.0 * 0.3728e-3 * 119e-9);
    assert_close(energy.items.iter().map(|item| item.amount).sum(), energy.total);
    let assumed =
        ["instructions", "L1 crossbars", "L2 crossbar", "other leakage"].map(|component| amount(&energy, component));
    assert_close(energy.assumed_share, assumed.iter().sum::<f64>() / energy.total);

    let area = machine.area_estimate();
    assert_close(amount(&area, "L1 banks"), 16.0 * 0.01282);
    assert_close(amount(&area, "float multipliers"), 16.0 * 8970e-6);
}

#[test]
fn size_is_never_free() {
    let area = |keys: &str| config("transmuter", keys).area_mm2();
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
    ] {
        assert!(area(more) > area(""), "{more}");
    }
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
    assert!(machine.area_estimate().items.iter().any(|item| item.source.text == "CACTI 7 at 40 nm, interpolated"));
    assert!(config("transmuter", "").interpolated_levels().is_empty());
}
